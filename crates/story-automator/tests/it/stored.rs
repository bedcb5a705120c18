//! What users stored with an earlier release opens, whole, in this one.

use crate::sprint;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored");

#[test]
fn a_killed_run_of_format_1_is_read_and_finished() {
    let project = sprint(&["1-1-cart: done", "2-1-ship: ready-for-dev", "3-1-tips: done"]);
    project.sh(&format!("cp -R '{SAMPLES}/v1/records' _bmad-output/story-automator"));
    // Any command that writes makes the run's private folder, whose name depends on the project's path.
    project.run(["edit", "--status", "IN_PROGRESS"]).success();
    let private = project.sh("ls -d \"$HOME\"/.local/state/*/*/runs/*").trim().to_owned();
    project.sh(&format!("cp -R '{SAMPLES}/v1/private/.' '{private}'; cp -R '{SAMPLES}/v1/records/.' _bmad-output/story-automator"));
    let journal = format!("{private}/journal.jsonl");
    project.write(
        &journal,
        project.read(&journal).replace(&"1".repeat(40), project.git(["rev-parse", "HEAD"]).trim()),
    );

    let status = project.json(["status"]);
    assert_eq!(
        (&status["decisions"][0]["item"], &status["running"][0]["item"]),
        (&"2.1".into(), &"3.1".into())
    );
    assert_ne!(project.json(["validate"])["severity"], "critical");
    project.run(["logs", "2.1"]).success().says("Which carrier?");
    project.run(["decide", "2.1", "retry"]).success();
    project.run(["resume", "--yes"]).success().says("3 done");
    assert_eq!(project.steps(), ["dev 2-1-ship", "review 2-1-ship", "retro 2", "retro 3"]);
    assert!(project.launches()[0].prompt.contains("Use tabs."));
}
