//! Which checks judge an item.

use automator_toolchain::find_checks;

use crate::tree::Workspace;
use crate::workflow::Tree;

/// The shell commands that judge this item. In a run without any, they are those that its tree has
/// now, or else had earlier in the turn.
pub(super) fn commands(workspace: &Workspace<'_>) -> Vec<String> {
    let checks = &workspace.engine().checks;
    if !checks.commands.is_empty() || !checks.find {
        return checks.commands.clone();
    }
    let mut found = find_checks(workspace.root());
    found.retain(|check| !workspace.is_ignored(&check.source).unwrap_or(false));
    let found: Vec<_> = found.into_iter().map(|check| check.command).collect();
    if found.is_empty() { workspace.context.turn.borrow().seen.found_checks.clone() } else { found }
}

/// Keeps an item from getting rid of its checks by deleting what they were found in.
pub(crate) fn remember_found_checks(workspace: &Workspace<'_>) {
    if workspace.engine().checks.commands.is_empty() {
        let found = commands(workspace);
        workspace.context.remember(|seen| seen.found_checks = found);
    }
}

/// Those commands, and the checks that run in this process.
pub(crate) fn names(workspace: &Workspace<'_>) -> Vec<String> {
    let in_process = workspace.engine().checks.in_process.iter().map(|(name, _)| name.clone());
    commands(workspace).into_iter().chain(in_process).collect()
}
