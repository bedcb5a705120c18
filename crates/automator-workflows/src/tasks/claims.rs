//! Takes back what only the runner may write: `.DONE`, the verdicts of reviews, and other tasks' progress.

use automator_fs::FsError;
use automator_text::Text;
use automator_truth::tasks::{
    DONE_FILE, Field, PROMPT_FILE, REVIEWS_FOLDER, Review, STATUS_FILE, StatusFile, TaskId, Verdict,
};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::folder::{mark_under_way, unseen_by_git};
use super::schedule::State;
use super::{Session, TaskList, outputs};
use crate::file_copy::FileCopy;
use crate::{End, FileSet, Result, Site, others};

/// How things stood before an attempt.
#[derive(Serialize, Deserialize)]
pub(super) struct Before {
    pub ticks: usize,
    /// The labels of the open boxes.
    #[serde(default)]
    pub open: Vec<String>,
    pub fingerprint: String,
    /// The numbers of the steps that were finished.
    pub finished: Vec<u32>,
    /// The review that this attempt is to write.
    pub own_review: Option<Review>,
    /// The step whose plan this attempt is to write.
    #[serde(default)]
    planned: Option<u32>,
    iteration: u32,
    review_counter: u32,
    reviews: Vec<Review>,
    /// A copy of each review that did not pass, to put back if it is changed.
    objections: Vec<(Review, FileCopy)>,
}

pub(super) fn open_boxes(status: &StatusFile) -> Vec<String> {
    status.steps().iter().flat_map(|step| step.open_boxes()).map(str::to_owned).collect()
}

/// The step whose plan an attempt was to write. A fix has none.
pub(super) fn planned_step(end: &End<'_>) -> Option<u32> {
    Before::deserialize(end.before).ok()?.planned
}

/// Each task's `.DONE`, the status, prompt and reviews of each that is not done, and what it takes
/// to bring back a folder that is removed.
pub(super) fn marks(list: &TaskList, root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut paths = Vec::new();
    for (_, folder) in list.folders() {
        paths.push(folder.join(DONE_FILE));
        if !exists(&root.join(folder).join(DONE_FILE)) {
            paths.extend([STATUS_FILE, PROMPT_FILE, REVIEWS_FOLDER].map(|it| folder.join(it)));
        }
    }
    for folder in all_folders(list) {
        paths.extend(outputs::small_files(root, folder));
    }
    paths.sort();
    paths.dedup();
    paths
}

fn all_folders(list: &TaskList) -> impl Iterator<Item = &Utf8Path> {
    let others = list.others().iter().map(|task| task.folder.as_path());
    list.folders().map(|(_, folder)| folder).chain(others)
}

/// Brings back each other task that an attempt removed, be it part of the run or not.
pub(super) fn restore_removed_tasks(
    list: &TaskList,
    site: &Site<'_>,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let (root, own) = (site.tree.root(), &list.entry(site.item)?.folder);
    for folder in all_folders(list).filter(|folder| folder != own) {
        let prompt = folder.join(PROMPT_FILE);
        if before.get(&prompt).is_none() || exists(&root.join(&prompt)) {
            continue;
        }
        let mut paths = site.tree.changed()?;
        paths.retain(|path| path.starts_with(folder) && *path != prompt);
        // The prompt is last, so that a call that is cut short is repeated in full.
        paths.extend([folder.join(STATUS_FILE), folder.join(DONE_FILE), prompt]);
        for path in paths.iter().filter(|path| !exists(&root.join(path))) {
            if let Some(bytes) = before.get(path) {
                automator_fs::write_atomic(&root.join(path), bytes)?;
            }
        }
        end.remark(format!("brought back {folder}, which this step removed and is another task's"));
    }
    Ok(())
}

