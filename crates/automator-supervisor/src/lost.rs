//! Does what a supervisor that died has left undone.

use automator_agents::{Channel, Exit, Reader};
use automator_fs::FsError;
use jiff::Timestamp;

use crate::folder::{Family, Folder, Started};
use crate::log::{Cursor, Log, READABLE, STDERR, STDOUT};
use crate::process::{TERM_GRACE, sweep};
use crate::provisions::take_back;
use crate::{Ending, Outcome, SessionError};

pub(crate) fn end_processes(folder: &Folder) -> Result<(), SessionError> {
    sweep(&folder.read::<Family>()?.unwrap_or_default().members, TERM_GRACE);
    if let Some(started) = folder.read::<Started>()? {
        take_back(&started.provisions);
    }
    Ok(())
}

pub(crate) fn outcome_from_logs(folder: &Folder) -> Result<Outcome, SessionError> {
    let Some(started) = folder.read::<Started>()? else {
        return Ok(Outcome::unstarted(Ending::Lost));
    };
    let mut reader = Reader::new(started.dialect);
    let mut ended_at = started.at;
    for (channel, name) in [(Channel::Stderr, STDERR), (Channel::Stdout, STDOUT)] {
        let log = Log::new(folder, name);
        ended_at = ended_at.max(log.modified().unwrap_or(Timestamp::MIN));
        let replayed = Cursor::new(log).read_on(|bytes| {
            reader.feed(channel, bytes);
            Ok(())
        });
        replayed.map_err(FsError::on("read the logs in", &folder.0))?;
    }
    Ok(Outcome {
        ending: Ending::Lost,
        report: reader.finish(Exit::Interrupted, ended_at, || started.time_zone()),
        started_at: started.at,
        ended_at,
        tail: Log::new(folder, READABLE).tail(),
    })
}
