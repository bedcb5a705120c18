//! `progress.md`: the only place where a step is ticked.

use std::collections::BTreeSet;
use std::ops::Range;

use automator_text::markdown::Document;
use automator_text::{Diagnostic, Line, Text};
use camino::{Utf8Path, Utf8PathBuf};

use super::{FlowRunError, decode, push_line, refuse_conflicts};

pub(super) const FILE: &str = "progress.md";

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepLine {
    /// Its number, as written.
    pub number: u32,
    /// Its command, with placeholders unresolved.
    pub command: String,
    /// Whether it is ticked.
    pub done: bool,
}

impl StepLine {
    /// A step line.
    pub fn new(number: u32, command: impl Into<String>, done: bool) -> Self {
        Self { number, command: command.into(), done }
    }
}

/// A run's checklist and status.
#[derive(Clone, Debug)]
pub struct Progress {
    path: Utf8PathBuf,
    text: Text,
    steps: Vec<StepLine>,
    /// The box of each step.
    marks: Vec<Range<usize>>,
    /// The value of the Status line.
    status: Option<Range<usize>>,
}

impl Progress {
    pub(super) fn create(
        folder: &Utf8Path,
        flow: &str,
        steps: &[StepLine],
    ) -> Result<(), FlowRunError> {
        let line =
            |step: &StepLine| format!("{}. {} {}\n", step.number, mark(step.done), step.command);
        let lines: String = steps.iter().map(line).collect();
        let text = format!("# Run progress: {flow}\nStatus: Active\n\n{lines}");
        Ok(automator_fs::write_atomic(&folder.join(FILE), text.as_bytes())?)
    }

    pub(super) fn read(folder: &Utf8Path) -> Result<Self, FlowRunError> {
        let path = folder.join(FILE);
        let bytes = automator_fs::read(&path)?;
        Self::parse(path, &bytes)
    }

    fn parse(path: Utf8PathBuf, bytes: &[u8]) -> Result<Self, FlowRunError> {
        let text = decode(&path, bytes)?;
        refuse_conflicts(&path, text.as_str())?;
        let document = Document::parse(text.as_str());
        let in_file = |problem: Diagnostic| problem.in_file(&path);
        let (steps, marks) = checklist(text.as_str(), &document).map_err(in_file)?;
        let status = status(text.as_str(), &document).map_err(in_file)?;
        Ok(Self { path, text, steps, marks, status })
    }

    /// The file.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[StepLine] {
        &self.steps
    }

    /// The status, as written.
    pub fn status(&self) -> Option<&str> {
        self.status.clone().map(|range| &self.text.as_str()[range])
    }

    /// Whether the status is `Complete`.
    pub fn is_complete(&self) -> bool {
        self.status().is_some_and(|status| status.eq_ignore_ascii_case("complete"))
    }

    /// Whether there are steps, and all are ticked.
    pub fn is_all_ticked(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(|step| step.done)
    }

    /// Ticks or unticks steps, and says which were otherwise.
    pub(super) fn set_done(
        mut self,
        numbers: &[u32],
        done: bool,
    ) -> Result<Vec<u32>, FlowRunError> {
        let numbers: BTreeSet<_> = numbers.iter().collect();
        let (mut changed, complete) = (Vec::new(), self.is_complete());
        for (step, range) in self.steps.iter_mut().zip(&self.marks).rev() {
            if step.done != done && numbers.contains(&step.number) {
                self.text.replace(range.clone(), mark(done));
                step.done = done;
                changed.push(step.number);
            }
        }
        changed.reverse();
        if !changed.is_empty() {
            self.save(complete)?;
        }
        Ok(changed)
    }

    /// The note is saved with the tick, so a step that is ticked already gets none.
    pub(super) fn skip(mut self, number: u32) -> Result<(), FlowRunError> {
        push_line(&mut self.text, &format!("\nStep {number} was skipped, not done."));
        self.set_done(&[number], true).map(drop)
    }

    pub(super) fn set_complete(mut self, complete: bool) -> Result<(), FlowRunError> {
        let word = if complete { "Complete" } else { "Active" };
        match self.status.clone() {
            _ if self.is_complete() == complete => return Ok(()),
            Some(range) => self.text.replace(range, word),
            None => {
                let title = automator_text::lines(self.text.as_str()).next();
                let at = title.filter(|line| line.text.starts_with('#')).map_or(0, |l| l.next);
                self.text.replace(at..at, &format!("Status: {word}\n"));
            }
        }
        self.save(complete)
    }

    /// Saves the text, if it would be read as these steps and this status.
    fn save(&self, complete: bool) -> Result<(), FlowRunError> {
        let bytes = self.text.encode();
        let saved = Self::parse(self.path.clone(), &bytes)?;
        if saved.steps != self.steps || saved.is_complete() != complete {
            let problem = Diagnostic::new("an edit would not read back as meant");
            let hint = "close any open code fence or comment, or make the change by hand";
            return Err(problem.in_file(&self.path).with_hint(hint).into());
        }
        Ok(automator_fs::write_checked(&self.path, &bytes)?)
    }
}

