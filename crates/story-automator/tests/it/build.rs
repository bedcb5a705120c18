//! The build pipeline, on a board and in a spec folder.

use automator_testkit::{BUILD_SKILLS, Bmad, Rule, TestProject};

use crate::{RUN, project, run_with};

const SPEC: &str = "_bmad-output/implementation-artifacts/spec-1-1-cart.md";
const FOLDER: &str = "_bmad-output/specs/spec-ledger";
const RESUME: [&str; 2] = ["resume", "--yes"];
/// Keeps the spec as the attempt found it.
const LOOK_THEN_WORK: &str = r#"cp "$FILE" "$LAB/found.md"; work"#;
/// Ends well, and asks for a further review.
const RECOMMEND: &str = r#"work; rewrite "$SPEC" sed 's/recommended: false/recommended: true\
deferred: [{summary: Rounding is off}]/'"#;

fn board(stories: &[&str]) -> TestProject {
    let project = project();
    project.add_bmad(Bmad::new(stories).skills(BUILD_SKILLS));
    project
}

fn blocked_after_coding(condition: &str) -> Rule {
    let baseline = "rewrite \"$SPEC\" sed 's/^title.*/baseline_revision: 0123abc/'";
    Rule::on("build", format!("blocked '{condition}\n- Which currency?'; {baseline}"))
}

