use std::time::Duration;

use automator_fs::Lock;
use automator_git::{CommitOutcome, GitError, Obstacle, Repo};

use crate::scratch::{Scratch, commit, nothing, paths};

#[test]
fn commits_exactly_the_paths_with_the_exact_message() {
    for (users, left) in
        [("echo 2 > mine", " M mine\n"), ("echo 2 > mine; git add mine", "M  mine\n")]
    {
        let scratch = Scratch::with("mkdir dir; touch dir/in mine gone old undone; echo 1 > edit");
        let (repo, start) = (&scratch.repo, scratch.head());
        scratch.sh(users);
        scratch
            .agent("rm gone; git mv old new; echo 2 > edit; touch 'm*' ./-x; rm -r dir; touch dir");
        scratch.agent("echo x > undone; touch brief; git add undone brief; : > undone; rm brief");
        let work =
            paths(&["gone", "old", "new", "edit", "m*", "-x", "dir", "undone", "brief", "never"]);
        let message = "feat: $(touch owned)  \n\n# kept\nKey: 1-1\n";
        let id = commit(repo, &work, message);
        assert_eq!(scratch.status(), left);
        assert_eq!(scratch.sh("git log -1 --format=format:%B"), message);
        assert_eq!(repo.commit(&work, message, false).unwrap(), CommitOutcome::NothingToCommit);
        assert_eq!(repo.messages(&[&start], &id).unwrap(), [(id.clone(), message.trim().into())]);
        assert_eq!(repo.messages(&[&id], &id).unwrap(), []);
        let counts = repo.line_counts(Some(&start), &id, nothing).unwrap();
        assert_eq!((counts.files, counts.added, counts.removed), (8, 1, 1));
        assert!(matches!(repo.commit(&[], "empty", true).unwrap(), CommitOutcome::Committed(_)));
        assert_eq!(scratch.status(), left);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn odd_bytes_in_a_name_survive_a_save_and_come_back() {
    let scratch = Scratch::empty("app");
    let baseline = scratch.baseline();
    scratch.sh(r#"touch "$(printf 'a\377\nb')" "$(printf '\364\217\277\277')""#);
    let before = scratch.status();
    let saved = crate::scratch::save(&scratch.repo, &baseline, &[], "odd");
    assert_eq!(scratch.repo.saved("odd").unwrap().as_ref(), Some(&saved));
    scratch.repo.roll_back(&baseline, &saved).unwrap();
    assert_eq!(scratch.status(), "");
    scratch.repo.restore(&saved, &[]).unwrap();
    assert_eq!(scratch.status(), before);
    let changes = scratch.repo.changes_since(&baseline, nothing).unwrap();
    assert_eq!(changes.misnamed, ["a\u{fffd}\nb"]);
}

#[test]
#[cfg(target_os = "linux")]
fn an_odd_name_stands_for_its_own_file_and_no_other() {
    let odd = r#""$(printf '\377')""#;
    let scratch =
        Scratch::with(&format!("echo .env > .gitignore; mkdir d{odd}; touch d{odd}/gone"));
    let baseline = scratch.baseline();
    scratch.sh(&format!("touch .env; echo work > {odd}; rm -r d{odd}"));
    let saved = crate::scratch::save(&scratch.repo, &baseline, &[], "odd");
    let listing = scratch.sh(&format!("git ls-tree -r --name-only {}", saved.commit));
    assert_eq!(listing, ".gitignore\n\"\\377\"\n");
    scratch.sh(&format!("echo later > {odd}"));
    assert_eq!(scratch.repo.roll_back(&baseline, &saved).unwrap(), ["\u{fffd}"]);
    assert_eq!(scratch.sh(&format!("cat {odd} d{odd}/gone")), "later\n");
}

#[test]
fn a_refusal_differs_from_a_failure() {
    let scratch = Scratch::with("touch a");
    scratch.sh("touch b.js");
    scratch.hook("pre-commit", "git diff --cached --name-only -- '*.js'; exit 128");
    let outcome = scratch.repo.commit(&paths(&["b.js"]), "x", false).unwrap();
    assert_eq!(outcome, CommitOutcome::Refused { output: "b.js".to_owned() });
    for interpreter in ["/no/such/shell", "/usr/bin/env no-such-shell"] {
        scratch.sh(&format!("echo '#!{interpreter}' > .git/hooks/pre-commit"));
        let error = scratch.repo.commit(&paths(&["b.js"]), "x", false).unwrap_err();
        assert!(error.to_string().contains("No such file"), "{error}");
    }
    scratch.hook("pre-commit", "true");
    scratch.repo.try_signing().unwrap();
    scratch.sh("git config commit.gpgSign true; git config gpg.program false");
    assert!(scratch.repo.try_signing().unwrap_err().to_string().contains("failed to sign"));
    let error = scratch.repo.commit(&paths(&["b.js"]), "x", false).unwrap_err();
    assert!(error.to_string().contains("failed to sign"), "{error}");
}

#[test]
fn what_a_hook_rewrites_is_committed() {
    for (users, left) in [("true", ""), ("touch mine; git add mine", "A  mine\n")] {
        for hook in ["echo tidy >> a", "echo tidy >> a; git add a"] {
            let scratch = Scratch::with("touch a");
            scratch.sh(&format!("{users}; echo work > a"));
            scratch.hook("pre-commit", hook);
            assert_eq!(commit(&scratch.repo, &paths(&["a"]), "x"), scratch.head());
            assert_eq!(
                scratch.sh("git show HEAD:a; git log --format=%s"),
                "work\ntidy\nx\nstart\n"
            );
            assert_eq!(scratch.status(), left);
        }
    }
}

#[test]
fn a_nested_repository_is_not_committed_as_an_empty_link() {
    let scratch = Scratch::with("touch a");
    scratch.sh("git init -q in; cd in; touch b; git add b; git commit -qm b");
    let error = scratch.repo.commit(&paths(&["in"]), "x", false).unwrap_err();
    assert!(matches!(error, GitError::Blocked(Obstacle::NestedRepository(_))), "{error}");
}

#[test]
fn hooks_are_tried_without_a_commit() {
    let scratch = Scratch::with("touch a");
    let head = scratch.repo.head().unwrap();
    scratch.hook("post-commit", "touch committed");
    scratch.hook("pre-commit", "git diff --cached --name-only | grep .");
    assert_eq!(scratch.repo.try_pre_commit().unwrap(), None);
    scratch.hook("pre-commit", "echo no; exit 1");
    assert_eq!(scratch.repo.try_pre_commit().unwrap().as_deref(), Some("no"));
    scratch.hook("prepare-commit-msg", "echo SHOP-1 >>\"$1\"");
    scratch.hook("commit-msg", "grep -q SHOP \"$1\" && ! grep Pay \"$1\"");
    assert_eq!(scratch.repo.try_message("pay\n").unwrap(), None);
    assert_eq!(scratch.repo.try_message("Pay\n").unwrap().as_deref(), Some("Pay"));
    assert_eq!((scratch.repo.head().unwrap(), scratch.status()), (head, String::new()));
}

#[test]
fn a_hurry_ends_a_hook_and_keeps_a_commit_that_is_made() {
    let scratch = Scratch::with("touch a");
    scratch.sh("touch b");
    scratch.repo.hurry();
    scratch.hook("pre-commit", "sleep 600");
    let error = scratch.repo.commit(&paths(&["b"]), "x", false).unwrap_err();
    assert!(matches!(error, GitError::CutShort), "{error}");
    scratch.hook("pre-commit", "true");
    scratch.hook("post-commit", "sleep 600");
    commit(&scratch.repo, &paths(&["b"]), "x");
}

#[test]
fn the_deadline_ends_a_hook_and_the_commit_can_be_repeated() {
    let scratch = Scratch::with("touch a");
    scratch.sh("touch b");
    scratch.hook("pre-commit", "trap '' TERM; sleep 600");
    let settings = scratch.settings().with_deadline(Duration::from_secs(2));
    let hasty = Repo::open(scratch.repo.root(), &settings).unwrap().unwrap();
    let error = hasty.commit(&paths(&["b"]), "x", false).unwrap_err();
    assert!(matches!(error, GitError::TimedOut { .. }), "{error}");
    scratch.hook("pre-commit", "true");
    commit(&scratch.repo, &paths(&["b"]), "x");
}

#[test]
fn the_lock_of_our_killed_command_is_removed() {
    let scratch = Scratch::with("touch a");
    scratch.sh("touch b mine; git add mine");
    scratch.hook("pre-commit", "kill -s KILL 0");
    assert!(scratch.repo.commit(&paths(&["b"]), "x", false).is_err());
    assert!(scratch.repo.git_dir().join("index.lock").exists());
    scratch.hook("pre-commit", "true");
    commit(&scratch.repo, &paths(&["b"]), "x");
    assert_eq!(scratch.status(), "A  mine\n");
}

#[test]
fn someone_elses_lock_is_kept() {
    let scratch = Scratch::with("touch a");
    scratch.sh("touch b c");
    commit(&scratch.repo, &paths(&["b"]), "x");
    scratch.sh("touch .git/index.lock");
    let error = scratch.repo.commit(&paths(&["c"]), "x", false).unwrap_err();
    assert!(error.to_string().contains("index.lock"), "{error}");
    assert!(scratch.repo.git_dir().join("index.lock").exists());
}

#[test]
fn a_held_gate_keeps_others_out() {
    let scratch = Scratch::with("mkdir .git/story-automator; touch a");
    let _held = Lock::acquire(&scratch.repo.git_dir().join("story-automator/gate")).unwrap();
    let impatient =
        Repo::open(scratch.repo.root(), &scratch.settings().with_deadline(Duration::from_secs(2)));
    let found = impatient.unwrap().unwrap().wait_for_orphans();
    assert!(matches!(found, Err(GitError::Busy { .. })), "{found:?}");
}

#[test]
fn the_users_settings_neither_garble_a_message_nor_hide_later_edits() {
    let scratch = Scratch::with("touch a");
    scratch
        .sh("git config i18n.commitEncoding ISO-8859-1; git config core.ignoreStat true; touch b");
    commit(&scratch.repo, &paths(&["b"]), "café");
    assert_eq!(scratch.sh("git log -1 --encoding=UTF-8 --format=%s"), "café\n");
    scratch.sh("echo more > b");
    assert_eq!(scratch.repo.changed_paths().unwrap(), paths(&["b"]));
}

#[test]
fn work_is_saved_whatever_its_line_ends() {
    let scratch =
        Scratch::with("echo '* text=auto' > .gitattributes; git config core.safecrlf true");
    let baseline = scratch.baseline();
    scratch.sh(r"printf 'one\r\n' > a");
    let saved = crate::scratch::save(&scratch.repo, &baseline, &[], "crlf");
    assert_eq!(scratch.sh(&format!("git show {}:a", saved.commit)), "one\n");
}

#[test]
fn a_configured_merge_strategy_does_not_drop_what_lands() {
    for setting in ["pull.twohead ours", "branch.a=b.mergeOptions '-s ours'"] {
        let scratch = Scratch::with("touch a");
        scratch.sh("touch b; git add b; git commit -qm work");
        let work = scratch.head();
        scratch.sh(&format!("git checkout -qb a=b HEAD~; git config {setting}"));
        scratch.repo.fast_forward(Some("a=b"), &work, &[]).unwrap();
        assert_eq!(scratch.head(), work, "{setting}");
    }
}