fn mark(done: bool) -> &'static str {
    if done { "[x]" } else { "[ ]" }
}

/// Boxes without a number are someone's notes.
fn checklist(
    text: &str,
    document: &Document,
) -> Result<(Vec<StepLine>, Vec<Range<usize>>), Diagnostic> {
    document.stray_mark_over_boxes().map_or(Ok(()), Err)?;
    let (mut steps, mut marks, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    let mut margin = None;
    for item in document.checkboxes() {
        let bullet = text[item.range.start..item.mark.start].trim().trim_end_matches(['.', ')']);
        let Ok(number) = bullet.parse() else { continue };
        if item.indent > *margin.get_or_insert(item.indent) + 2 {
            continue;
        }
        if !seen.insert(number) {
            let problem = Diagnostic::new(format!("step {number} is given twice"));
            return Err(problem.at(text, item.range.start).with_hint("keep one of the lines"));
        }
        steps.push(StepLine::new(number, item.label, item.checked));
        marks.push(item.mark);
    }
    match line_without_box(document, &marks) {
        Some(line) => Err(Diagnostic::new("this step has no box")
            .at(text, line.start)
            .with_hint("write it as `N. [ ] command`, or with `[x]` if it is done")),
        None => Ok((steps, marks)),
    }
}

/// A numbered line in the checklist's section. Passing over it would end the run without it.
fn line_without_box<'a>(document: &Document<'a>, marks: &[Range<usize>]) -> Option<Line<'a>> {
    let (first, last) = (marks.first()?.start, marks.last()?.end);
    let starts: Vec<_> = document.headings().iter().map(|heading| heading.range.start).collect();
    let start = starts.iter().rfind(|start| **start < first).map_or(0, |start| *start);
    let end = starts.iter().find(|start| **start > last).map_or(usize::MAX, |start| *start);
    document.lines_in(start..end).iter().copied().find(|line| {
        let mark = marks.get(marks.partition_point(|mark| mark.start < line.start));
        is_numbered(line.text) && mark.is_none_or(|mark| mark.start >= line.next)
    })
}

fn is_numbered(line: &str) -> bool {
    line.split_once(['.', ')']).is_some_and(|(number, rest)| {
        number.parse::<u32>().is_ok() && rest.starts_with([' ', '\t'])
    })
}

fn status(text: &str, document: &Document) -> Result<Option<Range<usize>>, Diagnostic> {
    let mut values = document.lines().iter().filter_map(status_value);
    let Some(first) = values.next() else { return Ok(None) };
    match values.next() {
        None => Ok(Some(first)),
        Some(second) => Err(Diagnostic::new("the status is given twice")
            .at(text, second.start)
            .with_hint("keep one of the lines")),
    }
}

fn status_value(line: &Line) -> Option<Range<usize>> {
    let is_mark = |c: char| c.is_whitespace() || matches!(c, '*' | '_' | '`' | '-');
    let (key, rest) = line.text.split_once(':')?;
    let rest = rest.trim_start_matches(is_mark);
    let start = line.end() - rest.len();
    let is_status = key.trim_matches(is_mark).eq_ignore_ascii_case("status");
    is_status.then(|| start..start + rest.trim_end_matches(is_mark).len())
}
