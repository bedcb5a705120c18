//! Lets one of a run's checks or hooks run while no other does, since they may want the same port
//! or database.

use automator_fs::Lock;

use crate::{Engine, Result};

/// Whether other lanes may run their commands meanwhile.
#[derive(Clone, Copy)]
pub(crate) enum Company {
    Any,
    Alone,
}

impl Company {
    /// Waits for such a turn, which lasts until the lock is dropped.
    pub fn wait(self, engine: &Engine) -> Result<Lock> {
        let run = &engine.folder;
        // Whoever waits to be alone holds the door, so that newcomers cannot keep them waiting.
        let _door = Lock::acquire(&run.path().join("commands-door.lock"))?;
        let room = run.path().join("commands.lock");
        Ok(match self {
            Self::Any if engine.checks.at_once => Lock::acquire_shared(&room)?,
            Self::Any | Self::Alone => Lock::acquire(&room)?,
        })
    }
}
