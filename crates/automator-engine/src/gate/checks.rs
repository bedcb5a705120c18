//! Runs the project's checks. A result belongs to the code that it was got on, and to no other.

use automator_git::Changes;
use automator_toolchain::relock_for;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use super::Refusal;
use super::ahead::has_passed_ahead;
use super::commands::{commands, names, remember_found_checks};
use super::hidden::{hide, reveal, to_hide};
use super::on_base::RedCheck;
use crate::Result;
use crate::company::Company;
use crate::item_context::Ran;
use crate::progress::Entry;
use crate::tree::{Inventory, Workspace, install, outdate_output};
use crate::words::digest;
use crate::workflow::{Footprint, Tree};

/// Runs the checks, unless they have passed on this very code. `inventory` was only just taken.
pub(crate) fn run_checks(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Result<Option<Refusal>> {
    let (context, changes) = (workspace.context, &inventory.changes);
    let has_work = changes.work.iter().any(|path| workspace.is_work(path, footprint));
    let has_passed =
        context.turn.borrow().checked == Some(code_digest(workspace, footprint, changes));
    if names(workspace).is_empty() || (context.state.item.extra && !has_work) {
        return Ok(None);
    }
    if has_passed {
        context.trace("the checks are not run again, since they have passed on this very code");
        return Ok(None);
    }
    if let Some(commit) = workspace.base.git.head.clone() {
        install(workspace, &commit, &[], false)?;
    }
    remember_found_checks(workspace);
    if has_passed_ahead(workspace, footprint, changes)? {
        context.trace("the checks are not run again, since they passed on this code in the queue");
        context.turn.borrow_mut().has_used_check_ahead = true;
        note_passed(workspace, code_digest(workspace, footprint, changes));
        return Ok(None);
    }
    outdate_output(workspace, changes)?;
    let hidden = to_hide(workspace, footprint, inventory)?;
    let refusal =
        hide(workspace, &hidden).and_then(|()| run_until_settled(workspace, footprint, changes));
    reveal(workspace)?;
    Ok(match refusal? {
        Some(Refusal::CheckFailed(evidence) | Refusal::CheckCannotStart(evidence))
            if !hidden.is_empty() =>
        {
            Some(Refusal::CheckFailedWithout(hidden, evidence))
        }
        other => other,
    })
}

fn run_until_settled(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Result<Option<Refusal>> {
    let mut code = code_digest(workspace, footprint, changes);
    // Code that changed while it was checked, as by a formatter, is checked once more. A file that
    // changes every time would otherwise never land.
    for _ in 0..2 {
        let refusal = run_each(workspace, footprint, &code)?;
        let after = leave_out_output(workspace, changes)?;
        let checked = std::mem::replace(&mut code, code_digest(workspace, footprint, &after));
        if refusal.is_some() {
            return Ok(refusal);
        }
        if checked == code {
            break;
        }
    }
    note_passed(workspace, code);
    Ok(None)
}

fn note_passed(workspace: &Workspace<'_>, code: String) {
    let context = workspace.context;
    context.turn.borrow_mut().checked = Some(code.clone());
    context.outbox.tell(Entry::Checked { item: context.state.item.id.clone(), digest: code });
}

/// Paperwork is left out, since marking the item done changes it after the checks.
pub(super) fn code_digest(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> String {
    let code = changes.work.iter().filter(|path| workspace.is_work(path, footprint));
    digest(&json!([commands(workspace), workspace.base.git.head, workspace.digest_of(code)]))
}

/// A check that fails is run once more, while no other lane runs anything.
fn run_each(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    code: &str,
) -> Result<Option<Refusal>> {
    let (context, root, env) = (workspace.context, workspace.root(), workspace.env_for_checks());
    for (number, command) in commands(workspace).iter().enumerate() {
        let key = format!("{code:.8}{number}");
        let mut ran = context.run_command(&key, command, root, &env)?;
        if let Ran::Failed(_) = ran {
            context.trace("a check failed, and runs once more alone, in case it is flaky");
            ran = context.run_command_with(
                Company::Alone,
                &format!("again{key}"),
                command,
                root,
                &env,
            )?;
            if let Ran::Passed = ran {
                note_flaky(workspace, command);
            }
        }
        let red = RedCheck { workspace, footprint, key: &key, command };
        match ran {
            Ran::Passed => {}
            Ran::Failed(evidence) => return red.blame_failure(evidence).map(Some),
            Ran::CannotStart(evidence) => return red.blame_no_start(evidence).map(Some),
            Ran::Interrupted(evidence) => return Ok(Some(Refusal::CheckInterrupted(evidence))),
        }
    }
    for (name, check) in &workspace.engine().checks.in_process {
        let run = |company: Company| context.wait_for(company).map(|_turn| check(root));
        if run(Company::Any)?.is_ok() {
            continue;
        }
        if let Err(output) = run(Company::Alone)? {
            return Ok(Some(Refusal::CheckFailed(format!("The check `{name}` failed:\n{output}"))));
        }
        note_flaky(workspace, name);
    }
    Ok(None)
}

pub(super) fn flaky(check: &str) -> String {
    format!("`{check}` is flaky: it failed, and then passed alone on the same code")
}

fn note_flaky(workspace: &Workspace<'_>, check: &str) {
    workspace.context.remark(flaky(check));
    workspace.context.remember(|seen| _ = seen.flaky.insert(check.to_owned()));
}

/// In a lane, only the install and the checks can have written what is new since `before`, so that
/// is no work. In the user's checkout it may be anyone's. Gives the changes as they then are.
fn leave_out_output(workspace: &mut Workspace<'_>, before: &Changes) -> Result<Changes> {
    let mut after = Inventory::of(workspace)?.changes;
    if workspace.base.lane.is_none() {
        return Ok(after);
    }
    let mut output = Vec::new();
    for path in after.work.iter().filter(|path| !before.work.contains(path)) {
        if !is_lock_of(workspace, path, &before.work)? {
            output.push(path.clone());
        }
    }
    if output.is_empty() {
        return Ok(after);
    }
    after.work.retain(|path| !output.contains(path));
    for path in output {
        let print = workspace.repo()?.fingerprint(&path);
        workspace.base.git.scaffolding.insert(path, Some(print));
    }
    workspace.tell_base()?;
    Ok(after)
}

/// Whether this is a lock file that git tracks, and `work` has a manifest of its kind. Cargo and uv
/// bring one up to date when they test, and a commit without that would not build with `--locked`.
fn is_lock_of(workspace: &Workspace<'_>, path: &Utf8Path, work: &[Utf8PathBuf]) -> Result<bool> {
    let (Some(relock), Some(head)) = (relock_for(workspace.root(), path), &workspace.base.git.head)
    else {
        return Ok(false);
    };
    Ok(work.iter().any(|file| file.ends_with(relock.manifest))
        && workspace.repo()?.has_path(head, path)?)
}
