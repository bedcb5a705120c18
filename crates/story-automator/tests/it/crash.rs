//! A run that is killed anywhere ends as an unbroken one does. `cargo xtask test-crashes` tries
//! every point, and the default suite a sample.

use automator_testkit::{Points, Rule, Scenario};

use crate::{run_with, sprint};

const POINTS: Points = match cfg!(feature = "every-crash-point") {
    true => Points::All,
    false => Points::Sample { count: 1, seed: 7 },
};

/// The work is in git with no ref yet; then it has a ref that the journal has not heard of.
const IN_A_CHECKPOINT: &[&str] = &["after git write-tree #2", "after git update-ref checkpoint #2"];

/// The gate's commit is made; the run's branch has it and the user's has not; then both have it.
/// The first move of the run's branch only creates it.
const IN_A_LANDING: &[&str] =
    &["after git commit #1", "after git update-ref run-branch #2", "after git merge #1"];

#[test]
fn a_story_with_a_fix_and_its_retrospective_in_a_lane() {
    a_story_with_a_fix_and_its_retrospective(&[], IN_A_CHECKPOINT);
}

#[test]
fn a_story_with_a_fix_and_its_retrospective_in_place() {
    let points = [IN_A_CHECKPOINT, &["after git commit #1"]].concat();
    a_story_with_a_fix_and_its_retrospective(&["--in-place"], &points);
}

fn a_story_with_a_fix_and_its_retrospective(flags: &[&str], points: &[&str]) {
    let check = ["--verify", "test ! -e src/1-1-cart.txt -o -e src/1-1-cart.fixed"];
    let run = run_with(&[flags, &check].concat());
    Scenario::new(|| sprint(&["1-1-cart"]), run).always_at(points).check(
        POINTS,
        |project, output| {
            output.success();
            assert_eq!(
                project.steps(),
                ["create 1-1-cart", "dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart", "retro 1"]
            );
            assert_eq!(project.commits(), ["1.1"]);
            assert!(project.board().values().all(|status| status == "done"));
            assert_eq!(project.git_status(), "");
        },
    );
}

#[test]
fn a_story_lands_and_the_next_finds_its_lane_warm() {
    let set_up = || {
        let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev", "1-3-ship"]);
        project.write(".gitignore", "node_modules/\n");
        project.commit_all();
        project.script([
            Rule::on("dev", "put node_modules/cart/index.js installed; work").item("1-1-cart"),
            Rule::on("dev", "work; cat node_modules/cart/index.js src/1-1-cart.txt >src/found.txt"),
        ]);
        project
    };
    // Two sessions serve the first story, so the third is the first in the reused lane.
    let scenario = Scenario::new(set_up, run_with(&["1.1", "1.2"]))
        .always_at(IN_A_LANDING)
        .always_at(&["before tmux new-session #3"]);
    scenario.check(POINTS, |project, output| {
        output.success();
        let launches = project.launches();
        assert_eq!(launches.len(), 4);
        assert!(launches.iter().all(|launch| launch.cwd.ends_with("worktrees/lane-1")));
        assert_eq!(project.commits(), ["1.1", "1.2"]);
        assert_eq!(project.read("src/found.txt"), "installed\n1-1-cart\n");
        assert!(!project.exists("node_modules"));
    });
}

#[test]
fn a_story_that_is_set_aside_and_one_that_goes_on_in_its_lane() {
    // The lane is about to be cleared for the second story, is half cleared, and is clear.
    let points = ["before git checkout #1", "before git clean #1", "after git clean #1"];
    a_story_that_is_set_aside_and_one_that_goes_on(&[], &points);
}

#[test]
fn a_story_that_is_set_aside_and_one_that_goes_on_in_place() {
    let points = ["after git update-ref checkpoint #1"];
    a_story_that_is_set_aside_and_one_that_goes_on(&["--in-place"], &points);
}

fn a_story_that_is_set_aside_and_one_that_goes_on(flags: &[&str], points: &[&str]) {
    let set_up = || {
        let project = sprint(&["1-1-cart: ready-for-dev", "2-1-pay: review", "2-2-ship"]);
        let stuck = "put src/kept.txt kept; git add src; git commit -qm 'Half of it'
            put src/loose.txt loose; board in-progress; say 'NEEDS_INPUT: Which currency?'";
        project.script([Rule::on("dev", stuck)]);
        project
    };
    let run = run_with(&[flags, &["--independent-epics", "1.1", "2.1"]].concat());
    Scenario::new(set_up, run).always_at(points).check(POINTS, |project, output| {
        output.exits(3).says("Which currency?");
        assert_eq!(project.steps(), ["dev 1-1-cart", "review 2-1-pay"]);
        assert_eq!(project.commits(), ["2.1"]);
        assert_eq!(project.board()["1-1-cart"], "ready-for-dev");
        let status = project.json(["status"]);
        let saved = status["decisions"][0]["saved_ref"].as_str().unwrap();
        for name in ["kept", "loose"] {
            assert_eq!(project.git(["show", &format!("{saved}:src/{name}.txt")]).trim(), name);
            assert!(!project.exists(format!("src/{name}.txt")));
        }
    });
}
