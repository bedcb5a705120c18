//! Keeps the secrets in an item's files out of its checkpoints. The ref gets `[secret]` in their
//! place, and the run's private folder gets the true files.

use std::cell::RefCell;

use automator_fs::FsError;
use automator_git::{CommitId, InnerWork, Repo};
use automator_runs::RunFolder;
use automator_secrets::{Finding, REDACTED};
use automator_text::Text;
use automator_toolchain::{copy_into_lane, is_env_file};
use camino::{Utf8Path, Utf8PathBuf};

use crate::tree::left_out::LARGEST_FILE;
use crate::{GateSettings, Result};

/// What a checkpoint must lack.
#[derive(Default)]
pub(super) struct Redaction {
    /// Files of the work, each with the text that the ref gets in its place.
    pub files: Vec<(Utf8PathBuf, String)>,
    /// The folder that has the true files, if there are any.
    pub originals: Option<Utf8PathBuf>,
    /// The agent's commits hold a secret.
    pub drops_commits: bool,
}

/// Bytes that are no text count as none. Git may store other line ends than the tree has.
pub(crate) fn text(bytes: &[u8]) -> String {
    let text = Text::decode(bytes);
    if text.as_str().contains('\0') { String::new() } else { text.as_str().replace("\r\n", "\n") }
}

/// The secrets in `after` that the project does not hold at `base`. A value that it has committed
/// already, as in a tracked `.env.test`, is no secret.
pub(crate) fn new_secrets(
    gate: &GateSettings,
    (repo, base): (&Repo, Option<&CommitId>),
    path: &Utf8Path,
    after: &str,
) -> Vec<Finding> {
    let mut found =
        if (gate.is_allowed)(path) { Vec::new() } else { gate.secrets.find(path, after) };
    let Some(base) = base.filter(|_| !found.is_empty()) else { return found };
    let before = text(&repo.file_at(base, path).ok().flatten().unwrap_or_default());
    // Each line would be sought by itself, and a key's first line is the same in all keys.
    let is_elsewhere = |secret: &str| {
        !secret.contains('\n')
            && !secret.contains("PRIVATE KEY")
            && repo.has_text(base, secret).unwrap_or(false)
    };
    found.retain(|secret| !before.contains(&secret.text) && !is_elsewhere(&secret.text));
    found
}

/// Says what a checkpoint of `paths` and of the commits up to `head` must lack, once the true files
/// are kept.
pub(super) fn redaction<'p>(
    gate: &GateSettings,
    (repo, base): (&Repo, Option<&CommitId>),
    head: Option<&CommitId>,
    paths: impl Iterator<Item = &'p Utf8PathBuf>,
    (run, turn): (&RunFolder, &str),
) -> Result<Redaction> {
    let mut redaction = Redaction::default();
    for path in paths {
        let mut text = text_of(&repo.root().join(path))?;
        let mut found = new_secrets(gate, (repo, base), path, &text);
        if !found.is_empty() {
            // One secret may be part of another.
            found.sort_by_key(|secret| std::cmp::Reverse(secret.text.len()));
            found.iter().for_each(|secret| text = text.replace(&secret.text, REDACTED));
            redaction.files.push((path.clone(), text));
        }
    }
    if !redaction.files.is_empty() {
        let paths = redaction.files.iter().map(|(path, _)| path);
        redaction.originals = Some(keep(repo, paths, (run, turn))?);
    }
    if let Some(head) = head.filter(|head| Some(*head) != base) {
        let is_told = |(_, message): &(_, String)| !gate.secrets.hidden_in(message).is_empty();
        let is_added = |(path, lines): &(Utf8PathBuf, String)| {
            !new_secrets(gate, (repo, base), path, lines).is_empty()
        };
        redaction.drops_commits = !redaction.files.is_empty()
            || repo.messages(base.as_slice(), head)?.iter().any(is_told)
            || repo.added_by_commits(base, head)?.iter().any(is_added);
    }
    Ok(redaction)
}

/// Saves the work in these inner repositories without their env files, and without the uncommitted
/// files that hold a secret. The latter are kept, and come back with the work.
pub(super) fn save_inner(
    gate: &GateSettings,
    (repo, base): (&Repo, Option<&CommitId>),
    checkout: &Repo,
    repositories: &[Utf8PathBuf],
    (run, turn): (&RunFolder, &str),
) -> Result<Vec<InnerWork>> {
    let secret = RefCell::new(Vec::new());
    let is_withheld = |path: &Utf8Path| {
        let text = text_of(&repo.root().join(path)).unwrap_or_default();
        let has_secret = !new_secrets(gate, (repo, base), path, &text).is_empty();
        secret.borrow_mut().extend(has_secret.then(|| path.to_owned()));
        has_secret || is_env_file(path)
    };
    let reference = Repo::saved_ref(&format!("{}/{turn}", run.name()));
    let mut saved =
        automator_git::save_inner_work(repo, checkout, repositories, &reference, &is_withheld)?;
    let secret = secret.into_inner();
    if secret.is_empty() {
        return Ok(saved);
    }
    let folder = keep(repo, secret.iter(), (run, turn))?;
    for path in &secret {
        // Outer repositories come first, so the last one that has the file is its own.
        if let Some(work) = saved.iter_mut().rfind(|work| path.starts_with(&work.path))
            && let (Ok(name), Some(from_top)) = (path.strip_prefix(&work.path), repo.from_top(path))
        {
            work.copies.push((name.to_owned(), folder.join(from_top)));
        }
    }
    Ok(saved)
}

/// The text in which secrets are sought. A new file that is too large for that is left out anyway.
pub(crate) fn text_of(place: &Utf8Path) -> Result<String> {
    if !place.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE) {
        return Ok(String::new());
    }
    match std::fs::read(place).map_err(FsError::on("read", place)) {
        Err(error) if error.is_not_found() => Ok(String::new()),
        bytes => Ok(text(&bytes?)),
    }
}

/// Copies the true files, and gives their folder. Each save has a folder of its own, so that an
/// earlier one can still be made whole.
fn keep<'p>(
    repo: &Repo,
    paths: impl Iterator<Item = &'p Utf8PathBuf>,
    (run, turn): (&RunFolder, &str),
) -> Result<Utf8PathBuf> {
    let saves = run.kept().join(format!("{turn}-secrets"));
    let folder = saves.join((automator_fs::list(&saves)?.len() + 1).to_string());
    automator_fs::create_private_dir(&folder)?;
    for path in paths.filter_map(|path| repo.from_top(path)) {
        copy_into_lane(repo.top(), &folder, &path)?;
    }
    Ok(folder)
}
