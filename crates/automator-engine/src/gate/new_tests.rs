//! Runs an item's tests on the code as it was before, to see whether they notice the change.

use automator_toolchain::{adds_tests, copy_into_lane};

use super::commands::commands;
use super::edits::{Edit, edits};
use super::old_tests::is_test;
use crate::Result;
use crate::item_context::Ran;
use crate::tree::{Inventory, Workspace, tree_before};
use crate::workflow::{Footprint, Tree};

/// Does so once in a turn, when the item has changed both test files and other code. It has a
/// worktree of its own, so that the work is never taken apart.
pub(crate) fn try_new_tests(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Result<()> {
    let (context, engine, commands) = (workspace.context, workspace.engine(), commands(workspace));
    let is_known = context.turn.borrow().seen.tests_fail_without_it.is_some();
    let has_base = workspace.base.git.head.is_some();
    if is_known || !has_base || !engine.checks.try_new_tests || commands.is_empty() {
        return Ok(());
    }
    let mut changes = inventory.changes.clone();
    changes.work.retain(|path| workspace.is_work(path, footprint));
    let changed = changes.work.len();
    changes.work.retain(|path| is_test(workspace, path));
    if changes.work.len() == changed {
        return Ok(());
    }
    let tests = edits(workspace, &changes)?;
    let is_new = |test: &Edit| {
        test.after
            .as_deref()
            .is_some_and(|after| adds_tests(&test.path, test.before.as_deref(), after))
    };
    if !tests.iter().any(is_new) {
        return Ok(());
    }

    let before = tree_before(workspace, footprint)?;
    for test in &tests {
        automator_fs::remove_if_present(&before.root().join(&test.path))?;
        if let Some(path) = workspace.repo()?.from_top(&test.path).filter(|_| test.after.is_some())
        {
            copy_into_lane(workspace.repo()?.top(), before.repo()?.top(), &path)?;
        }
    }
    let mut fail = false;
    for (number, command) in commands.iter().enumerate() {
        match context.run_command(
            &format!("before{number}"),
            command,
            before.root(),
            &before.env_for_checks(),
        )? {
            Ran::Passed => continue,
            Ran::Failed(_) => fail = true,
            Ran::CannotStart(_) | Ran::Interrupted(_) => return Ok(()),
        }
        break;
    }
    context.remember(|seen| seen.tests_fail_without_it = Some(fail));
    Ok(())
}
