use automator_git::{Baseline, CommitId, Saved, Saving};
use camino::Utf8Path;

use crate::scratch::Scratch;

/// Saves all work but `.env`, as the engine does with a secret.
fn checkpoint(scratch: &Scratch, baseline: &Baseline, earlier: Option<&CommitId>) -> Saved {
    let is_private = &|path: &Utf8Path| path == ".env";
    let changes = &scratch.repo.changes_since(baseline, is_private).unwrap();
    let saving = Saving { baseline, changes, ignored: &[], inner: Vec::new(), earlier, is_private };
    scratch.repo.save("run/item", saving).unwrap()
}

#[test]
fn a_save_runs_no_commit_hook_and_moves_neither_head_nor_the_index() {
    let scratch = Scratch::with("touch a");
    let baseline = scratch.baseline();
    scratch.agent("touch b; git add b; git commit -qm own; echo 1 > a; git add a; echo 2 > a");
    scratch.hook("pre-commit", "exit 1");
    let (head, status) = (scratch.head(), scratch.status());
    let saved = checkpoint(&scratch, &baseline, None);
    assert_eq!((saved.base(), saved.head()), (baseline.head.as_ref(), Some(&head)));
    assert!(scratch.repo.is_ancestor(&head, &saved.commit).unwrap());
    assert_eq!((scratch.head(), scratch.status()), (head, status));
    assert_eq!(scratch.sh(&format!("git show :a {}:a", saved.reference)), "1\n2\n");
}

#[test]
fn an_earlier_save_stays_reachable_after_its_work_is_gone() {
    let scratch = Scratch::with("touch a");
    let baseline = scratch.baseline();
    scratch.agent("echo work > b");
    let first = checkpoint(&scratch, &baseline, None);
    scratch.agent("rm b");
    let second = checkpoint(&scratch, &baseline, Some(&first.commit));
    scratch.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    assert!(!scratch.repo.has_path(&second.commit, "b".into()).unwrap());
    assert_eq!(scratch.sh(&format!("git show {}:b", first.commit)), "work\n");
    assert_eq!(scratch.repo.saved("run/item").unwrap(), Some(second));
}

#[test]
fn a_private_file_is_under_no_ref_even_if_the_agent_committed_it() {
    for afterwards in ["true", "git rm -q --cached .env; git commit -qm untrack"] {
        let scratch = Scratch::with("touch a");
        let baseline = scratch.baseline();
        scratch.agent("echo key > .env; echo work > b; git add -A; git commit -qm all");
        scratch.agent(afterwards);
        let saved = checkpoint(&scratch, &baseline, None);
        let objects = scratch.sh(&format!("git rev-list --objects {}", saved.reference));
        assert!(!objects.contains(".env"), "{afterwards}: {objects}");
        assert_eq!(scratch.sh(&format!("git show {}:b", saved.reference)), "work\n");
    }
}
