//! `flow go`, through the engine.

use automator_testkit::{Rule, TestProject};

use crate::project;

const GO: [&str; 6] = ["flow", "go", "ship", "--yes", "--ai-command", "scripted"];
const VALUES: [&str; 3] = ["rounding", "--set", "env=stage"];
const PROGRESS: &str = ".codevoyant/runs/ship/progress.md";
const CONTEXT: &str = ".codevoyant/runs/ship/context.md";

fn ship(flags: &[&str]) -> TestProject {
    let project = project();
    let new = ["flow", "new", "ship", "/spec new {{input}}", "/spec go", "/deploy {{env}}"];
    project.command(new).args(flags).run().success();
    project
}

fn items(project: &TestProject) -> String {
    project.launches().iter().map(|launch| launch.item.as_str()).collect()
}

#[test]
fn a_failed_step_stays_open_and_the_next_go_tries_it_again() {
    let project = ship(&[]);
    project.sh("rm -r .git");
    project.script([
        Rule::new("say 'HANDOFF: slug=fix-round'").item("1").times(1),
        Rule::new("say 'I gave up.'").item("2").times(1),
    ]);
    project
        .command(GO)
        .args(VALUES)
        .args(["--branch", "fix/x", "--", "--yes"])
        .run()
        .exits(3)
        .says("I gave up.");
    project.run(["flow", "show", "ship"]).success().says("env = stage").says("1/3 steps complete");
    project.command(GO).args(["other"]).run().exits(2).says("--new-run");
    project.run(["flow", "exec", "ship", "--yes"]).success();
    assert_eq!(items(&project), "1223");
    let last = project.launches().pop().unwrap();
    assert_eq!(last.agent, "scripted");
    assert!(
        last.prompt.contains("/deploy stage --branch fix/x --yes")
            && last.prompt.contains("slug=fix-round")
    );
    assert!(project.read(PROGRESS).contains("Complete") && !project.exists(CONTEXT));

    project.command(GO).args(["other", "--set", "env=live"]).run().success();
    assert!(!project.launches().pop().unwrap().prompt.contains("fix-round"));
    assert!(project.exists(".codevoyant/runs/ship/archive"));
}

#[test]
fn a_skipped_step_does_not_keep_the_run_open() {
    let project = ship(&[]);
    project.script([Rule::new("say 'NEEDS_INPUT: Which region?'").item("2")]);
    project.command(GO).args(VALUES).run().exits(3);
    project.run(["decide", "2", "skip"]).success();
    project.run(GO).success();
    assert_eq!(items(&project), "123");
    assert!(project.read(PROGRESS).ends_with("{{env}}\n\nStep 2 was skipped, not done.\n"));
    project.run(["flow", "status", "ship"]).success().says("Complete");
}

#[test]
fn a_refusal_writes_nothing() {
    let project = ship(&[]);
    let before = project.files();
    project.command(GO).args(["rounding"]).run().exits(2).says("--set env=");
    project.command(&GO[..3]).args(VALUES).run().exits(2).says("--yes");
    project
        .command(&GO[..4])
        .args(VALUES)
        .args(["--ai-command", "absent"])
        .run()
        .exits(2)
        .says("absent");
    project.run(["flow", "go", "../ship", "--yes"]).exits(2);
    project.run(["flow", "new", "ship", "/other"]).exits(2).says("--replace");
    project.run(["flow", "launch"]).exits(2).says("doctor");
    assert_eq!(project.files(), before);
    assert!(project.launches().is_empty() && !project.home().join(".local/state").exists());
}

#[test]
fn questions_are_answered_by_decide_or_on_a_terminal() {
    let project = ship(&[]);
    let asks = |question| Rule::new(format!("say 'NEEDS_INPUT: {question}'")).item("2").times(1);
    project.script(["Which region?", "Which day?", "Which hour?"].map(asks));
    project.command(GO).args(VALUES).run().exits(3).says("decide 2 retry");
    project.run(GO).exits(3);
    project.run(["flow", "status", "ship"]).success().says("Which region?");
    project.run(["decide", "2", "retry", "--note", "North"]).success();
    project.run(GO).exits(3);

    let terminal = project.terminal(&GO[..3]);
    terminal.wait_for("Your answer").type_text("Monday").press(&["Enter"]);
    terminal.wait_for("Step 2: flow needs a person: Which hour?");
    automator_testkit::wait_for("the second prompt", || {
        terminal.screen().matches("Your answer").count() == 2
    });
    terminal.type_text("Noon").press(&["Enter"]);
    assert_eq!((terminal.wait(), items(&project).as_str()), (0, "122223"));
    let prompt = project.launches().pop().unwrap().prompt;
    for (question, answer) in [("region", "North"), ("day", "Monday"), ("hour", "Noon")] {
        assert!(prompt.contains(&format!("{question}? The user answered: {answer}\n")), "{prompt}");
    }
}

