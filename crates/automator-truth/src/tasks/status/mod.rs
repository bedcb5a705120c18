//! `STATUS.md`: a worker's only memory between iterations.

mod aside;
mod edit;
mod generate;
mod history;
mod state;

use std::ops::Range;

use automator_text::{Diagnostic, Text};

pub(super) use history::History;
pub use state::StepState;

use super::outline::{Labelled, Outline, Section, labelled, leading_digits};
use crate::boxes::{is_ticked, reworded_in};

/// A `STATUS.md`. Any text can be read, and an edit changes only the bytes concerned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatusFile {
    text: Text,
    steps: Vec<Step>,
}

/// A field of the header, which is the text before the first step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// The step in hand, as free text.
    CurrentStep,
    /// The task's status, as free text.
    Status,
    /// A date.
    LastUpdated,
    /// A copy of the prompt's review level.
    ReviewLevel,
    /// The number of the last review.
    ReviewCounter,
    /// How many workers were started.
    Iteration,
    /// A copy of the prompt's size.
    Size,
}

impl Field {
    fn label(self) -> &'static str {
        match self {
            Self::CurrentStep => "Current Step",
            Self::Status => "Status",
            Self::LastUpdated => "Last Updated",
            Self::ReviewLevel => "Review Level",
            Self::ReviewCounter => "Review Counter",
            Self::Iteration => "Iteration",
            Self::Size => "Size",
        }
    }
}

/// One step's section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// Its number.
    pub number: u32,
    /// Its title.
    pub title: String,
    /// What its status line means. The boxes have no part in it.
    pub(super) state: StepState,
    /// Its status line as written.
    status_text: Option<String>,
    status_range: Option<Range<usize>>,
    heading: Range<usize>,
    boxes: Vec<Tick>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Tick {
    label: String,
    checked: bool,
    mark: Range<usize>,
}

impl Step {
    fn read(outline: &Outline, section: &Section) -> Self {
        let lines = outline.document.lines_in(section.body.clone()).iter();
        let status = lines.filter_map(|line| labelled(line, "Status")).find(|it| it.opens_line);
        let boxes = outline.boxes(&section.body).map(|found| Tick {
            label: found.label.to_owned(),
            checked: is_ticked(found),
            mark: found.mark.clone(),
        });
        Self {
            number: section.number,
            title: section.title.to_owned(),
            state: status.as_ref().and_then(|it| StepState::read(it.value)).unwrap_or_default(),
            status_text: status.as_ref().map(|status| status.value.to_owned()),
            status_range: status.map(|status| status.range),
            heading: section.heading.clone(),
            boxes: boxes.collect(),
        }
    }

    /// How many boxes it has.
    pub fn total(&self) -> usize {
        self.boxes.len()
    }

    /// How many are ticked.
    pub fn checked(&self) -> usize {
        self.boxes.iter().filter(|tick| tick.checked).count()
    }

    /// The text of each box.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.boxes.iter().map(|tick| tick.label.as_str())
    }

    /// The text of each open box. Any mark but a tick leaves a box open.
    pub fn open_boxes(&self) -> impl Iterator<Item = &str> {
        self.boxes.iter().filter(|tick| !tick.checked).map(|tick| tick.label.as_str())
    }

    /// Whether it is marked complete, or has boxes and all are ticked.
    pub fn is_finished(&self) -> bool {
        self.state == StepState::Complete || self.total() > 0 && self.checked() == self.total()
    }
}

impl StatusFile {
    /// Reads a text.
    pub fn parse(text: impl Into<Text>) -> Self {
        let text = text.into();
        Self { steps: read_steps(text.as_str()), text }
    }

    /// The text, with every edit so far.
    pub fn text(&self) -> &Text {
        &self.text
    }

    /// The steps, in the order of the file.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The first step with this number.
    pub fn step(&self, number: u32) -> Option<&Step> {
        self.steps.iter().find(|step| step.number == number)
    }

    /// The old labels that [`note_reworded`](Self::note_reworded) has kept.
    pub fn reworded(&self) -> Vec<String> {
        reworded_in(self.text.as_str())
    }

    /// A field's text.
    pub(super) fn field(&self, field: Field) -> Option<&str> {
        self.find_field(field).map(|found| found.value)
    }

    /// The number that opens a field, or 0.
    pub fn number(&self, field: Field) -> u32 {
        self.field(field).and_then(|value| leading_digits(value).parse().ok()).unwrap_or(0)
    }

    /// What makes the whole file unreadable, such as the markers of an unfinished merge.
    pub(super) fn damage(&self) -> Option<Diagnostic> {
        self.outline().damage()
    }

    /// What may not be read as its writer meant.
    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        let outline = self.outline();
        let unclear = self.steps.iter().filter_map(|step| {
            let text =
                step.status_text.as_deref().filter(|text| StepState::read(text).is_none())?;
            let message = format!("the status `{text}` is taken as not started");
            let hint = "write `✅ Complete`, `🟨 In Progress` or `⬜ Not Started`";
            let offset = step.status_range.as_ref()?.start;
            Some(Diagnostic::new(message).at(outline.text, offset).with_hint(hint))
        });
        let unclear = unclear.take(super::outline::MAX_REMARKS);
        let remarks = unclear.chain(outline.repeated_steps()).chain(outline.near_misses());
        remarks.chain(self.text.undecoded()).collect()
    }

    fn outline(&self) -> Outline<'_> {
        Outline::parse(self.text.as_str())
    }

    fn header(&self) -> Range<usize> {
        0..self.steps.first().map_or(self.text.as_str().len(), |step| step.heading.start)
    }

    fn find_field(&self, field: Field) -> Option<Labelled<'_>> {
        let outline = self.outline();
        outline
            .document
            .lines_in(self.header())
            .iter()
            .find_map(|line| labelled(line, field.label()))
    }
}

fn read_steps(text: &str) -> Vec<Step> {
    let outline = Outline::parse(text);
    outline.steps.iter().map(|section| Step::read(&outline, section)).collect()
}

/// Taskplane obeys a bold label wherever it stands, even inside a cell or a box.
fn without_labels(text: &str) -> String {
    let labels = ["**Status:**", "**Iteration:**", "**Review Counter:**"];
    labels
        .iter()
        .fold(text.to_owned(), |text, label| text.replace(label, &label.replace(":**", "**:")))
}
