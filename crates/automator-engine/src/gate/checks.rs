//! Runs the project's checks. A result belongs to the code that it was got on, and to no other.

use automator_git::Changes;
use serde_json::json;

use super::Refusal;
use crate::Result;
use crate::item_context::Ran;
use crate::progress::Entry;
use crate::tree::{Inventory, Workspace, install};
use crate::words::digest;
use crate::workflow::{Footprint, Tree};

/// Runs the checks, unless they have passed on this very code. `changes` were only just listed.
pub(crate) fn run_checks(
    workspace: &mut Workspace<'_>,
    footprint: &Footprint,
    changes: Changes,
) -> Result<Option<Refusal>> {
    let (context, checks) = (workspace.context, &workspace.engine().checks);
    let has_work = changes.work.iter().any(|path| workspace.is_work(path, footprint));

    let mut code = code_digest(workspace, footprint, &changes);
    let has_passed = context.turn.borrow().checked.as_ref() == Some(&code);
    if checks.is_empty() || has_passed || (context.state.item.extra && !has_work) {
        return Ok(None);
    }
    if let Some(commit) = workspace.base.git.head.clone() {
        install(workspace, &commit, &[], false)?;
    }
    // Code that changed while it was checked, as by a formatter, is checked once more. A file that
    // changes every time would otherwise never land.
    for _ in 0..2 {
        let refusal = run_each(workspace, &code)?;
        let after = leave_out_output(workspace, &changes)?;
        let checked = std::mem::replace(&mut code, code_digest(workspace, footprint, &after));
        if refusal.is_some() {
            return Ok(refusal);
        }
        if checked == code {
            break;
        }
    }
    context.turn.borrow_mut().checked = Some(code.clone());
    context.outbox.tell(Entry::Checked { item: context.state.item.id.clone(), digest: code });
    Ok(None)
}

/// Paperwork is left out, since marking the item done changes it after the checks.
fn code_digest(workspace: &Workspace<'_>, footprint: &Footprint, changes: &Changes) -> String {
    let code = changes.work.iter().filter(|path| workspace.is_work(path, footprint));
    let commands = &workspace.engine().checks.commands;
    digest(&json!([commands, workspace.base.git.head, workspace.digest_of(code)]))
}

fn run_each(workspace: &Workspace<'_>, code: &str) -> Result<Option<Refusal>> {
    let (checks, root, env) = (&workspace.engine().checks, workspace.root(), workspace.env());
    for (number, command) in checks.commands.iter().enumerate() {
        match workspace.context.run_command(&format!("{code:.8}{number}"), command, root, &env)? {
            Ran::Passed => {}
            Ran::Failed(evidence) => return Ok(Some(Refusal::CheckFailed(evidence))),
            Ran::CannotStart(evidence) => return Ok(Some(Refusal::CheckCannotStart(evidence))),
            Ran::Interrupted(evidence) => return Ok(Some(Refusal::CheckInterrupted(evidence))),
        }
    }
    for (name, check) in &checks.in_process {
        if let Err(output) = check(root) {
            return Ok(Some(Refusal::CheckFailed(format!("The check `{name}` failed:\n{output}"))));
        }
    }
    Ok(None)
}

/// In a lane, only the install and the checks can have written what is new since `before`, so that
/// is no work. In the user's checkout it may be anyone's. Gives the changes as they then are.
fn leave_out_output(workspace: &mut Workspace<'_>, before: &Changes) -> Result<Changes> {
    let mut after = Inventory::of(workspace)?.changes;
    let output: Vec<_> =
        after.work.iter().filter(|path| !before.work.contains(path)).cloned().collect();
    if workspace.base.lane.is_none() || output.is_empty() {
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
