//! What may land, in a lane and in place.

use automator_core::{Answer, Ending, Event};

use crate::project::{Project, WORKS};

/// Runs the item `a` in each kind of tree. It must be set aside, and leave the checkout as it was.
fn refused(agent: &str, check: &str) -> [Project; 2] {
    [false, true].map(|in_place| {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        (project.agent, project.check) = (agent.to_owned(), check.to_owned());
        project.run_to(Ending::Paused);
        assert_eq!(project.log("main"), ["start"]);
        assert_eq!(project.sh("git status --porcelain"), "");
        project
    })
}

#[test]
fn paperwork_alone_does_not_land() {
    for project in refused("prove", "true") {
        let (reason, _) = project.aside("a");
        assert!(reason.contains("changed nothing beyond its paperwork"), "{reason}");
        assert_eq!(project.launches, ["a draft", "a polish"]);
    }
}

#[test]
fn a_fix_that_removes_the_work_finishes_nothing_and_loses_nothing() {
    let agent = format!("if [ $STEP = fix ]; then rm a; else {WORKS}; fi");
    for project in refused(&agent, "test ! -e a") {
        let (reason, saved_ref) = project.aside("a");
        assert!(reason.contains("its work is gone"), "{reason}");
        assert_eq!(project.launches, ["a draft", "a polish", "a fix"]);
        let (_, rest) = reason.split_once("The checkpoint ").unwrap();
        let (commit, _) = rest.split_once(' ').unwrap();
        let show =
            format!("git merge-base --is-ancestor {commit} {saved_ref}; git show {commit}:a");
        assert_eq!(project.sh(&show), "draft\npolish\n");
    }
}

#[test]
fn a_proof_that_a_later_step_undid_does_not_count() {
    let agent = format!("rm -rf notes; {WORKS}");
    for project in refused(&agent, "true") {
        let (reason, _) = project.aside("a");
        assert!(reason.contains("the step `draft` is no longer done"), "{reason}");
    }
}

#[test]
fn work_that_fails_the_checks_after_its_fix_does_not_land() {
    for project in refused(WORKS, "echo broken >&2; false") {
        let (reason, saved_ref) = project.aside("a");
        assert!(reason.contains("broken"), "{reason}");
        assert_eq!(project.sh(&format!("git show {saved_ref}:a")), "draft\npolish\nfix\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_does_not_land_and_can_be_mended_in_a_retry() {
    let odd = r#""$(printf 'caf\351')""#;
    for mut project in refused(&format!("echo work > {odd}; prove"), "true") {
        let (reason, _) = project.aside("a");
        assert!(reason.contains("not UTF-8"), "{reason}");
        project.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
        project.agent = format!("mv {odd} cafe");
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("git show main:cafe"), "work\n");
    }
}

#[test]
fn a_secret_is_under_no_ref_and_comes_back_whole_in_a_retry() {
    let secret = ["Xk9#mQ2v", "L7pR4z"].concat();
    let agent = format!(
        r#"{WORKS}; if [ $STEP = draft ]; then
            printf 'DB_PASSWORD="{secret}"\r\n' > old.sh; git add -A; git commit -qm 'Try it'
            mv old.sh db.sh; chmod +x db.sh; git add -A; git commit -qm 'Move it'
        fi"#
    );
    for mut project in refused(&agent, "true") {
        let (reason, saved_ref) = project.aside("a");
        assert!(reason.contains("db.sh:1 has a value for DB_PASSWORD"), "{reason}");
        assert_eq!(
            project.sh(&format!("git show {saved_ref}:db.sh")),
            "DB_PASSWORD=\"[secret]\"\n"
        );
        assert!(!project.sh("git log --glob=refs/story-automator main -m -p").contains(&secret));

        project.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
        project.agent = "test -x db.sh && cp db.sh ~/found; echo from-env > db.sh".to_owned();
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("cat ~/found"), format!("DB_PASSWORD=\"{secret}\"\r\n"));
        assert!(!project.sh("git log --glob=refs/story-automator main -m -p").contains(&secret));
    }
}
