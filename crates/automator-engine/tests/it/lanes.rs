//! Lanes, checkpoints, and work that is set aside.

use automator_core::{Answer, Ending, Event, Phase};

use crate::project::{Project, WORKS};

#[test]
fn an_item_lands_as_one_commit_that_keeps_its_agents_messages() {
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.agent = format!("{WORKS}; git add -A; git commit -qm \"Own $STEP\"; pwd > ~/place");
        project.run_to(Ending::Complete);
        assert_eq!(project.launches, ["a draft", "a polish"]);
        assert_eq!(project.log("main"), ["start", "Do a"]);
        assert!(project.sh("git log -1 --format=%b").starts_with("Own draft\n\nOwn polish\n"));
        assert_eq!(project.sh("git status --porcelain; cat a; ls done"), "draft\npolish\na\n");
        assert_eq!(project.root == project.sh("cat ~/place").trim(), in_place);
        assert_eq!(project.sh("git branch; git worktree list | sed 1d"), "* main\n");
    }
}

#[test]
fn the_next_item_gets_the_lane_with_its_packages_and_what_has_landed() {
    let mut project = Project::new(&["a", "b"]);
    project.sh("mkdir node_modules; echo users > node_modules/seen");
    project.agent = format!(
        "if [ $STEP = draft ]; then
            pwd >> ~/places; echo $ITEM >> node_modules/seen; cp node_modules/seen ~/seen
            git log -1 --format=%s > ~/base; git status --porcelain >> ~/base
        fi; {WORKS}"
    );
    project.run_to(Ending::Complete);
    assert_eq!(project.log("main"), ["start", "Do a", "Do b"]);
    assert_eq!(project.sh("uniq ~/places").lines().count(), 1);
    assert_eq!(project.sh("cat ~/seen ~/base"), "users\na\nb\nDo a\n");
    assert_eq!(project.sh("cat node_modules/seen"), "users\n");
}

#[test]
fn items_in_two_lanes_land_one_on_top_of_the_other() {
    let mut project = Project::new(&["a", "b"]);
    project.rules.lanes = 2;
    project.agent = format!("{WORKS}; pwd >> ~/places");
    project.run_to(Ending::Complete);
    let mut log = project.log("main");
    log.sort();
    assert_eq!(log, ["Do a", "Do b", "start"]);
    assert_eq!(project.sh("sort -u ~/places").lines().count(), 2);
    assert_eq!(project.sh("git status --porcelain; cat a b"), "draft\npolish\ndraft\npolish\n");
}

#[test]
fn each_attempt_is_under_a_ref_before_the_next_begins_even_a_failed_one() {
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.agent = "saved=$(git for-each-ref --format='%(refname)' refs/story-automator)
            if [ -n \"$saved\" ]; then git show $saved:a >> ~/saved; fi
            git log -1 --format=%s >> ~/heads; git diff --cached --name-only >> ~/heads
            echo $STEP $NUMBER > a
            if [ $NUMBER = 1 ]; then exit 1; fi; prove"
            .to_owned();
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("cat ~/saved"), "draft 1\ndraft 2\npolish 1\n");
        assert_eq!(project.sh("uniq ~/heads"), "start\n");
        let history = project
            .sh("git rev-list --reverse --glob='refs/story-automator/*' --not main |
            while read commit; do git show $commit:a; done | uniq");
        assert_eq!(history, "draft 1\ndraft 2\npolish 1\npolish 2\n");
    }
}

#[test]
fn an_ignored_source_file_is_in_the_checkpoint_once_its_lane_is_gone() {
    let mut project = Project::new(&["a"]);
    project.sh("echo local/ >> .gitignore; git commit -qam ignore");
    project.agent =
        format!("{WORKS}; mkdir -p local node_modules; touch local/code node_modules/x");
    project.run_to(Ending::Complete);
    let saved = project.sh("git ls-tree -r --name-only refs/story-automator/night/a-try1");
    assert!(saved.contains("local/code") && !saved.contains("node_modules"), "{saved}");
}

/// An agent commits a new `.env` with its work, and then runs a script.
fn assert_that_no_ref_has_the_secret(afterwards: &str) {
    let mut project = Project::new(&["a"]);
    project.agent = format!(
        "{WORKS}; if [ $STEP = draft ]; then
            echo key > .env; git add -A; git commit -qm all; {afterwards}
        fi"
    );
    project.run_to(Ending::Complete);
    assert_eq!(project.log("main"), ["start", "Do a"]);
    assert!(!project.sh("git rev-list --objects --all").contains(".env"), "{afterwards}");
}

#[test]
fn a_secret_that_an_agent_committed_is_under_no_ref() {
    assert_that_no_ref_has_the_secret("true");
    assert_that_no_ref_has_the_secret("git rm -q --cached .env; git commit -qm untrack");
}

#[test]
fn a_secret_that_an_agent_committed_and_deleted_is_under_no_ref() {
    assert_that_no_ref_has_the_secret("git rm -q .env; git commit -qm remove");
}

#[test]
fn a_retry_brings_back_the_work_that_was_set_aside() {
    for in_place in [false, true] {
        let mut project = Project::new(&["a", "b"]);
        project.rules.in_place = in_place;
        project.agent =
            format!("if [ $ITEM$STEP = apolish ]; then echo half >> a; exit 1; fi; {WORKS}");
        project.run_to(Ending::Paused);
        let (reason, saved_ref) = project.aside("a");
        assert!(reason.contains("it left no note"), "{reason}");
        assert_eq!(project.sh(&format!("git show {saved_ref}:a")), "draft\nhalf\nhalf\n");
        assert_eq!(project.phase("b"), Phase::Done);
        assert_eq!(project.sh("git status --porcelain; git ls-files a notes/a done"), "done/b\n");

        project.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
        (project.agent, project.launches) = (WORKS.to_owned(), Vec::new());
        project.run_to(Ending::Complete);
        assert_eq!(project.launches, ["a polish"]);
        assert_eq!(project.log("main"), ["start", "Do b", "Do a"]);
        assert_eq!(project.sh("git show main:a"), "draft\nhalf\nhalf\npolish\n");
    }
}
