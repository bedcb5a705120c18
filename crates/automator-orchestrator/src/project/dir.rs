//! Where a project and its runs' files lie.

use std::sync::Arc;
use std::time::Duration;

use automator_engine::Sessions;
use automator_fs::Lock;
use automator_git::Repo;
use automator_runs::{Marker, RunFolder, Store};
use automator_text::Diagnostic;
use automator_truth::bmad::Config;
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Error, Result};
use crate::kinds::Kinds;
use crate::project::host::Host;
use crate::project::records::Records;

/// Any of these marks a project's root.
const ROOT_MARKS: [&str; 7] = [
    "_bmad",
    ".bmad",
    "_bmad-output",
    ".bmad-core",
    "story-automator.policy.json",
    ".pi/taskplane-config.json",
    ".git",
];

/// A sandbox can leave an empty `.git` behind, even in `/tmp`. That is no repository.
fn is_marked(place: &Utf8Path, mark: &str) -> bool {
    let path = place.join(mark);
    if mark == ".git" && path.is_dir() { path.join("HEAD").exists() } else { path.exists() }
}

/// A project's folder, its private store, and the host that works on it. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct ProjectDir(Arc<Shared>);

struct Shared {
    root: Utf8PathBuf,
    host: Host,
    store: Store,
    records_folder: Utf8PathBuf,
}

impl ProjectDir {
    /// Finds the project that `folder` lies in. It writes nothing.
    pub fn open(folder: &Utf8Path, host: Host) -> Result<Self> {
        let unusable = |cause: String| {
            Diagnostic::new(cause).in_file(folder).with_hint("name the project's folder with `-C`")
        };
        let start = folder.canonicalize_utf8().map_err(|cause| unusable(cause.to_string()))?;
        if !start.is_dir() {
            return Err(unusable("it is not a folder".to_owned()).into());
        }
        // The home folder holds global flows and perhaps dotfiles under git; it is no project for those.
        let is_root = |place: &&Utf8Path| {
            Some(*place) != host.home()
                && ROOT_MARKS.iter().chain(&[".codevoyant"]).any(|mark| is_marked(place, mark))
        };
        let root = start.ancestors().find(is_root).unwrap_or(&start).to_owned();
        let output = Config::load(&root)
            .map_or_else(|_| "_bmad-output".into(), |config| config.classic.output);
        let store = Store::find(&host.state_home()?, &root);
        Ok(Self(Arc::new(Shared {
            records_folder: output.join("story-automator"),
            root,
            host,
            store,
        })))
    }

    /// The project's root, as an absolute path.
    pub fn root(&self) -> &Utf8Path {
        &self.0.root
    }

    pub(crate) fn host(&self) -> &Host {
        &self.0.host
    }

    pub(crate) fn kinds(&self) -> &Kinds {
        &self.0.host.kinds
    }

    pub(crate) fn store(&self) -> &Store {
        &self.0.store
    }

    /// Ties the store to this project. Whatever writes there calls this first.
    pub(crate) fn claim_store(&self) -> Result<()> {
        Ok(self.store().claim(self.root())?)
    }

    pub(crate) fn sessions(&self) -> Sessions {
        Sessions {
            host: self.host().supervisor(),
            tmux: self.host().tmux(),
            project: self.root().to_owned(),
            slug: self.store().slug().to_owned(),
        }
    }

    pub(crate) fn git(&self) -> automator_git::Settings {
        automator_git::Settings::new(&self.host().env)
    }

    /// Holds the state documents that are committed, relative to the root.
    pub(crate) fn records_folder(&self) -> &Utf8Path {
        &self.0.records_folder
    }

    pub(crate) fn records(&self, snapshots: Option<&Utf8Path>) -> Records {
        Records::new(self.records_folder(), snapshots, Marker::places().to_vec())
    }

    /// Writes one of our files in the project, unless a link would lead the write out of it.
    pub(crate) fn write(&self, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
        if path.starts_with(self.root()) && !automator_fs::is_inside(self.root(), path) {
            let problem =
                Diagnostic::new("a link leads it out of the project").in_file(self.shown(path));
            return Err(problem.with_hint("put a real file or folder in the link's place").into());
        }
        Ok(automator_fs::write_atomic(path, bytes)?)
    }

    pub(crate) fn repo(&self, git: &automator_git::Settings) -> Result<Repo> {
        Repo::open(self.root(), git)?.ok_or_else(|| {
            Error::refused(
                format!("{} is not in a git repository", self.root()),
                "run `git init` and commit what is there",
            )
        })
    }

    /// A run is named after its state document.
    pub(crate) fn run_folder(&self, document: &Utf8Path) -> RunFolder {
        self.store().run(document.file_stem().unwrap_or("run"))
    }

    /// A path as users are shown it: from the root, if it lies in the project.
    pub(crate) fn shown(&self, path: &Utf8Path) -> Utf8PathBuf {
        path.strip_prefix(self.root()).unwrap_or(path).to_owned()
    }
}

/// One run at a time may commit in a tree. The lock lies with git, so that it also holds
/// between users and between state directories.
pub(crate) fn lock_tree(repo: &automator_git::Repo) -> Result<Lock> {
    let file = repo.git_dir().join("story-automator-run.lock");
    Lock::try_acquire(&file, Duration::from_millis(300))?.ok_or_else(|| {
        Error::refused(
            "another process is running agents in this tree",
            "see `story-automator status`, and `pause` or `abort` that run",
        )
    })
}
