//! Keeps checks from passing on old output. A worktree keeps its ignored output for speed, and few
//! builds delete what no longer has a source.

use std::time::{Duration, SystemTime};

use automator_git::{Changes, Repo};
use automator_toolchain::{Role, is_built_from, is_code, role_of, was_written_since};
use camino::{Utf8Path, Utf8PathBuf};

use super::file_time::touch;
use super::workspace::Workspace;
use crate::Result;

/// A write sets both times of a file, at most this far apart.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

/// Removes the files in these `ignored` places that were written after `since` and have one of
/// the `roles`. Older output stays, so that the next build is a warm one.
pub(crate) fn remove_output_since(
    repo: &Repo,
    ignored: &[Utf8PathBuf],
    roles: &[Role],
    since: SystemTime,
) -> Result<()> {
    let role = |path: &Utf8Path| {
        repo.from_top(path).map_or(Role::Other, |path| role_of(repo.top(), &path))
    };
    for place in ignored.iter().filter(|place| role(place) != Role::Packages) {
        let is_output = role(place) == Role::BuildOutput;
        for path in repo.files_at(place) {
            let file = repo.root().join(&path);
            if was_written_since(&file, since) && (is_output || roles.contains(&role(&path))) {
                automator_fs::remove_if_present(&file)?;
            }
        }
    }
    Ok(())
}

/// Makes a build see this work: what was deleted loses its output, and what was moved counts as new.
pub(crate) fn outdate_output(workspace: &Workspace<'_>, changes: &Changes) -> Result<()> {
    let repo = workspace.repo()?;
    for file in changes.work.iter().map(|path| repo.root().join(path)) {
        // `mv` and `cp -p` keep a file's time, by which Cargo and make take it for built.
        let time = file.symlink_metadata().ok().filter(|it| it.is_file()).map(|it| it.modified());
        if let Some(Ok(time)) = time
            && time.checked_add(CLOCK_SLACK).is_some_and(|time| was_written_since(&file, time))
        {
            touch(&file);
        }
    }
    if workspace.base.lane.is_some() { remove_orphans(repo, &changes.work) } else { Ok(()) }
}

/// Removes what was built from those of the `changed` files that are gone.
pub(super) fn remove_orphans(repo: &Repo, changed: &[Utf8PathBuf]) -> Result<()> {
    let is_gone = |path: &&Utf8PathBuf| is_code(path) && !repo.root().join(path).exists();
    let gone: Vec<_> = changed.iter().filter(is_gone).collect();
    if gone.is_empty() {
        return Ok(());
    }
    for place in repo.uncommitted()?.ignored {
        // A tool that tags its folder keeps track of what is in it.
        if role_of(repo.root(), &place) != Role::BuildOutput
            || repo.root().join(&place).join("CACHEDIR.TAG").exists()
        {
            continue;
        }
        for file in repo.files_at(&place) {
            if gone.iter().any(|source| is_built_from(&place, &file, source)) {
                automator_fs::remove_if_present(&repo.root().join(file))?;
            }
        }
    }
    Ok(())
}
