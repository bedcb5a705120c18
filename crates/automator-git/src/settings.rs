//! How git is run, and which release it is.

use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use camino::Utf8Path;

use crate::command::Git;
use crate::{GitError, Result};

/// Without a slow hook, a command that runs hooks ends well within this time.
const HURRIED_PATIENCE: Duration = Duration::from_secs(3);

/// How git is run.
#[derive(Clone)]
pub struct Settings {
    pub(crate) env: Arc<[(OsString, OsString)]>,
    pub(crate) deadline: Duration,
    pub(crate) program: OsString,
    /// Shared by all clones.
    is_hurried: Arc<AtomicBool>,
}

impl Settings {
    /// Git and its hooks get this environment and no other, and ten minutes for each command.
    pub fn new(env: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        let env: Arc<[_]> =
            env.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let (program, deadline) = (crate::command::find_git(&env), Duration::from_secs(600));
        Self { program, env, deadline, is_hurried: Arc::default() }
    }

    /// Sets the time after which a command is ended, together with its hooks.
    #[must_use]
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    pub(crate) fn hurry(&self) {
        self.is_hurried.store(true, Ordering::Relaxed);
    }

    /// Whether something that may wait for a hook is to be given up, having taken so long.
    pub(crate) fn is_out_of_patience(&self, waited: Duration) -> bool {
        waited >= HURRIED_PATIENCE && self.is_hurried.load(Ordering::Relaxed)
    }

    /// The version of the `git` program.
    pub fn version(&self) -> Result<Version> {
        let line = Git::plain(self, Utf8Path::new("/"), &["version"]).line()?;
        let mut numbers = line.split([' ', '.']).filter_map(|word| word.parse().ok());
        match (numbers.next(), numbers.next()) {
            (Some(major), Some(minor)) => Ok(Version { major, minor }),
            _ => Err(GitError::Failed { command: "version".to_owned(), output: line }),
        }
    }

    /// Fails if the `git` program is older than `needed`.
    pub fn require(&self, needed: Version) -> Result<()> {
        let found = self.version()?;
        if found < needed { Err(GitError::TooOld { found, needed }) } else { Ok(()) }
    }
}

/// Leaves out the environment, which holds secrets.
impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Settings").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}

/// A release of git.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    major: u32,
    minor: u32,
}

impl Version {
    /// The oldest release that works.
    pub const MINIMUM: Self = Self { major: 2, minor: 31 };
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.major, self.minor)
    }
}
