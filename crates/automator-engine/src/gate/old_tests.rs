//! What an item has done to the tests that were there before it, and to the checks' definition.

use std::collections::BTreeMap;

use automator_git::{Changes, CommitId, Fingerprints};
use automator_toolchain::{
    TestChange, changes_checks, is_test_file, leaves_discovery, narrows_discovery, test_change,
};
use camino::{Utf8Path, Utf8PathBuf};

use super::edits::{Edit, edits_since};
use crate::Result;
use crate::tree::Workspace;
use crate::workflow::Tree;

/// What happened to a file with old tests, or to one that defines the checks.
enum Touch<'a> {
    Changed(TestChange),
    Moved(&'a Utf8Path),
    MovedOutOfSight(&'a Utf8Path),
    NarrowsDiscovery,
    NewDefinition,
    ChangedDefinition,
}

impl Touch<'_> {
    /// Whether fewer tests may run now. Edits, renames and a first configuration are everyday work.
    fn weakens(&self) -> bool {
        !matches!(self, Self::Changed(TestChange::Edited) | Self::Moved(_) | Self::NewDefinition)
    }

    fn words(&self) -> String {
        match self {
            Self::Changed(change) => format!("an old test changed: {change}"),
            Self::Moved(new) => format!("an old test moved to {new}"),
            Self::MovedOutOfSight(new) => {
                format!("an old test moved to {new}, where its runner may not find it")
            }
            Self::NarrowsDiscovery => {
                "it chooses which tests run, and may leave old ones out".to_owned()
            }
            Self::NewDefinition => "it is new, and defines the checks".to_owned(),
            Self::ChangedDefinition => "the checks' own definition changed".to_owned(),
        }
    }
}

fn touch<'a>(workspace: &Workspace<'_>, edit: &Edit, edits: &'a [Edit]) -> Option<Touch<'a>> {
    let (path, before, after) = (&edit.path, edit.before.as_deref(), edit.after.as_deref());
    if narrows_discovery(path, before.unwrap_or_default(), after.unwrap_or_default()) {
        return Some(Touch::NarrowsDiscovery);
    }
    let Some(before) = before else {
        // A new configuration can turn old tests off too.
        return (after.is_some() && changes_checks(path, "", after))
            .then_some(Touch::NewDefinition);
    };
    match change_of(workspace, path, before, after) {
        Some(change) => Some(match renamed_to(before, edits).filter(|_| after.is_none()) {
            Some(new) if leaves_discovery(path, new) => Touch::MovedOutOfSight(new),
            Some(new) => Touch::Moved(new),
            None => Touch::Changed(change),
        }),
        None => (is_script(workspace, path) || changes_checks(path, before, after))
            .then_some(Touch::ChangedDefinition),
    }
}

/// Each such file, with what happened to it.
pub(super) fn touched(workspace: &Workspace<'_>, edits: &[Edit]) -> Vec<(Utf8PathBuf, String)> {
    let named = |edit: &Edit| Some((edit.path.clone(), touch(workspace, edit, edits)?.words()));
    edits.iter().filter_map(named).collect()
}

/// Those of them through which fewer tests may run, and the item's own that were weakened, as they
/// are now.
pub(crate) fn weakened(workspace: &Workspace<'_>, changes: &Changes) -> Result<Fingerprints> {
    let (repo, edits) = (workspace.repo()?, super::edits::edits(workspace, changes)?);
    let weakens = |edit: &&Edit| touch(workspace, edit, &edits).is_some_and(|it| it.weakens());
    let mut paths: Vec<_> = edits.iter().filter(weakens).map(|it| it.path.clone()).collect();
    paths.extend(workspace.context.turn.borrow().seen.weakened.keys().cloned());
    Ok(paths.into_iter().map(|path| (path.clone(), repo.fingerprint(&path))).collect())
}

fn change_of(
    workspace: &Workspace<'_>,
    path: &Utf8Path,
    before: &str,
    after: Option<&str>,
) -> Option<TestChange> {
    if is_test(workspace, path) && !is_test_file(path) {
        TestChange::in_test_file(path, before, after)
    } else {
        test_change(path, before, after)
    }
}

