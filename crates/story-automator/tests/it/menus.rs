//! The questions and menus, on a real terminal.

use automator_testkit::wait_for;

use crate::recover::paused;
use crate::sprint;

#[test]
fn run_asks_for_what_was_not_given_and_shows_the_plan() {
    let project = sprint(&["1-1-cart", "1-2-pay"]);
    let terminal = project.terminal(["run"]);
    terminal.wait_for("Which stories").type_text("1.1").press(&["Enter"]);
    terminal.wait_for("Which agent").wait_for("codex").press(&["Down", "Enter"]);
    terminal.wait_for("Which command tests").type_text("test -d .").press(&["Enter"]);
    terminal.wait_for("Any instructions").press(&["Enter"]);
    terminal.wait_for("create dev auto review").wait_for("Start?");
    assert!(project.launches().is_empty());
    assert_eq!(terminal.press(&["y"]).wait_for("Run complete").wait(), 0);
    assert!(
        terminal.screen().contains("passed `test -d .`")
            && project.launches().iter().all(|launch| launch.agent == "codex")
    );
    assert_eq!(project.commits(), ["1.1"]);
}

#[test]
fn a_run_that_would_end_late_is_offered_lanes_and_the_next_plan_knows_its_times() {
    let project = sprint(&["1-1-cart", "1-2-pay", "1-3-ship"]);
    let plan = ["plan", "--agent", "claude", "--in-order"];
    let shown = project.run(plan).success().says("By usual step times, it takes about 2h 09m");
    shown.says("With --max-parallel 2 --overlap: about 1h 37m").says("usage limit sooner");

    let given = ["--agent", "claude", "--verify", "true", "--instructions", "Be brief."];
    let run = ["run", "1.1", "1.2", "--in-order", "--until", "80m"];
    let terminal = project.terminal([&run[..], &given].concat());
    terminal.wait_for("--max-parallel 2 --overlap: about 1h 10m").press(&["Down", "Enter"]);
    terminal.wait_for("in 2 lanes").wait_for("Start?").press(&["y"]);
    assert_eq!(terminal.wait_for("Run complete").wait(), 0);

    let outlook = &project.json(plan)["outlook"];
    assert_eq!(outlook["measured"], true);
    assert!(outlook["as_asked"]["seconds"].as_i64().unwrap() < 20 * 60, "{outlook}");
}

#[test]
fn a_run_that_was_agreed_to_outlives_its_terminal_during_the_first_checks() {
    let project = sprint(&["1-1-cart: review", "1-2-pay: parked"]);
    // The check fails before any work, which would bring a second question.
    let check = format!(
        "cd '{}'; : >checking; until [ -e closed ]; do sleep 0.05; done; test -e mended",
        project.dir()
    );
    project.script([automator_testkit::Rule::on("fix", ": >\"$LAB/mended\"")]);
    let given = ["--agent", "claude", "--verify", &check, "--instructions", "Be brief."];
    let terminal = project.terminal([&["run", "1.1"][..], &given].concat());
    terminal.wait_for("Start?").press(&["y"]);
    wait_for("the check", || project.exists("../checking"));
    terminal.hang_up();
    project.write("../closed", "");
    wait_for("the commit", || project.commits() == ["1.1"]);
}

#[test]
fn resume_offers_to_view_and_modify_and_asks_whose_a_change_is() {
    let project = paused();
    project.write("src/by-hand.txt", "for the cart");
    let terminal = project.terminal(["resume"]);
    terminal.wait_for("Abort the run").press(&["Down", "Enter"]);
    terminal.wait_for("1.1 create: wrote").wait_for("> Resume").press(&["Down", "Down", "Enter"]);
    terminal.wait_for("> Status").press(&["Down", "Enter"]);
    terminal.wait_for("Stories, such as").type_text("1.1").press(&["Enter"]);
    terminal.wait_for("> Status").press(&["Up", "Enter"]);
    terminal.wait_for("storyRange: 1.1, 1.2 -> 1.1").wait_for("Save?").press(&["y"]);
    terminal.wait_for("Saved.").wait_for("> Resume").press(&["Enter"]);
    terminal.wait_for("> Mine").press(&["Down", "Enter"]);
    assert_eq!(terminal.wait(), 0);
    assert_eq!((project.commits(), project.git_status()), (vec!["1.1".to_owned()], String::new()));
}

#[test]
fn edit_shows_the_change_and_then_offers_to_validate() {
    let project = paused();
    let terminal = project.terminal(["edit"]);
    terminal.wait_for("> Status").press(&["Down", "Down", "Down", "Down", "Enter"]);
    terminal.wait_for("Text for every prompt").type_text("Use tabs.").press(&["Enter"]);
    terminal.wait_for("> Status").press(&["Up", "Enter"]);
    terminal.wait_for("-> \"Use tabs.\"").wait_for("Save?").press(&["y"]);
    terminal.wait_for("> Exit").press(&["Down", "Enter"]);
    assert_eq!(terminal.wait_for("Result: ok").wait(), 0);
    assert!(project.read(project.state_file()).contains("customInstructions: \"Use tabs.\""));
}

#[test]
fn the_resume_menu_can_abort() {
    let project = paused();
    let terminal = project.terminal(["resume"]);
    assert_eq!(terminal.wait_for("> Resume").press(&["Up", "Enter"]).wait(), 0);
    assert_eq!(project.json(["status"])["status"], "ABORTED");
}
