//! What the user does in their checkout while an item works in its lane.

use automator_core::{Ending, Phase};

use crate::project::{Project, WORKS};

/// An agent that works well, while the user runs this script during the last step of `a`.
fn while_the_user(script: &str) -> String {
    format!(
        "{WORKS}; if [ $ITEM$STEP = apolish ]; then
            unset GIT_REFLOG_ACTION; cd \"$(cat ~/checkout)\"; {script}
        fi"
    )
}

/// The engine points an agent's variables into its lane, so the checkout's path is in a file.
fn project(items: &[&str]) -> Project {
    let project = Project::new(items);
    project.sh("pwd > ~/checkout");
    project
}

const USER_COMMITS: &str = "echo mine > theirs; git add theirs; git commit -qm mine";

#[test]
fn the_checks_run_again_on_top_of_the_users_new_commit() {
    let mut project = project(&["a"]);
    project.agent = while_the_user(USER_COMMITS);
    project.check = "cat a theirs > ~/checked || true".to_owned();
    project.run_to(Ending::Complete);
    assert_eq!(project.log("main"), ["start", "mine", "Do a"]);
    assert_eq!(project.sh("cat ~/checked"), "draft\npolish\nmine\n");
}

#[test]
fn work_that_fails_only_with_the_users_new_commit_does_not_land() {
    let mut project = project(&["a"]);
    project.agent = while_the_user(USER_COMMITS);
    project.check = "if [ -e a ] && [ -e theirs ]; then echo clash >&2; false; fi".to_owned();
    project.run_to(Ending::Paused);
    let (reason, _) = project.aside("a");
    assert!(reason.contains("clash"), "{reason}");
    assert_eq!(project.log("main"), ["start", "mine"]);
}

#[test]
fn a_conflict_with_the_users_commit_lands_only_once_a_fix_has_settled_it() {
    for (fix, log) in
        [("true", &["start", "mine"][..]), ("echo both > a", &["start", "mine", "Do a"])]
    {
        let mut project = project(&["a"]);
        let others = while_the_user("echo mine > a; git add a; git commit -qm mine");
        project.agent = format!(
            "case $STEP in fix) {fix};; audit) echo Verdict: APPROVE > story-automator-audit.md;; *) {others};; esac"
        );
        project.run_to(if log.contains(&"Do a") { Ending::Complete } else { Ending::Paused });
        assert_eq!(project.launches[..3], ["a draft", "a polish", "a fix"]);
        assert_eq!(project.launches[3..] == ["a audit"], log.contains(&"Do a"));
        assert_eq!(project.log("main"), log);
        assert!(!project.sh("cat a").contains("<<<<<<<"));
    }
}

#[test]
fn a_commit_that_the_user_removed_is_not_put_back_and_its_item_is_done_again() {
    let mut project = project(&["a", "b"]);
    project.agent = format!(
        "{WORKS}; if [ $ITEM$STEP = bpolish ]; then cd \"$(cat ~/checkout)\"; git reset -q --hard HEAD~; fi"
    );
    project.run_to(Ending::Complete);
    assert_eq!(project.log("main"), ["start", "Do b", "Do a"]);
    assert_eq!(project.launches[4..], ["a draft", "a polish"]);
    assert_eq!(project.sh("cat a"), "draft\npolish\n");
}

#[test]
fn what_the_user_types_is_neither_committed_nor_undone() {
    let mut project = project(&["a"]);
    project.agent = while_the_user("echo typed >> readme; echo idea > ideas; git add ideas");
    project.run_to(Ending::Complete);
    assert_eq!(project.log("main"), ["start", "Do a"]);
    assert_eq!(project.sh("git status --porcelain"), "A  ideas\n M readme\n");
    assert_eq!(project.sh("cat readme; git show main:readme"), "start\ntyped\nstart\n");
    assert_eq!(project.progress().handover.uncommitted, ["ideas", "readme"]);
}

#[test]
fn a_file_in_the_way_stops_no_item_and_leaves_the_runs_branch_to_merge() {
    let mut project = project(&["a", "b"]);
    project.agent = while_the_user("echo mine > a");
    let reason = project.run_to(Ending::Paused);
    let branch = project.progress().handover.unmerged_branch.unwrap();
    assert!(reason.contains(&format!("`git merge {branch}`")), "{reason}");
    assert_eq!([project.phase("a"), project.phase("b")], [Phase::Done, Phase::Done]);
    assert_eq!(project.log(&branch), ["start", "Do a", "Do b"]);
    assert_eq!(project.log("main"), ["start"]);
    assert_eq!(project.sh("git status --porcelain; cat a"), "?? a\nmine\n");

    project.sh("mv a mine");
    project.run_to(Ending::Complete);
    assert_eq!(project.log("main"), ["start", "Do a", "Do b"]);
    assert_eq!((project.launches.len(), project.sh("git branch").as_str()), (4, "* main\n"));
}

#[test]
fn nothing_lands_on_a_branch_that_the_user_switched_to() {
    let mut project = project(&["a", "b"]);
    project.agent = while_the_user("git checkout -qb side");
    project.run_to(Ending::Paused);
    let branch = project.progress().handover.unmerged_branch.unwrap();
    assert_eq!(project.log(&branch), ["start", "Do a", "Do b"]);
    assert_eq!(project.log("side"), ["start"]);
    assert_eq!(project.sh("git branch --show-current; git status --porcelain"), "side\n");
}
