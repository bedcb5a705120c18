use super::{BUILD, Twins};

#[test]
fn usage_slugs_and_ignoring() {
    let twins = Twins::new();
    twins.same(
        r#"
        for c in tmux-wrapper monitor-session orchestrator-helper validate-state list-sessions derive-project-slug; do helper $c -h >/dev/null || exit 9; done
        helper tmux-wrapper spawn --help | grep -c -- --command
        helper tmux-wrapper build-cmd --help >/dev/null
        helper --help >/dev/null
        o
        o nothing
        helper derive-project-slug
        helper derive-project-slug --project-root /x/My_Great-Shop --unknown
        helper derive-project-slug --project-root /x/ÄÖ
        helper ensure-marker-gitignore --gitignore .gitignore
        printf 'a' >list; helper ensure-marker-gitignore --gitignore list --entry b; cat list
        helper ensure-marker-gitignore --gitignore list --entry b
        helper ensure-marker-gitignore --gitignore new --entry b; cat new
        "#,
    );
    twins.corrected(
        r#"
        helper derive-project-slug --project-root . => "slug":"myshop" => resolves the path
        helper nothing; echo $? => 2 => exits 2
        helper ensure-marker-gitignore --gitignore .git --entry b => "ok":false => JSON error
        "#,
    );
}

#[test]
fn markers_and_the_hook() {
    let twins = Twins::new();
    twins.same(
        r#"
        o marker
        o marker nothing
        o marker path
        STORY_AUTOMATOR_ACTIVE_MARKER=run/active o marker path
        BMAD_SKILLS_ROOT=.agents/skills o marker path
        BMAD_RUNTIME_PROVIDER=codex o marker path
        o marker check
        o marker heartbeat >/dev/null
        helper stop-hook
        o marker create --epic 1 --story 1.10 --remaining 3 --state-file s.md --project-slug shop --pid 7
        o marker check; ls -l .claude/.story* | cut -c1-10
        o marker heartbeat; o marker check
        echo '{"stop_hook_active":true}' | helper stop-hook
        STORY_AUTOMATOR_CHILD=True helper stop-hook
        o marker create; o marker check; helper stop-hook
        echo '{' >.claude/.story-automator-active; helper stop-hook
        o marker remove; o marker remove; o marker check
        helper ensure-stop-hook --settings s.json
        helper ensure-stop-hook --command 'x stop-hook'
        helper ensure-stop-hook --settings s.json --command 'x stop-hook'; cat s.json
        helper ensure-stop-hook --command x stop-hook --settings s.json
        helper ensure-stop-hook --command x stop-hook --settings s.json --timeout 3; cat s.json
        printf '{\n  "z": 1,\n  "a": 2\n}\n' >s.json; helper ensure-stop-hook --settings s.json --command x stop-hook; cat s.json
        echo '{"hooks":{"Stop":[{"hooks":[{"command":"python3.11 -m story_automator stop-hook"}]}]}}' >s.json; helper ensure-stop-hook --settings s.json --command x stop-hook; python3 -m json.tool s.json
        for t in '{' '[]' '{"hooks":1}' '{"hooks":{"Stop":{}}}'; do echo $t >s.json; helper ensure-stop-hook --settings s.json --command x stop-hook; done
        BMAD_RUNTIME_PROVIDER=codex helper ensure-stop-hook --command x stop-hook
        BMAD_RUNTIME_PROVIDER=codex helper ensure-stop-hook --command x stop-hook; grep -v statusMessage .codex/hooks.json
        printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>.codex/config.toml; BMAD_RUNTIME_PROVIDER=codex helper ensure-stop-hook --command x stop-hook
        for t in '= =' 'features = 1'; do echo $t >.codex/config.toml; BMAD_RUNTIME_PROVIDER=codex helper ensure-stop-hook --command x stop-hook; done
        "#,
    );
    twins.corrected(
        r#"
        o marker create --remaining many => invalid_number => JSON error
        o marker create --remaining 2 --heartbeat 2020-01-01T00:00:00Z >/dev/null; echo "<$(helper stop-hook)>" => <> => 30 minutes
        o marker create --remaining -1 >/dev/null; echo "<$(helper stop-hook)>" => <> => negative count
        CLAUDE_CODE_SESSION_ID=a o marker create --remaining 1 >/dev/null; echo "<$(echo '{"session_id":"b"}' | helper stop-hook)>" => <> => other conversations
        echo '{"a":"é"}' >s.json; helper ensure-stop-hook --settings s.json --command x stop-hook; cat s.json => é => mode and layout
        rm s.json; helper ensure-stop-hook --settings s.json --command '/a b/x stop-hook'; cat s.json => story-automator' stop-hook => path with a space
        : >.codex/config.toml; BMAD_RUNTIME_PROVIDER=codex helper ensure-stop-hook --command x stop-hook => "hooks_enabled" => hooks = true
        "#,
    );
}