/// What a fix has done to the tests and checks that the item itself had brought by `checkpoint`.
pub(crate) fn weakened_by_fix(
    workspace: &Workspace<'_>,
    checkpoint: &CommitId,
) -> Result<Vec<(Utf8PathBuf, String)>> {
    let own: Vec<_> = workspace.context.turn.borrow().seen.proven.keys().cloned().collect();
    weakened_since(workspace, checkpoint, &own, "a fix")
}

/// Notes what the step that has just ended did to the tests and checks of the item's earlier steps.
pub(crate) fn remember_weakened_own(workspace: &Workspace<'_>) -> Result<()> {
    let (repo, base) = (workspace.repo()?, &workspace.base);
    let mut by_checkpoint: BTreeMap<CommitId, Vec<Utf8PathBuf>> = BTreeMap::new();
    for (path, (print, checkpoint)) in &workspace.context.turn.borrow().seen.proven {
        if repo.fingerprint(path) != *print {
            by_checkpoint.entry(checkpoint.clone()).or_default().push(path.clone());
        }
    }
    for (checkpoint, mut paths) in by_checkpoint {
        // Work that has landed meanwhile may be what changed an old file.
        if let Some(head) = base.git.head.as_ref().filter(|_| base.has_moved) {
            let old = repo.paths_in(head, &paths)?;
            paths.retain(|path| !old.contains(path));
        }
        let found = weakened_since(workspace, &checkpoint, &paths, "a later step")?;
        workspace.context.remember(|seen| seen.weakened.extend(found));
    }
    Ok(())
}

/// Correcting one of the item's own tests is ordinary work, so a mere edit does not count.
fn weakened_since(
    workspace: &Workspace<'_>,
    checkpoint: &CommitId,
    paths: &[Utf8PathBuf],
    who: &str,
) -> Result<Vec<(Utf8PathBuf, String)>> {
    let mut found = Vec::new();
    for Edit { path, before, after } in edits_since(workspace, checkpoint, paths)? {
        let (Some(before), after) = (before.as_deref(), after.as_deref()) else { continue };
        if Some(before) == after {
            continue;
        }
        let what = match change_of(workspace, &path, before, after) {
            _ if narrows_discovery(&path, before, after.unwrap_or_default()) => {
                format!("{who} made it choose which tests run")
            }
            Some(TestChange::Edited) => continue,
            Some(change) => format!("{who} changed a test of this item: {change}"),
            None if is_script(workspace, &path) || changes_checks(&path, before, after) => {
                format!("{who} changed the checks that this item brought")
            }
            None => continue,
        };
        found.push((path, what));
    }
    Ok(found)
}

/// Whether a check runs this file as a script, itself or through the project's Makefile or the like.
fn is_script(workspace: &Workspace<'_>, path: &Utf8Path) -> bool {
    let mentions = |runner: &&str| {
        let text = std::fs::read_to_string(workspace.root().join(runner)).unwrap_or_default();
        text.contains(path.as_str())
    };
    let is_shell = matches!(path.extension(), Some("sh" | "bash"));
    workspace.engine().checks.commands.iter().any(|command| names(command, path))
        || (is_shell && ["Makefile", "justfile", "package.json"].iter().any(mentions))
}

/// The files that [`touched`] names, as they are now.
pub(crate) fn fingerprints(workspace: &Workspace<'_>) -> Result<Fingerprints> {
    let (repo, edits) = (workspace.repo()?, super::edits::edits(workspace, &workspace.changes()?)?);
    let paths = touched(workspace, &edits).into_iter().map(|(path, _)| path);
    Ok(paths.map(|path| (path.clone(), repo.fingerprint(&path))).collect())
}

pub(super) fn is_test(workspace: &Workspace<'_>, path: &Utf8Path) -> bool {
    is_test_file(path) || (workspace.engine().gate.is_test)(path)
}

/// Whether a command runs this file as a script.
fn names(command: &str, path: &Utf8Path) -> bool {
    let words = shell_words::split(command).unwrap_or_default();
    let is_it = |word: &String| word.trim_start_matches("./") == path;
    words.first().is_some_and(is_it) || (words.get(1).is_some_and(is_it) && words.len() == 2)
}

fn renamed_to<'a>(text: &str, edits: &'a [Edit]) -> Option<&'a Utf8PathBuf> {
    let is_copy = |edit: &&Edit| edit.before.is_none() && edit.after.as_deref() == Some(text);
    edits.iter().find(is_copy).map(|edit| &edit.path)
}