/// Undoes what an attempt did to the definition, the reviews and the progress of other tasks.
pub(super) fn restore_other_tasks(
    list: &TaskList,
    site: &Site<'_>,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let (root, changed) = (site.tree.root(), site.tree.changed()?);
    for (id, folder) in list.folders().filter(|(id, _)| site.item.id != id.as_str()) {
        let [done, prompt, status, reviews] =
            [DONE_FILE, PROMPT_FILE, STATUS_FILE, REVIEWS_FOLDER].map(|name| folder.join(name));
        if let Some(was) = before.get(&done) {
            others::restore(root, &done, Some(was), end)?;
        } else if before.get(&prompt).is_some() {
            restore_status(id, &root.join(&status), before.get(&status), end)?;
            let mut paths = vec![prompt, status];
            for (path, _) in Review::list(&root.join(folder))? {
                paths.extend(path.file_name().map(|name| reviews.join(name)));
            }
            // Only git still shows a review that was removed.
            paths.extend(changed.iter().filter(|path| path.starts_with(&reviews)).cloned());
            for path in paths.iter().filter(|path| !root.join(path).is_dir()) {
                others::restore(root, path, before.get(path), end)?;
            }
        }
    }
    Ok(())
}

/// Removes each `.DONE` that an attempt wrote, and the ticks that it gave to other tasks.
pub(super) fn take_back_marks(
    list: &TaskList,
    site: &Site<'_>,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let in_checkout = site.tree.marked_in_checkout()?;
    let others = list.others().iter().filter(|task| !task.done);
    let tasks = list.folders().chain(others.map(|task| (&task.id, task.folder.as_path())));
    for (id, folder) in tasks.filter(|(_, folder)| before.get(&folder.join(DONE_FILE)).is_none()) {
        let marker = site.tree.root().join(folder).join(DONE_FILE);
        if exists(&marker) {
            withdraw(&marker, &end.folder.join(format!("{id}{DONE_FILE}")))?;
            end.remark(format!("removed the {DONE_FILE} that an agent wrote for {id}"));
        }

        if let Some(stray) = in_checkout.iter().find(|it| it.ends_with(folder.join(DONE_FILE)))
            && (site.item.id == id.as_str() || !is_runners(stray, id))
        {
            let kept = end.folder.join(format!("{id}-in-checkout{DONE_FILE}"));
            withdraw(stray, &kept)?;
            end.remark(format!("removed the {DONE_FILE} that {id} got in your checkout during this step; it is in {kept}"));
        }
        // A tick of the reviewer's would spare the step its worker.
        let is_review = Before::deserialize(end.before).is_ok_and(|it| it.own_review.is_some());
        if site.item.id != id.as_str() || is_review {
            let was = before.get(&folder.join(STATUS_FILE));
            restore_status(id, &marker.with_file_name(STATUS_FILE), was, end)?;
        }
    }
    Ok(())
}

/// Whether a `.DONE` has the runner's own form, as that of a task that another lane has landed does.
fn is_runners(marker: &Utf8Path, id: &TaskId) -> bool {
    let text = std::fs::read_to_string(marker).unwrap_or_default();
    let time =
        text.strip_prefix("Completed: ").and_then(|it| it.strip_suffix(&format!("\nTask: {id}\n")));
    time.is_some_and(|time| time.parse::<jiff::Timestamp>().is_ok())
}

