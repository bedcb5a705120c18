//! What was committed inside a submodule, which a change to its pointer would publish.

use camino::{Utf8Path, Utf8PathBuf};

use super::{has_commit, open_inner, recorded};
use crate::{CommitId, Repo, Result};

/// The lines that commits in the repository at `path`, or in one below it, have added since `base`
/// pointed to it, by file. Their messages count as the file in which git has them edited. Commits
/// that one of its remotes has are public already, and do not count.
pub fn added_inside(
    outer: &Repo,
    base: Option<&CommitId>,
    path: &Utf8Path,
) -> Result<Vec<(Utf8PathBuf, String)>> {
    let Some(name) = outer.name_of(path) else { return Ok(Vec::new()) };
    let Some(inner) = open_inner(outer, name.as_str().into())? else { return Ok(Vec::new()) };
    let Some(head) = inner.head()? else { return Ok(Vec::new()) };
    let mut old = None;
    if let Some(base) = base {
        let pointer = outer.git(&["rev-parse", "--quiet", "--verify", &format!("{base}:{name}")]);
        old = pointer.ask()?.map(CommitId).filter(|old| has_commit(&inner, old).unwrap_or(false));
    }
    let mut revisions = vec![head.as_str(), "--not", "--remotes"];
    revisions.extend(old.as_ref().map(CommitId::as_str));
    let mut added = inner.added_by(&revisions)?;
    let messages = inner.git(&["log", "--format=%B"]).args(&revisions).args(["--"]).run()?;
    added.push((Utf8PathBuf::from(".git/COMMIT_EDITMSG"), messages));
    for (below, _) in recorded(&inner)? {
        added.extend(added_inside(&inner, old.as_ref(), &below)?);
    }
    Ok(added.into_iter().map(|(file, lines)| (path.join(file), lines)).collect())
}
