//! Submodules and nested repositories, against real git.
#![allow(clippy::unwrap_used)]

use std::process::Command;

use automator_git::{
    InnerWork, Repo, Settings, follow_submodules, restore_inner_work, save_inner_work,
    sync_submodules,
};
use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

/// `my shop` has the submodule `lib`, which has the submodule `deep`. `a` and `b` are its lanes.
struct Project {
    dir: Utf8PathBuf,
    _guard: TempDir,
}

impl Project {
    fn new() -> Self {
        let guard = TempDir::new().unwrap();
        let dir = Utf8Path::from_path(guard.path()).unwrap().canonicalize_utf8().unwrap();
        let project = Self { dir, _guard: guard };
        project.sh(".", r#"
            printf '[user]\nname=T\nemail=t@example.invalid\n[protocol "file"]\nallow=always\n[init]\ndefaultBranch=main\n' > .gitconfig
            start() { git init -q "$1"; cd "$1"; echo 1 > file; echo '*.o' > .gitignore; }
            finish() { git add -A; git commit -qm One; cd ..; }
            start deep; finish
            start lib; git submodule add -q ../deep; finish
            start 'my shop'; git submodule add -q ../lib; git submodule update -q --init --recursive; finish
            for lane in a b; do git -C 'my shop' worktree add -q --detach ../$lane; done"#);
        project
    }

    fn env(&self) -> [(&'static str, String); 3] {
        [
            ("PATH", std::env::var("PATH").unwrap()),
            ("HOME", self.dir.to_string()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ]
    }

    fn sh(&self, folder: &str, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.dir.join(folder)).env_clear().envs(self.env());
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn repo(&self, folder: &str) -> Repo {
        Repo::open(&self.dir.join(folder), &Settings::new(self.env())).unwrap().unwrap()
    }

    fn sync(&self, lane: &str) {
        sync_submodules(&self.repo(lane), &self.repo("my shop"), &[]).unwrap();
    }

    fn save(&self, tree: &str, path: &str) -> Vec<InnerWork> {
        let is_withheld = |path: &Utf8Path| path.ends_with(".env");
        save_inner_work(
            &self.repo(tree),
            &self.repo("my shop"),
            &[path.into()],
            "refs/saved/1",
            &is_withheld,
        )
        .unwrap()
    }

    fn restore_twice(&self, tree: &str, work: &[InnerWork]) {
        for _ in 0..2 {
            restore_inner_work(&self.repo(tree), &self.repo("my shop"), work).unwrap();
        }
    }

    /// Lands what lane `a` did in `lib`, and gives the submodules that did not follow.
    fn land(&self) -> Vec<Utf8PathBuf> {
        let checkout = self.repo("my shop");
        self.save("a", "lib");
        let from = checkout.head().unwrap().unwrap();
        let commit = self.sh("a", "git commit -qam Land; git rev-parse HEAD");
        self.sh("my shop", &format!("git merge -q --ff-only {commit}"));
        follow_submodules(&checkout, &from, &checkout.head().unwrap().unwrap()).unwrap()
    }
}

#[test]
fn a_lane_gets_whole_clean_submodules_without_their_remote() {
    let project = Project::new();
    let users = "cat .git/config .git/modules/lib/config; git -C lib for-each-ref";
    let before = project.sh("my shop", users);
    project.sh(".", "rm -rf lib deep; mkdir -p a/lib/.sa-clone.tmp/half");
    project.sync("a");
    project.sh("a/lib", "echo 2 | tee file new kept.o deep/file; git commit -qm Two file");
    sync_submodules(&project.repo("a"), &project.repo("my shop"), &["lib".into()]).unwrap();
    assert_eq!(project.sh("a/lib", "cat new; touch .git/index.lock"), "2\n");
    project.sync("a");
    assert_eq!(
        project.sh("a", "git status --porcelain; cat lib/file lib/deep/file lib/kept.o"),
        "1\n1\n2\n"
    );
    assert_eq!(project.sh("my shop", users), before);
    project.sh(".", "mv 'my shop' renamed");
    assert_eq!(
        project.sh("a/lib", "git fsck 1>&2; git remote get-url origin"),
        format!("{}/lib\n", project.dir)
    );
}

#[test]
fn an_update_in_one_lane_reaches_the_checkout_and_the_other_lane() {
    let project = Project::new();
    project.sync("a");
    project.sh("b", "git submodule update -q --init");
    project.sh("lib", "echo 2 > file; git commit -qam Two");
    project.sh(
        "a",
        "git submodule update -q --init --recursive; git submodule update -q --remote lib",
    );
    project.sh(".", "rm -rf lib");
    assert!(project.land().is_empty());
    assert_eq!(
        project.sh(
            "my shop",
            "git status --porcelain; cat lib/file; git -C lib branch --show-current"
        ),
        "2\nmain\n"
    );
    project.sh("b", "git checkout -q --detach main");
    project.sync("b");
    assert_eq!(project.sh("b", "git status --porcelain; cat lib/file"), "2\n");
}

#[test]
fn following_leaves_the_users_edits_and_commits() {
    for (mine, is_left) in [
        ("echo mine > .gitignore", true),
        ("git commit -qm Mine --allow-empty", true),
        ("true", false),
    ] {
        let project = Project::new();
        project.sync("a");
        project.sh("a/lib", "echo 2 > file; git commit -qa --amend -m Rewritten");
        let branch = project.sh("my shop/lib", &format!("{mine}; git rev-parse main"));
        assert_eq!(project.land() == ["lib"], is_left, "{mine}");
        let file = if is_left { 1 } else { 2 };
        assert_eq!(
            project.sh("my shop/lib", "git rev-parse main; cat file"),
            format!("{branch}{file}\n")
        );
    }
}

#[test]
fn the_checkout_is_never_cleaned_like_a_lane() {
    let project = Project::new();
    project.sh("my shop", "echo mine > lib/file");
    project.sync("my shop");
    assert_eq!(project.sh("my shop", "cat lib/file"), "mine\n");
}

#[test]
fn a_commit_that_is_nowhere_is_named() {
    let project = Project::new();
    project.sh("a", &format!("git update-index --cacheinfo 160000,{},lib", "1".repeat(40)));
    let error = sync_submodules(&project.repo("a"), &project.repo("my shop"), &[]).unwrap_err();
    assert!(error.to_string().contains("`lib` lacks commit 1111"), "{error}");
}

#[test]
fn work_in_a_submodule_outlives_its_lane_without_its_secrets() {
    let project = Project::new();
    project.sync("a");
    project.sh("a/lib", "echo 2 > file; git commit -qam Two; rm file; mkdir file; echo 3 | tee file/new deep/file .env deep/.env; git add .env");
    let state = "git rev-parse HEAD; git status --porcelain";
    let before = project.sh("a/lib", state);
    let work = project.save("a", "lib");
    assert_eq!(project.sh("a/lib", state), before);
    let summary: Vec<_> =
        work.iter().map(|work| (work.path.as_str(), work.has_uncommitted)).collect();
    assert_eq!(summary, [("lib", true), ("lib/deep", true)]);

    project.sync("b");
    project.sh(".", "rm -rf a/lib; git -C 'my shop/lib' gc -q --prune=now");
    for lane in ["a", "b"] {
        project.restore_twice(lane, &work);
        let seen = project.sh(&format!("{lane}/lib"), "git log -1 --format=%s; git status --porcelain -uall; cat file/new deep/file; ls -A deep");
        assert_eq!(seen, "Two\n M deep\n D file\n?? file/new\n3\n3\n.git\n.gitignore\nfile\n");
    }
}

#[test]
fn nested_repositories_without_commits_are_saved_from_the_checkout_itself() {
    let project = Project::new();
    project.sh(
        "my shop",
        "git init -q new; git init -q new/inner; echo 1 | tee new/a new/inner/b new/.env",
    );
    let work = project.save("my shop", "new");
    assert!(work.iter().all(|work| work.head.is_none() && work.has_uncommitted));
    project.sh("my shop", "rm -rf new; git gc -q --prune=now");
    project.restore_twice("my shop", &work);
    assert_eq!(
        project.sh("my shop/new", "git status --porcelain; cat inner/b"),
        "?? a\n?? inner/\n1\n"
    );
}

#[test]
fn a_shallow_clone_is_saved_without_making_the_project_shallow() {
    let project = Project::new();
    project.sh("deep", "git commit -qm Two --allow-empty");
    project.sh("a", r#"git clone -q --depth 1 "file://$HOME/deep" copy; echo 2 > copy/file"#);
    let work = project.save("a", "copy");
    project.restore_twice("b", &work);
    assert_eq!(
        project.sh("b", "cat copy/file; git rev-parse --is-shallow-repository"),
        "2\nfalse\n"
    );
}

#[test]
fn saving_in_the_checkouts_own_submodule_runs_no_hook() {
    let project = Project::new();
    project.sh("my shop", r#"echo 2 > lib/file; cd .git/modules/lib; mkdir -p hooks; cd hooks
        printf '#!/bin/sh\ntouch "$HOME/ran"\n' | tee reference-transaction post-index-change; chmod +x *"#);
    let work = project.save("my shop", "lib");
    assert!(!project.dir.join("ran").exists());
    let kept = project.sh("my shop/lib", "git for-each-ref --format='%(objectname)' refs/saved");
    assert_eq!(kept.trim(), work[0].snapshot.as_str());
}
