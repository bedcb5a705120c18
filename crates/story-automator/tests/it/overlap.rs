//! A story that starts on the one before it, and conflicts that cost no fix.

use automator_testkit::{Rule, TestProject};

use crate::lanes::{STORIES, assert_both_landed, in_two_lanes, one_after_the_other};
use crate::{run_with, sprint};

/// The third story keeps the retrospective out of the way.
pub const CHAIN: [&str; 3] = ["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev", "1-3-more"];

pub fn with_overlap<'a>(more: &[&'a str]) -> Vec<&'a str> {
    run_with(&[&["--overlap", "--in-order", "--max-parallel", "2", "1.1", "1.2"], more].concat())
}

/// The second story's code is written on the first's, while that one's review waits for it.
pub fn built_during_the_review(review: &str) -> [Rule; 2] {
    let builds = "needs 1-1-cart; work; : >\"$LAB/agent/open-built\"";
    [
        Rule::on("review", format!("gate built\n{review}")).item("1-1-cart"),
        Rule::on("dev", builds).item("1-2-pay"),
    ]
}

fn launches(project: &TestProject, step: &str) -> usize {
    project.launches_of(step).iter().filter(|launch| launch.item == "1-2-pay").count()
}

#[test]
fn a_story_goes_on_without_one_that_is_skipped_and_is_reviewed_again() {
    let project = sprint(&CHAIN);
    let asks = "gate reviewed; say 'NEEDS_INPUT: Which currency?'";
    let reviews =
        Rule::on("review", "work; gate seen; : >\"$LAB/agent/open-reviewed\"").item("1-2-pay");
    project.script(built_during_the_review(asks).into_iter().chain([reviews]));
    let run = project.start(with_overlap(&[]));
    project.wait_at_gate("seen");
    project.run(["status"]).says("1.2 review on 1.1");
    project.open_gate("seen");
    run.wait().exits(3).says("a decision is pending on 1.1");
    assert!(project.commits().is_empty());

    project.run(["decide", "1.1", "skip"]).success();
    project.run(["resume", "--yes"]).success();
    assert_eq!(project.git(["ls-files", "src"]), "src/1-2-pay.txt\n");
    assert_eq!([launches(&project, "dev"), launches(&project, "review")], [1, 2]);
    project.run(["report"]).says("Built on work that was skipped");
}
