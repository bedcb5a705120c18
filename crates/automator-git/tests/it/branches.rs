use crate::scratch::Scratch;

#[test]
fn a_branch_moves_only_from_where_it_is_thought_to_be() {
    let scratch = Scratch::with("touch a");
    let (repo, start) = (&scratch.repo, scratch.head());
    let next = scratch.commit_on(&start, "touch b");
    repo.move_branch("runs/one", None, &start).unwrap();
    assert!(repo.move_branch("runs/one", None, &next).is_err());
    assert!(repo.move_branch("runs/one", Some(&next), &next).is_err());
    // Git lists `runs/one` for the pattern `runs`, which is no branch.
    assert_eq!(repo.branch_tips(["runs", "runs/one"]).unwrap(), [None, Some(start.clone())]);
    assert_eq!(repo.unmerged_branches("runs", &start).unwrap(), []);

    repo.move_branch("runs/one", Some(&start), &next).unwrap();
    repo.move_branch("runs-other", None, &next).unwrap();
    assert_eq!(repo.unmerged_branches("runs", &start).unwrap(), [("runs/one".to_owned(), next)]);
    for _ in 0..2 {
        repo.delete_branch("runs/one").unwrap();
    }
    assert_eq!(repo.branch_tips(["runs/one", "main"]).unwrap(), [None, Some(start)]);
}

#[test]
fn a_merge_follows_renames_and_leaves_the_checkout_alone() {
    let scratch = Scratch::with("seq 20 > code; touch gone notes");
    let (repo, start) = (&scratch.repo, scratch.head());
    let ours = scratch.commit_on(&start, "seq 0 20 > moved; rm code gone");
    let theirs = scratch.commit_on(&start, "seq 21 > code; touch new");
    scratch.sh("echo mine > code; echo mine > notes; git add notes");
    scratch.hook("commit-msg", "exit 1");
    let before = scratch.status();

    let merge = repo.merge_commit(&start, [&ours, &theirs], "Merge").unwrap().unwrap();
    assert_eq!(
        scratch.sh(&format!(
            "git log -1 --format='%s %an %P' {merge}; git ls-tree --name-only {merge}"
        )),
        format!("Merge Test {ours} {theirs}\nmoved\nnew\nnotes\n")
    );
    assert_eq!(scratch.sh(&format!("git show {merge}:moved")), scratch.sh("seq 0 21"));
    assert_eq!((scratch.head(), scratch.status()), (start, before));
    assert_eq!(scratch.sh("cat code"), "mine\n");
}

#[test]
fn a_conflict_of_any_kind_makes_no_commit() {
    for (ours, theirs) in [
        ("echo 1 > a", "echo 2 > a"),
        ("rm a", "echo 2 > a"),
        (r"printf '\0001' > a", r"printf '\0002' > a"),
        ("echo 1 > new", "echo 2 > new"),
        ("echo 1 > new", "mkdir new; echo 2 > new/in"),
        ("mv a b", "mv a c"),
    ] {
        let scratch = Scratch::with("echo 0 > a");
        let (repo, start) = (&scratch.repo, scratch.head());
        let [one, other] = [ours, theirs].map(|script| scratch.commit_on(&start, script));
        assert_eq!(repo.merge_commit(&start, [&one, &other], "x").unwrap(), None, "{theirs}");
        assert_eq!(repo.copy_commit(&one, "x", &other).unwrap(), None, "{theirs}");
        assert_eq!((scratch.status(), repo.operation_in_progress()), (String::new(), None));
    }
}

#[test]
fn a_copy_holds_one_commits_change_and_nothing_from_before_it() {
    let scratch = Scratch::with("touch a");
    let start = scratch.head();
    let removed = scratch.commit_on(&start, "touch removed");
    let kept = scratch.commit_on(&removed, "touch kept");
    let onto = scratch.commit_on(&start, "touch users");
    let copy = scratch.repo.copy_commit(&kept, "Keep it", &onto).unwrap().unwrap();
    assert_eq!(
        scratch.sh(&format!("git log -1 --format='%s %P' {copy}; git ls-tree --name-only {copy}")),
        format!("Keep it {onto}\na\nkept\nusers\n")
    );
}

#[test]
fn a_branch_is_read_alike_from_its_file_from_the_pack_and_through_an_alias() {
    let scratch = Scratch::with("touch a");
    let steps = [
        "git switch -qc feature/cart",
        "git pack-refs --all",
        "git commit -qm next --allow-empty",
        "git symbolic-ref refs/heads/alias refs/heads/feature/cart; git symbolic-ref HEAD refs/heads/alias",
    ];
    for step in steps {
        scratch.sh(step);
        let head = scratch.head();
        assert_eq!(head.as_str(), scratch.sh("git rev-parse HEAD").trim(), "{step}");
        assert_eq!(scratch.repo.branch().unwrap().as_deref(), Some("feature/cart"), "{step}");
        let tips = scratch.repo.branch_tips(["feature/cart", "feature"]).unwrap();
        assert_eq!(tips, [Some(head), None], "{step}");
    }
}
