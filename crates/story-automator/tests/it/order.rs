//! The real order: inferred when an assumed one first costs something, and mended by agents' answers.

use automator_testkit::Rule;

use crate::{RUN, run_with, sprint};

const RESUME: [&str; 2] = ["resume", "--yes"];

#[test]
fn a_story_does_not_land_without_one_that_the_user_took_back_meanwhile() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
    project.git(["tag", "evening"]);
    let reset = format!("git -C '{}' reset -q --hard evening; work", project.root());
    project.script([Rule::on("review", reset).item("1-2-pay")]);
    project.run(RUN).success();
    assert_eq!(project.commits(), ["1.1", "1.2"]);
    assert_eq!(project.launches_of("dev").iter().filter(|it| it.item == "1-2-pay").count(), 1);
}
