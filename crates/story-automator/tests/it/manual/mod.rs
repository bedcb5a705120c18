//! Every command line that the manual or `--help` shows is run, in order, in a project where it
//! makes sense. Each must succeed, unless its test wants another exit code.

mod reader;
mod tutorial;

use automator_testkit::{Rule, Task, TestProject, wait_for};

use self::reader::Reader;
use crate::tickets::{add_tree, with_skill};
use crate::watching::old_run;
use crate::{project, sprint};

const QUESTION: &str = "say 'NEEDS_INPUT: Which currency?'";

/// Has the stories that the examples name. Only 2.3 is left, so that a run is short.
fn shop() -> TestProject {
    shop_with("2-4-ship: done")
}

fn shop_with(last: &str) -> TestProject {
    let first = ["1-1-list: done", "1-2-search: done", "2-1-cart: done", "2-2-address: done"];
    sprint(&[&first[..], &["2-3-pay: ready-for-dev", last]].concat())
}

fn drafts_dependencies() -> Rule {
    Rule::on("infer", "say '```yaml\nversion: 1\nstories:\n  2.4: [2.1]\n```'")
}

#[test]
fn every_page_with_commands_has_a_test() {
    for (name, lines) in reader::pages() {
        let has_test = include_str!("mod.rs").contains(&format!("of_page(&project, {name:?})"))
            || include_str!("tutorial.rs").contains(&format!("page({name:?})"));
        assert!(has_test || lines.is_empty(), "no test runs the commands of {name}");
    }
}

#[test]
#[cfg(feature = "dashboard")]
fn readme() {
    let project = shop();
    project.script([Rule::on("dev", "gate dev; lost_login").times(1)]);
    let mut page = Reader::of_page(&project, "README.md");
    let run = page.up_to("run").in_shell().start();
    project.wait_at_gate("dev");
    let dashboard = page.up_to("watch").on_terminal();
    assert_eq!(dashboard.wait_for("0 of 1 done").press(&["q"]).wait(), 0);
    project.open_gate("dev");
    run.wait().exits(3);
    page.finish();
    assert_eq!(project.commits(), ["2.3"]);
}

#[test]
fn automation() {
    let project = shop();
    Reader::of_page(&project, "automation.md").finish();
    assert_eq!(project.commits(), ["2.3"]);
}

#[test]
fn bmad() {
    let project = shop();
    Reader::of_page(&project, "bmad.md").finish();
    assert_eq!(project.commits(), ["2.3"]);
}

#[test]
fn checklists() {
    let project = project();
    project.write("TODO.md", "## Cart\n- [ ] Add it\n## Pay\n- [x] Take cards\n");
    project.commit_all();
    project.script([Rule::on("implement", "put src/cart.txt cart; tick")]);
    Reader::of_page(&project, "checklists.md").finish();
    assert_eq!(project.steps(), ["implement cart", "audit cart"]);
}

