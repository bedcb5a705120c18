use super::{BUILD, Twins};

const TEMPLATE: &str = "helper build-state-doc --template $SKILL/templates/state-document.md";

#[test]
fn building() {
    let twins = Twins::new();
    twins.same(&format!(
        r#"
        helper build-state-doc --output-folder out; {TEMPLATE}
        {TEMPLATE} --output-folder out; {TEMPLATE} --output-folder out --config-json '{{'
        {BUILD}; cat out/*.md
        cat _bmad-output/story-automator/policy-snapshots/*
        echo '{{"epic":"a b/"}}' >c.json; {TEMPLATE} --output-folder bare --config-file c.json --config-json x; cat bare/*
        MAX_REVIEW_CYCLES=x {BUILD}
        "#
    ));
    twins.corrected(&format!(
        r#"
        {TEMPLATE} --output-folder a --config-json '{{"agentConfig":{{"low":{{"dev":{{"primary":"codex"}}}}}}}}'; cat a/* => complexityOverrides: => complexityOverrides
        {TEMPLATE} --output-folder b --config-json '{{"epic":"1","epicName":"a --- b"}}'; o state-summary b/* => "a --- b" => three hyphens
        mkdir c; t=$(date +%s); for s in $(seq $t $((t + 59))); do echo kept >c/orchestration-epic-$(date -d @$s +%Y%m%d-%H%M%S).md; done; {TEMPLATE} --output-folder c --config-json {{}}; grep -l kept c/* | wc -l => 60 => never overwrites
        "#
    ));
    twins.same(&format!("rm -r .*/skills/bmad-dev-story; {BUILD}"));
}

#[test]
fn reading_and_updating() {
    let twins = Twins::new();
    twins.prepare(&format!("{BUILD}; cp out/*.md new.md; cp new.md s.md"));
    let document = |status, day| {
        format!("---\nstatus: {status}\nlastUpdated: 2019-01-0{day}T00:00:00Z\n---\n")
    };
    twins.write("runs/orchestration-a.md", &document("COMPLETE", 3));
    twins.write("runs/orchestration-b.md", &document("\"PAUSED\"", 2));
    twins.write("runs/orchestration-c.md", "no frontmatter\n");
    twins.same(
        r#"
        for a in state-list state-latest state-latest-incomplete; do for d in no _bmad runs ./runs/; do o $a $d; echo $?; done; done
        o state-latest runs PAUSED; o state-latest runs READY
        o state-summary; o state-summary no; o state-summary runs/orchestration-a.md
        o state-update no --set a=b; o state-update s.md; o state-update s.md --set nothing=1
        o state-update s.md --set status=IN_PROGRESS --set currentStep=step-03-execute --set lastUpdated=2030-01-01T00:00:00Z --set 'agentsFile="/a b/c.md"' --set 'stepsCompleted=["a", "b"]' --set currentStory=null; cat s.md
        o state-update s.md --set currentStory=1.10; o state-summary s.md | sed 's/,"lastAction.*//'
        helper state-metrics; helper validate-state; helper validate-state --state s.md
        for f in a c; do helper validate-state --state runs/orchestration-$f.md | cut -c1-90; done
        sed 's/^status.*/status: LOST/; s/^lastUpdated.*/lastUpdated: soon/' s.md >bad.md; helper validate-state --state bad.md
        sed 's/^policySnapshotHash.*/policySnapshotHash: "0badc0de"/' s.md >bad.md; o state-summary bad.md | sed 's/"lastAction":"[^"]*"//'; helper validate-state --state bad.md | cut -c1-32
        sed /^policySnapshotHash/d s.md >bad.md; o verify-step dev 1.1 --state-file bad.md
        MAX_REVIEW_CYCLES=1 o escalate review-loop cycles=1 --state-file s.md
        o marker create --state-file s.md; MAX_REVIEW_CYCLES=1 o escalate review-loop cycles=1
        sed '/Escalations/d; s/^| 1.1 |.*/| 1.1 | done | done | skip | done | done | done |/' s.md >m.md; echo '- **[2030-01-01T00:00:00Z]** Review cycle 1 escalated' >>m.md; helper state-metrics --state m.md
        "#,
    );
    twins.corrected(
        r#"
        helper state-metrics --state new.md => "escalations":0 => log entries
        o state-summary new.md => "currentStory":"" => null
        o state-summary m.md => "lastAction":"Review cycle 1 escalated" => newest entry
        sed -i s/COMPLETE/ABORTED/ runs/*a.md; o state-latest-incomplete runs => PAUSED => aborted
        sed 's/^epicName.*/epicName: "open/' new.md >bad.md; helper validate-state --state bad.md => unclosed => unclosed quote
        (printf '\357\273\277'; cat new.md) >bom.md; helper validate-state --state bom.md => "issues":[] => byte-order mark
        o state-update s.md --set status=LOST => invalid_status => invalid_status
        o state-update s.md --set completedAt=x --set overrides.maxParallel=3 --set odd=1 => "notSet":["odd"] => notSet
        o state-update s.md --set 'epicName=a: b'; grep ^epicName s.md => "a: b" => quotes
        echo more >>$SKILL/data/prompts/dev.md; helper tmux-wrapper build-cmd dev 1.1 --state-file new.md => built-in => pinned prompt
        "#,
    );
}

#[test]
fn summing_up_output() {
    let twins = Twins::new();
    let claude =
        r#"echo "$1 $2 $3 $STORY_AUTOMATOR_CHILD" >asked; echo "$4" >prompt; eval "$(cat reply)""#;
    twins.both().iter().for_each(|project| project.program("claude", claude));
    twins.write("good", r#"{"status":"SUCCESS","summary":"Fine","next_action":"proceed"}"#);
    twins.write(
        "_bmad/bmm/story-automator.policy.json",
        r#"{"runtime":{"parser":{"timeoutSeconds":3}}}"#,
    );
    twins.same(
        r#"
        o parse-output; o parse-output no retro; : >log; o parse-output log retro
        seq 1000 1400 >log; o parse-output log nothing; o parse-output log retro --state-file
        echo 'echo Here:; cat good' >reply; o parse-output log retro; cat asked
        o parse-output log dev
        echo 'echo no idea' >reply; o parse-output log retro
        echo 'exit 3' >reply; o parse-output log retro
        echo 'exec sleep 60' >reply; o parse-output log retro
        "#,
    );
    twins.corrected(
        r#"
        echo 'python3 -m json.tool good' >reply; o parse-output log retro => "summary":"Fine" => any layout
        grep -x 1400 prompt => 1400 => last 150 lines
        "#,
    );
}
