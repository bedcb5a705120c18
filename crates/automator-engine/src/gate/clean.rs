//! What must be in no commit, and cannot simply be left out of it.

use automator_git::Changes;
use automator_toolchain::is_test_file;
use camino::{Utf8Component, Utf8Path};

use super::Refusal;
use super::edits::Edit;
use crate::Result;
use crate::tree::{Workspace, new_secrets, text, text_of};
use crate::workflow::Tree;

/// What a file held before the item is not the item's doing, and passes.
pub(super) fn unclean(workspace: &Workspace<'_>, edits: &[Edit]) -> Result<Option<Refusal>> {
    let (gate, base) = (&workspace.gate(), workspace.base.git.head.as_ref());
    let (mut secrets, mut marked, mut links) = (Vec::new(), Vec::new(), Vec::new());
    for Edit { path, after, .. } in edits.iter().filter(|edit| !(gate.is_allowed)(&edit.path)) {
        let Some(after) = after else { continue };
        // An edit has no text of a large file, such as a log, which may well hold a token.
        let whole = text_of(&workspace.root().join(path))?;
        let found = new_secrets(gate, (workspace.repo()?, base), path, &whole).into_iter();
        secrets.extend(found.map(|found| format!("{path}:{} has {}", found.line, found.what)));
        if has_new_conflict(workspace, path, after)? {
            marked.push(path.clone());
        }
        if leads_out(workspace, path) {
            links.push(path.clone());
        }
    }
    Ok(if !secrets.is_empty() {
        Some(Refusal::Secrets(secrets))
    } else if !marked.is_empty() {
        Some(Refusal::Markers(marked))
    } else {
        (!links.is_empty()).then_some(Refusal::LinksOut(links))
    })
}

/// The item's commit would point to these commits, so they would have to be pushed with it.
pub(super) fn secrets_in_submodules(
    workspace: &Workspace<'_>,
    changes: &Changes,
) -> Result<Option<Refusal>> {
    let (repo, mut secrets) = (workspace.repo()?, Vec::new());
    let base = workspace.base.git.head.as_ref();
    for submodule in &changes.work {
        let added = automator_git::added_inside(repo, base, submodule)?;
        if added.is_empty() {
            continue;
        }
        let gate = &workspace.gate();
        for (path, lines) in added {
            let found = new_secrets(gate, (repo, base), &path, &lines);
            secrets.extend(found.iter().map(|found| format!("{path} has {}", found.what)));
        }
    }
    Ok((!secrets.is_empty()).then_some(Refusal::SecretsInSubmodule(secrets)))
}

/// The files that hold a pointer which git did not write there. One that is only moved, in a tree
/// that never fetched the content, is sound.
pub(super) fn new_pointers(edits: &[Edit]) -> Vec<&Utf8Path> {
    let is_new_pointer = |text: &str| {
        text.starts_with("version https://git-lfs.github.com/spec/")
            && !edits.iter().any(|edit| edit.before.as_deref() == Some(text))
    };
    let found = edits.iter().filter(|edit| edit.after.as_deref().is_some_and(is_new_pointer));
    found.map(|edit| edit.path.as_path()).collect()
}

fn has_new_conflict(workspace: &Workspace<'_>, path: &Utf8Path, after: &str) -> Result<bool> {
    let conflicts = conflicts_in(path, after);
    let Some(base) = workspace.base.git.head.as_ref().filter(|_| conflicts > 0) else {
        return Ok(conflicts > 0);
    };
    let before = workspace.repo()?.file_at(base, path)?.unwrap_or_default();
    Ok(conflicts > conflicts_in(path, &text(&before)))
}

/// Counts whole conflicts, but for those that a document quotes or a test has as its data.
fn conflicts_in(path: &Utf8Path, text: &str) -> usize {
    let is_document = matches!(path.extension(), Some("md" | "mdx" | "markdown"));
    let is_test = is_test_file(path) || matches!(path.extension(), Some("diff" | "patch"));
    let (mut count, mut is_quoted, mut has_begun, mut has_middle) = (0, false, false, false);
    for line in text.lines() {
        if is_document && !has_begun && (line.starts_with("```") || line.starts_with("~~~")) {
            is_quoted = !is_quoted;
        } else if let Some(label) = line.strip_prefix("<<<<<<< ") {
            // Only a stash or one of our own merges writes these labels.
            let is_real = matches!(label, "Updated upstream" | "landed");
            (has_begun, has_middle) = (is_real || !(is_quoted || is_test), false);
        } else if line == "=======" {
            has_middle = has_begun;
        } else if line.starts_with(">>>>>>> ") {
            count += usize::from(has_middle);
            (has_begun, has_middle) = (false, false);
        }
    }
    count
}

/// Whether this is a link that would lead nowhere in another clone.
fn leads_out(workspace: &Workspace<'_>, path: &Utf8Path) -> bool {
    let Ok(target) = workspace.root().join(path).read_link_utf8() else { return false };
    let from_top = workspace.repo.as_ref().and_then(|repo| repo.from_top(path)).unwrap_or_default();
    let mut depth = from_top.components().count().checked_sub(1);
    for part in target.components() {
        depth = match part {
            Utf8Component::Normal(_) => depth.map(|depth| depth + 1),
            Utf8Component::CurDir => depth,
            Utf8Component::ParentDir => depth.and_then(|depth| depth.checked_sub(1)),
            Utf8Component::RootDir | Utf8Component::Prefix(_) => None,
        };
    }
    depth.is_none()
}
