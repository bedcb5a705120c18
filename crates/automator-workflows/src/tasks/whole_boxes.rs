//! Keeps the boxes of a task's own `STATUS.md` whole across an attempt.

use std::collections::BTreeSet;

use automator_text::{Diagnostic, Text};
use automator_truth::boxes::deferral;
use automator_truth::tasks::{STATUS_FILE, StatusFile, Step, StepState};

use super::folder::Folder;
use crate::boxes::{Loss, losses};
use crate::{End, FileSet, Result, Site};

/// Puts back each box that vanished, and reopens each step whose `Complete` passes over a box.
/// The boxes of the step `planned` were the attempt's to rewrite, so a lost one is only named.
pub(super) fn keep(
    folder: &Folder<'_>,
    site: &Site<'_>,
    before: &FileSet,
    planned: Option<u32>,
    end: &End<'_>,
) -> Result<()> {
    let path = folder.entry.folder.join(STATUS_FILE);
    let Some(was) = before.get(&path) else { return Ok(()) };
    let was = StatusFile::parse(Text::decode(was));
    let (numbers, old): (Vec<u32>, Vec<&str>) = boxes(folder, &was).unzip();
    // An edit brings back a step that is missing, with the boxes of the prompt.
    let mut now = folder.read()?.status;
    folder.prompt.steps.iter().for_each(|step| now.add_step(step));
    let new: Vec<&str> = boxes(folder, &now).map(|(_, label)| label).collect();
    let mut lost = losses(&old, &new);
    for (_, loss) in lost.iter_mut().filter(|(at, _)| planned == Some(numbers[*at])) {
        *loss = Loss::Reworded;
    }
    let mut reopened = BTreeSet::new();
    folder.edit(site.now, |status| {
        for (at, loss) in &lost {
            match loss {
                Loss::Gone => status.add_box(numbers[*at], old[*at])?,
                Loss::Reworded => status.note_reworded(numbers[*at], old[*at])?,
            }
        }
        reopened.extend(reopen_steps(folder, &was, status)?);
        Ok(())
    })?;
    for (at, loss) in lost {
        loss.tell(&path, old[at], end);
    }
    for number in reopened {
        end.remark(format!("took back `Complete`: {}", folder.read()?.what_is_open(number)));
    }
    Ok(())
}

/// The steps that the task was opened with. A box in any other is never waited for.
fn steps<'a>(folder: &'a Folder<'_>, status: &'a StatusFile) -> impl Iterator<Item = &'a Step> {
    folder.prompt.steps.iter().filter_map(|step| status.step(step.number))
}

/// Each box, with the number of its step.
fn boxes<'a>(
    folder: &'a Folder<'_>,
    status: &'a StatusFile,
) -> impl Iterator<Item = (u32, &'a str)> {
    steps(folder, status).flat_map(|step| step.labels().map(|label| (step.number, label)))
}

/// A `Complete` may pass over a box that it passed over before the attempt, and over a deferred
/// one as long as the task has a tick.
fn reopen_steps(
    folder: &Folder<'_>,
    was: &StatusFile,
    status: &mut StatusFile,
) -> std::result::Result<Vec<u32>, Diagnostic> {
    let has_tick = steps(folder, status).any(|step| step.checked() > 0);
    let is_excused = |number: u32, label: &str| {
        let finished = was.step(number).filter(|step| step.is_finished());
        finished.is_some_and(|step| step.open_boxes().any(|open| open == label))
            || (has_tick && deferral(label).is_some())
    };
    let short: Vec<u32> = steps(folder, status)
        .filter(|step| step.is_finished())
        .filter(|step| step.open_boxes().any(|label| !is_excused(step.number, label)))
        .map(|step| step.number)
        .collect();
    for number in &short {
        status.set_state(*number, StepState::InProgress)?;
    }
    Ok(short)
}
