//! The real order: inferred when an assumed one first costs something, and mended by agents' answers.

use automator_testkit::Rule;

use crate::{RUN, run_with, sprint};

const RESUME: [&str; 2] = ["resume", "--yes"];

#[test]
fn a_question_holds_only_what_needs_it_even_if_the_draft_is_wrong() {
    let project =
        sprint(&["1-1-cart: ready-for-dev", "1-2-pay", "1-3-help: ready-for-dev", "1-4-more"]);
    let honest = Rule::on("dev", "needs 1-1-cart; work").item("1-2-pay");
    project.script([
        Rule::on("dev", "say 'NEEDS_INPUT: Which currency?'").item("1-1-cart"),
        Rule::order(&["1.2: []", "1.3: [] # a static page"]),
        honest.clone(),
    ]);
    project.run(run_with(&["1.1-1.3"])).exits(3).says("a decision is pending on 1.1");
    assert_eq!(project.commits(), ["1.3"]);
    let prompt = &project.launches_of("create")[0].prompt;
    assert!(prompt.contains("- 1.1: ") && prompt.contains("WAITS_FOR"), "{prompt}");
    assert_ne!(project.launches_of("infer")[0].cwd, project.root());
    project.run(["report"]).says("was released from 1.2").says("a static page");

    project.script([honest]);
    project.run(["decide", "1.1", "retry"]).success();
    project.run(RESUME).success();
    assert_eq!(project.commits(), ["1.3", "1.1", "1.2"]);
    assert_eq!([project.launches_of("infer").len(), project.launches_of("create").len()], [1, 1]);
}

#[test]
fn an_order_is_kept_when_asked_and_a_change_to_it_is_shown() {
    let project = sprint(&["1-1-cart: ready-for-dev", "1-2-pay: ready-for-dev"]);
    project.script([Rule::on("dev", "say 'WAITS_FOR: 1.2'")]);
    project.run(run_with(&["--in-order"])).exits(3).says("no earlier item");
    assert_eq!(project.launches().len(), 1);

    project.script([]);
    project.write(
        "_bmad-output/story-automator/dependencies.yaml",
        "version: 1\nstories:\n  1.2: []\n",
    );
    project.run(RESUME).exits(3).says("dependencies.yaml").says("1.2 waits for nothing");
    assert_eq!(project.commits(), ["1.2"]);
}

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
