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
        assert!(!project.sh("git log --all -m -p").contains(&secret));

        project.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
        project.agent = "test -x db.sh && cp db.sh ~/found; echo from-env > db.sh".to_owned();
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("cat ~/found"), format!("DB_PASSWORD=\"{secret}\"\r\n"));
        assert!(!project.sh("git log --all -m -p").contains(&secret));
    }
}

#[test]
fn code_in_ignored_output_does_not_pass_the_checks_and_is_saved() {
    let agent = format!(
        "{WORKS}; echo build/ >> $(git rev-parse --git-common-dir)/info/exclude
        if [ $STEP = draft ]; then mkdir build; echo tax > build/tax.sh; fi"
    );
    for project in refused(&agent, "test ! -e a || test -e build/tax.sh") {
        let (reason, _) = project.aside("a");
        assert!(reason.contains("ran without these files") && reason.contains("build/tax.sh"));
        assert_eq!(project.sh("find ~ -path '*/kept/a-try1/build/tax.sh' -exec cat {} +"), "tax\n");
    }
}

#[test]
fn an_edit_that_git_was_told_to_pass_over_lands_unless_the_mark_is_the_users() {
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.sh("git update-index --skip-worktree package.json; echo '{ }' > package.json");
        project.agent =
            format!("git update-index --assume-unchanged readme; echo edited > readme; {WORKS}");
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("git show main:readme main:package.json"), "edited\n{}\n");
        assert_eq!(project.sh("git ls-files -v package.json readme"), "S package.json\nH readme\n");
    }
}

#[test]
fn a_change_to_a_clean_file_that_the_user_has_marked_lands() {
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.sh("git update-index --assume-unchanged readme package.json");
        project.agent = format!("echo edited > readme; rm -f package.json; {WORKS}");
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("git show main:readme; git ls-tree main package.json"), "edited\n");
    }
}

#[test]
fn in_place_a_change_to_the_users_edit_behind_a_mark_pauses_the_run() {
    let mut project = Project::new(&["a"]);
    project.rules.in_place = true;
    project.sh("git update-index --skip-worktree readme; echo mine > readme");
    project.agent = format!("echo agents > readme; {WORKS}");
    let reason = project.run_to(Ending::Paused);
    assert!(reason.contains("your own changes were changed or committed: readme"), "{reason}");
    assert_eq!(project.log("main"), ["start"]);
    project.run_to(Ending::Complete);
    assert_eq!(
        project.sh("git ls-files -v readme; git log --format=%s -- readme"),
        "S readme\nstart\n"
    );
}

#[test]
fn strict_line_ends_and_a_short_lived_split_index_stop_nothing() {
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.sh("git config core.autocrlf true; git config core.safecrlf true
            git config core.splitIndex true; git config splitIndex.sharedIndexExpire now
            git config splitIndex.maxPercentChange 0; git update-index --split-index");
        project.agent = format!("echo new > unix; {WORKS}");
        project.run_to(Ending::Complete);
        assert_eq!(project.sh("git status --porcelain; git show main:unix"), "new\n");
    }
}

#[test]
fn in_place_only_the_agents_ignored_code_is_hidden_and_nothing_is_written_over() {
    let mut project = Project::new(&["a"]);
    project.rules.in_place = true;
    project.sh("echo '*.local.sh' >> .git/info/exclude; echo mine > old.local.sh");
    project.agent = format!("{WORKS}; echo more >> old.local.sh; echo agents > new.local.sh");
    project.check =
        "test -e old.local.sh && test ! -e new.local.sh && echo mine > new.local.sh".to_owned();
    project.run_to(Ending::Complete);
    assert_eq!(project.sh("cat old.local.sh new.local.sh"), "mine\nmore\nmore\nmine\n");
    assert_eq!(project.sh("cat .git/story-automator/replaced/*"), "agents\n");
}

