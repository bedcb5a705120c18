//! Removes what builds have made of work that did not land. A worktree keeps its ignored output for
//! speed, and few builds delete what no longer has a source, so later checks could pass on it.

use automator_git::Repo;
use automator_toolchain::{Role, role_of};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::written::was_written_after;
use crate::Result;

/// Removes the files in these `ignored` places that were written after `since` and have one of
/// the `roles`. Older output stays, so that the next build is a warm one.
pub(crate) fn remove_output_since(
    repo: &Repo,
    ignored: &[Utf8PathBuf],
    roles: &[Role],
    since: Timestamp,
) -> Result<()> {
    let role = |path: &Utf8Path| {
        repo.from_top(path).map_or(Role::Other, |path| role_of(repo.top(), &path))
    };
    for place in ignored.iter().filter(|place| role(place) != Role::Packages) {
        let is_output = role(place) == Role::BuildOutput;
        for path in repo.files_at(place) {
            let file = repo.root().join(&path);
            if was_written_after(&file, Some(since)) && (is_output || roles.contains(&role(&path)))
            {
                automator_fs::remove_if_present(&file)?;
            }
        }
    }
    Ok(())
}
