use automator_git::{GitError, Obstacle};

use crate::scratch::{Scratch, commit, nothing, paths};

#[test]
fn a_lane_moves_onto_the_tip_and_lands() {
    let scratch = Scratch::empty("app");
    scratch.sh("seq 9 > code; touch both board mine; git add -A; git commit -qm start");
    let (main, folder) = (&scratch.repo, scratch.dir.join("lanes/one"));
    let lane = main.add_worktree(&folder, &scratch.head(), None).unwrap();
    let baseline = lane.baseline(nothing).unwrap();
    scratch.sh_in(&lane, "echo end >> code; git commit -qam x; echo lane | tee both board new");
    scratch.sh("seq 0 9 > code; echo tip | tee both board other; git add -A; git commit -qm tip; echo 1 > mine");
    let (changes, from) = (lane.changes_since(&baseline, nothing).unwrap(), scratch.baseline());
    let (tip, shared) = (scratch.head(), paths(&["board"]));
    let plan = lane.plan_move((&baseline, &changes), &tip, &shared, ("one", &[])).unwrap();
    assert_eq!(scratch.sh(&format!("git show {}:./both", plan.saved.as_ref().unwrap())), "lane\n");
    for _ in 0..2 {
        let conflicts = lane.make_move(&plan).unwrap();
        assert_eq!(conflicts.iter().map(|found| &found.path).collect::<Vec<_>>(), ["both"]);
        assert_eq!(lane.changed_paths().unwrap(), paths(&["board", "both", "code", "new"]));
    }
    scratch.sh_in(&lane, "echo settled > both; echo tip > board");
    let landed = commit(&lane, &lane.changed_paths().unwrap(), "one");

    scratch.sh("echo mine > new");
    let error = main.fast_forward(&from, &landed).unwrap_err();
    assert!(
        matches!(&error, GitError::Blocked(Obstacle::WouldOverwrite(found)) if *found == ["new"]),
        "{error}"
    );
    scratch.sh("echo lane > new; echo settled > both");
    assert!(main.fast_forward(&baseline, &landed).is_err());
    for _ in 0..2 {
        main.fast_forward(&from, &landed).unwrap();
        main.remove_worktree(&folder).unwrap();
    }
    assert_eq!((scratch.head(), scratch.status()), (landed, " M app/mine\n".to_owned()));
    assert_eq!(scratch.sh("head -1 code; tail -1 code; cat board"), "0\nend\ntip\n");
    assert!(main.worktrees().unwrap().is_empty() && !folder.exists());
    let error = main.fast_forward(&from, &changes.head.unwrap()).unwrap_err();
    assert!(matches!(error, GitError::Blocked(Obstacle::Diverged(_))), "{error}");
}

#[test]
fn a_half_made_lane_is_made_anew_and_a_whole_one_is_kept() {
    let scratch = Scratch::with("touch a");
    let folder = scratch.dir.join("lane");
    let add = || scratch.repo.add_worktree(&folder, &scratch.head(), Some("sa/a b..lock"));
    scratch.hook("post-checkout", "rm a; kill -s KILL 0");
    assert!(add().is_err());
    scratch.hook("post-checkout", "true");
    scratch.sh_in(&add().unwrap(), "touch work");
    assert_eq!(add().unwrap().changed_paths().unwrap(), paths(&["work"]));
    assert_eq!(scratch.repo.worktrees().unwrap()[0].branch.as_deref(), Some("sa/a%20b%2E%2Elock"));
    scratch.repo.remove_worktree(&folder).unwrap();
    scratch.repo.remove_worktree(scratch.repo.root()).unwrap();
    scratch.repo.delete_branch("sa/a b..lock").unwrap();
    assert_eq!(scratch.sh("git branch"), "* main\n");
}

#[test]
fn ignored_files_reach_a_lane_with_their_modes() {
    let scratch = Scratch::with("printf 'skills/\\n.env\\ncache\\n' > .gitignore");
    scratch.sh("mkdir -p skills/dev; echo 'echo ran' > skills/dev/run; chmod 700 skills/dev/run");
    scratch.sh("ln -s dev skills/link; touch .env cache notes");
    let lane = scratch.repo.add_worktree(&scratch.dir.join("lane"), &scratch.head(), None).unwrap();
    scratch
        .repo
        .copy_ignored(&paths(&["skills/dev", "skills/link", ".env", "notes", "absent"]), &lane)
        .unwrap();
    assert_eq!(scratch.sh_in(&lane, "skills/link/run; ls .env; ls"), "ran\n.env\nskills\n");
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
