//! The worktrees of a run that no engine will take up again.

use automator_engine::{LeftLane, Progress, upgrade};
use automator_git::Repo;

use crate::error::Result;
use crate::record::files::RunFiles;
use crate::record::writer::RunWriter;

/// A run's progress in today's format, which tells each lane's work from the rest.
pub(crate) fn upgraded(stored: &RunFiles, repo: &Repo, progress: &Progress) -> Result<Progress> {
    let mut upgraded = progress.clone();
    upgrade(repo, &stored.folder, progress, &[])?.iter().for_each(|entry| upgraded.apply(entry));
    Ok(upgraded)
}

/// Saves each lane's work under a ref. A failure is only told, since the worktree stays.
pub(crate) fn save_lanes(writer: &mut RunWriter, repo: &Repo) {
    if let Err(error) = try_to_save(writer, repo) {
        writer.remark(format!("the work in the lanes stays there, and cannot be saved: {error}"));
    }
}

fn try_to_save(writer: &mut RunWriter, repo: &Repo) -> Result<()> {
    let stored = writer.stored.clone();
    let progress = upgraded(&stored, repo, &writer.run_state.progress)?;
    for lane in LeftLane::all(repo, &stored.folder, &progress)? {
        if let Some((saved_ref, entry)) = lane.save(&writer.secrets)? {
            writer.note(entry);
            writer.remark(format!("the work in {} is saved as {saved_ref}", lane.path()));
        }
    }
    Ok(())
}
