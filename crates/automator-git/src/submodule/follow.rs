//! Moves the user's submodules along with their branch.

use camino::Utf8PathBuf;

use super::{GITLINK, commit_named, has_commit, obtain, open_inner, quiet_git};
use crate::{CommitId, Repo, Result};

/// After the checkout's branch moved from `from` to `to`, moves each submodule whose pointer
/// changed, if it is clean and still at the old commit. Gives those that it left, and new ones.
///
/// A branch that is checked out in a submodule only moves forward; otherwise HEAD leaves it.
pub fn follow_submodules(
    checkout: &Repo,
    from: &CommitId,
    to: &CommitId,
) -> Result<Vec<Utf8PathBuf>> {
    let left = follow_below(checkout, from, to, checkout)?;
    Ok(left.iter().map(|name| checkout.path_of(name.as_str())).collect())
}

fn follow_below(
    outer: &Repo,
    from: &CommitId,
    to: &CommitId,
    checkout: &Repo,
) -> Result<Vec<Utf8PathBuf>> {
    let mut left = Vec::new();
    if from == to || !outer.top.join(".gitmodules").is_file() {
        return Ok(left);
    }
    let git = outer.git(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none"]);
    let listing = git.args([from.as_str(), to.as_str(), "--"]).run()?;
    for [change, name] in listing.split('\0').collect::<Vec<_>>().as_chunks().0 {
        let [_, GITLINK, old, new, status] = change.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (name, old, new) =
            (Utf8PathBuf::from(name), CommitId(old.into()), CommitId(new.into()));
        let is_new = status != "M";
        let Some(inner) = open_inner(outer, &name)? else {
            // One that the user never initialised is as it should be.
            if is_new {
                left.push(name);
            }
            continue;
        };
        if !move_head(&inner, &old, &new, checkout)? {
            left.push(name);
        } else if !is_new && has_commit(&inner, &old)? {
            let below = follow_below(&inner, &old, &new, checkout)?;
            left.extend(below.iter().map(|deeper| name.join(deeper)));
        }
    }
    Ok(left)
}

/// Says whether `inner` is at `new` afterwards.
fn move_head(inner: &Repo, old: &CommitId, new: &CommitId, checkout: &Repo) -> Result<bool> {
    let head = commit_named(inner, "HEAD")?;
    if head.as_ref() == Some(new) {
        return Ok(true);
    }
    let is_busy = ["rebase-merge", "rebase-apply", "MERGE_HEAD", "BISECT_LOG"]
        .iter()
        .any(|sign| inner.git_dir.join(sign).exists());
    if head.as_ref() != Some(old)
        || is_busy
        || !inner.git(&["status", "--porcelain", "--ignore-submodules=none"]).run()?.is_empty()
        || !obtain(inner, new, [checkout])?
    {
        return Ok(false);
    }
    let branch = inner.git(&["symbolic-ref", "--quiet", "HEAD"]).ask()?;
    let is_forward =
        inner.git(&["merge-base", "--is-ancestor", old.as_str(), new.as_str()]).ask()?.is_some();
    let git = quiet_git(inner, &["checkout", "--quiet", "--no-overwrite-ignore"]);
    let git = match branch.as_deref().and_then(|branch| branch.strip_prefix("refs/heads/")) {
        Some(branch) if is_forward => git.args(["-B", branch]),
        _ => git.args(["--detach"]),
    };
    Ok(git.args([new.as_str(), "--"]).output()?.code == Some(0))
}
