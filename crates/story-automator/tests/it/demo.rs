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
    let (night, morning) = output.stdout.split_once("read in the morning").unwrap();
    for words in
        [folder.as_str(), "FAIL count: expected 4, got 5", "Print the category", "equally large"]
    {
        assert!(night.contains(words), "{words} in:\n{night}");
    }
    for words in ["no currency sign", "medium: A blank line", "2.1: tests/total.txt", "To do: Try"]
    {
        assert!(morning.contains(words), "{words} in:\n{morning}");
    }
    project.set_root(&folder);
    assert_eq!(project.commits(), ["1.1", "1.2", "2.1"]);
    assert_eq!(project.json(["status"])["status"], "COMPLETE");
    assert_eq!(project.sh("sh tally.sh largest"), "travel 30.00\n");

    project.run(["run", "--yes", "--pipeline", "build"]).success();
    assert_eq!(project.sh("sh tally.sh average"), "18.00\n");
    assert!(project.board().values().all(|status| status == "done"), "{:?}", project.board());
    assert_eq!(project.git_status(), "");
    assert!(project.launches().is_empty());

    let before = project.files();
    project.run(["demo", "."]).exits(2).says("is not an empty folder");
    project.run(["demo", "README.md"]).exits(2).says("is not an empty folder");
    assert_eq!(project.files(), before);
}
