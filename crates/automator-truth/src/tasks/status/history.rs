//! The three tables and the Blockers section. Rows are only ever added.
//!
//! Taskplane leaves rows above a table's rule, and log rows at the very end of the file. Neither
//! is a table by markdown's grammar, so each row is read by itself.

use automator_text::markdown::{Document, escape_cell};
use automator_text::{Line, one_line};
use jiff::Timestamp;

use super::{Field, StatusFile, without_labels};
use crate::tasks::Review;
use crate::tasks::outline::{Outline, leading_digits, words};

/// What the Blockers section says while it has none.
pub(super) const NO_BLOCKERS: &str = "*None*";

/// One of the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tasks) enum History {
    /// Number, type, step, verdict and file.
    Reviews,
    /// Discovery, disposition and location.
    Discoveries,
    /// Timestamp, action and outcome.
    ExecutionLog,
}

impl History {
    fn title(self) -> &'static str {
        match self {
            Self::Reviews => "Reviews",
            Self::Discoveries => "Discoveries",
            Self::ExecutionLog => "Execution Log",
        }
    }

    fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Reviews => &["#", "Type", "Step", "Verdict", "File"],
            Self::Discoveries => &["Discovery", "Disposition", "Location"],
            Self::ExecutionLog => &["Timestamp", "Action", "Outcome"],
        }
    }

    fn empty_table(self) -> String {
        let rule: Vec<String> = self.columns().iter().map(|it| "-".repeat(it.len() + 2)).collect();
        format!("{}|{}|\n", row(self.columns()), rule.join("|"))
    }

    pub(super) fn section(self) -> String {
        format!("## {}\n\n{}", self.title(), self.empty_table())
    }

    /// The lines of the section's first table, with its header and rule.
    fn lines<'a>(self, outline: &'a Outline) -> impl Iterator<Item = &'a Line<'a>> {
        let filled = outline.section_lines(self.title()).iter().filter(|line| !is_blank(line));
        filled.skip_while(|line| !is_row(line)).take_while(|line| is_row(line))
    }
}

impl StatusFile {
    /// The rows of a table, as cells.
    pub(in crate::tasks) fn rows(&self, table: History) -> Vec<Vec<String>> {
        let outline = self.outline();
        let lines: Vec<&Line> = table.lines(&outline).collect();
        let has_header = lines.iter().any(|line| is_rule(line));
        let rows = lines.iter().skip(usize::from(has_header)).filter(|line| !is_rule(line));
        let mut rows: Vec<_> = rows.map(|line| cells(line)).collect();
        if table == History::ExecutionLog {
            let end = lines.last().map_or(0, |line| line.next);
            let later = outline.document.lines_in(end..outline.text.len()).iter();
            let later = later.filter(|line| is_row(line)).map(cells);
            rows.extend(later.filter(|row| row.len() == 3 && is_dated(&row[0])));
        }
        rows
    }

    /// Adds a row below the last one. A missing table or section is added first.
    pub(in crate::tasks) fn add_row(&mut self, table: History, cells: &[&str]) {
        let outline = self.outline();
        let Some(last) = table.lines(&outline).last().map(|line| line.next) else {
            return self.add_to_section(table.title(), &(table.empty_table() + &row(cells)));
        };
        self.insert_lines(last, &row(cells));
    }

    /// Adds a row to the Execution Log.
    pub fn log(&mut self, now: Timestamp, action: &str, outcome: &str) {
        let time = now.strftime("%Y-%m-%d %H:%M").to_string();
        self.add_row(History::ExecutionLog, &[&time, action, outcome]);
    }

    /// The rows of the Execution Log: time, action and outcome.
    pub fn log_rows(&self) -> Vec<Vec<String>> {
        self.rows(History::ExecutionLog)
    }

    /// The action of the last log row about the task as a whole, such as `Task started`.
    pub fn last_event(&self) -> Option<String> {
        let rows = self.log_rows().into_iter();
        rows.filter_map(|row| row.into_iter().nth(1)).rfind(|action| action.starts_with("Task "))
    }

    /// Enters a review in the Reviews table and the counter, unless it is there.
    pub fn record_review(&mut self, review: &Review) {
        let (label, step, file) = (review.label(), format!("Step {}", review.step), review.file());
        let cells = [&label, review.kind.as_str(), &step, review.verdict.as_str(), &file];
        if !self.rows(History::Reviews).iter().any(|row| *row == cells) {
            self.add_row(History::Reviews, &cells);
        }
        self.raise(Field::ReviewCounter, review.number);
    }

    /// The lines under Blockers, without the placeholder.
    pub(in crate::tasks) fn blockers(&self) -> Vec<String> {
        let outline = self.outline();
        let lines = outline.section_lines("Blockers").iter();
        let filled = lines.filter(|line| !is_blank(line) && words(line.text) != ["none"]);
        filled.map(|line| line.text.trim().to_owned()).collect()
    }

    /// Adds an entry under Blockers, unless it is there.
    pub(in crate::tasks) fn add_blocker(&mut self, text: &str) {
        // Taskplane would count an entry that starts like a box as one of the last step's.
        let text = escaped(&one_line(text));
        let entry = format!("- {}{text}", if text.starts_with('[') { "\\" } else { "" });
        let outline = self.outline();
        let lines = outline.section_lines("Blockers");
        if lines.iter().any(|line| line.text.trim() == entry) {
            return;
        }
        match lines.iter().find(|line| line.text.trim() == NO_BLOCKERS) {
            Some(placeholder) => self.replace(placeholder.start..placeholder.end(), &entry),
            None => self.add_to_section("Blockers", &format!("{entry}\n")),
        }
    }

    fn add_to_section(&mut self, title: &str, block: &str) {
        let outline = self.outline();
        let Some(heading) = outline.section(title) else {
            return self.insert_block(outline.text.len(), &format!("## {title}\n\n{block}"));
        };
        let last = outline.section_lines(title).iter().rfind(|line| !is_blank(line));
        let offset = last.map_or(heading.range.end, |line| line.next);
        self.insert_block(offset, block);
    }
}

fn row(cells: &[&str]) -> String {
    format!("| {} |\n", cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" | "))
}

fn escaped(text: &str) -> String {
    without_labels(&escape_cell(text))
}

fn cells(line: &Line) -> Vec<String> {
    let table = Document::parse(&format!("{}\n|---|\n", line.text)).tables().pop();
    table.into_iter().flat_map(|table| table.header.cells).map(|cell| cell.text).collect()
}

fn is_blank(line: &Line) -> bool {
    line.text.trim().is_empty()
}

fn is_row(line: &Line) -> bool {
    line.text.trim_start().starts_with('|')
}

fn is_rule(line: &Line) -> bool {
    line.text.contains("--") && line.text.chars().all(|c| "|-: \t".contains(c))
}

fn is_dated(cell: &str) -> bool {
    leading_digits(cell).len() == 4 && cell[4..].starts_with('-')
}
