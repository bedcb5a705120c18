//! Settles the conflicts that need no agent: in a lock file, and those that a merge by syntax
//! resolves. The checks judge the result like any other.

use automator_git::{CommitId, Conflict};
use automator_toolchain::{Relock, relock_for};
use camino::Utf8Path;
use serde_json::json;

use crate::file_set::put;
use crate::gate::{open_conflict, remember_versions};
use crate::item_context::Ran;
use crate::tree::{Workspace, install};
use crate::words::digest;
use crate::workflow::Tree;
use crate::{Error, Result};

/// A merge tool that knows the syntax of many languages. It is used where it is installed.
const MERGIRAF: &str = "mergiraf";

/// The commits whose merge left conflicts.
pub(crate) struct Sides<'a> {
    pub base: &'a CommitId,
    pub landed: &'a CommitId,
    pub work: &'a CommitId,
}

/// Gives the conflicts that are left. A lock file becomes the landed one, and waits for [`relock`].
pub(crate) fn settle(
    workspace: &mut Workspace<'_>,
    conflicts: Vec<Conflict>,
    sides: &Sides<'_>,
) -> Result<Vec<Conflict>> {
    let mut left = Vec::new();
    for conflict in conflicts {
        let path = &conflict.path;
        let landed = workspace.repo()?.file_at(sides.landed, path)?;
        if landed.is_some() && tool_of(workspace, path).is_some() {
            remember_versions(workspace, path, (sides.base, sides.work))?;
            put(&workspace.root().join(path), landed.as_deref())?;
            let print = workspace.repo()?.fingerprint(path);
            workspace.base.stale_locks.insert(path.clone(), print);
        } else if !(conflict.marked && merge_by_syntax(workspace, path, sides)?) {
            left.push(conflict);
        }
    }
    Ok(left)
}

/// A project that keeps its package tools out of lanes keeps them away from its lock files too.
fn tool_of(workspace: &Workspace<'_>, path: &Utf8Path) -> Option<Relock> {
    let may_run = workspace.base.lane.is_some() && workspace.engine().lanes.install;
    let repo = workspace.repo.as_ref().filter(|_| may_run)?;
    relock_for(repo.top(), &repo.from_top(path)?)
}

/// Has their tools make the lock files again that a merge has left behind their manifests, once
/// those hold no conflict. The gate refuses one that its tool could not make.
pub(crate) fn relock(workspace: &mut Workspace<'_>) -> Result<()> {
    if workspace.base.stale_locks.is_empty() || open_conflict(workspace)?.is_some() {
        return Ok(());
    }
    let (context, repo) = (workspace.context, workspace.repo()?.clone());
    let mut made = Vec::new();
    for (path, print) in workspace.base.stale_locks.clone() {
        // One that has changed was made again already, by an agent or before a kill.
        let tool = tool_of(workspace, &path).filter(|_| repo.fingerprint(&path) == print);
        if let Some(Relock { folder, command, .. }) = tool {
            let key = format!("lock-{:.8}", digest(&json!([path, workspace.base.git.head])));
            match context.run_command(&key, command, &repo.top().join(folder), &workspace.env())? {
                Ran::Passed => {
                    context.remark(format!("{path} conflicted, and `{command}` made it again"))
                }
                Ran::Interrupted(_) if context.was_stopped() => return Err(Error::Stopped),
                Ran::Failed(output) | Ran::CannotStart(output) | Ran::Interrupted(output) => {
                    context.remark(format!(
                        "{path} conflicted, and could not be made again. {output}"
                    ));
                    // What a failed tool has written is no better than what it found.
                    workspace.base.stale_locks.insert(path.clone(), repo.fingerprint(&path));
                    continue;
                }
            }
        }
        workspace.base.stale_locks.remove(&path);
        made.push(path);
    }
    workspace.tell_base()?;
    if let Some(commit) = workspace.base.git.head.clone() {
        install(workspace, &commit, &made, false)?;
    }
    Ok(())
}

/// Says whether Mergiraf has merged the file whole. Otherwise the file keeps git's markers.
fn merge_by_syntax(workspace: &Workspace<'_>, path: &Utf8Path, sides: &Sides<'_>) -> Result<bool> {
    let (context, env) = (workspace.context, workspace.env());
    if env.get("PATH").and_then(|path| automator_fs::find_program(MERGIRAF, path, None)).is_none() {
        return Ok(false);
    }
    let key = format!("merge-{:.8}", digest(&json!([path, sides.landed, sides.work])));
    let folder = context.folder().join(&key);
    // It writes its result over `landed`, so a job that is started again must leave these alone.
    if !folder.join("work").exists() {
        automator_fs::create_private_dir(&folder)?;
        for (name, commit) in [("base", sides.base), ("landed", sides.landed), ("work", sides.work)]
        {
            let bytes = workspace.repo()?.file_at(commit, path)?;
            automator_fs::write_private(&folder.join(name), &bytes.unwrap_or_default())?;
        }
    }
    // It finds the language by the file's name.
    let name = format!("./{path}");
    let words = [MERGIRAF, "merge", "--git", "base", "landed", "work", "-p", &name];
    let ran = context.run_command(&key, &shell_words::join(words), &folder, &env)?;
    let merged = automator_fs::read_if_present(&folder.join("landed"))?;
    let bytes = merged.filter(|_| matches!(ran, Ran::Passed));
    let Some(bytes) = bytes else { return Ok(false) };
    put(&workspace.root().join(path), Some(&bytes))?;
    context.remark(format!("{path} conflicted line by line, and Mergiraf merged it by its syntax"));
    Ok(true)
}
