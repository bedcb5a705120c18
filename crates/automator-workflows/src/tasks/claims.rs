//! Takes back what only the runner may write: `.DONE`, the verdicts of reviews, and other tasks' progress.

use std::collections::{BTreeMap, BTreeSet};

use automator_fs::FsError;
use automator_text::Text;
use automator_truth::tasks::{
    DONE_FILE, Field, PROMPT_FILE, REVIEWS_FOLDER, Review, STATUS_FILE, StatusFile, TaskId, Verdict,
};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::Session;
use super::folder::mark_under_way;
use super::schedule::State;
use crate::file_copy::FileCopy;
use crate::{End, Result};

/// What Taskplane's runner and its agents signal with.
const SIGNALS: [&str; 3] = [".task-wrap-up", ".steering-pending", ".reviewer-state.json"];

/// How things stood before an attempt.
#[derive(Serialize, Deserialize)]
pub(super) struct Before {
    pub ticks: usize,
    pub fingerprint: String,
    /// The numbers of the steps that were finished.
    pub finished: Vec<u32>,
    /// The review that this attempt is to write.
    pub own_review: Option<Review>,
    iteration: u32,
    review_counter: u32,
    reviews: Vec<Review>,
    /// The text of each review that did not pass, to put back if it is changed.
    objections: Vec<(Review, String)>,
    /// The run's other tasks that were done.
    done: BTreeSet<TaskId>,
    /// The `STATUS.md` of each of the rest that had one.
    statuses: BTreeMap<TaskId, FileCopy>,
}

impl Session<'_> {
    pub(super) fn before(
        &self,
        state: &State<'_>,
        own_review: Option<Review>,
    ) -> Result<serde_json::Value> {
        let objections = state.reviews.iter().filter(|review| review.verdict != Verdict::Approve);
        let root = self.site.tree.root();
        let others = self.tasks.list.folders().filter(|(id, _)| **id != self.folder.entry.id);
        let (done, pending): (Vec<_>, Vec<_>) =
            others.partition(|(_, folder)| exists(&root.join(folder).join(DONE_FILE)));
        let status = |(id, folder): (&TaskId, &Utf8Path)| {
            Some((
                id.clone(),
                automator_fs::read(&root.join(folder).join(STATUS_FILE)).ok()?.into(),
            ))
        };
        Ok(serde_json::to_value(Before {
            ticks: state.ticks(),
            fingerprint: self.fingerprint()?,
            finished: state
                .steps
                .iter()
                .map(|it| it.number)
                .filter(|it| state.is_finished(*it))
                .collect(),
            own_review,
            iteration: state.status.number(Field::Iteration),
            review_counter: state.status.number(Field::ReviewCounter),
            reviews: state.reviews.clone(),
            objections: objections.map(|review| (*review, self.text_of(review))).collect(),
            done: done.into_iter().map(|(id, _)| id.clone()).collect(),
            statuses: pending.into_iter().filter_map(status).collect(),
        })?)
    }

    /// Moves with the task's real work, and not with its bookkeeping.
    pub(super) fn fingerprint(&self) -> Result<String> {
        self.site.tree.fingerprint(&|path| {
            let inside = path.strip_prefix(&self.folder.entry.folder).ok();
            inside.and_then(|inside| inside.iter().next()).is_some_and(|name| {
                [STATUS_FILE, PROMPT_FILE, DONE_FILE, REVIEWS_FOLDER].contains(&name)
                    || SIGNALS.contains(&name)
            })
        })
    }

    /// A review's text. One that cannot be read has no verdict either, and counts as empty.
    pub(super) fn text_of(&self, review: &Review) -> String {
        let bytes = automator_fs::read(&self.folder.place.join(review.file())).unwrap_or_default();
        Text::decode(&bytes).as_str().to_owned()
    }

    /// Undoes the attempt's claims, and gives what stood before it.
    pub(super) fn take_back_claims(&self, end: &End<'_>) -> Result<Before> {
        let before = Before::deserialize(end.before)?;
        for (id, folder) in self.tasks.list.folders().filter(|(id, _)| !before.done.contains(id)) {
            let marker = self.site.tree.root().join(folder).join(DONE_FILE);
            if exists(&marker) {
                withdraw(&marker, &end.folder.join(format!("{id}{DONE_FILE}")))?;
                end.remark(format!("removed the {DONE_FILE} that an agent wrote for {id}"));
            }
            if *id != self.folder.entry.id {
                restore_status(id, &marker.with_file_name(STATUS_FILE), &before, end)?;
            }
        }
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
        for (review, text) in &before.objections {
            if !found.iter().any(|(_, now)| now == review) {
                let bytes = Text::from(text.as_str()).encode();
                automator_fs::write_atomic(&self.folder.place.join(review.file()), &bytes)?;
            }
        }
        Ok(())
    }
}

/// Ticked boxes need no worker, so a task would be called done on the word of another's agent.
fn restore_status(id: &TaskId, path: &Utf8Path, before: &Before, end: &End<'_>) -> Result<()> {
    let progress = |bytes: &[u8]| -> usize {
        let status = StatusFile::parse(Text::decode(bytes));
        status.steps().iter().map(|step| step.checked() + usize::from(step.is_finished())).sum()
    };
    let was = before.statuses.get(id).map(FileCopy::bytes);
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
