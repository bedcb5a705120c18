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

#[test]
fn a_conflict_goes_to_the_lanes_own_next_agent_unless_a_tool_can_settle_it() {
    let project = sprint(&STORIES);
    for name in ["Cargo.toml", "Cargo.lock", "list.rs", "both.txt"] {
        project.write(name, "old\n");
    }
    project.commit_all();
    // Both stand in for the real tools. Mergiraf gets `merge --git BASE LEFT RIGHT -p NAME`.
    project.program("cargo", "echo relocked >> Cargo.lock");
    project.program("mergiraf", "[ \"$7\" = ./list.rs ] && cat \"$5\" >> \"$4\"");
    let edit = "for name in Cargo.lock list.rs both.txt; do put $name $ITEM; done";
    let settles = Rule::on("review", "! grep -q '^<<<' both.txt || put both.txt settled; work");
    project.script(one_after_the_other(&project, "dev", [edit; 2]).into_iter().chain([settles]));
    project.run(in_two_lanes(&["--no-checks"])).success();
    assert_both_landed(&project);
    let files = ["Cargo.lock", "list.rs", "both.txt"].map(|name| project.read(name));
    assert_eq!(files, ["1-1-cart\nrelocked\n", "1-1-cart\n2-1-pay\n", "settled\n"]);
    assert_eq!(project.launches().len(), 4, "{:?}", project.steps());
    assert!(project.launches_of("review")[1].prompt.contains("markers in: both.txt"));
}

#[test]
fn a_version_that_a_lock_file_loses_goes_to_one_fix_and_is_named_if_it_stays_lost() {
    for (fix, is_restored) in [("echo 'tls 1.0.2' >>Cargo.lock", true), ("", false)] {
        let project = sprint(&STORIES);
        project.write("Cargo.toml", "");
        project.write("Cargo.lock", "tls 1.0.0\n");
        project.commit_all();
        project.program("cargo", "true");
        let edits = ["echo 'log 0.4.1' >>Cargo.lock", "put Cargo.lock 'tls 1.0.2'"];
        project.script(
            one_after_the_other(&project, "review", edits)
                .into_iter()
                .chain([Rule::on("fix", fix)]),
        );
        project.run(in_two_lanes(&["--no-checks"])).success();
        let fixes = project.launches_of("fix");
        assert!(fixes.len() == 1 && fixes[0].prompt.contains("had pinned: tls 1.0.2"));
        assert!(!fixes[0].prompt.contains("not here yet"), "the first story is in its tree by now");
        assert_eq!(project.read("Cargo.lock").contains("1.0.2"), is_restored);
        assert_eq!(project.run(["report"]).stdout.contains("had pinned"), !is_restored);
    }
}
