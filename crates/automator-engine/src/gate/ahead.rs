//! Runs the checks before an item's turn to land, on the tree that it is expected to land as. A
//! pass counts only if that very code then comes to the gate, and a failure never does.

use automator_git::{Changes, CommitId};
use camino::Utf8PathBuf;

use super::commands::commands;
use crate::Result;
use crate::company::Company;
use crate::file_set::is_under;
use crate::item_context::Ran;
use crate::progress::CheckedAhead;
use crate::tree::{Workspace, draft_of_work, tree_beside};
use crate::workflow::{Footprint, Tree};

/// `paperwork` are the paths that may differ from `commit` once the item's turn has come.
pub(crate) fn check_ahead(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    commit: CommitId,
    paperwork: Vec<Utf8PathBuf>,
) -> Result<()> {
    let context = workspace.context;
    let last = context.turn.borrow().checked_ahead.clone();
    if let Some(last) = last
        && has_same_code(workspace, &last, &commit)?
    {
        return Ok(());
    }
    let beside = tree_beside(workspace, footprint, &commit)?;
    let commands = commands(&beside);
    let passed = all_pass(&beside, &commit, &commands)?;
    let result = if passed { "pass" } else { "do not pass" };
    context.trace(format!("the checks {result} on top of the items that are to land before it"));
    context.turn.borrow_mut().checked_ahead =
        Some(CheckedAhead { commit, paperwork, commands, passed });
    Ok(())
}

fn all_pass(tree: &Workspace<'_>, commit: &CommitId, commands: &[String]) -> Result<bool> {
    let (context, root, env) = (tree.context, tree.root(), tree.env());
    for (number, command) in commands.iter().enumerate() {
        let key = format!("ahead{}{number}", commit.short());
        if !matches!(context.run_command(&key, command, root, &env)?, Ran::Passed) {
            return Ok(false);
        }
    }
    let _turn = Company::Any.wait(tree.engine())?;
    let in_process = tree.engine().checks.in_process.iter().all(|(_, check)| check(root).is_ok());
    // What a formatter among the checks has rewritten here would be missing from the item's commit.
    Ok(in_process && tree.repo()?.uncommitted()?.edited.is_empty())
}

/// Whether the checks have passed ahead on exactly the code that the item's tree now has.
pub(super) fn has_passed_ahead(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Result<bool> {
    let checked = workspace.context.turn.borrow().checked_ahead.clone();
    match checked.filter(|it| it.passed && it.commands == commands(workspace)) {
        Some(checked) => {
            has_same_code(workspace, &checked, &draft_of_work(workspace, footprint, changes)?)
        }
        None => Ok(false),
    }
}

fn has_same_code(
    workspace: &Workspace<'_>,
    checked: &CheckedAhead,
    commit: &CommitId,
) -> Result<bool> {
    let differing = workspace.repo()?.changed_between(&checked.commit, commit)?;
    Ok(differing.iter().all(|path| is_under(path, &checked.paperwork)))
}
