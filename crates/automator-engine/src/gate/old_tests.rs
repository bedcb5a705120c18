//! What an item has done to the tests that were there before it, and to the checks' definition.

use automator_git::Fingerprints;
use automator_toolchain::{TestChange, changes_checks, is_test_file, test_change};
use camino::{Utf8Path, Utf8PathBuf};

use super::edits::Edit;
use crate::Result;
use crate::tree::Workspace;

/// Each such file, with what happened to it.
pub(super) fn touched(workspace: &Workspace<'_>, edits: &[Edit]) -> Vec<(Utf8PathBuf, String)> {
    let mut found = Vec::new();
    for Edit { path, before, after } in edits {
        let after = after.as_deref();
        let Some(before) = before else {
            // A new configuration can turn old tests off too.
            let is_new_rule = after.is_some() && changes_checks(path, "", after);
            found.extend(
                is_new_rule.then(|| (path.clone(), "it is new, and defines the checks".to_owned())),
            );
            continue;
        };
        let is_script = workspace.engine().checks.commands.iter().any(|it| names(it, path));
        let change = if is_test(workspace, path) && !is_test_file(path) {
            TestChange::in_test_file(path, before, after)
        } else {
            test_change(path, before, after)
        };
        let what = match change {
            Some(change) => match renamed_to(before, edits).filter(|_| after.is_none()) {
                Some(new) => format!("an old test moved to {new}"),
                None => format!("an old test changed: {change}"),
            },
            None if is_script || changes_checks(path, before, after) => {
                "the checks' own definition changed".to_owned()
            }
            None => continue,
        };
        found.push((path.clone(), what));
    }
    found
}

/// The same files, as they are now.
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
