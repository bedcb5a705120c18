use automator_git::{Baseline, CommitId, Repo, Saved, Saving, Settings};
use camino::Utf8Path;

use crate::scratch::{Scratch, save};

/// Saves all work but `.env`, as the engine does with a secret.
fn checkpoint(scratch: &Scratch, baseline: &Baseline, earlier: Option<&CommitId>) -> Saved {
    let is_private = &|path: &Utf8Path| path == ".env";
    let changes = &scratch.repo.changes_since(baseline, is_private).unwrap();
    let saving = Saving { baseline, changes, ignored: &[], inner: Vec::new(), earlier, is_private };
    scratch.repo.save("run/item", saving).unwrap()
}

#[test]
fn a_save_runs_no_hook_and_moves_neither_head_nor_the_index() {
    let scratch = Scratch::with("touch a");
    let baseline = scratch.baseline();
    scratch.agent("touch b; git add b; git commit -qm own; echo 1 > a; git add a; echo 2 > a");
    scratch.hook("pre-commit", "exit 1");
    scratch.hook("reference-transaction", "exit 1");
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
fn a_save_is_whole_after_its_ref_was_packed_pruned_or_left_locked() {
    let reference = "refs/story-automator/run/item";
    let pruned = format!("git update-ref -d {reference}; git gc -q --prune=now");
    for before in
        ["git gc -q --prune=now".to_owned(), pruned, format!("touch .git/{reference}.lock")]
    {
        let scratch = Scratch::with("touch a");
        let baseline = scratch.baseline();
        scratch.agent("echo first > b");
        let first = checkpoint(&scratch, &baseline, None);
        scratch.sh(&format!("{before}; echo second > b"));
        checkpoint(&scratch, &baseline, Some(&first.commit));
        assert_eq!(scratch.sh(&format!("git gc -q; git show {reference}:b")), "second\n");
    }
}

#[test]
fn a_save_does_not_wait_for_ever_on_a_git_that_keeps_its_answers_back() {
    let scratch = Scratch::with("touch a");
    scratch.sh(r#"mkdir ../bin; cat >../bin/git <<END
#!/bin/sh
case "\$*" in *" --stdin"*) exec 9>&1 >/dev/null ;; esac
exec $(command -v git) "\$@"
END
chmod +x ../bin/git"#);
    let env = [("PATH", scratch.dir.join("bin")), ("HOME", scratch.dir.clone())];
    let repo = Repo::open(scratch.repo.root(), &Settings::new(env)).unwrap().unwrap();
    let baseline = scratch.baseline();
    scratch.agent("echo work > b");
    let saved = save(&repo, &baseline, &[], "x");
    assert_eq!(scratch.sh(&format!("git show {}:b", saved.reference)), "work\n");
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

#[test]
fn a_save_holds_exactly_the_work_however_the_index_is_kept() {
    let set_ups = [
        "true",
        "git config core.splitIndex true; git update-index --split-index",
        "echo mine > users; git add users",
        "echo mine > users; git add -N users",
        "git sparse-checkout set --sparse-index src",
        "git update-index --assume-unchanged docs/page",
    ];
    // So many files do not go on a command line.
    for (set_up, count) in set_ups.map(|set_up| (set_up, 1)).into_iter().chain([("true", 250)]) {
        let scratch = Scratch::with("mkdir src docs; touch src/kept src/gone src/edited docs/page");
        scratch.sh(set_up);
        let baseline = scratch.baseline();
        scratch.agent(&format!("rm src/gone; echo 2 > src/edited; touch -- $(seq -f -%g {count})"));
        let index = || std::fs::read(scratch.repo.git_dir().join("index")).unwrap();
        let before = index();
        let saved = checkpoint(&scratch, &baseline, None);
        assert!(index() == before, "{set_up}");
        let changes = scratch.sh(&format!("git diff-tree -r --name-status HEAD {}", saved.commit));
        let (new, old): (Vec<_>, Vec<_>) = changes.lines().partition(|it| it.starts_with("A\t-"));
        assert_eq!((new.len(), old), (count, vec!["M\tsrc/edited", "D\tsrc/gone"]), "{set_up}");
    }
}

#[test]
fn what_is_staged_while_work_is_saved_stays_out() {
    let scratch = Scratch::with("touch a");
    let baseline = &scratch.baseline();
    scratch.agent("touch work");
    let is_private = &|_: &Utf8Path| false;
    let changes = &scratch.repo.changes_since(baseline, is_private).unwrap();
    scratch.sh("touch mine; git add mine");
    let saving =
        Saving { baseline, changes, ignored: &[], inner: Vec::new(), earlier: None, is_private };
    let saved = scratch.repo.save("run/item", saving).unwrap();
    assert_eq!(scratch.sh(&format!("git ls-tree --name-only {}", saved.commit)), "a\nwork\n");
}

#[test]
fn a_killed_save_loses_the_lock_on_its_ref_and_the_users_lock_stays() {
    let scratch = Scratch::with("touch a");
    let baseline = scratch.baseline();
    scratch.hook("reference-transaction", "kill -s KILL 0");
    assert!(scratch.repo.save_as(&scratch.head(), "run/item").is_err());
    scratch.sh("test -e .git/refs/story-automator/run/item.lock; touch work .git/index.lock");
    scratch.hook("reference-transaction", "true");
    let saved = checkpoint(&scratch, &baseline, None);
    assert_eq!(scratch.repo.saved("run/item").unwrap(), Some(saved));
    assert!(scratch.repo.git_dir().join("index.lock").exists());
}
