//! Keeps a lane's packages in step with what has landed, so that no agent is paid to.

use automator_git::CommitId;
use automator_toolchain::installs_for;
use camino::Utf8PathBuf;

use super::stale_output::remove_orphans;
use super::workspace::Workspace;
use crate::item_context::Ran;
use crate::progress::Entry;
use crate::workflow::Tree;
use crate::{Error, Result};

/// Runs `lanes.setup`, or else the installs that the changes up to `commit` call for. `also` are
/// further changed paths. With `is_opening`, the set-up runs even if nothing has changed, since
/// clearing the lane took what it wrote. Says whether anything ran.
pub(crate) fn install(
    workspace: &Workspace<'_>,
    commit: &CommitId,
    also: &[Utf8PathBuf],
    is_opening: bool,
) -> Result<bool> {
    let (context, settings) = (workspace.context, &workspace.engine().lanes);
    let Some(lane) = workspace.lane() else { return Ok(false) };
    let last = context.installed.borrow().get(lane.name()).cloned();
    let is_current = last.as_ref() == Some(commit);
    let (repo, mut changed) = (workspace.repo()?, also.to_vec());
    if let Some(last) = last.filter(|_| !is_current) {
        // The user may have rewritten that commit away, and git may have dropped it.
        changed.extend(repo.changed_between(&last, commit).unwrap_or_default());
    }
    remove_orphans(repo, &changed)?;
    let mut commands = Vec::new();
    if let Some(setup) = &settings.setup {
        commands.extend((is_opening || !is_current).then(|| (Utf8PathBuf::new(), setup.clone())));
    } else if settings.install {
        let changed: Vec<_> = changed.iter().filter_map(|path| repo.from_top(path)).collect();
        let installs = installs_for(repo.top(), &changed).into_iter();
        commands.extend(installs.map(|it| (repo.top().join(it.folder), it.command)));
    }
    for (number, (folder, command)) in commands.iter().enumerate() {
        let place = workspace.root().join(folder);
        let run = |round| {
            let key =
                format!("install-{}-{}-{}{number}{round}", lane.name(), commit.short(), also.len());
            context.run_command(&key, command, &place, &workspace.env())
        };
        let ended = match run("")? {
            // As by a power cut, which says nothing of the command.
            Ran::Interrupted(_) => run("-again")?,
            other => other,
        };
        match ended {
            Ran::Passed if settings.setup.is_some() => {}
            Ran::Passed => context.remark(format!("ran `{command}` in its lane")),
            Ran::Interrupted(_) if context.was_stopped() => return Err(Error::Stopped),
            Ran::Failed(output) | Ran::CannotStart(output) | Ran::Interrupted(output) => {
                if settings.setup.is_some() {
                    return Err(Error::SetupFailed(output));
                }
                // The packages may be there all the same, and the checks will tell.
                context.remark(format!("the install in its lane failed. {output}"));
            }
        }
    }
    if !is_current {
        context.installed.borrow_mut().insert(lane.name().to_owned(), commit.clone());
        context
            .outbox
            .tell(Entry::Installed { lane: lane.name().to_owned(), commit: commit.clone() });
    }
    Ok(!commands.is_empty())
}
