use super::Twins;

#[test]
fn epics() {
    let twins = Twins::new();
    let criteria = |count| "- It works\n".repeat(count);
    let text = format!(
        "# Shop\n\n## Epic 1: Till\n\n### Story 1.1: Pay\n\nSend a webhook\nand cache it.\n\n\
         **Acceptance Criteria:**\n{}\n### Story 1.2: Refund\n\n{}\n\nAcceptance Criteria\n{}",
        criteria(7),
        "word ".repeat(400),
        criteria(11),
    );
    twins.write("one.md", &text);
    twins.write(
        "odd.md",
        "```\n### Story 9.9: No\n```\n### Story 1.2a: A\n## Story 1.3: B\n### Story 1.3: C\n",
    );
    twins.same(
        r#"
        helper parse-epic; helper parse-epic --file no
        helper parse-epic --file $EPICS; helper parse-epic --file one.md
        echo words >none.md; helper parse-epic --file none.md
        helper parse-story --epic one.md; helper parse-story --epic no --story 1.1 --rules r
        helper parse-story --epic one.md --story 1.1
        for s in 1.1 1.2 7.7; do helper parse-story --epic one.md --story $s --rules $SKILL/data/complexity-rules.json; done
        helper parse-story-range --input all; helper parse-story-range --total 3
        for r in ALL 2 3-1 '1, 3' 2-9 1,1; do helper parse-story-range --input "$r" --total 3 --ids 1.1,1.2,1.10; done
        helper parse-story-range --input 1-2 --total 3
        helper epic-complete; helper epic-complete --epic no; helper epic-complete --epic none.md
        for r in '' 1.1 1.1,1.2 5.5; do helper epic-complete --epic one.md --range "$r"; done
        helper epic-complete --epic $EPICS --range 1.1,2.1
        o check-blocking; o check-blocking what; o check-blocking 7.1
        "#,
    );
    let story = "helper parse-story --epic $EPICS --story 1.10 --rules";
    twins.corrected(&format!(
        r#"
        helper parse-epic --file odd.md => "count":2 => code fences
        echo '# Café' >u.md; helper parse-epic --file u.md => Caf\u00e9 => escapes all beyond ASCII
        helper parse-epic --file .git => epic_file_not_found => JSON error
        {story} no => rules_file_not_found => rules_file_not_found
        {story} $SKILL/data/complexity-rules.json => I try it **Then** it helps"],"dependencies":"Story 1.2" => one criterion
        helper parse-story-range --input '1 3' --total 20 => "token":"1 3" => invalid_range
        helper parse-story-range --input 1.2-1.10 --total 3 --ids 1.1,1.2,1.10 => [2,3] => takes ids
        helper parse-story-range --input 1 --total x => invalid_number => JSON error
        helper epic-complete --epic $EPICS --range 1.2,1.10 => true => within the epic
        o check-blocking 1.2 => "dependents":["1.10"] => epics.md
        "#
    ));
    twins.same(
        r#"
        mv $EPICS $IMPL/epic-1-till.md; o check-blocking 1-2-refund; o check-blocking 1.10
        rm $IMPL/sprint-status.yaml; sed -i '/Epic 2/,$d' $IMPL/epic-1*; o get-epic-stories 1
        "#,
    );
}

