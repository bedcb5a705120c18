use automator_git::{GitError, Obstacle};

use crate::scratch::{Scratch, nothing, paths, save};

#[test]
fn work_leaves_and_returns_and_the_users_files_stay() {
    let scratch = Scratch::with("seq 9 > code; touch gone board staged; echo out/ > .gitignore");
    let repo = &scratch.repo;
    scratch.sh("echo mine > notes; echo mine > staged; git add staged; echo mine > swept");
    let (baseline, before) = (scratch.baseline(), scratch.status());
    scratch.agent(
        "echo top | cat - code > new; mv new code; git add swept; git commit -qm x code swept",
    );
    scratch.agent(
        "rm gone; mkdir -p src out; echo half > src/half; echo done > board; echo 1 > out/story",
    );
    let saved = save(repo, &baseline, &["out"], "run 1/1.1");
    for _ in 0..2 {
        assert_eq!(repo.roll_back(&baseline, &saved).unwrap(), paths(&[]));
        assert_eq!(
            (scratch.status(), repo.head().unwrap()),
            (before.clone(), baseline.head.clone())
        );
    }
    assert_eq!(
        scratch.sh(&format!("git show {}:src/half; ls", saved.reference)),
        "half\nboard\ncode\ngone\nnotes\nout\nstaged\nswept\n"
    );

    scratch.sh("echo end >> code; git commit -qm later code; echo answer > out/story");
    for _ in 0..2 {
        assert_eq!(repo.restore(&saved, &paths(&["board"])).unwrap(), []);
        assert_eq!(
            scratch.status(),
            " M code\n D gone\nM  staged\n?? notes\n?? src/half\n?? swept\n"
        );
    }
    assert_eq!(scratch.sh("head -1 code; tail -1 code; cat out/story"), "top\nend\n1\n");
    let refs = repo.saved_refs_under("run 1").unwrap();
    assert_eq!(
        (refs.len(), scratch.sh(&format!("git show {}:out/story", refs[1]))),
        (2, "answer\n".into())
    );
    for _ in 0..2 {
        repo.delete_saved(&refs).unwrap();
    }
    assert!(repo.saved_refs_under("run 1").unwrap().is_empty());
}

#[test]
fn the_remains_of_a_killed_write_are_not_saved_as_work() {
    let scratch = Scratch::with("echo out/ > .gitignore");
    let baseline = scratch.baseline();
    scratch.agent("mkdir out; touch out/story out/.sa-Ab3xYz.tmp");
    let saved = save(&scratch.repo, &baseline, &["out"], "x");
    let listing = scratch.sh(&format!("git ls-tree -r --name-only {}", saved.reference));
    assert_eq!(listing, ".gitignore\nout/story\n");
    assert_eq!(saved.ignored(&scratch.repo), paths(&["out/story"]));
}

#[test]
fn a_first_commit_can_be_rolled_back() {
    let scratch = Scratch::empty("app");
    let baseline = scratch.baseline();
    scratch.agent("touch a; git add a; git commit -qm first");
    let saved = save(&scratch.repo, &baseline, &[], "first");
    scratch.repo.roll_back(&baseline, &saved).unwrap();
    assert_eq!((scratch.repo.head().unwrap(), scratch.status()), (None, String::new()));
    scratch.sh("touch b; git add b; git commit -qm other");
    scratch.repo.restore(&saved, &[]).unwrap();
    assert_eq!(scratch.status(), "?? app/a\n");
}

#[test]
fn a_file_changed_after_the_save_stays() {
    let scratch = Scratch::with("touch a");
    let baseline = scratch.baseline();
    scratch.agent("echo work > a; touch b");
    let saved = save(&scratch.repo, &baseline, &[], "x");
    scratch.sh("echo later > a");
    assert_eq!(scratch.repo.roll_back(&baseline, &saved).unwrap(), paths(&["a"]));
    assert_eq!(scratch.sh("cat a; ls"), "later\na\n");
}

#[test]
fn refuses_to_roll_back_what_is_not_the_runs() {
    let ours = "export GIT_REFLOG_ACTION=story-automator; git commit -qm ours --allow-empty";
    let cases = [
        (format!("{ours}; git commit -q --amend -m again --allow-empty; {ours}"), "None"),
        (format!("git commit -qm mine --allow-empty; {ours}"), "ForeignCommit"),
        (format!("{ours}; rm -r .git/logs"), "ForeignCommit"),
        (
            format!("{ours}; git merge -q $(git commit-tree -p HEAD -m theirs 'HEAD^{{tree}}')"),
            "ForeignCommit",
        ),
        (format!("{ours}; git update-ref refs/remotes/origin/main HEAD"), "Pushed"),
        ("git checkout -qb side".to_owned(), "BranchChanged"),
        ("git commit -q --amend -m rewritten".to_owned(), "Diverged"),
        ("git init -q in".to_owned(), "NestedRepository"),
    ];
    for (script, wanted) in cases {
        let scratch = Scratch::with("touch a");
        let baseline = scratch.baseline();
        scratch.sh(&script);
        let work = scratch.repo.changes_since(&baseline, nothing).unwrap().work;
        let obstacle = scratch.repo.obstacle_to_roll_back(&baseline, &work).unwrap();
        assert!(format!("{obstacle:?}").contains(wanted), "{script}: {obstacle:?}");
        let saved = save(&scratch.repo, &baseline, &[], "x");
        assert_eq!(
            scratch.repo.roll_back(&baseline, &saved).is_ok(),
            obstacle.is_none(),
            "{script}"
        );
    }
}

#[test]
fn restoring_marks_conflicts_and_overwrites_nothing() {
    let scratch = Scratch::with("echo 0 > a; echo 0 > deleted");
    let (repo, baseline) = (&scratch.repo, scratch.baseline());
    scratch.agent("echo work > a; echo work > b; echo work > deleted");
    let saved = save(repo, &baseline, &[], "x");
    repo.roll_back(&baseline, &saved).unwrap();
    scratch.sh("echo later > a; rm deleted; git commit -qam later");
    for (users, path) in [("echo mine > b", "b"), ("mkdir b; echo mine > b/in", "b/in")] {
        scratch.sh(users);
        let error = repo.restore(&saved, &[]).unwrap_err();
        assert!(
            matches!(&error, GitError::Blocked(Obstacle::WouldOverwrite(found)) if *found == [path]),
            "{error}"
        );
        assert_eq!(scratch.sh(&format!("cat a {path}; rm -r b")), "later\nmine\n");
    }
    for _ in 0..2 {
        let conflicts = repo.restore(&saved, &[]).unwrap();
        let found: Vec<_> =
            conflicts.iter().map(|found| (found.path.as_str(), found.marked)).collect();
        assert_eq!(found, [("a", true), ("deleted", false)]);
    }
    assert_eq!(scratch.status(), " M a\n?? b\n?? deleted\n");
    assert_eq!(repo.with_conflict_markers(&paths(&["a", "b"])), paths(&["a"]));
}
