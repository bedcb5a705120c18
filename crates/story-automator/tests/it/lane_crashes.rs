//! Two lanes that are killed anywhere end as unbroken ones do, and no agent is started twice.

use automator_testkit::{BUILD_SKILLS, Bmad, Points, Rule, Scenario};
use serde_json::json;

use crate::lanes::{
    FIRST, SECOND, STORIES, assert_both_landed, in_two_lanes, one_after_the_other, set_policy,
};
use crate::overlap::{CHAIN, built_during_the_review, with_overlap};
use crate::queue::second_waits_behind_first;
use crate::{project, run_with, sprint};

const POINTS: Points = match cfg!(feature = "every-crash-point") {
    true => Points::All,
    false => Points::Sample { count: 1, seed: 8 },
};

#[test]
fn a_conflict_that_a_fix_settles() {
    let set_up = || {
        let project = sprint(&STORIES);
        let rules = one_after_the_other(&project, "dev", ["put both.txt $ITEM"; 2]);
        project.script(rules.into_iter().chain([Rule::on("fix", "put both.txt settled")]));
        project
    };
    let run = in_two_lanes(&["--verify", "! grep -s '^<<<' both.txt"]);
    Scenario::new(set_up, run).in_any_order().check(POINTS, |project, output| {
        output.success();
        assert_both_landed(project);
        assert_eq!((project.read("both.txt"), project.launches().len()), ("settled\n".into(), 6));
    });
}

#[test]
fn builds_with_a_set_up_and_an_ignored_board_of_which_one_is_set_aside() {
    let set_up = || {
        let project = project();
        project.write(".gitignore", "_bmad-output\n");
        project.write("old.txt", "old\n");
        project.add_bmad(Bmad::new([FIRST, "1-2-more", SECOND, "2-2-more"]).skills(BUILD_SKILLS));
        set_policy(&project, json!({"lanes": {"setup": "touch made.txt"}}));
        project.script(one_after_the_other(
            &project,
            "build",
            ["work; rm old.txt", "work; put old.txt new"],
        ));
        project
    };
    Scenario::new(set_up, in_two_lanes(&[])).in_any_order().check(POINTS, |project, output| {
        output.exits(3).says("old.txt");
        assert_eq!([&project.board()[FIRST], &project.board()[SECOND]], ["done", "backlog"]);
        assert_eq!(project.commits(), ["1.1"]);
    });
}

#[test]
fn a_story_that_is_built_on_one_whose_review_then_changes_it() {
    let set_up = || {
        let project = sprint(&CHAIN);
        project.script(built_during_the_review("put src/1-1-cart.txt mended; work"));
        project
    };
    let run = with_overlap(&["--verify", "true"]);
    Scenario::new(set_up, run).in_any_order().check(POINTS, |project, output| {
        output.success();
        assert_eq!(project.commits(), ["1.1", "1.2"]);
        assert_eq!(
            (project.read("src/1-1-cart.txt"), project.launches().len()),
            ("mended\n".into(), 4)
        );
        let own = project.git(["show", "--name-only", "--format=", ":/story-1.2", "--", "src"]);
        assert_eq!(own, "src/1-2-pay.txt\n");
    });
}

#[test]
fn an_order_that_is_inferred_and_a_story_that_waits_after_all() {
    let set_up = || {
        let project = sprint(&CHAIN);
        project.script([
            Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").item("1-1-cart"),
            Rule::on("dev", "put src/half.txt half; needs 1-1-cart"),
            Rule::order(&["1.2: []"]),
        ]);
        project
    };
    Scenario::new(set_up, run_with(&["1.1", "1.2"])).check(POINTS, |project, output| {
        output.exits(3).says("a decision is pending on 1.1");
        assert_eq!(project.launches().len(), 3, "{:?}", project.steps());
        let kept = ["log", "--format=%h", "--glob=refs/story-automator/*", "--", "src/half.txt"];
        assert_ne!(project.git(kept), "");
    });
}

#[test]
fn a_story_that_is_checked_while_it_waits_to_land() {
    let run = in_two_lanes(&["--verify", "check"]);
    Scenario::new(|| second_waits_behind_first(""), run).in_any_order().check(
        POINTS,
        |project, output| {
            output.success();
            assert_both_landed(project);
        },
    );
}
