//! The sample project and its scripted agent.

use crate::project;

#[test]
fn the_demo_needs_only_git_and_a_shell_and_leaves_a_story_to_try() {
    let mut project = project();
    project.limit_path_to(&["git", "sh", "awk", "cat", "basename"]);
    project.write(project.home().join(".gitconfig"), "[user]\nuseConfigOnly = true\n");
    project.set_env("TMPDIR", project.dir().as_str());
    let output = project.run(["demo"]).success().says("scripted").says("story-automator plan");
    let folder = project.dir().join("story-automator-demo");
    output.says(folder.as_str()).says("FAIL count: expected 4, got 5").says("Print the category");
    project.set_root(&folder);
    assert_eq!(project.commits(), ["1.1", "1.2", "2.1"]);
    assert_eq!(project.json(["status"])["status"], "COMPLETE");
    assert_eq!(project.sh("sh tally.sh largest"), "travel 30.00\n");

    project.run(["run", "--yes", "--pipeline", "build"]).success();
    assert_eq!(project.sh("sh tally.sh average"), "15.00\n");
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git_status(), "");
    assert!(project.launches().is_empty());

    let before = project.files();
    project.run(["demo", "."]).exits(2).says("is not an empty folder");
    project.run(["demo", "README.md"]).exits(2).says("is not an empty folder");
    assert_eq!(project.files(), before);
}
