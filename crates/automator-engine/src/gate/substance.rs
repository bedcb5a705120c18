//! Tells the changes that can be an item's work from those that only come with it.

use automator_git::{Changes, CommitId};
use camino::{Utf8Path, Utf8PathBuf};

use crate::Result;
use crate::file_set::is_under;
use crate::tree::{Workspace, text};
use crate::workflow::{Footprint, Tree};

/// What agents call a file in which they tell how their work went.
const NOTE_NAMES: [&str; 8] =
    ["note", "notes", "todo", "blocked", "blockers", "handoff", "summary", "status"];

/// Whether anything has changed beyond paperwork, a fix's notes and ignore files that nobody asked for.
pub(super) fn has_substance(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> bool {
    changes.work.iter().any(|path| is_substance(workspace, footprint, path))
}

pub(super) fn is_substance(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    path: &Utf8Path,
) -> bool {
    let is_note = || {
        let (turn, repo) = (workspace.context.turn.borrow(), workspace.repo.as_ref());
        let noted = turn.seen.notes.get(path).zip(repo);
        noted.is_some_and(|(print, repo)| repo.fingerprint(path) == *print)
    };
    let ignore_file =
        path.file_name().filter(|name| name.starts_with('.') && name.ends_with("ignore"));
    workspace.is_work(path, footprint)
        && !is_note()
        && ignore_file.is_none_or(|name| is_asked_for(workspace, footprint, name))
}

/// Whether the item speaks of ignoring in its title, or names this ignore file.
fn is_asked_for(workspace: &Workspace<'_>, footprint: &Footprint, name: &str) -> bool {
    let (context, subject) = (workspace.context, &footprint.subject);
    let names_it = |words: &str| words.to_lowercase().contains(name.trim_start_matches('.'));
    // Agents list the files that they changed in the item's own, so the base's text is the one to read.
    let as_given = |path: &Utf8PathBuf| {
        let at_base = workspace.repo.as_ref().zip(workspace.base.git.head.as_ref());
        let committed = at_base.and_then(|(repo, base)| repo.file_at(base, path).ok().flatten());
        let bytes = committed.or_else(|| std::fs::read(workspace.root().join(path)).ok());
        text(&bytes.unwrap_or_default())
    };
    let is_in_description =
        || match (&subject.part, subject.file.as_ref().zip(workspace.repo.as_ref())) {
            (Some(part), _) => names_it(part),
            (None, Some((file, repo))) => {
                repo.files_at(file).iter().any(|it| names_it(&as_given(it)))
            }
            (None, None) => false,
        };
    context.state.item.title.to_lowercase().contains("ignor")
        || names_it(&context.record.asked_of_agents())
        || is_in_description()
}

/// Notes the documents that a fix has added to the work which the checkpoint `before` holds. They
/// land with that work, and cannot stand in for it.
pub(crate) fn remember_notes(workspace: &Workspace<'_>, before: &CommitId) -> Result<()> {
    let Some(base) = &workspace.base.git.head else { return Ok(()) };
    let (repo, footprint) = (workspace.repo()?, workspace.footprint()?);
    let mut written = workspace.changes()?.work;
    written.retain(|path| is_document(path) && workspace.is_work(path, &footprint));
    if written.is_empty() {
        return Ok(());
    }
    let mut earlier = repo.changed_between(base, before)?;
    earlier.retain(|path| is_substance(workspace, &footprint, path));
    if earlier.is_empty() && !footprint.needs_work {
        return Ok(());
    }
    // Where the work is only documents, a fix may rightly move it to another one.
    let had_code = earlier.iter().any(|path| !is_document(path));
    let is_note =
        |path: &Utf8Path| had_code || has_note_name(path) || is_under(path, &footprint.own);
    workspace.context.remember(|seen| {
        for path in written {
            if seen.notes.contains_key(&path) || (!earlier.contains(&path) && is_note(&path)) {
                let print = repo.fingerprint(&path);
                seen.notes.insert(path, print);
            }
        }
    });
    Ok(())
}

/// Plain text is often data or settings, as `requirements.txt` is.
fn is_document(path: &Utf8Path) -> bool {
    match path.extension() {
        None | Some("txt") => has_note_name(path),
        Some(extension) => matches!(extension, "md" | "markdown" | "rst" | "adoc"),
    }
}

fn has_note_name(path: &Utf8Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_lowercase();
    stem.rsplit(['-', '_']).next().is_some_and(|word| NOTE_NAMES.contains(&word))
}
