use automator_git::{GitError, Obstacle};

use crate::scratch::{Scratch, commit, nothing, paths, save};

#[test]
fn a_lane_moves_onto_the_tip_and_lands() {
    let scratch = Scratch::empty("app");
    scratch.sh("seq 9 > code; touch both board mine; git add -A; git commit -qm start");
    let (main, folder) = (&scratch.repo, scratch.dir.join("lanes/one"));
    let lane = main.add_worktree(&folder, &scratch.head(), "lane").unwrap();
    let baseline = lane.baseline(nothing).unwrap();
    scratch.sh_in(&lane, "echo end >> code; git commit -qam x; echo lane | tee both board new");
    scratch.sh("seq 0 9 > code; echo tip | tee both board other; git add -A; git commit -qm tip; echo 1 > mine");
    let changes = lane.changes_since(&baseline, nothing).unwrap();
    let saved = save(&lane, &baseline, &[], "one");
    let (tip, shared) = (scratch.head(), paths(&["board"]));
    let plan = lane.plan_move((&baseline, &changes), &saved, &tip, &shared).unwrap();
    assert_eq!(scratch.sh(&format!("git show {}:./both", saved.reference)), "lane\n");
    for _ in 0..2 {
        let conflicts = lane.make_move(&plan, "lane").unwrap();
        assert_eq!(conflicts.iter().map(|found| &found.path).collect::<Vec<_>>(), ["both"]);
        assert_eq!(lane.changed_paths().unwrap(), paths(&["board", "both", "code", "new"]));
    }
    scratch.sh_in(&lane, "echo settled > both; echo tip > board");
    let landed = commit(&lane, &lane.changed_paths().unwrap(), "one");

    scratch.sh("echo mine > new");
    let error = main.fast_forward(Some("main"), &landed, &[]).unwrap_err();
    assert!(
        matches!(&error, GitError::Blocked(Obstacle::WouldOverwrite(found)) if *found == ["new"]),
        "{error}"
    );
    scratch.sh("echo lane > new; echo settled > both");
    let error = main.fast_forward(Some("lane"), &landed, &[]).unwrap_err();
    assert!(matches!(error, GitError::Blocked(Obstacle::BranchChanged { .. })), "{error}");
    for _ in 0..2 {
        main.fast_forward(Some("main"), &landed, &[]).unwrap();
        main.remove_worktree(&folder).unwrap();
    }
    assert_eq!((scratch.head(), scratch.status()), (landed, " M app/mine\n".to_owned()));
    assert_eq!(scratch.sh("head -1 code; tail -1 code; cat board"), "0\nend\ntip\n");
    assert!(main.worktrees().unwrap().is_empty() && !folder.exists());
    let error = main.fast_forward(Some("main"), &changes.head.unwrap(), &[]).unwrap_err();
    assert!(matches!(error, GitError::Blocked(Obstacle::Diverged(_))), "{error}");
}

#[test]
fn a_half_made_lane_is_made_anew_and_a_whole_one_is_opened() {
    let scratch = Scratch::with("touch a");
    let folder = scratch.dir.join("lane");
    assert!(scratch.repo.open_worktree(&folder).unwrap().is_none());
    let add = || scratch.repo.add_worktree(&folder, &scratch.head(), "sa/lane");
    scratch.hook("post-checkout", "rm a; kill -s KILL 0");
    assert!(add().is_err());
    scratch.hook("post-checkout", "true");
    scratch.sh_in(&add().unwrap(), "touch work");
    let opened = scratch.repo.open_worktree(&folder).unwrap().unwrap();
    assert_eq!(opened.changed_paths().unwrap(), paths(&["work"]));
    assert_eq!(scratch.repo.worktrees().unwrap()[0].branch.as_deref(), Some("sa/lane"));
    scratch.repo.remove_worktree(&folder).unwrap();
    scratch.repo.delete_branch("sa/lane").unwrap();
    assert_eq!(scratch.sh("git branch"), "* main\n");
}

#[test]
fn the_checkout_is_never_removed_as_a_lane() {
    let scratch = Scratch::empty("app");
    scratch.sh("touch a");
    for place in [scratch.repo.root(), scratch.repo.top(), scratch.dir.as_path()] {
        scratch.repo.remove_worktree(place).unwrap();
        assert_eq!(scratch.status(), "?? app/a\n", "{place}");
    }
}

