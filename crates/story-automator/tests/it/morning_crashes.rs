//! The morning's commands end as unbroken ones do, wherever they are killed.

use automator_testkit::{Output, Points, Rule, Scenario, TestProject};

use crate::pull_request::{ON_NIGHT, add_gh, add_remote};
use crate::{RUN, run_with, sprint};

const POINTS: Points = match cfg!(feature = "every-crash-point") {
    true => Points::All,
    false => Points::Sample { count: 1, seed: 7 },
};

fn again(project: &TestProject, command: &[String]) -> Output {
    project.run(command)
}

/// The second story keeps a retrospective from being due.
fn one_story() -> TestProject {
    sprint(&["1-1-cart: ready-for-dev", "1-2-pay: blocked"])
}

fn landed() -> TestProject {
    let project = one_story();
    project.run(RUN).success();
    project.script([Rule::on("dev", "work; put src/rounding.txt down")]);
    project
}

fn set_aside() -> TestProject {
    let project = one_story();
    project.script([Rule::on("dev", "put src/half.txt half; say 'NEEDS_INPUT: Which bank?'")]);
    project.run(RUN).exits(3);
    project
}

#[test]
fn undo() {
    let scenario = Scenario::new(landed, ["undo", "1.1", "--yes"]).recovered_by(again);
    scenario.always_at(&["after git merge #1"]).check(POINTS, |project, output| {
        output.success();
        assert!(!project.exists("src/1-1-cart.txt"));
    });
}

#[test]
fn redo() {
    // Killed before its run has begun, it has changed nothing and is given again.
    let recover = |project: &TestProject, command: &[String]| {
        let resumed = project.run(["resume", "--yes"]);
        if project.exists("src/rounding.txt") { resumed } else { project.run(command) }
    };
    let scenario = Scenario::new(landed, ["redo", "1.1", "--note", "Round down.", "--yes"]);
    scenario.recovered_by(recover).check(POINTS, |project, output| {
        output.success();
        assert_eq!(project.commits(), ["1.1", "1.1"]);
    });
}

#[test]
fn open() {
    let recover = |project: &TestProject, command: &[String]| {
        let output = project.run(command);
        assert_eq!(project.read(format!("{}/src/half.txt", output.stdout.trim())), "half\n");
        output
    };
    Scenario::new(set_aside, ["open", "1.1"]).recovered_by(recover).check(POINTS, |_, output| {
        output.success();
    });
}

#[test]
fn accept() {
    let edited = || {
        let project = set_aside();
        let folder = project.run(["open", "1.1"]).stdout;
        project.write(format!("{}/src/rest.txt", folder.trim()), "rest\n");
        project
    };
    let scenario = Scenario::new(edited, ["decide", "1.1", "accept"]).recovered_by(again);
    scenario.check(POINTS, |project, output| {
        output.success();
        project.run(["diff", "1.1"]).says("+half").says("+rest");
    });
}

#[test]
fn a_run_with_a_pull_request() {
    let set_up = || {
        let project = one_story();
        add_remote(&project);
        add_gh(&project);
        project
    };
    let recover = |project: &TestProject, command: &[String]| {
        let has_begun = project.run(["status"]).code == Some(0);
        let output =
            if has_begun { project.run(["resume", "--yes"]) } else { project.run(command) };
        assert_eq!(project.git(["show", "origin/night:src/1-1-cart.txt"]), "1-1-cart\n");
        assert_eq!(project.read(project.dir().join("gh.log")).matches("pr create").count(), 1);
        output
    };
    let scenario = Scenario::new(set_up, run_with(&ON_NIGHT)).recovered_by(recover);
    scenario.always_at(&["after git push #1"]).check(POINTS, |_, output| {
        output.success().says("pull/7");
    });
}