fn with_a_submodule() -> Project {
    let project = Project::new(&["a"]);
    project.sh("git init -q ~/lib; echo old > ~/lib/db.sh; git -C ~/lib add -A; git -C ~/lib commit -qm One
        git -c protocol.file.allow=always submodule add -q ~/lib lib; git commit -qm 'Add lib'");
    project
}

#[test]
fn a_secret_in_a_submodule_is_under_no_ref_and_comes_back_in_a_retry() {
    let secret = ["Xk9#mQ2v", "L7pR4z"].concat();
    let mut project = with_a_submodule();
    project.agent =
        format!(r#"{WORKS}; echo 'DB_PASSWORD="{secret}"' > lib/db.sh; echo plain > lib/notes"#);
    project.run_to(Ending::Paused);
    let saved = project.sh("git -C lib log --all -m -p");
    assert!(saved.contains("+plain") && !saved.contains(&secret), "{saved}");

    project.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
    project.agent =
        "cp -n lib/db.sh ~/found; git -C lib checkout -q db.sh; rm -f lib/notes".to_owned();
    project.run_to(Ending::Complete);
    assert!(project.sh("cat ~/found").contains(&secret));
}

#[test]
fn a_secret_in_a_submodules_commits_does_not_land_until_they_are_rewritten() {
    let secret = ["Xk9#mQ2v", "L7pR4z"].concat();
    let mut project = with_a_submodule();
    project.agent = format!(
        r#"{WORKS}; [ $STEP = draft ] || exit 0; cd lib
        echo 'DB_PASSWORD="{secret}"' > db.sh; git commit -qam Two; echo new > db.sh; git commit -qam Three"#
    );
    project.run_to(Ending::Paused);
    assert!(project.aside("a").0.contains("lib/db.sh has"), "{:?}", project.aside("a"));

    retry(&mut project);
    project.agent = "cd lib; git reset -q --soft origin/HEAD; git commit -qm Squashed".to_owned();
    project.run_to(Ending::Complete);
    let landed = project.sh("git -C lib log -p $(git rev-parse main:lib)");
    assert!(landed.contains("+new") && !landed.contains(&secret), "{landed}");
}

#[test]
fn a_secret_in_a_large_file_is_found_too() {
    let secret = ["Xk9#mQ2v", "L7pR4z"].concat();
    let mut project = Project::new(&["a"]);
    project.agent = format!(
        r#"{WORKS}; (head -c 2200000 /dev/zero | tr '\0' .; echo; echo 'DB_PASSWORD="{secret}"') > dump.sh"#
    );
    project.run_to(Ending::Paused);
    assert!(project.aside("a").0.contains("dump.sh:2 has"), "{:?}", project.aside("a"));
    assert!(!project.sh("git log --all -m -p").contains(&secret));
}

fn retry(project: &mut Project) {
    project.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
}

#[test]
fn the_history_of_an_item_that_is_set_aside_is_committed_without_its_secret() {
    let secret = ["Xk9#mQ2v", "L7pR4z"].concat();
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project.agent = format!(r#"{WORKS}; printf 'DB_PASSWORD="{secret}"\r\n' > notes/a/log"#);
        project.run_to(Ending::Paused);
        assert_eq!(project.sh("git show main:notes/a/log"), "DB_PASSWORD=\"[secret]\"\r\n");
        assert!(!project.sh("git log --all -m -p").contains(&secret));
        assert_eq!(project.sh("git status --porcelain"), "");
        assert!(project.sh("find ~ -path '*/kept/*/log' -exec cat {} +").contains(&secret));
    }
}

#[test]
fn a_note_from_a_fix_does_not_stand_in_for_the_work_even_in_a_retry() {
    let agent =
        format!("if [ $STEP = fix ]; then rm -f a; echo $NUMBER > why.md; else {WORKS}; fi");
    for mut project in refused(&agent, "test ! -e a") {
        let (reason, _) = project.aside("a");
        let (_, rest) = reason.split_once("The checkpoint ").unwrap();
        let (commit, _) = rest.split_once(' ').unwrap();
        assert_eq!(project.sh(&format!("git show {commit}:a")), "draft\npolish\n");

        retry(&mut project);
        project.run_to(Ending::Paused);
        retry(&mut project);
        project.agent = "echo work > b".to_owned();
        project.run_to(Ending::Complete);
    }
}

#[test]
fn documents_land_as_work_also_where_a_fix_has_moved_them() {
    let mut project = Project::new(&["a"]);
    project.agent =
        "if [ $STEP = fix ]; then mv old.md guide.md; else echo text > old.md; prove; fi".into();
    project.check = "test ! -e old.md".to_owned();
    project.run_to(Ending::Complete);
    assert_eq!(project.sh("git show main:guide.md"), "text\n");
}

#[test]
fn ignore_files_alone_are_work_only_for_an_item_about_them() {
    for (item, ending) in [("a", Ending::Paused), ("ignore-logs", Ending::Complete)] {
        let mut project = Project::new(&[item]);
        project.agent = "echo '*.log' | tee .dockerignore >> .gitignore; prove".to_owned();
        project.run_to(ending);
        assert_eq!(project.sh("git show main:.gitignore").contains("*.log"), item != "a");
    }
}

#[test]
fn in_place_an_items_ignored_code_stays_its_own_in_a_retry() {
    let mut project = Project::new(&["a"]);
    project.rules.in_place = true;
    project.sh("echo lib/ >> .gitignore; git commit -qam ignore");
    project.agent =
        format!("{WORKS}; if [ $STEP = draft ]; then mkdir lib; echo tax > lib/tax.sh; fi");
    project.check = "test ! -e a || test -e lib/tax.sh".to_owned();
    project.run_to(Ending::Paused);
    retry(&mut project);
    project.run_to(Ending::Paused);
    let (reason, _) = project.aside("a");
    assert!(
        reason.contains("ran without these files") && reason.contains("lib/tax.sh"),
        "{reason}"
    );

    retry(&mut project);
    project.agent = "echo node_modules/ > .gitignore".to_owned();
    project.run_to(Ending::Complete);
    assert_eq!(project.sh("git show main:lib/tax.sh"), "tax\n");
}

#[test]
fn a_branch_that_an_agent_left_is_named_if_it_holds_other_work_or_a_secret() {
    let secret = ["Xk9#mQ2v", "L7pR4z"].concat();
    for in_place in [false, true] {
        let mut project = Project::new(&["a"]);
        project.rules.in_place = in_place;
        project
            .sh("git checkout -qb mine; git commit -q --allow-empty -m Mine; git checkout -q main");
        project.agent = format!(
            r#"if [ $STEP = draft ]; then
                own=$(git branch --show-current); git checkout -q mine; git checkout -q $own
                git checkout -qb side; echo b > b; git add b; git commit -qm b; git checkout -q $own
                git checkout -qb leak; echo 'DB_PASSWORD="{secret}"' > db.sh; git add db.sh
                git commit -qm db; git checkout -q $own
            fi; {WORKS}"#
        );
        project.run_to(Ending::Complete);
        let journal = project.journal.iter().rfind(|line| line.contains("\"noticed\"")).unwrap();
        assert!(journal.contains("branch side, whose commits hold work that the item may lack\""));
        assert!(
            journal.contains(
                "branch leak, whose commits hold work that the item may lack, and a secret"
            )
        );
        assert!(!journal.contains("the branch mine"));
    }
}
