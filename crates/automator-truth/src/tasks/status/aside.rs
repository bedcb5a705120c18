//! Unticks work that was taken out of the tree, and ticks it again when it comes back.
//!
//! The Execution Log is the only record of what was unticked, so it travels with the file.

use std::collections::HashMap;
use std::ops::Range;

use automator_text::{one_line, shortened};
use jiff::Timestamp;

use super::edit::mark;
use super::history::NO_BLOCKERS;
use super::{Field, StatusFile, Step, StepState, Tick, without_labels};

const SET_ASIDE: &str = "Task set aside";
const BLOCKER: &str = "Set aside:";
/// Stands for a step's status line among the boxes that were taken back.
const COMPLETE_MARK: &str = "(marked complete)";
const MAX_REASON_CHARS: usize = 600;

impl StatusFile {
    /// Takes back the ticks and step statuses gained since `baseline`, and says why under
    /// Blockers. Tables, counters and notes stay. A second call changes nothing.
    pub fn set_aside(&mut self, baseline: &Self, reason: &str, now: Timestamp) {
        if self.is_set_aside() {
            return;
        }
        let (mut edits, mut taken) = (Vec::new(), Vec::new());
        for step in &self.steps {
            let lost = take_back(step, baseline.step(step.number), &mut edits);
            taken.extend((!lost.is_empty()).then(|| (taken_back(step), lost.join("\n"))));
        }
        self.replace_all(edits);
        let reason = shortened(&one_line(reason), MAX_REASON_CHARS);
        self.set_field(
            Field::CurrentStep,
            baseline.field(Field::CurrentStep).unwrap_or("Not Started"),
        );
        self.set_field(Field::Status, "🟠 Blocked (set aside)");
        self.add_blocker(&format!("{BLOCKER} {reason}"));
        self.log(now, SET_ASIDE, &reason);
        taken.iter().for_each(|(action, lost)| self.log(now, action, lost));
    }

    /// Takes back every tick and every step's status, because the task's code is gone.
    pub fn untick_all(&mut self) {
        let mut edits = Vec::new();
        for step in &self.steps {
            take_back(step, None, &mut edits);
        }
        self.replace_all(edits);
    }

    /// Undoes the last [`set_aside`](Self::set_aside), because the work is in the tree again.
    /// A box whose text was changed meanwhile stays open.
    pub fn bring_back(&mut self, now: Timestamp) {
        if !self.is_set_aside() {
            return;
        }
        let rows = self.log_rows();
        let entries = rows.iter().rev().filter_map(|row| Some((row.get(1)?.as_str(), row.get(2)?)));
        let taken: HashMap<_, _> = entries.take_while(|(action, _)| *action != SET_ASIDE).collect();
        let mut edits = Vec::new();
        for step in &self.steps {
            let Some(lost) = taken.get(taken_back(step).as_str()) else { continue };
            let mut lost = tally(lost.split('\n').map(str::to_owned));
            let complete = step.status_range.clone().filter(|_| take(&mut lost, COMPLETE_MARK));
            edits.extend(complete.map(|range| (range, StepState::Complete.written())));
            let open = step.boxes.iter().filter(|tick| !tick.checked);
            let back = open.filter(|tick| take(&mut lost, &without_labels(&tick.label)));
            edits.extend(back.map(|tick| (tick.mark.clone(), mark(true))));
        }
        self.replace_all(edits);
        self.lift_blocker();
        self.log(now, "Task retried", "The work that was set aside is back");
    }

    /// Removes the entry that [`set_aside`](Self::set_aside) made under Blockers.
    pub fn lift_blocker(&mut self) {
        let (outline, entry) = (self.outline(), format!("- {BLOCKER}"));
        let lines = outline.section_lines("Blockers");
        let Some(line) = lines.iter().find(|line| line.text.starts_with(&entry)) else { return };
        match self.blockers().len() {
            1 => self.replace(line.start..line.end(), NO_BLOCKERS),
            _ => self.replace(line.start..line.next, ""),
        }
    }

    fn is_set_aside(&self) -> bool {
        self.last_event().as_deref() == Some(SET_ASIDE)
    }
}

/// Adds the edits that put a step back, and gives the text of what it loses.
fn take_back<'a>(
    step: &'a Step,
    before: Option<&Step>,
    edits: &mut Vec<(Range<usize>, &'static str)>,
) -> Vec<&'a str> {
    let mut lost = Vec::new();
    let state = before.map(|before| before.state).unwrap_or_default();
    if let Some(range) = step.status_range.clone().filter(|_| step.state != state) {
        edits.push((range, state.written()));
        lost.extend((step.state == StepState::Complete).then_some(COMPLETE_MARK));
    }
    let mut earlier = tally(before.into_iter().flat_map(ticked).map(|tick| tick.label.clone()));
    for tick in ticked(step).filter(|tick| !take(&mut earlier, &tick.label)) {
        edits.push((tick.mark.clone(), mark(false)));
        lost.push(&tick.label);
    }
    lost
}

fn taken_back(step: &Step) -> String {
    format!("Step {} taken back", step.number)
}

fn ticked(step: &Step) -> impl Iterator<Item = &Tick> {
    step.boxes.iter().filter(|tick| tick.checked)
}

/// Several boxes may say the same, so labels are counted.
fn tally(labels: impl Iterator<Item = String>) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    labels.for_each(|label| *counts.entry(label).or_default() += 1);
    counts
}

fn take(counts: &mut HashMap<String, usize>, label: &str) -> bool {
    counts.get_mut(label).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}
