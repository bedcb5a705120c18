//! `report`, `logs` and `attach`.

mod heard;

use automator_testkit::{Bmad, Rule, TestProject, wait_for};
use serde_json::{Value, json};

use crate::{project, run_with, sprint};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_story-automator");

/// A terminal in which the program knows that it is inside tmux.
pub struct UsersTmux<'a>(&'a TestProject);

impl<'a> UsersTmux<'a> {
    /// The script finds the program in `$0`.
    pub fn start(project: &'a TestProject, script: &str) -> Self {
        let (tmux, script) = (Self(project), format!("{script}; echo ended $?; read -r _"));
        tmux.call(&["-f", "/dev/null", "new-session", "-d", "sh", "-c", &script, PROGRAM]);
        tmux
    }

    pub fn call(&self, args: &[&str]) -> String {
        self.0.invoke("tmux", ["-L", "users"]).args(args).run().success().stdout
    }

    pub fn wait_for(&self, words: &str) {
        wait_for(words, || self.call(&["capture-pane", "-p"]).contains(words));
    }
}

/// A run that the old tool left half-way.
pub fn old_run() -> TestProject {
    let project = sprint(&["1-1-cart: done", "1-2-pay: in-progress", "1-3-ship"]);
    let document = "---\nepic: \"1\"\nepicName: \"Aisle 1\"\nstoryRange: [\"1.1\", \"1.2\", \"1.3\"]\n\
        status: \"PAUSED\"\ncurrentStory: \"1.2\"\ncurrentStep: \"step-03-execute\"\n---\n\n\
        ## Story Progress\n\n\
        | Story | create-story | dev-story | automate | code-review | git-commit | Status |\n\
        |---|---|---|---|---|---|---|\n\
        | 1.1 | done | done | skip | done | done | ✅ Done |\n\
        | 1.2 | done | - | - | - | - | in-progress |\n\
        | 1.3 | - | - | - | - | - | pending |\n\n\
        ## Action Log\n\n- **[2030-01-01T10:00:00Z]** Story 1.2 was created\n";
    project.write("_bmad-output/story-automator/orchestration-1-20300101-090000.md", document);
    project
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().expect("a list").iter().map(|row| row[name].clone()).collect()
}

#[test]
fn the_report_tells_of_a_night_and_its_commands_finish_it() {
    let project = project();
    project.add_bmad(Bmad::new(["1-1-cart: ready-for-dev", "1-2-pay: review", "1-3-ship: review"]));
    let defer = "work; echo '- [ ] Expire carts (deferred: no clock yet)' >>\"$FILE\"";
    project.script([
        Rule::on("review", defer).item("1-1-cart"),
        Rule::on("review", "say 'NEEDS_INPUT: Which currency?'").item("1-2-pay").times(1),
    ]);
    let run = ["run", "--yes", "--agent", "claude", "--skip-automate", "--verify", "echo checked"];
    project.run(run).exits(3);

    let (files, report) = (project.files(), project.json(["report"]));
    assert_eq!(column(&report["items"], "standing"), json!(["done", "set_aside", "held", "held"]));
    let cart = &report["items"][0];
    assert_eq!(column(&cart["steps"], "step"), json!(["dev", "verify", "review", "commit"]));
    assert_eq!(cart["usage"]["cost_usd"], 0.02);
    let counted = project.git(["diff", "--numstat", cart["commits"].as_str().unwrap()]);
    let added =
        counted.lines().map(|line| line.split('\t').next().unwrap().parse::<u64>().unwrap());
    assert_eq!(report["changes"]["added"], added.sum::<u64>());
    for form in [&["report"][..], &["report", "--markdown"], &["report", "--html", "/dev/stdout"]] {
        // Through a pipe, as a file would be written from its start twice.
        let text = project.sh(&format!("'{PROGRAM}' {} | cat", form.join(" ")));
        for words in ["Which currency?", "Expire carts", "held by 1.2", "$0.02", "decide 1.2 skip"]
        {
            assert!(text.contains(words), "{words} in:\n{text}");
        }
    }
    project.run(["report", "--html", project.state_file().as_str()]).exits(2);
    project.run(["report", "--html", "no/such/folder.html"]).exits(1).says("folder.html");
    assert_eq!(project.files(), files);

    project.run(["logs", "--attempt", "2"]).success().says("checked");
    project.run(["logs", "1-2", "--step", "review"]).success().says("needs a person");
    assert_eq!(project.json(["logs", "--attempt", "1"])["attempt"]["step"], "dev");
    assert_eq!(project.json(["logs", "--list"])["attempts"], report["attempts"]);
    project.run(["logs", "9.9"]).exits(2).says("no item `9.9`");
    project.run(["attach"]).exits(2).says("no agent is running");

    project.program("story-automator", &format!("exec '{PROGRAM}' \"$@\""));
    let [decide, resume] = [0, 1].map(|index| report["next"][index].as_str().unwrap());
    project.sh(&format!("{decide} && {resume} --yes"));
    let report = project.json(["report"]);
    assert_eq!((&report["condition"], &report["next"]), (&json!("complete"), &json!([])));
    assert_eq!(report["items"][3]["verdict"], "accepted");
}

#[test]
fn logs_follow_a_run_and_attach_works_inside_tmux() {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    let dev = r"printf 'at \033[2Jwork\n'; gate dev; echo nearly there; work";
    project.script([Rule::on("dev", dev), Rule::on("review", "echo reading; work")]);
    let run = project.start(run_with(&["--verify", "echo checked"]));
    project.wait_at_gate("dev");
    let follower = project.start(["logs", "--follow"]);
    wait_for("the output so far", || follower.text().contains("at work"));
    project.run(["attach"]).exits(2).says("logs --follow");

    let tmux = UsersTmux::start(&project, "\"$0\" attach 1-1");
    tmux.wait_for("at work");
    tmux.wait_for("Ctrl-b Ctrl-b d leaves");
    assert_eq!(project.tmux(["list-clients", "-F", "#{client_readonly}"]).trim(), "1");
    tmux.call(&["send-keys", "C-b", "d"]);
    tmux.wait_for("1.1 dev goes on.\nended 0");

    project.open_gate("dev");
    run.wait().success();
    let text = follower.wait().success().stdout;
    let places = ["at work", "nearly there", "\nchecked", "reading"].map(|words| text.find(words));
    assert!(places.is_sorted() && places[0].is_some() && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn a_run_of_the_old_tool_is_reported_at_its_word_and_named_when_it_is_not_the_default() {
    let project = old_run();
    let report = project.json(["report"]);
    assert_eq!(column(&report["items"], "standing"), json!(["done", "begun", "waiting"]));
    assert_eq!(column(&report["items"], "title"), json!(["cart", "pay", "ship"]));
    assert_eq!(report["next"], json!(["story-automator resume"]));
    project.run(["report"]).success().says("no proofs").says("in-progress");
    project.run(["logs"]).exits(2).says("no attempt");
    project.run(["status"]).success().says("1 of 3");
    project.run(["list"]).success().says("1/3");

    let old = project.state_file();
    let text = project.read(&old).replace("status:", "lastUpdated: 2030-02-02T00:00:00Z\nstatus:");
    project.write(old.with_file_name("orchestration-1-20300202-000000.md"), text);
    let next = project.json(["report", old.as_str()])["next"][0].to_string();
    assert!(next.ends_with("orchestration-1-20300101-090000.md\""), "{next}");
}
