//! Gives a lane the submodules that the checkout has.

use std::{fs, io};

use automator_fs::{FsError, TEMPORARY_NAME};
use camino::{Utf8Path, Utf8PathBuf};

use super::{obtain, open_inner, quiet_git, recorded};
use crate::command::Git;
use crate::{CommitId, GitError, Repo, Result};

/// The settings of a submodule that say where it comes from and how commits are made in it.
const COPIED_SETTINGS: &str =
    r"^(remote|branch|submodule|url|user|commit|gpg|filter|lfs)\.|^core\.(autocrlf|eol)$";

/// Makes each submodule that `checkout` has, at any depth, present and clean in `lane`, at the
/// commit that the lane's index records. One that only the lane has is brought there too.
///
/// Ignored files stay, and so does all of a submodule in `except`. Other work in them is dropped,
/// so save it first. Each is a whole repository inside the lane, cloned from the checkout's.
pub fn sync_submodules(lane: &Repo, checkout: &Repo, except: &[Utf8PathBuf]) -> Result<()> {
    // A run that works in place has the user's own submodules, whose changes are not ours to drop.
    if lane.top == checkout.top {
        return Ok(());
    }
    let names = except.iter().filter_map(|path| lane.name_of(path));
    let except: Vec<_> = names.map(|name| lane.top.join(name)).collect();
    sync_below(lane, Some(checkout), checkout, &except)
}

/// `original` is the checkout's counterpart of `outer`.
fn sync_below(
    outer: &Repo,
    original: Option<&Repo>,
    checkout: &Repo,
    except: &[Utf8PathBuf],
) -> Result<()> {
    for (name, commit) in recorded(outer)? {
        let folder = outer.top.join(&name);
        if except.contains(&folder) {
            continue;
        }
        let source = match original {
            Some(original) => open_inner(original, &name)?,
            None => None,
        };
        let inner = match (open_inner(outer, &name)?, &source) {
            (Some(inner), _) => inner,
            (None, Some(source)) => clone_into(outer, &name, source)?,
            (None, None) => continue,
        };
        // At any other commit, the lane's next landing would move the pointer back.
        if !obtain(&inner, &commit, source.iter().chain([checkout]))? {
            let output = format!(
                "the submodule `{name}` lacks commit {commit}; run `git submodule update --init --recursive` in `{}`",
                checkout.top
            );
            return Err(GitError::Failed { command: "submodule".to_owned(), output });
        }
        reset(&inner, &commit)?;
        sync_below(&inner, source.as_ref(), checkout, except)?;
    }
    Ok(())
}

/// Makes the folder `name` of `outer` a copy of the repository `source`, with no file checked out.
pub(super) fn clone_into(outer: &Repo, name: &Utf8Path, source: &Repo) -> Result<Repo> {
    let folder = make_folder(outer, name)?;
    // It becomes `.git` only when it is whole, so a kill leaves nothing that passes for a clone.
    let partial = folder.join([TEMPORARY_NAME.0, "clone", TEMPORARY_NAME.1].concat());
    remove_folder(&partial)?;
    let git = quiet_git(outer, &["-c", "clone.defaultRemoteName=origin", "clone", "--quiet"]);
    git.args(["--mirror", "--dissociate", "--", source.git_dir.as_str(), partial.as_str()])
        .run()?;

    let in_clone = |args: &[&str]| {
        let git = Git::plain(&outer.settings, &partial, &["-c", "core.hooksPath=/dev/null"]);
        git.args(["--git-dir=."]).args(args).run()
    };
    in_clone(&["config", "--remove-section", "remote.origin"])?;
    let settings =
        source.git(&["config", "--local", "-z", "--get-regexp", COPIED_SETTINGS]).ask()?;
    for setting in settings.unwrap_or_default().split_terminator('\0') {
        let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
        in_clone(&["config", "--add", "--", key, value])?;
    }
    // A mirror freezes `origin/HEAD`, which `git submodule update --remote` follows.
    let references =
        source.git(&["for-each-ref", "--format=%(refname) %(symref)", "refs/remotes"]).run()?;
    for (reference, target) in references.lines().filter_map(|line| line.split_once(' ')) {
        if !target.is_empty() {
            in_clone(&["symbolic-ref", reference, target])?;
        }
    }
    in_clone(&["config", "core.bare", "false"])?;

    // A pointer may be left that leads nowhere, since the checkout was renamed.
    let git_dir = folder.join(".git");
    automator_fs::remove_if_present(&git_dir)?;
    fs::rename(&partial, &git_dir).map_err(FsError::on("create", &git_dir))?;
    open_made(outer, name)
}

/// Makes the folder `name` of `outer` a new repository.
pub(super) fn init_in(outer: &Repo, name: &Utf8Path) -> Result<Repo> {
    let folder = make_folder(outer, name)?;
    Git::plain(&outer.settings, &folder, &["init", "--quiet"]).run()?;
    open_made(outer, name)
}

fn make_folder(outer: &Repo, name: &Utf8Path) -> Result<Utf8PathBuf> {
    let folder = outer.top.join(name);
    if !automator_fs::is_inside(&outer.top, name) {
        let cause = io::Error::other("a link leads out of the working tree");
        return Err(FsError::on("create", &folder)(cause).into());
    }
    fs::create_dir_all(&folder).map_err(FsError::on("create", &folder))?;
    Ok(folder)
}

fn open_made(outer: &Repo, name: &Utf8Path) -> Result<Repo> {
    open_inner(outer, name)?.ok_or_else(|| GitError::Failed {
        command: "rev-parse".to_owned(),
        output: format!("`{}` is not a git repository", outer.top.join(name)),
    })
}

fn reset(inner: &Repo, commit: &CommitId) -> Result<()> {
    for unfinished in ["rebase-merge", "rebase-apply", "sequencer"] {
        remove_folder(&inner.git_dir.join(unfinished))?;
    }
    let check_out = || {
        quiet_git(inner, &["checkout", "--quiet", "--force", "--detach", commit.as_str(), "--"])
            .run()
    };
    if check_out().is_err() {
        // A lock that outlasted the command's own wait was left by a kill: nobody else works here.
        for lock in ["index.lock", "HEAD.lock"] {
            automator_fs::remove_if_present(&inner.git_dir.join(lock))?;
        }
        check_out()?;
    }
    quiet_git(inner, &["clean", "--quiet", "-ffd"]).run().map(drop)
}

fn remove_folder(folder: &Utf8Path) -> Result<()> {
    match fs::remove_dir_all(folder).map_err(FsError::on("remove", folder)) {
        Err(error) if !error.is_not_found() => Err(error.into()),
        _ => Ok(()),
    }
}
