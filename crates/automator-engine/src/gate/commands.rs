//! Which checks judge an item.

use automator_toolchain::find_checks;

use crate::tree::Workspace;
use crate::workflow::Tree;

/// The shell commands that judge this item: the run's, and unless someone named those, any that its
/// tree has gained. If that leaves none, they are those that it had earlier in the turn.
pub(super) fn commands(workspace: &Workspace<'_>) -> Vec<String> {
    let checks = &workspace.engine().checks;
    let mut all = checks.commands.clone();
    if !checks.find {
        return all;
    }
    for check in find_checks(workspace.root()) {
        let is_known = all.contains(&check.command) || checks.found_in.contains(&check.source);
        if !is_known && !workspace.is_ignored(&check.source).unwrap_or(false) {
            all.push(check.command);
        }
    }
    if all.is_empty() { workspace.context.turn.borrow().seen.found_checks.clone() } else { all }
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
