use automator_testkit::wait_for;

use super::{Twins, with_old_tool};
use crate::shell;

/// Starts a command, and waits until it has ended.
const FINISH: &str = r#"s=$(helper tmux-wrapper spawn dev 1 "$1" --command "$2")
until helper tmux-status-check "$s" | grep -qE 'completed|crashed'; do sleep 0.1; done
echo "$s" | tee name"#;

#[test]
fn names_and_commands() {
    let twins = Twins::new();
    for project in twins.both() {
        project.program("w", "exec helper tmux-wrapper \"$@\"");
        // Prints its flags, and what the prompt names.
        let agent = r#"echo "${0##*/}"; while [ $# -gt 1 ]; do echo "$1"; shift; done
            echo "$1" | grep -oE '[^ ]*/[^ ]*|[0-9]\.[0-9]+|be brief'"#;
        ["claude", "codex", "my-claude"].iter().for_each(|name| project.program(name, agent));
    }
    twins.same(
        r#"
        for a in '' nothing 'name dev 1' kill exists story-suffix 'spawn dev 1' 'spawn dev 1 1.1' 'build-cmd dev' 'build-cmd nothing 1.1' 'build-cmd dev 1.1 --agent' 'build-cmd dev 1.1 --state-file no'; do w $a; echo $?; done
        w name dev 1 1.10; w name review 1 1.2 3; w name retro '' 1
        w project-slug; w story-suffix 1.10; test $(w project-hash) = $(printf %s "$PWD" | md5sum | cut -c1-8)
        for a in '' codex other; do export AI_AGENT=$a; w agent-type; w agent-cli; w skill-prefix; done
        for s in create dev auto review retro; do sh -c "$(w build-cmd $s 1.10)"; done
        sh -c "$(w build-cmd review 1.2 be brief)"
        sh -c "$(AI_COMMAND='my-claude -x' w build-cmd dev 1.2 --agent claude)"
        sh -c "$(AI_AGENT=claude AI_COMMAND=my-claude w build-cmd dev 1.2)"
        "#,
    );
    twins.corrected(
        r#"
        w name dev 1 1.2 --cycle 2 => -dev-r2 => --cycle 2
        sh -c "$(w build-cmd dev 1.2 be brief)" => be brief => extra words
        AI_COMMAND=my-claude w build-cmd dev 1.2 --agent codex | head -1 => codex exec => AI_COMMAND
        w build-cmd dev 1.2 --agent codex | grep -c CODEX_HOME => 0 => Codex configuration
        w build-cmd dev 1.2 --agent clod => unknown agent => unknown agent
        w agent-cli --model m => --model m => --model
        w build-cmd dev 1.2 | grep SKILL => Read and follow => worded differently
        w kill 'a b' => invalid_session_name => JSON error
        "#,
    );
}

#[test]
fn running_sessions() {
    let twins = Twins::new();
    twins.both().iter().for_each(|project| project.program("finish", FINISH));
    twins.same(
        r#"
        helper list-sessions; helper list-sessions --slug myshop; helper tmux-wrapper list
        helper tmux-status-check; echo $?; helper codex-status-check; helper heartbeat-check
        helper tmux-status-check sa-no; helper codex-status-check sa-no; helper heartbeat-check sa-no
        helper monitor-session; helper monitor-session sa-no --state-file
        helper monitor-session sa-no --initial-wait 0; helper monitor-session sa-no --initial-wait 0 --json
        helper tmux-wrapper exists sa-no; echo $?; helper tmux-wrapper kill sa-no
        finish 1.1 'echo "$STORY_AUTOMATOR_CHILD $AI_AGENT <$CLAUDECODE> $PWD" | tee seen'; cat seen
        s=$(cat name); helper tmux-wrapper exists $s; helper tmux-status-check $s; helper codex-status-check $s --full
        helper heartbeat-check $(cat name) | cut -d, -f1,2,4; tmux display -p -t $(cat name) '#{window_width}x#{window_height}'
        sed -E 's/"(pane|runner|child)(Id|Pid)":[^,]*/\1\2/g' $TMPDIR/.sa-*-state.json
        for a in '' --json '--workflow review' '--workflow review --story-key 1.1 --json' '--workflow create --story-key 1.10' '--workflow nothing'; do helper monitor-session $(cat name) --initial-wait 0 $a; done
        finish 1.2 'echo oh; exit 7'; helper tmux-status-check $(cat name); helper heartbeat-check $(cat name) | cut -d, -f1
        helper monitor-session $(cat name) --initial-wait 0 --json --project-root . --verbose
        helper tmux-wrapper spawn review 1 1.3 --cycle 2 --agent codex --command 'echo ☒☐☐ thinking, hard; exec sleep 600' | tee name
        until helper codex-status-check $(cat name) | grep -q ^active,1; do sleep 0.1; done; helper heartbeat-check $(cat name) | cut -d, -f4
        helper list-sessions --slug myshop; helper list-sessions --slug other; helper tmux-wrapper list --project-only
        "#,
    );
    twins.corrected(
        r#"
        helper codex-status-check $(cat name) => active,1,3,☒☐☐ thinking hard,75,in_progress => commas
        helper monitor-session $(cat name) --initial-wait 0 --max-polls 0 => .txt,max_polls_exceeded => always a path
        helper monitor-session $(cat name) --initial-wait 0 --timeout 0 => .txt,exceeded_0m => always a path
        helper monitor-session $(cat name) --timeout soon => invalid_number => JSON error
        "#,
    );
    twins.same("helper tmux-wrapper kill-all --project-only; helper tmux-wrapper kill-all");
    twins.corrected(
        r#"
        ls $TMPDIR | grep -c output => 3 => keeps the output
        finish 1.4 true; helper tmux-wrapper kill sa-myshop; helper tmux-wrapper exists $(cat name) => true => exact name
        "#,
    );
}

#[test]
fn we_take_over_a_session_of_the_old_helper() {
    let project = with_old_tool();
    let command = "until test -e go; do sleep 0.1; done; echo last words";
    let name = project.sh(&format!("helper tmux-wrapper spawn dev 1 1.2 --command '{command}'"));
    project.run(["install-skill", "--replace-old"]).success();
    wait_for("its start", || {
        project.sh(&format!("helper tmux-status-check {name}")).starts_with("active")
    });
    let monitor = project.invoke("helper", ["monitor-session", name.trim(), "--json"]).start();
    project.write("go", "");
    let answer = monitor.wait().json();
    assert_eq!(answer["final_state"], "completed");
    project.sh(&format!("helper tmux-wrapper kill {name}"));
    shell(&project, &format!("helper tmux-wrapper exists {name}")).exits(1);
    assert!(project.read(answer["output_file"].as_str().unwrap()).contains("last words"));
}
