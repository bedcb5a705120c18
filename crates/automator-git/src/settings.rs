//! How git is run.

use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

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
        let (program, deadline) = (find_git(&env), Duration::from_secs(600));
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
}

/// Leaves out the environment, which holds secrets.
impl fmt::Debug for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Settings").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}

/// With a whole path, a process is spawned without copying this one first.
fn find_git(env: &[(OsString, OsString)]) -> OsString {
    let path = env.iter().find(|(key, _)| key == "PATH").map(|(_, path)| path);
    path.and_then(|path| automator_fs::find_program("git", path, None))
        .map_or("git".into(), Into::into)
}