#[test]
fn the_board_and_story_files() {
    let twins = Twins::new();
    twins.write(
        "state.md",
        "---\nstoryRange: [\"1.10\", \"1.2\", \"2.1\"]\ncurrentStory: 1.2\n---\n",
    );
    twins.same(
        r#"
        o sprint-status; o sprint-status get; o sprint-status check-epic; o sprint-status nothing
        o sprint-status exists
        for k in 1.1 1-1 1-2-other 1-10-tips 1.10 epic-1 epic-1-retrospective 9.9 what; do o sprint-status get $k; done
        for e in 1 2 3; do o sprint-status check-epic $e; done
        o normalize-key
        for k in 1.1 1-10 1-2-other 9.9 1.2a what; do o normalize-key $k; done
        for t in id prefix key json; do o normalize-key 1.10 --to $t; done
        o story-file-status; o story-file-status what; o story-file-status 1.10
        printf -- '---\nTitle: Tips\nStatus: review\n---\n# Tips\n' >$IMPL/1-10-tips.md; o story-file-status 1.10; rm $IMPL/1-10-*
        o get-epic-stories; o get-epic-stories 1; o get-epic-stories 7; o get-epic-stories 1 --state-file state.md
        o check-epic-complete 1; o check-epic-complete 1 2.1; o check-epic-complete 7 7.1; o check-epic-complete 1 1.2
        for s in 1.2 1.10; do o check-epic-complete 1 $s --state-file state.md; done
        helper sprint-compare; helper sprint-compare --state state.md --sprint no
        helper sprint-compare --state state.md --sprint $IMPL/sprint-status.yaml
        printf '1.10: done\n' >flat.yaml; helper sprint-compare --state state.md --sprint flat.yaml
        mv $IMPL/sprint-status.yaml board; o sprint-status exists; o sprint-status get 1.1; o commit-ready 1.1
        cp board _bmad-output/sprint-status.yaml; o sprint-status get 1.1; mv board $IMPL/sprint-status.yaml
        "#,
    );
    twins.corrected(
        r#"
        o story-file-status 1.2 => "status":"review","title":"refund" => `Status:` line
        o check-epic-complete 1 1.10 => "isLastStory":true => compares ids
        sed -i 's/tips: backlog/tips: "done"/' $IMPL/*.yaml; o sprint-status get 1.10 => "done":true => as YAML
        helper sprint-compare --state state.md --sprint $IMPL/*.yaml => "incomplete":[] => finds stories by id
        echo '  auth-2-login: done' >>$IMPL/sprint-status.yaml; o normalize-key auth.2 => auth-2-login => auth.2
        mv $IMPL moved; sed -i 's|^impl.*|implementation_artifacts: moved|' _bmad/bmm/config.yaml; o verify-step create 1.1 => "verified":true => implementation_artifacts
        "#,
    );
}

#[test]
fn verifiers() {
    let twins = Twins::new();
    // The old helper reads only frontmatter, so these have it.
    twins.prepare(r"for f in $IMPL/?-*.md; do sed -i '/^Status/!d; s/.*/---\n&\n---/' $f; done");
    twins.same(
        r#"
        o verify-step create; o verify-step nothing 1.1; o verify-step dev 1.1 --state-file
        for s in 1.1 1.10 what; do o verify-step create $s; o verify-step review $s; o verify-code-review $s; done
        o verify-step dev 1.1; o verify-step auto 1.1 --output-file out.txt
        for e in 1 2 2.1 7 what; do o verify-step retro $e; done
        o verify-code-review; o verify-code-review 1.2; o verify-code-review 1.1 --state-file no
        sed -i s/review/done/ $IMPL/1-2-*; o verify-code-review 1.2
        v='helper validate-story-creation'; $v; $v count; $v list; $v prefix 1.10; $v count 1.1; $v count 1.1 --artifacts-dir no
        helper validate-story-creation list 1.1 | grep -o '/tmp.*'; helper validate-story-creation list 1.10 | tail -1
        for a in '' 1.1 1.10 what '1.1 --before 0 --after 2' '1.1 --before 1' '1.1 --before x --after 1' '1.1 --odd' '1.1 --artifacts-dir no' '1.1 --state-file no'; do helper validate-story-creation check $a; echo $?; done
        for a in 1.1 '1.1 0' '1.1 0 1'; do helper validate-story-creation $a; echo $?; done
        echo a >$IMPL/1-1-pay2.md; o verify-step create 1.1
        for t in 'review-loop cycles=4' 'review-loop cycles=5' 'session-crash x' 'session-crash retries=2' 'story-validation created=1' 'story-validation created=0' 'other x' ''; do o escalate $t; done
        MAX_REVIEW_CYCLES=1 o escalate review-loop cycles=1; MAX_CRASH_RETRIES=x o escalate session-crash retries=0
        STORY_AUTOMATOR_STATE_FILE=no o escalate review-loop cycles=0
        "#,
    );
    let overrides = [
        r#"{"steps":{"create":{"success":{"config":{"glob":"_bmad-output/implementation-artifacts/{story_prefix}-?[ag]*","expectedMatches":2}}}}}"#,
        r#"{"steps":{"create":{"success":{"config":{"glob":"../*"}}}}}"#,
        r#"{"steps":{"review":{"success":{"config":{"doneValues":["Review"]},"sourceOrder":["sprint-status.yaml"]}}}}"#,
        r#"{"steps":{"review":{"success":{"sourceOrder":["rumour"]}}}}"#,
        r#"{"steps":{"create":{"success":{"verifier":"luck"}}}}"#,
        r#"{"steps":{"dev":{"assets":{"skillName":"absent"}}}}"#,
        r#"{"workflow":{"repeat":{"review":{"maxCycles":"x"}}}}"#,
        r#"{"mystery":1}"#,
        "{",
    ];
    for text in overrides {
        twins.write("_bmad/bmm/story-automator.policy.json", text);
        twins.same(
            "o verify-step create 1.1; o verify-code-review 1.2; o escalate review-loop cycles=0",
        );
    }
    twins.corrected(
        r#"
        echo '{"verify":{}}' >_bmad/bmm/story-automator.policy.json; o verify-step dev 1.1 => "verified":true => keys of a native run
        echo a >$IMPL/1-2-again.md; o normalize-key 1.2 => 1-2-refund => named like the board's key
        rm _bmad/bmm/*.json; : >$IMPL/1-10-tips.md; o verify-step create 1.10 => story_file_empty => empty story file
        "#,
    );
}