#[test]
fn presets_and_agents() {
    let twins = Twins::new();
    twins.prepare(&format!("{BUILD}; mv out/orch* state.md"));
    twins.write(
        "scores.json",
        r#"{"stories":[{"storyId":"1.1","title":"Pay","complexity":{"level":"High"}},{"storyId":"1.2"}]}"#,
    );
    twins.write("fence.json", r#"{"stories":[{"storyId":"1.1","title":"a }``` b"}]}"#);
    twins.same(
        r#"
        helper agent-config
        helper agent-config nothing
        for s in list save load delete; do helper agent-config $s; done
        helper agent-config list --file p.json
        helper agent-config save --file p.json --name Fast --config-json '{'
        helper agent-config save --file p.json --name Fast --config-json '{"z":1,"a":[false]}'
        helper agent-config save --file p.json --name Slow --config-json '{}'
        helper agent-config save --file p.json --name FAST --config-json '{"y":2,"b":null}'; cat p.json
        helper agent-config list --file p.json; helper agent-config load --file p.json --name fast
        helper agent-config delete --file p.json --name fast; cat p.json
        for s in load delete; do helper agent-config $s --file p.json --name fast; done
        o agents-build --state-file state.md
        o agents-build --state-file state.md --complexity-file no --output a.md --config-json {}
        o agents-build --state-file state.md --complexity-file scores.json --output d/a.md --config-json '{"primary":"Claude","perTask":{"review":{"fallback":"codex"}},"high":{"dev":{"primary":"codex","fallback":"claude"}}}'
        head -7 d/a.md; sed -n '/^{/,/^}/p' d/a.md | python3 -m json.tool --sort-keys
        for s in 1.1 1.2 9.9; do for t in dev review retro; do o agents-resolve --agents-file d/a.md --story $s --task $t; done; done
        o agents-resolve --story 1.1 --task dev
        o agents-resolve --state-file state.md --story 1.1 --task dev
        o state-update state.md --set 'agentsFile="d/a.md"'; o agents-resolve --state-file state.md --story 1.1 --task dev
        o retro-agent; o retro-agent --state-file no; o retro-agent --state-file state.md
        "#,
    );
    let build = "o agents-build --state-file state.md --output a.md >/dev/null --complexity-file";
    let resolve = "o agents-resolve --agents-file a.md --story 1.1 --task dev";
    twins.corrected(&format!(
        r#"
        {build} fence.json --config-json {{}}; {resolve} => "primary":"claude" => backticks
        {build} scores.json --config-json '{{"defaultModel":"m"}}'; {resolve} => "model":"m" => `model`
        {build} scores.json --config-json '{{"fallback":"claude"}}'; {resolve} => "fallback":"false" => same as the primary
        {build} scores.json --config-json '{{"primary":"clod"}}'; echo $? => 1 => unknown agent
        "#
    ));
}

#[test]
fn commits() {
    let twins = Twins::new();
    twins.same(
        r#"
        helper commit-story --repo . --story 1.1
        helper commit-story --repo no --story 1.1 --title T
        helper commit-story --repo ../tmp --story 1.1 --title T
        helper commit-story --repo . --story 1.1 --title T
        o commit-ready; o commit-ready 1.1; o commit-ready 1.2; o commit-ready 9.9
        echo a >a; rm $EPICS; o commit-ready 1.1
        touch .git/index.lock; helper commit-story --repo . --story 1.1 --title T; rm .git/index.lock
        helper commit-story --repo _bmad --story 1.1 --title 'Pay "now"'; git show --name-status --format=%B; git status --short
        "#,
    );
    twins.both().iter().for_each(|project| project.hook("pre-commit", "echo lint says no; exit 1"));
    twins.same("echo b >a; helper commit-story --repo . --story 1.1 --title T");
    twins.corrected(
        r#"
        helper commit-story --repo . --story 1.1 --title T | grep -o 'lint says no' => lint => git's own message
        mv .git ../git; o commit-ready 1.1 => git_status_failed => outside a repository
        "#,
    );
}
