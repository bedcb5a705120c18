//! Where runs keep their private files: outside the project, where no agent or rollback reaches.

use std::time::Duration;

use automator_core::AttemptId;
use automator_fs::{FsError, Lock};
use camino::{Utf8Path, Utf8PathBuf};
use sha2::{Digest, Sha256};

use crate::checkout::Checkout;
use crate::identity;

/// The folder of all stores, in the state directory.
const STORES: &str = "story-automator";

/// A child between fork and exec holds its dead parent's lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);

/// The private files of one project's runs.
#[derive(Clone, Debug)]
pub struct Store {
    folder: Utf8PathBuf,
    slug: String,
}

impl Store {
    /// The store that the path `root` names, under the user's state directory, whichever project
    /// has claimed it. It creates nothing.
    pub fn new(state_home: &Utf8Path, root: &Utf8Path) -> Self {
        let name = root.file_name().unwrap_or_default().to_ascii_lowercase();
        let slug: String = name.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let slug = if slug.is_empty() { "project".to_owned() } else { slug };
        let folder = state_home.join(STORES).join(format!("{slug}-{}", tag(root.as_str())));
        Self { folder, slug }
    }

    /// The store of the project at `root`: the one that it has [claimed](Store::claim), here or at
    /// an earlier path, or else the first that its path names and no other project has claimed.
    /// It writes nothing and starts no process.
    pub fn find(state_home: &Utf8Path, root: &Utf8Path) -> Self {
        let stores = state_home.join(STORES);
        let project = Checkout::around(root);
        if let Some(folder) = project.and_then(|it| identity::claimed_store(&stores, &it)) {
            let slug = folder.file_name().and_then(|name| name.split('-').next());
            return Self { slug: slug.unwrap_or_default().to_owned(), folder };
        }
        let Self { folder: by_path, slug } = Self::new(state_home, root);
        let (mut folder, mut number) = (by_path.clone(), 1);
        while identity::is_claimed(&folder) {
            number += 1;
            folder = format!("{by_path}-{number}").into();
        }
        Self { folder, slug }
    }

    /// Ties this store to the project at `root`, so that it follows the project when that moves,
    /// and no copy gets it. Call it whenever a run starts or resumes. Outside git it does nothing.
    pub fn claim(&self, root: &Utf8Path) -> Result<(), FsError> {
        Checkout::around(root).map_or(Ok(()), |project| identity::claim(&self.folder, &project))
    }

    /// The project's name as it stands in session names. Renaming the project does not change it.
    pub fn slug(&self) -> &str {
        &self.slug
    }

    /// The folder that holds everything of this project.
    pub fn path(&self) -> &Utf8Path {
        &self.folder
    }

    /// The folder of the run with this name, which need not exist.
    pub fn run(&self, name: &str) -> RunFolder {
        RunFolder { path: self.folder.join("runs").join(name) }
    }

    /// The runs that have a journal, by name.
    pub fn runs(&self) -> Result<Vec<RunFolder>, FsError> {
        let folders = automator_fs::list(&self.folder.join("runs"))?;
        Ok(folders
            .into_iter()
            .map(|path| RunFolder { path })
            .filter(|run| run.journal().exists())
            .collect())
    }
}

/// Eight hex digits that tell one text from another.
fn tag(text: &str) -> String {
    Sha256::digest(text.as_bytes()).iter().take(4).map(|byte| format!("{byte:02x}")).collect()
}

/// A name that is safe as a file, a git ref and a tmux session, and still tells texts apart.
pub fn safe_name(text: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let name: String = text.chars().map(safe).take(60).collect();
    // Dots are the usual difference, as in `1.2`, and no id differs from another by them alone.
    if name == text.replace('.', "-") && !name.is_empty() && !name.starts_with('-') {
        return name;
    }
    format!("{}-{}", name.trim_matches('-'), tag(text)).trim_start_matches('-').to_owned()
}

/// The private files of one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunFolder {
    path: Utf8PathBuf,
}

impl RunFolder {
    /// The folder.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// The run's name.
    pub fn name(&self) -> &str {
        self.path.file_name().unwrap_or_default()
    }

    /// Tells this run from every other, of any project, in a few characters.
    pub fn tag(&self) -> String {
        tag(self.path.as_str())
    }

    /// The folders of the project's other runs, with or without a journal.
    pub fn siblings(&self) -> Result<Vec<Self>, FsError> {
        let paths = automator_fs::list(self.path.parent().unwrap_or(&self.path))?;
        Ok(paths.into_iter().map(|path| Self { path }).filter(|run| run != self).collect())
    }

    /// The journal's file.
    pub fn journal(&self) -> Utf8PathBuf {
        self.path.join("journal.jsonl")
    }

    /// The folder of one attempt: its prompt, logs and result.
    pub fn attempt(&self, attempt: AttemptId, item: &str, step: &str) -> Utf8PathBuf {
        self.path.join("attempts").join(format!("{attempt:04}-{}-{step}", safe_name(item)))
    }

    /// The folder that holds the lanes' worktrees.
    pub fn worktrees(&self) -> Utf8PathBuf {
        self.path.join("worktrees")
    }

    /// The folder that holds files which must not be in git, such as an agent's `.env`.
    pub fn kept(&self) -> Utf8PathBuf {
        self.path.join("kept")
    }

    /// Whether a process owns the run now.
    pub fn is_owned(&self) -> bool {
        Lock::is_held(&self.owner_lock())
    }

    /// Blocks until no process owns the run.
    pub fn wait_until_free(&self) -> Result<(), FsError> {
        Lock::wait_until_free(&self.owner_lock())
    }

    /// Becomes the run's one owner, or gives `None` if it has one. It waits for an edit that is
    /// under way.
    pub fn own(&self) -> Result<Option<Ownership>, FsError> {
        let _turn = self.take_turn()?;
        self.try_own(LOCK_PATIENCE)
    }

    /// Commands queue here, so that a brief owner never makes another one give up.
    pub(crate) fn take_turn(&self) -> Result<Lock, FsError> {
        automator_fs::create_private_dir(&self.path)?;
        Lock::acquire(&self.path.join("turn.lock"))
    }

    pub(crate) fn try_own(&self, patience: Duration) -> Result<Option<Ownership>, FsError> {
        let Some(lock) = Lock::try_acquire(&self.owner_lock(), patience)? else { return Ok(None) };
        // A request that the last owner left unanswered has no sender any more, or is ours.
        automator_fs::remove_if_present(&self.request())?;
        Ok(Some(Ownership { folder: self.clone(), _lock: lock, turn: None }))
    }

    pub(crate) fn request(&self) -> Utf8PathBuf {
        self.path.join("request.json")
    }

    fn owner_lock(&self) -> Utf8PathBuf {
        self.path.join("owner.lock")
    }
}

/// The right to write a run. The kernel takes it back when the process ends.
#[derive(Debug)]
pub struct Ownership {
    folder: RunFolder,
    _lock: Lock,
    /// Held by a brief owner. Fields drop in order, so the next in turn finds the run free.
    pub(crate) turn: Option<Lock>,
}

impl Ownership {
    /// The run that is owned.
    pub fn folder(&self) -> &RunFolder {
        &self.folder
    }
}