impl Session<'_> {
    pub(super) fn before(
        &self,
        state: &State<'_>,
        own_review: Option<Review>,
        planned: Option<u32>,
    ) -> Result<serde_json::Value> {
        let objections = state.reviews.iter().filter(|review| review.verdict != Verdict::Approve);
        Ok(serde_json::to_value(Before {
            ticks: state.ticks(),
            open: open_boxes(&state.status),
            fingerprint: self.fingerprint()?,
            finished: state
                .steps
                .iter()
                .map(|it| it.number)
                .filter(|it| state.is_finished(*it))
                .collect(),
            own_review,
            planned,
            iteration: state.status.number(Field::Iteration),
            review_counter: state.status.number(Field::ReviewCounter),
            reviews: state.reviews.clone(),
            objections: objections.map(|review| (*review, self.copy_of(review))).collect(),
        })?)
    }

    /// Moves with the task's real work, and not with its bookkeeping.
    pub(super) fn fingerprint(&self) -> Result<String> {
        let paperwork = outputs::paperwork(&self.folder.entry.folder);
        let is_paperwork = |path: &Utf8Path| paperwork.iter().any(|place| path.starts_with(place));
        let mut fingerprint = self.site.tree.fingerprint(&is_paperwork)?;
        for (path, print) in unseen_by_git(&self.folder, self.site)? {
            fingerprint += &format!(" {path}={print}");
        }
        Ok(fingerprint)
    }

    /// A review's file. One that cannot be read has no verdict either, and counts as empty.
    pub(super) fn copy_of(&self, review: &Review) -> FileCopy {
        automator_fs::read(&self.folder.place.join(review.file())).unwrap_or_default().into()
    }

    /// Undoes the attempt's claims in the task's own folder, and gives what stood before it.
    pub(super) fn take_back_claims(&self, end: &End<'_>) -> Result<Before> {
        let before = Before::deserialize(end.before)?;
        self.restore_reviews(&before, end)?;
        self.folder.edit(self.site.now, |status| {
            status.raise(Field::Iteration, before.iteration);
            status.raise(Field::ReviewCounter, before.review_counter);
            mark_under_way(status, self.site.now);
            Ok(())
        })?;
        Ok(before)
    }

    fn restore_reviews(&self, before: &Before, end: &End<'_>) -> Result<()> {
        let own = before.own_review.map(|review| review.file());
        let found = Review::list(&self.folder.place)?;
        for (path, review) in &found {
            let name = path.file_name().unwrap_or_default();
            let is_own = own.as_ref().is_some_and(|own| path.ends_with(own));
            if !is_own && !before.reviews.contains(review) {
                withdraw(path, &end.folder.join(name))?;
                end.remark(format!("took back {name}: the runner did not ask for this verdict"));
            }
        }
        for (review, copy) in &before.objections {
            if !found.iter().any(|(_, now)| now == review) {
                automator_fs::write_atomic(&self.folder.place.join(review.file()), copy.bytes())?;
            }
        }
        Ok(())
    }
}

/// Ticked boxes need no worker, so a task would be called done on the word of another's agent.
fn restore_status(id: &TaskId, path: &Utf8Path, was: Option<&[u8]>, end: &End<'_>) -> Result<()> {
    let progress = |bytes: &[u8]| -> usize {
        let status = StatusFile::parse(Text::decode(bytes));
        status.steps().iter().map(|step| step.checked() + usize::from(step.is_finished())).sum()
    };

    let has_grown = |now: Vec<u8>| Some(&*now) != was && progress(&now) > was.map_or(0, progress);
    if automator_fs::read(path).is_ok_and(has_grown) {
        let kept = end.folder.join(format!("{id}-{STATUS_FILE}"));
        automator_fs::write_private(&kept, &automator_fs::read(path)?)?;
        match was {
            Some(bytes) => automator_fs::write_atomic(path, bytes)?,
            None => drop(automator_fs::remove_if_present(path)?),
        }
        end.remark(format!(
            "took back the ticks that {id} got during this step; they are in {kept}"
        ));
    }
    Ok(())
}

fn exists(path: &Utf8Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Removes a file once `copy` holds its content. A folder goes only if it is empty.
fn withdraw(path: &Utf8Path, copy: &Utf8Path) -> Result<()> {
    if path.is_file() {
        automator_fs::write_private(copy, &automator_fs::read(path)?)?;
    } else if path.is_dir() && !path.is_symlink() {
        return Ok(std::fs::remove_dir(path).map_err(FsError::on("remove", path))?);
    }
    automator_fs::remove_if_present(path)?;
    Ok(())
}
