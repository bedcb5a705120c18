//! Repositories inside a working tree: submodules, and nested ones that git does not track.
//!
//! Commits move between a lane's copy and the checkout's by their paths, never through a remote.

mod added;
mod follow;
mod sync;
mod work;

use camino::{Utf8Path, Utf8PathBuf};

pub use added::added_inside;
pub use follow::follow_submodules;
pub use sync::sync_submodules;
pub use work::{InnerWork, restore_inner_work, save_inner_work};

use crate::command::Git;
use crate::{CommitId, Repo, Result};

/// The mode of an entry that points to a submodule's commit.
const GITLINK: &str = "160000";

/// A command that runs no hook, stays out of further submodules and starts no clean-up.
fn quiet_git(repo: &Repo, args: &[&str]) -> Git {
    let settings =
        ["core.hooksPath=/dev/null", "submodule.recurse=false", "gc.auto=0", "protocol.version=2"];
    let mut all: Vec<_> = settings.iter().flat_map(|setting| ["-c", setting]).collect();
    all.extend(args);
    repo.git(&all)
}

/// The submodules of `repo`, by their paths from its top, with the commits that its index records.
fn recorded(repo: &Repo) -> Result<Vec<(Utf8PathBuf, CommitId)>> {
    if !repo.top.join(".gitmodules").is_file() {
        return Ok(Vec::new());
    }
    let git =
        repo.git(&["config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"]);
    // The file may hold a conflict's markers. Then the whole index is read.
    let declared = git.output()?.text();
    let paths = declared.split('\0').filter_map(|setting| setting.split_once('\n'));
    let git = repo.git(&["ls-files", "-z", "--stage", "--"]);
    let listing = git.args(paths.map(|(_, path)| format!(":(top,literal){path}"))).run()?;
    let submodule = |record: &str| {
        let (fields, path) = record.split_once('\t')?;
        match fields.split(' ').collect::<Vec<_>>()[..] {
            [GITLINK, commit, "0"] => Some((path.into(), CommitId(commit.to_owned()))),
            _ => None,
        }
    };
    Ok(listing.split('\0').filter_map(submodule).collect())
}

/// The repository whose top is exactly the folder `name` of `outer`.
fn open_inner(outer: &Repo, name: &Utf8Path) -> Result<Option<Repo>> {
    let top = outer.top.join(name);
    if name == "" || !top.join(".git").exists() {
        return Ok(None);
    }
    // From a damaged `.git`, git goes on to the repository around it.
    Ok(Repo::open(&top, &outer.settings)?.filter(|inner| inner.top == top))
}

fn commit_named(repo: &Repo, name: &str) -> Result<Option<CommitId>> {
    let git = repo.git(&["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")]);
    Ok(git.ask()?.map(CommitId))
}

fn has_commit(repo: &Repo, commit: &CommitId) -> Result<bool> {
    Ok(commit_named(repo, commit.as_str())?.is_some())
}

fn fetch(repo: &Repo, source: &Repo, refspec: &str) -> Git {
    let git = quiet_git(repo, &["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"]);
    git.args(["--no-recurse-submodules", "--", source.git_dir.as_str(), refspec])
}

/// Gets `commit` from the first of `sources` that has it, and says whether `repo` has it now.
fn obtain<'a>(
    repo: &Repo,
    commit: &CommitId,
    sources: impl IntoIterator<Item = &'a Repo>,
) -> Result<bool> {
    if has_commit(repo, commit)? {
        return Ok(true);
    }
    for source in sources {
        if has_commit(source, commit)? {
            fetch(repo, source, commit.as_str()).run()?;
            return Ok(true);
        }
    }
    Ok(false)
}
