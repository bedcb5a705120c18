//! Leaves out what the checks wrote in a lane while no owner was there to see them end.

use std::time::{Duration, SystemTime};

use automator_core::Actor;
use automator_supervisor::{Session, State};
use automator_toolchain::was_written_since;
use camino::Utf8Path;

use crate::Result;
use crate::sessions::CHECKS;
use crate::tree::{Inventory, Workspace};
use crate::words::listed;

/// A file that is new since the last checkpoint is their output, unless someone wrote it after they
/// had ended.
pub(super) fn leave_out_their_output(workspace: &mut Workspace<'_>) -> Result<()> {
    let context = workspace.context;

    let is_engines = context.state.running().is_some_and(|(_, it)| it.step.actor != Actor::Agent);
    let sessions = automator_fs::list(&context.folder().join(CHECKS))?;
    let last = context.turn.borrow().checkpoint.clone();
    let (Some(last), Some(latest), true) = (last, sessions.last(), is_engines) else {
        return Ok(());
    };
    let session = Session::at(latest);
    let written = |file: &Utf8Path| file.metadata().and_then(|file| file.modified()).ok();
    let times = |folder| -> Vec<SystemTime> {
        automator_fs::list(folder).iter().flatten().filter_map(|file| written(file)).collect()
    };
    let began = sessions.iter().flat_map(|folder| times(folder)).min();
    let ended = times(latest).into_iter().max().filter(|_| session.state() == State::Ended);
    let (Some(began), repo) = (began, workspace.repo()?.clone()) else { return Ok(()) };

    let footprint = workspace.footprint()?;
    let mut output = Inventory::of(workspace)?.changes.work;
    output.retain(|path| {
        let since = |time| was_written_since(&repo.root().join(path), time);
        workspace.is_work(path, &footprint)
            && since(began)
            && !ended.is_some_and(|ended| since(ended + Duration::from_nanos(1)))
    });
    let known = repo.paths_in(&last.commit, &output)?;
    output.retain(|path| !known.contains(path));
    if output.is_empty() {
        return Ok(());
    }
    context.remark(format!("the checks wrote these, which are left out: {}", listed(&output)));
    for path in output {
        let print = repo.fingerprint(&path);
        workspace.base.git.scaffolding.insert(path, Some(print));
    }
    workspace.tell_base()
}