#[test]
fn a_terminal_is_asked_for_missing_parameters() {
    let project = ship(&[]);
    let terminal = project.terminal(["flow", "go", "ship", "rounding", "--ai-command", "scripted"]);
    terminal.wait_for("{{env}}:").type_text("stage").press(&["Enter"]);
    terminal.wait_for("Start?").press(&["y"]);
    assert_eq!(terminal.wait(), 0);
    assert!(project.launches()[2].prompt.contains("/deploy stage"));
}

#[test]
fn after_each_kill_and_repair_the_agent_is_adopted() {
    let project = ship(&[]);
    project.script([Rule::new("gate $ITEM; say \"HANDOFF: from$ITEM=yes\"")]);
    let mut run = project.command(GO).args(VALUES).start();
    for (step, again) in [("1", &GO[..]), ("2", &["resume", "--yes"]), ("3", &GO)] {
        project.wait_at_gate(step);
        run.kill();
        let before = project.files();
        project.run(["flow", "doctor", "--fix"]).success();
        project.run(["resume", "--view"]).success();
        assert_eq!(project.files(), before);
        if step == "3" {
            // As if the agent had ticked its own step, which makes the run look finished.
            project.replace(PROGRESS, "3. [ ]", "3. [x]");
        }
        run = project.start(again);
        project.open_gate(step);
    }
    run.wait().success();
    assert_eq!(items(&project), "123");
    assert!(project.launches()[2].prompt.contains("from1=yes") && !project.exists(CONTEXT));
}

#[test]
fn a_run_that_was_killed_while_closing_is_not_started_again() {
    let project = ship(&[]);
    project.script([Rule::new("cp \"$STORY_AUTOMATOR_STATE_FILE\" earlier.md; work")]);
    project.command(GO).args(VALUES).run().success();
    // The journal is written first, so a kill can leave the rest like this.
    let document = project.state_file();
    project.write(&document, project.read("earlier.md"));
    std::fs::remove_file(document.with_file_name("closed")).unwrap();
    project.command(GO).args(VALUES).run().success();
    assert_eq!(items(&project), "123");
    project.command(GO).args(VALUES).run().success();
    assert_eq!(items(&project), "123123");
}

#[test]
fn peoples_ticks_decide_which_steps_run() {
    let project = ship(&[]);
    project.script([Rule::new("").item("2")]);
    project.command(GO).args(VALUES).run().exits(3);
    project.replace(PROGRESS, "1. [x]", "1. [ ]");
    project.run(GO).exits(3);
    assert_eq!(items(&project), "1212");
    project.replace(PROGRESS, "2. [ ]", "2. [x]");
    project.run(["resume", "--yes"]).success();
    assert_eq!(items(&project), "12123");
}

#[test]
fn two_projects_run_one_global_flow_at_once() {
    let mut project = ship(&["--global"]);
    let (first, second) = (project.root().to_owned(), project.dir().join("other"));
    project.write(second.join(".codevoyant/notes.md"), "");
    project.set_root(project.home().join(".codevoyant"));
    let definition = project.files();
    project.set_root(&first);
    project.script([Rule::new("gate \"${PWD##*/}\"; say \"HANDOFF: place=${PWD##*/}\"").item("1")]);
    let go = |root| project.command(GO).args(VALUES).current_dir(root);
    let runs = [go(&first).start(), go(&second).start()];
    ["my shop", "other"].iter().for_each(|gate| project.wait_at_gate(gate));
    go(&first).run().exits(2).says("--new-run");
    ["my shop", "other"].iter().for_each(|gate| project.open_gate(gate));
    for run in runs {
        run.wait().success();
    }
    for launch in project.launches().iter().filter(|launch| launch.item == "3") {
        let own = format!("place={}", launch.cwd.file_name().unwrap());
        assert!(launch.prompt.contains(&own) && launch.prompt.matches("place=").count() == 1);
    }
    assert_eq!(project.launches().len(), 6);
    project.set_root(project.home().join(".codevoyant"));
    assert_eq!(project.files(), definition);
}

#[test]
fn a_second_run_takes_its_name_from_a_handoff_and_can_go_on_in_the_background() {
    let project = ship(&[]);
    project
        .script([Rule::new("say 'HANDOFF: slug=tax'").item("1"), Rule::new("").item("2").times(2)]);
    project.command(GO).args(VALUES).run().exits(3);
    project.command(GO).args(VALUES).args(["--new-run"]).run().exits(3);
    project.run(GO).exits(2).says("--run NAME");
    project.command(GO).args(["--run", "ship-tax", "--detach"]).run().success();
    let is_complete = |path| project.read(path).contains("Complete");
    automator_testkit::wait_for("its end", || {
        is_complete(".codevoyant/flows/ship-tax/progress.md")
    });
    assert_eq!((items(&project).as_str(), is_complete(PROGRESS)), ("121223", false));
}
