//! A run that is killed anywhere ends as an unbroken one does. `cargo xtask test-crashes` tries
//! every point, and the default suite a sample.

use automator_testkit::{Points, Rule, Scenario};

use crate::{run_with, sprint};

const POINTS: Points = match cfg!(feature = "every-crash-point") {
    true => Points::All,
    false => Points::Sample { count: 6, seed: 7 },
};

#[test]
fn a_story_with_a_fix_and_its_retrospective() {
    let run = run_with(&["--verify", "test ! -e src/1-1-cart.txt -o -e src/1-1-cart.fixed"]);
    Scenario::new(|| sprint(&["1-1-cart"]), run).check(POINTS, |project, output| {
        output.success();
        assert_eq!(
            project.steps(),
            ["create 1-1-cart", "dev 1-1-cart", "review 1-1-cart", "fix 1-1-cart", "retro 1"]
        );
        assert_eq!(project.commits(), ["1.1"]);
        assert!(project.board().values().all(|status| status == "done"));
        assert_eq!(project.git_status(), "");
    });
}

#[test]
fn a_story_that_is_set_aside_and_one_that_goes_on() {
    let set_up = || {
        let project = sprint(&["1-1-cart: ready-for-dev", "2-1-pay: review", "2-2-ship"]);
        let stuck = "put src/kept.txt kept; git add src; git commit -qm 'Half of it'
            put src/loose.txt loose; board in-progress; say 'NEEDS_INPUT: Which currency?'";
        project.script([Rule::on("dev", stuck)]);
        project
    };
    let run = run_with(&["--independent-epics", "1.1", "2.1"]);
    Scenario::new(set_up, run).check(POINTS, |project, output| {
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