fn reason(project: &TestProject) -> String {
    project.json(["status"])["decisions"][0]["reason"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn each_kind_of_block_gets_its_own_response() {
    // The launches before the run stops, whether it asks, and where the skill goes on afterwards.
    let cases = [
        ("intent gap", 1, true, "draft"),
        ("the moon is wrong", 1, true, "in-progress"),
        ("implementation verification failed", 2, true, "in-progress"),
        ("missing spec_file before implementation", 2, true, "in-progress"),
        ("finalization left repository dirty", 2, true, "in-review"),
        ("no subagents", 1, false, "in-progress"),
    ];
    for (condition, launches, asks, status) in cases {
        let project = board(&["1-1-cart", "1-2-pay: cancelled"]);
        project.script([blocked_after_coding(condition)]);
        project.run(RUN).exits(3).says(condition);
        assert_eq!(project.launches().len(), launches, "{condition}");
        assert_eq!(project.board()["1-1-cart"], "backlog");
        assert_eq!(reason(&project).contains("Which currency?"), asks, "{condition}");
        if asks {
            assert_eq!(project.git_status(), "");
            project.run(["decide", "1.1", "retry", "--note", "Euros only."]).success();
        }
        project.script([Rule::on("build", LOOK_THEN_WORK)]);
        project.run(RESUME).success();
        let found = project.read(project.dir().join("found.md"));
        assert!(found.contains(&format!("status: '{status}'")), "{condition}: {found}");
        assert_eq!(found.contains("0123abc"), status == "draft", "{condition}: {found}");
        let retry = &project.launches()[launches];
        assert!(retry.prompt.lines().next().unwrap().ends_with(SPEC), "{}", retry.prompt);
        assert_eq!(retry.prompt.contains("Euros only."), asks);
        assert_eq!(retry.prompt.contains("<intent-contract>"), asks);
        assert_eq!((project.commits(), project.git_status()), (vec!["1.1".into()], String::new()));
    }
}

#[test]
fn a_halt_before_any_spec_leaves_a_clean_tree_for_the_next_try() {
    let project = board(&["1-1-cart"]);
    let result =
        |condition| format!("---\nstatus: blocked\n---\n# Result\nBlocking condition: {condition}");
    let old = project.artifacts().join("bmad-build-auto-result-1-1-cart.md");
    project.write(&old, result("unclear intent"));
    project.commit_all();
    let halt = format!(
        "put $ARTIFACTS/epic-1-context.md ''; put $ARTIFACTS/bmad-build-auto-result-0900.md '{}'",
        result("context compilation verification failed")
    );
    project.script([Rule::on("build", halt).times(1)]);
    project.run(RUN).success();
    assert_eq!(project.launches_of("build").len(), 2);
    assert!(project.launches()[1].prompt.contains("context compilation"));
    assert!(project.exists(old));
}

#[test]
fn ignored_artifacts_still_block_go_back_and_return() {
    let project = board(&["1-1-cart"]);
    project.write(".gitignore", "_bmad-output/\n");
    project.git(["rm", "-rq", "--cached", "_bmad-output"]);
    project.commit_all();
    let halt = "put $ARTIFACTS/bmad-build-auto-result-0900.md 'Status: blocked\nBlocking condition: no subagents'";
    project.script([Rule::new(halt).times(1), blocked_after_coding("intent gap")]);
    project.run(RUN).exits(3).says("no subagents");
    project.run(RESUME).exits(3).says("intent gap");
    assert!(!project.exists(SPEC));
    project.script([]);
    project.run(["decide", "1.1", "retry"]).success();
    project.run(RESUME).success();
    assert!(project.launches_of("build")[2].file.ends_with(SPEC));
    assert_eq!(project.board()["1-1-cart"], "done");
    assert!(!project.git(["ls-files"]).contains("_bmad-output"));
}

#[test]
fn done_needs_a_change_and_passing_checks() {
    let project = board(&["1-1-cart"]);
    project.script([Rule::on("build", "spec done; board done").times(1), Rule::on("fix", "")]);
    let run = run_with(&["--verify", "! test -e src/1-1-cart.txt"]);
    project.run(run).exits(3).says("nothing changed beyond the paperwork");
    assert_eq!(project.launches_of("build").len(), 2);
    assert!(reason(&project).contains("! test -e"));
    assert_eq!(project.board()["1-1-cart"], "backlog");
    assert!(!project.exists("src/1-1-cart.txt") && !project.exists(SPEC));

    project.run(["decide", "1.1", "retry"]).success();
    project.script([Rule::on("fix", "mv src/1-1-cart.txt src/cart.txt")]);
    project.run(RESUME).success();
    assert_eq!(project.launches_of("build").len(), 2);
    assert_eq!(project.board()["1-1-cart"], "done");
}

#[test]
fn follow_up_reviews_are_bounded_and_what_is_left_is_shown() {
    let project = board(&["1-1-cart"]);
    project.write("story-automator.policy.json", r#"{"workflow": {"followupReviews": 2}}"#);
    project.commit_all();
    let reject =
        r#"work; rewrite "$ARTIFACTS"/epic-1-retro-2030-01-01.md sed s/accepted/rejected/"#;
    project.script([Rule::on("build", RECOMMEND), Rule::on("retro", reject)]);
    let output = project.run(RUN).success().says("finding: Rounding is off");
    output.says("recommends a further review").says("verdict on epic 1: rejected");
    let builds = project.launches_of("build");
    let reviews: Vec<_> = builds.iter().map(|it| it.prompt.contains("one more review")).collect();
    assert_eq!(reviews, [false, true, true]);
}

#[test]
fn policy_asks_for_checkpoints_on_a_board() {
    let project = board(&["1-1-cart", "2-1-ship"]);
    let policy = r#"{"workflow": {"checkpoints": {"plan": true, "story": true, "epic": true}}}"#;
    project.write("story-automator.policy.json", policy);
    project.commit_all();
    project.script([Rule::on("build", "spec ready-for-dev").times(1)]);
    let paused = project.run(RUN).exits(3).says("the plan of story 1.1 is ready");
    let lane = project.launches().remove(0).cwd;
    paused.says(lane.as_str());
    assert!(project.launches()[0].prompt.contains("Halt after planning."));
    project.replace(lane.join(SPEC), "title: '1-1-cart'", "title: Edited");
    project.script([Rule::on("build", LOOK_THEN_WORK)]);
    project.run(RESUME).exits(3).says("story 1.1 is done");
    assert!(project.read(project.dir().join("found.md")).contains("Edited"));
    project.run(RESUME).exits(3).says("epic 1 is done");
    assert_eq!(project.steps(), ["build 1-1-cart", "build 1-1-cart", "retro 1"]);
    assert_eq!(project.git_status(), "");
}

#[test]
fn a_spec_folder_has_checkpoints_of_its_own_and_no_board() {
    let project = project();
    project.write(format!("{FOLDER}/SPEC.md"), "# Ledger\n");
    project.write(
        format!("{FOLDER}/stories.yaml"),
        "- {id: '1', title: Read, spec_checkpoint: true, done_checkpoint: true}\n\
         - {id: '2', title: Sum, invoke_dev_with: 'Reuse the {{ reader }}.'}\n",
    );
    project.write(format!("{FOLDER}/stories/1-read.md"), "---\nstatus: draft\n---\n");
    project.add_skills(BUILD_SKILLS);
    project.commit_all();
    project.set_spec_folder(FOLDER);
    let unresolved =
        format!("SPEC={FOLDER}/stories/2-unresolved.md; blocked 'no stories.yaml found'");
    project.script([
        Rule::new("spec ready-for-dev").times(1),
        Rule::new(unresolved).item("2").times(1),
        Rule::on("retro", r#"put "$FILE" Learnt"#),
    ]);
    // The only spec folder of a project without a board need not be named.
    let run = run_with(&[]);
    project.run(&run).exits(3).says("the plan of story 1 is ready");
    project.run(RESUME).exits(3).says("story 1 is done");
    project.run(RESUME).success();
    assert_eq!(project.steps(), ["build 1", "build 1", "build 2", "build 2", "retro spec-ledger"]);
    assert!(project.git(["ls-files", FOLDER]).contains("RETROSPECTIVE.md"));
    let prompt = &project.launches()[3].prompt;
    assert!(prompt.contains(&format!("{FOLDER} 2")) && prompt.contains("Reuse the {{ reader }}."));
    assert_eq!((project.commits().len(), project.git_status()), (2, String::new()));
    assert!(!project.exists(format!("{FOLDER}/stories/2-unresolved.md")));
    project.write("_bmad-output/specs/spec-cart/stories.yaml", "- id: '1'\n");
    project.write("_bmad-output/specs/spec-cart/stories/1-sum.md", "---\nstatus: done\n---\n");
    project.commit_all();
    project.run(run).success().says("Nothing to do");

    project.write(format!("{FOLDER}/stories/2-work.md"), "---\nstatus: dropped\n---\n");
    project.run(["plan", "--ai-command", "scripted"]).success().says("story 2 is `dropped` here");
    assert_eq!(project.json(["stories"])["stories"][1]["status"], "dropped");
}

#[test]
fn an_agent_cannot_finish_another_story_of_a_spec_folder() {
    let project = project();
    project.write(format!("{FOLDER}/SPEC.md"), "# Ledger\n");
    project.write(format!("{FOLDER}/stories.yaml"), "- id: '1'\n- id: '2'\n");
    project.add_skills(&["bmad-build-auto"]);
    project.commit_all();
    project.set_spec_folder(FOLDER);
    let meddle = format!("work; SPEC={FOLDER}/stories/2-sum.md; spec done");
    project.script([Rule::new(meddle).item("1")]);
    project.run(run_with(&["--spec-folder", FOLDER])).success().says("2-sum.md went to `done`");
    assert_eq!(project.steps(), ["build 1", "build 2"]);
}

#[test]
fn a_story_that_leaves_the_list_before_its_turn_is_skipped() {
    for is_paused in [false, true] {
        let (project, list) = (project(), format!("{FOLDER}/stories.yaml"));
        project.write(format!("{FOLDER}/SPEC.md"), "# Ledger\n");
        let first = format!("- {{id: '1', done_checkpoint: {is_paused}}}\n");
        project.write(&list, first + "- id: '2'\n- id: '3'\n");
        project.add_skills(&["bmad-build-auto"]);
        project.commit_all();
        project.set_spec_folder(FOLDER);
        project.script([Rule::new("gate working; work").times(1)]);
        let run = project.start(run_with(&["--spec-folder", FOLDER]));
        project.wait_at_gate("working");
        project.replace(&list, "- id: '2'\n", "");
        project.git(["commit", "-qm", "Drop", &list]);
        project.open_gate("working");
        let mut output = run.wait();
        if is_paused {
            output.exits(3);
            output = project.run(RESUME);
        }
        output.success().says(&format!("it was removed from {list}"));
        assert_eq!(project.steps(), ["build 1", "build 3"]);
    }
}

#[test]
fn the_last_toml_layer_says_where_specs_are() {
    let project = board(&["1-1-cart"]);
    for (layer, folder) in [("config.toml", "first"), ("custom/config.user.toml", "last")] {
        let text =
            format!("[modules.bmm]\nimplementation_artifacts = \"{{project-root}}/{folder}\"\n");
        project.write(format!("_bmad/{layer}"), text);
    }
    project.commit_all();
    project.script([Rule::on("build", "SPEC=last/spec-1-1-basket.md; work")]);
    project.run(RUN).success().says("`last` in its config.toml layers");
    assert_eq!(project.board()["1-1-cart"], "done");

    project.write("_bmad/custom/config.toml", "[core\n");
    project.run(RUN).exits(2).says("_bmad/custom/config.toml:1");
}

#[test]
fn other_generations_of_bmad_are_named() {
    let marks = [
        (".bmad-core/core-config.yaml", "BMAD 4"),
        ("_bmad/method/scripts/tickets.py", "ticket tree"),
    ];
    for (file, words) in marks {
        let project = project();
        project.write(file, "");
        project.write("docs/stories/1.1.cart.md", "# Story 1.1\n\n## Status\n\nApproved\n");
        project.commit_all();
        project.run(RUN).exits(2).says(words);
        project.run(["doctor"]).exits(1).says(words);
        assert!(project.launches().is_empty());
    }
}

#[test]
fn each_story_goes_on_from_its_own_file_and_a_reopened_one_is_planned_anew() {
    let project = project();
    project.bmad(["1-1-cart", "1-2-pay: review", "1-3-ship: review", "1-4-list", "1-5-drop"]);
    project.add_skills(BUILD_SKILLS);
    let artifacts = project.artifacts();
    project.git(["rm", "-q", artifacts.join("1-3-ship.md").as_str()]);
    for (key, status) in [("1-1-cart", "done"), ("1-3-ship", "done"), ("1-5-drop", "wont-do")] {
        let spec = format!("---\nstatus: {status}\nbaseline_revision: 0123abc\n---\n");
        project.write(artifacts.join(format!("spec-{key}.md")), spec);
    }
    project.commit_all();
    project.script([Rule::on("build", r#"cp "$FILE" "$LAB/$ITEM.md" || :; work"#)]);
    project.run(RUN).success().says("is planned anew").says("1.5 is `wont-do` here");
    let steps = ["build 1-1-cart", "review 1-2-pay", "build 1-3-ship", "build 1-4-list"];
    assert_eq!(project.steps(), steps);
    let found = |key| project.read(project.dir().join(format!("{key}.md")));
    assert!(found("1-1-cart").contains("status: draft"));
    assert!(project.launches()[0].prompt.contains("has been reopened"));
    assert!(found("1-3-ship").contains("status: done\nbaseline_revision: 0123abc"));
    assert!(project.launches()[2].prompt.contains("revert nothing of another's"));
}

#[test]
fn a_retry_gets_the_epics_context_that_has_landed_meanwhile() {
    let project = board(&["1-1-cart", "1-2-pay"]);
    project.write(
        "_bmad-output/story-automator/dependencies.yaml",
        "version: 1\nstories:\n  1.2: []\n",
    );
    project.commit_all();
    project.script([
        Rule::on("build", "blocked 'intent gap'; put $ARTIFACTS/epic-1-context.md one").times(1),
        Rule::on("build", "work; put $ARTIFACTS/epic-1-context.md two"),
    ]);
    project.run(RUN).exits(3);
    assert_eq!(project.commits(), ["1.2"]);

    project.script([Rule::on("build", r#"cp $ARTIFACTS/epic-1-context.md "$LAB/found.md"; work"#)]);
    project.run(["decide", "1.1", "retry"]).success();
    project.run(RESUME).success();
    assert_eq!(project.read(project.dir().join("found.md")), "two\n");
    assert!(project.launches_of("fix").is_empty());
}
