//! A run that this process owns.

use automator_core::{Ending, Record};

use crate::api::stored_run::StoredRun;
use crate::error::Result;
use crate::runs::live_run::LiveRun;
use automator_engine::Control;

/// A run that this process owns. Dropping it leaves the run to be resumed.
pub struct Runner(pub(super) LiveRun);

impl Runner {
    /// The run on disk.
    pub fn stored(&self) -> StoredRun {
        StoredRun(self.0.stored())
    }

    /// A handle that stops this run.
    pub fn control(&self) -> Control {
        self.0.control()
    }

    /// Runs until the work is done or the run stops, and says how it ended and why. `listener`
    /// hears each event once it is safe on disk; it should return quickly.
    ///
    /// After an error, such as a full disk, nothing more is launched. Agents that run go on, and
    /// a resume collects their work.
    pub fn run(self, listener: &mut dyn FnMut(&Record)) -> Result<(Ending, String)> {
        self.0.run(listener)
    }
}
