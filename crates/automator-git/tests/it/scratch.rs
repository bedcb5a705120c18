use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use automator_git::{
    Baseline, CommitId, CommitOutcome, REFLOG_ACTION, Repo, Saved, Saving, Settings,
};
use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

/// A repository in a folder with a space in its name, with a home of its own.
pub struct Scratch {
    pub repo: Repo,
    pub dir: Utf8PathBuf,
    _guard: TempDir,
}

pub fn paths(names: &[&str]) -> Vec<Utf8PathBuf> {
    names.iter().map(Utf8PathBuf::from).collect()
}

pub fn nothing(_: &Utf8Path) -> bool {
    false
}

fn env(home: &Utf8Path) -> Vec<(&'static str, String)> {
    let path = std::env::var("PATH").unwrap();
    vec![("PATH", path), ("HOME", home.to_string()), ("GIT_CONFIG_NOSYSTEM", "1".to_owned())]
}

impl Scratch {
    /// No commit yet, with the project in `subfolder`.
    pub fn empty(subfolder: &str) -> Self {
        let guard = TempDir::new().unwrap();
        let dir = Utf8Path::from_path(guard.path()).unwrap().canonicalize_utf8().unwrap();
        fs::write(dir.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n")
            .unwrap();
        let (top, settings) = (dir.join("my shop"), Settings::new(env(&dir)));
        fs::create_dir_all(top.join(subfolder)).unwrap();
        Repo::init(&top, &settings).unwrap();
        let repo = Repo::open(&top.join(subfolder), &settings).unwrap().unwrap();
        Self { repo, dir, _guard: guard }
    }

    /// One commit, with what `script` makes.
    pub fn with(script: &str) -> Self {
        let scratch = Self::empty("");
        scratch.sh(&format!("{script}\ngit add -A && git commit -qm start"));
        scratch
    }

    pub fn settings(&self) -> Settings {
        Settings::new(env(&self.dir))
    }

    pub fn sh(&self, script: &str) -> String {
        self.sh_in(&self.repo, script)
    }

    pub fn sh_in(&self, repo: &Repo, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(repo.root()).env_clear().envs(env(&self.dir));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Runs a script as an agent would.
    pub fn agent(&self, script: &str) {
        self.sh(&format!("export {}={}\n{script}", REFLOG_ACTION.0, REFLOG_ACTION.1));
    }

    pub fn hook(&self, name: &str, body: &str) {
        let path = self.repo.git_dir().join("hooks").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn status(&self) -> String {
        self.sh("git status --porcelain -uall")
    }

    pub fn baseline(&self) -> Baseline {
        self.repo.baseline(nothing).unwrap()
    }

    /// A commit of what `script` makes on top of `start`. The checkout ends where it was.
    pub fn commit_on(&self, start: &CommitId, script: &str) -> CommitId {
        self.sh(&format!(
            "git checkout -q --detach {start}; {script}; git add -A; git commit -qm side"
        ));
        let commit = self.head();
        self.sh("git checkout -q -");
        commit
    }

    pub fn head(&self) -> CommitId {
        self.repo.head().unwrap().unwrap()
    }
}

pub fn save(repo: &Repo, baseline: &Baseline, ignored: &[&str], name: &str) -> Saved {
    let changes = &repo.changes_since(baseline, nothing).unwrap();
    let ignored: &Vec<_> = &paths(ignored).iter().flat_map(|path| repo.files_at(path)).collect();
    let saving = Saving {
        baseline,
        changes,
        ignored,
        inner: Vec::new(),
        earlier: None,
        is_private: &nothing,
    };
    repo.save(name, saving).unwrap()
}

pub fn commit(repo: &Repo, names: &[Utf8PathBuf], message: &str) -> CommitId {
    match repo.commit(names, message, false).unwrap() {
        CommitOutcome::Committed(id) => id,
        other => panic!("{other:?}"),
    }
}