#[test]
fn a_lane_in_any_state_is_cleared_but_for_what_git_ignores() {
    let scratch = Scratch::with("echo 0 > a; echo packages/ > .gitignore");
    let lane =
        scratch.repo.add_worktree(&scratch.dir.join("lane"), &scratch.head(), "lane").unwrap();
    scratch.sh("echo tip > a; git commit -qam tip");
    scratch.sh_in(&lane, "git checkout -qb agents; echo work > a; git commit -qam work");
    let agents = lane.head().unwrap();
    scratch
        .sh_in(&lane, "! git rebase main; mkdir packages; touch packages/x loose; git init -q in");
    assert!(lane.operation_in_progress().is_some());
    std::fs::write(lane.git_dir().join("index.lock"), "").unwrap();
    scratch.hook("post-checkout", "exit 1");
    for _ in 0..2 {
        lane.clear_to(&scratch.head(), "lane").unwrap();
        assert_eq!(lane.head().unwrap(), Some(scratch.head()));
        assert_eq!(lane.branch().unwrap().as_deref(), Some("lane"));
        assert_eq!(lane.operation_in_progress(), None);
        assert_eq!(scratch.sh_in(&lane, "cat a; ls; ls packages"), "tip\na\npackages\nx\n");
    }
    assert_eq!(lane.branch_tips(["agents"]).unwrap(), [agents]);
}

#[test]
fn a_fast_forward_leaves_settled_files_as_they_are_and_no_others() {
    let scratch = Scratch::with("touch board code notes");
    let (repo, start) = (&scratch.repo, scratch.head());
    let landed = scratch.commit_on(&start, "echo landed | tee board code notes");
    scratch.sh("echo joined > board; echo mine > notes");
    let error = repo.fast_forward(Some("main"), &landed, &paths(&["board"])).unwrap_err();
    assert!(
        matches!(&error, GitError::Blocked(Obstacle::WouldOverwrite(found)) if *found == ["notes"]),
        "{error}"
    );
    assert_eq!((scratch.head(), scratch.status()), (start, " M board\n M notes\n".to_owned()));

    scratch.sh("git checkout notes");
    repo.fast_forward(Some("main"), &landed, &paths(&["board"])).unwrap();
    assert_eq!((scratch.head(), scratch.status()), (landed, " M board\n".to_owned()));
    assert_eq!(scratch.sh("cat board code"), "joined\nlanded\n");
}

#[test]
fn ignored_files_reach_a_copy_with_their_modes() {
    let scratch = Scratch::with("printf 'skills/\\n.env\\ncache\\n' > .gitignore");
    scratch.sh("mkdir -p skills/dev; echo 'echo ran' > skills/dev/run; chmod 700 skills/dev/run");
    scratch.sh("ln -s dev skills/link; touch .env cache");
    let wanted = paths(&["skills/dev", "skills/link", ".env", "absent"]);
    let copy = scratch.repo.throwaway_copy(&scratch.dir.join("copy"), &wanted).unwrap();
    assert_eq!(scratch.sh_in(&copy, "skills/link/run; ls .env; ls"), "ran\n.env\nskills\n");
}

#[test]
fn a_throwaway_copy_has_hooks_and_changes_but_no_remote() {
    let scratch = Scratch::with("echo skills/ > .gitignore; touch gone edit");
    scratch.sh("git remote add origin ../nowhere; mkdir skills; touch skills/dev new; rm gone; echo 1 > edit");
    scratch.hook("pre-commit", "touch hooked");
    let (status, head) = (scratch.status(), scratch.head());
    let copy = scratch.repo.throwaway_copy(&scratch.dir.join("copy"), &paths(&["skills"])).unwrap();
    assert_eq!(scratch.sh_in(&copy, "git remote; git status --porcelain -uall"), status);
    commit(&copy, &paths(&["new"]), "x");
    assert!(copy.root().join("hooked").exists() && copy.root().join("skills/dev").exists());
    assert_eq!((scratch.status(), scratch.head()), (status, head));
}
