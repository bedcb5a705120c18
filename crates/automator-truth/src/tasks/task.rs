//! One task folder, and the writes to it.

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::names::{DONE_FILE, PROMPT_FILE, STATUS_FILE, is_archive};
use super::{Field, Prompt, Review, StatusFile, TaskId, file_problem, read_text};

/// How often an edit starts again because someone else wrote the file meanwhile.
const MAX_EDIT_ROUNDS: usize = 10;

/// What a task's folder held when it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// The folder, relative to the project's root.
    pub folder: Utf8PathBuf,
    /// Its `PROMPT.md`.
    pub prompt: Prompt,
    /// Its `STATUS.md`, if it has one.
    pub status: Option<StatusFile>,
    /// Its reviews, oldest first.
    pub(super) reviews: Vec<Review>,
    /// Whether `.DONE` exists.
    pub done: bool,
}

impl Task {
    /// Reads `folder`, which is relative to `root`. It fails only if a file cannot be read.
    pub fn read(root: &Utf8Path, folder: &Utf8Path) -> Result<Self, Diagnostic> {
        let place = root.join(folder);
        Ok(Self {
            folder: folder.to_owned(),
            prompt: Self::read_prompt(root, folder)?,
            status: StatusFile::load(&place)?,
            reviews: Review::read_all(&place)?,
            done: is_done(&place),
        })
    }

    pub(super) fn read_prompt(root: &Utf8Path, folder: &Utf8Path) -> Result<Prompt, Diagnostic> {
        let place = root.join(folder);
        let text = read_text(&place.join(PROMPT_FILE))?.ok_or_else(|| {
            Diagnostic::new(format!("the folder has no {PROMPT_FILE}"))
                .in_file(folder)
                .with_hint("name a task's folder, or make one with `task new`")
        })?;
        let mut prompt = Prompt::parse(text.as_str(), place.file_name().unwrap_or_default());
        prompt.warnings.extend(text.undecoded());
        Ok(prompt)
    }

    /// Whether the task of `folder` has a `.DONE`, there or in the archive beside it.
    pub fn is_finished(root: &Utf8Path, folder: &Utf8Path) -> bool {
        let place = root.join(folder);
        if is_done(&place) {
            return true;
        }
        let (Some(area), Some(name)) = (place.parent(), place.file_name()) else { return false };
        let beside = automator_fs::list(area).unwrap_or_default();
        beside.iter().any(|other| is_archive(other) && is_done(&other.join(name)))
    }

    /// What stops the task from running, whatever the other tasks say.
    pub fn errors(&self) -> Vec<Diagnostic> {
        let repositories: Vec<&str> = self.prompt.repositories.iter().map(String::as_str).collect();
        let spread = (repositories.len() > 1).then(|| {
            Diagnostic::new(format!(
                "the task spans several repositories ({})",
                repositories.join(", ")
            ))
            .with_hint("a run covers one repository; split the task, or run it with Taskplane")
        });
        let damage = self.status.as_ref().and_then(StatusFile::damage);
        self.located(self.prompt.errors.iter().cloned().chain(spread), damage)
    }

    /// What may not be read as it was meant.
    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        let of_status = self.status.iter().flat_map(StatusFile::warnings);
        self.located(self.prompt.warnings.iter().cloned(), of_status)
    }

    fn located(
        &self,
        of_prompt: impl IntoIterator<Item = Diagnostic>,
        of_status: impl IntoIterator<Item = Diagnostic>,
    ) -> Vec<Diagnostic> {
        let of_prompt = of_prompt.into_iter().map(|it| it.in_file(self.folder.join(PROMPT_FILE)));
        let of_status = of_status.into_iter().map(|it| it.in_file(self.folder.join(STATUS_FILE)));
        of_prompt.chain(of_status).collect()
    }

    /// The number of the last review, by the counter and by the files.
    pub(super) fn last_review_number(&self) -> u32 {
        let counter = self.status.as_ref().map_or(0, |status| status.number(Field::ReviewCounter));
        self.reviews.last().map_or(counter, |review| review.number.max(counter))
    }

    /// Writes `.DONE` in `folder` as Taskplane does. One that exists is left alone.
    pub fn mark_done(folder: &Utf8Path, id: &TaskId, now: Timestamp) -> Result<(), Diagnostic> {
        if is_done(folder) {
            return Ok(());
        }
        let text = format!("Completed: {now:.3}\nTask: {id}\n");
        automator_fs::write_atomic(&folder.join(DONE_FILE), text.as_bytes()).map_err(file_problem)
    }
}

pub(super) fn is_done(folder: &Utf8Path) -> bool {
    folder.join(DONE_FILE).symlink_metadata().is_ok()
}

impl StatusFile {
    /// Reads the `STATUS.md` in `folder`. An empty file counts as a missing one.
    pub fn load(folder: &Utf8Path) -> Result<Option<Self>, Diagnostic> {
        let text = read_text(&folder.join(STATUS_FILE))?;
        Ok(text.filter(|text| !text.as_str().trim().is_empty()).map(Self::parse))
    }

    /// Edits the `STATUS.md` in `folder`, starting from `missing` if there is none.
    ///
    /// The edit is made on what the file holds now. If someone writes to it meanwhile, the edit
    /// is made again on their text.
    pub fn update(
        folder: &Utf8Path,
        missing: impl Fn() -> Self,
        mut edit: impl FnMut(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let path = folder.join(STATUS_FILE);
        for _ in 0..MAX_EDIT_ROUNDS {
            let before = Self::load(folder)?;
            let mut status = before.clone().unwrap_or_else(&missing);
            let edited = status.damage().map_or_else(|| edit(&mut status), Err);
            edited.map_err(|problem| problem.in_file(&path))?;
            if before.as_ref() == Some(&status) {
                return Ok(status);
            }
            let bytes = status.text().encode();
            status.check_saved(&bytes, before.as_ref()).map_err(|it| it.in_file(&path))?;
            if Self::load(folder)? == before {
                automator_fs::write_checked(&path, &bytes).map_err(file_problem)?;
                return Ok(status);
            }
        }
        let problem = Diagnostic::new("the file keeps changing while it is edited").in_file(path);
        Err(problem.with_hint("stop whatever else writes to it"))
    }
}