#[test]
fn tickets() {
    let project = project();
    add_tree(&project, &["Add"]);
    project.commit_all();
    project.script([Rule::new(with_skill!("build_ticket"))]);
    Reader::of_page(&project, "tickets.md").finish();
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn flows() {
    let project = project();
    let mut page = Reader::of_page(&project, "flows.md");
    let decide = page.up_to("decide");
    project.script([Rule::on("flow", QUESTION).item("2").times(1)]);
    project.run("flow go ship tax error --set env=stage --yes".split(' ')).exits(3);
    decide.in_shell().run().success();
    page.finish();
    assert_eq!(project.json(["flow", "status", "ship"])["done"], 3);
}

#[test]
fn lanes() {
    let project = shop_with("2-4-ship: review");
    project.script([drafts_dependencies()]);
    Reader::of_page(&project, "lanes.md").finish();
    assert_eq!(project.commits().len(), 2);
}

#[test]
fn migration() {
    let project = old_run();
    project.write(".claude/skills/bmad-story-automator/scripts/story-automator", "#!/bin/sh\n");
    project.commit_all();
    let mut page = Reader::of_page(&project, "migration.md");
    let resume = page.up_to("resume");
    project.commit_all();
    resume.in_shell().run().success();
    page.finish();
    assert_eq!(project.commits(), ["1.2", "1.3"]);
}

#[test]
fn morning() {
    let project = shop_with("2-4-ship: ready-for-dev");
    project.script([
        Rule::on("dev", QUESTION).item("2-4-ship"),
        Rule::on("review", QUESTION).times(1),
        Rule::on("dev", "work").times(1),
        Rule::on("dev", "work; put src/rounding.txt down"),
    ]);
    let mut page = Reader::of_page(&project, "morning.md");
    project.run(["run", "--yes"]).exits(3);
    page.up_to("resume").in_shell().run().exits(3);
    let undo = page.up_to("undo");
    project.run(["resume", "--yes"]).exits(3);
    undo.in_shell().run().success();
    let run = page.up_to("run");
    project.run(["abort"]).success();
    project.commit_all();
    crate::pull_request::add_remote(&project);
    crate::pull_request::add_gh(&project);
    run.in_shell().run().exits(3).says("pull/7");
    page.finish();
}

#[test]
fn night() {
    let project = shop();
    project.script([Rule::on("dev", QUESTION)]);
    let mut page = Reader::of_page(&project, "night.md");
    project.run(["run", "--yes"]).exits(3);
    let skip = page.up_to("decide 2.3 skip");
    project.run(["resume", "--yes"]).exits(3);
    skip.in_shell().run().success();
    page.finish();
    assert_eq!(project.json(["status"])["stories"][0]["status"], "skipped");
}

#[test]
fn policy() {
    let project = shop();
    Reader::of_page(&project, "policy.md").finish();
    assert!(project.exists("story-automator.policy.json"));
}

#[test]
fn tasks() {
    let project = project();
    let folder = project.add_task(Task::new("PAY-014"));
    project.git(["mv", &folder, "tasks/PAY-014-round-refunds"]);
    project.commit_all();
    project.script([Rule::on("task", QUESTION).times(1)]);
    let mut page = Reader::of_page(&project, "tasks.md");
    page.up_to("task run").in_shell().run().exits(3);
    page.finish();
    assert!(project.exists("tasks/PAY-014-round-refunds/.DONE"));
}

#[test]
fn watching() {
    let project = shop();
    project.script([Rule::on("dev", "gate dev; work")]);
    let mut page = Reader::of_page(&project, "watching.md");
    let run = project.start(["run", "--yes", "--verify", "npm test"]);
    project.wait_at_gate("dev");
    for words in ["attach", "attach 2.3"] {
        let terminal = page.up_to(words).on_terminal();
        assert_eq!(terminal.wait_for("Ctrl-b d leaves").press(&["C-b", "d"]).wait(), 0);
    }
    let follow = page.up_to("logs --follow").in_shell().start();
    project.open_gate("dev");
    run.wait().success();
    follow.wait().success();
    page.finish();
    assert!(project.exists("night.md") && project.exists("night.html"));
}

#[test]
fn the_examples_in_the_help() {
    let project = shop_with("2-4-ship: review");
    project.write("docs/design.md", "# Design\n");
    project.sh("printf '#!/bin/sh\\ncat\\n' >ping; chmod +x ping");
    project.sh("mkdir -p ~/.zfunc ~/.config/fish/completions");
    project.run(["flow", "new", "ship", "/deploy {{input}} to {{env}}"]).success();
    for id in ["PAY-012", "PAY-014"] {
        project.add_task(Task::new(id));
    }
    project.script([drafts_dependencies(), Rule::on("dev", "lost_login")]);
    let mut help = Reader::of_help(&project);
    // A demo mostly waits, so that people can read along.
    let demos = ["demo", "demo ~"].map(|words| help.up_to(words).in_shell().start());

    let rehearsal = help.up_to("run");
    project.commit_all();
    rehearsal.in_shell().run().success();
    let resume = help.up_to("resume");
    wait_for("the detached run's pause", || project.json(["status"])["live"] == false);
    resume.in_shell().run().exits(3);
    project.script([]);
    project.write("src/by-hand.txt", "A start\n");

    let tasks = help.up_to("task run");
    // The wider range has reopened the run, and the new task is not filled in.
    project.run(["abort"]).success();
    project.git(["clean", "-fd"]);
    project.commit_all();
    tasks.in_shell().run().success();
    help.finish();
    assert_eq!(project.commits(), ["2.3", "2.4"]);
    for demo in demos {
        demo.wait().success();
    }
}
