use automator_git::{Baseline, GitError, Hidden, Operation, Repo, Settings, Version};

use crate::scratch::{Scratch, nothing, paths};

#[test]
fn answers_questions_about_a_project_in_a_subfolder() {
    let scratch = Scratch::empty("apps/web");
    let repo = &scratch.repo;
    assert!(Repo::open(&scratch.dir, &scratch.settings()).unwrap().is_none());
    assert!(scratch.settings().version().unwrap() >= Version::MINIMUM);
    assert_eq!((repo.head().unwrap(), repo.branch().unwrap()), (None, Some("main".to_owned())));
    assert!(repo.has_identity().unwrap());
    assert_eq!(repo.branch_tips(["main"]).unwrap(), [None]);
    scratch.sh("mkdir src; touch src/a ../other; echo out/ > .gitignore");
    assert_eq!(repo.changed_paths().unwrap(), paths(&["../other", ".gitignore", "src/a"]));
    scratch.sh("git add -A; git commit -qm start");
    assert_eq!(repo.branch_tips(["main"]).unwrap(), [Some(scratch.head())]);
    assert!(repo.is_ignored(&repo.root().join("out/new")).unwrap());
    assert!(!repo.is_ignored("src/a".into()).unwrap());
    scratch.sh("git checkout -qb side; git commit -qm side --allow-empty; git checkout -q main");
    scratch.sh("git merge --no-ff --no-commit side");
    assert_eq!(repo.operation_in_progress(), Some(Operation::Merge));
}

#[test]
fn a_revert_is_seen_however_refs_are_kept() {
    let scratch = Scratch::with("touch a");
    // Git before 2.46 has only files.
    scratch.sh("git refs migrate --ref-format=reftable || test -f .git/refs/heads/main");
    assert_eq!(scratch.repo.operation_in_progress(), None);
    scratch.sh("git revert --no-commit HEAD");
    assert_eq!(scratch.repo.operation_in_progress(), Some(Operation::Revert));
}

#[test]
fn a_missing_git_is_an_error() {
    let scratch = Scratch::empty("");
    let opened = Repo::open(scratch.repo.root(), &Settings::new([("PATH", scratch.dir.as_str())]));
    assert!(matches!(opened, Err(GitError::Start(_))), "{opened:?}");
}

#[test]
fn tells_work_from_the_users_changes_and_bookkeeping() {
    let scratch = Scratch::with("touch board old");
    scratch.sh("echo 1 > notes; echo 1 > draft; echo 1 > touched");
    let stored = serde_json::to_string(&scratch.baseline()).unwrap();
    let baseline: Baseline = serde_json::from_str(&stored).unwrap();
    scratch.agent("git mv old new; git add draft; git commit -qm x; git checkout -qb side");
    scratch.agent("echo 2 > notes; echo 1 > touched; echo done > board; touch loose");
    let changes = scratch.repo.changes_since(&baseline, |path| path == "board").unwrap();
    assert_eq!(changes.work, paths(&["loose", "new", "old"]));
    assert_eq!(changes.users_changed, paths(&["notes"]));
    assert_eq!(changes.users_committed, paths(&["draft"]));
    assert!(changes.branch_changed);
}

#[test]
fn fingerprints_follow_content_mode_and_nested_repositories() {
    let scratch = Scratch::with("touch a");
    let mut seen = Vec::new();
    for change in ["echo 1 > a", "echo 2 > a", "chmod +x a", "rm a", "git init -q in", "touch in/b"]
    {
        scratch.sh(change);
        let now = scratch.repo.dirty_fingerprints(nothing).unwrap();
        assert!(!seen.contains(&now), "{change}");
        seen.push(now);
    }
}

#[test]
fn hides_and_shows_our_files() {
    let scratch = Scratch::empty("app");
    scratch.sh("mkdir 'o [1]'; touch 'o [1]/run-old.md'; git add -A; git commit -qm start");
    scratch.sh("mkdir -p ../.git/info; printf 'mine\\r\\nlast' > ../.git/info/exclude");
    for _ in 0..2 {
        scratch.repo.hide(&[Hidden::new("o [1]", "run-*.md"), Hidden::file("mark*")]).unwrap();
    }
    scratch.sh("echo x > 'o [1]/run-old.md'; touch 'o [1]/run-new.md' 'mark*' marker mine last");
    assert_eq!(scratch.repo.changed_paths().unwrap(), paths(&["marker"]));
    scratch.repo.unhide().unwrap();
    let shown = paths(&["mark*", "marker", "o [1]/run-new.md", "o [1]/run-old.md"]);
    assert_eq!(scratch.repo.changed_paths().unwrap(), shown);
    assert_eq!(scratch.sh("cat ../.git/info/exclude"), "mine\r\nlast");
}
