//! The Story Progress table.

use std::collections::{HashMap, HashSet};

use automator_text::Diagnostic;

use crate::outline::Section;
use crate::table::Layout;
use crate::{StateDocument, key};

pub(crate) const PROGRESS: Layout = Layout {
    section: Section::Progress,
    titles: &[
        "Story",
        "create-story",
        "dev-story",
        "automate",
        "code-review",
        "git-commit",
        "Status",
    ],
};

/// A column of the progress table, after the story's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// `create-story`
    Create = 1,
    /// `dev-story`
    Dev,
    /// `automate`
    Automate,
    /// `code-review`
    Review,
    /// `git-commit`
    Commit,
    /// `Status`, which is free text.
    Status,
}

impl Column {
    /// The columns that stand for steps, in order.
    pub const STEPS: &[Self] =
        &[Self::Create, Self::Dev, Self::Automate, Self::Review, Self::Commit];

    /// The title in the table.
    pub fn title(self) -> &'static str {
        PROGRESS.titles[self as usize]
    }
}

/// What a step's cell means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mark {
    /// Not done: waiting, running, or any word that is not known.
    Open,
    /// Done.
    Done,
    /// Left out.
    Skipped,
}

impl Mark {
    /// The cell's text, for [`StateDocument::set_cell`].
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "⏳",
            Self::Done => "done",
            Self::Skipped => "skip",
        }
    }

    fn of(cell: &str) -> Self {
        let cell = cell.trim_matches(['*', '`', '_']).to_lowercase();
        match cell.split(|next: char| !next.is_alphabetic()).next() {
            Some("done" | "complete" | "completed") => Self::Done,
            Some("skip" | "skipped") => Self::Skipped,
            _ if cell.starts_with('✅') => Self::Done,
            _ => Self::Open,
        }
    }
}

/// One story's row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProgressRow {
    cells: Vec<String>,
    pub(crate) offset: usize,
}

impl ProgressRow {
    /// The story, as the range names it.
    pub fn story(&self) -> &str {
        &self.cells[0]
    }

    /// A cell as written. A missing one is empty.
    pub fn cell(&self, column: Column) -> &str {
        &self.cells[column as usize]
    }

    /// What a cell means.
    pub fn mark(&self, column: Column) -> Mark {
        Mark::of(self.cell(column))
    }
}

fn untouched(story: &str) -> [&str; 7] {
    let open = Mark::Open.as_str();
    [story, open, open, open, open, open, "pending"]
}

impl StateDocument {
    /// The rows of the progress table, in its order.
    pub fn progress(&self) -> Vec<ProgressRow> {
        let Some(grid) = self.grid(&PROGRESS) else { return Vec::new() };
        let rows = grid
            .rows
            .iter()
            .map(|line| ProgressRow { cells: grid.texts(line), offset: line.start });
        rows.filter(|row| !row.story().is_empty()).collect()
    }

    /// One story's row.
    pub fn row(&self, story: &str) -> Option<ProgressRow> {
        let grid = self.grid(&PROGRESS)?;
        grid.find(story).map(|line| ProgressRow { cells: grid.texts(line), offset: line.start })
    }

    /// Changes one cell. A missing row or table is added; a column that someone removed is not.
    pub fn set_cell(&mut self, story: &str, column: Column, text: &str) {
        if !self.set_table_cell(&PROGRESS, story, column.title(), text) {
            let mut cells = untouched(story);
            cells[column as usize] = text;
            self.add_table_row(&PROGRESS, &cells);
        }
    }

    /// Sets `storyRange`, gives the table one row for each of its stories, and shows it under
    /// Configuration. The row of a story that stays is kept as it is.
    pub fn set_story_range<S: AsRef<str>>(&mut self, stories: &[S]) -> Result<(), Diagnostic> {
        let mut seen = HashSet::new();
        let stories: Vec<&str> =
            stories.iter().map(S::as_ref).filter(|story| seen.insert(*story)).collect();
        self.set(key::STORY_RANGE, stories.clone())?;
        self.ensure_table(&PROGRESS);
        self.replace_rows(&stories);
        self.refresh_configuration();
        Ok(())
    }

    /// Whatever stands between two rows stays after the row that it follows, or else at the end.
    fn replace_rows(&mut self, stories: &[&str]) {
        let Some(grid) = self.grid(&PROGRESS) else { return };
        let text = self.as_str();
        let ends = grid.rows.iter().skip(1).map(|row| row.start).chain([grid.end]);
        let old: Vec<_> =
            grid.rows.iter().zip(ends).map(|(row, end)| (row, &text[row.next..end])).collect();
        let indexed = grid.rows.iter().enumerate().rev();
        let places: HashMap<_, _> =
            indexed.map(|(index, row)| (grid.texts(row).swap_remove(0), index)).collect();
        let (mut rows, mut kept) = (String::new(), HashSet::new());
        for story in stories {
            match places.get(*story) {
                Some(&index) => {
                    kept.insert(index);
                    rows.extend([old[index].0.text, "\n", old[index].1]);
                }
                None => rows.push_str(&grid.new_row(&untouched(story))),
            }
        }
        rows.extend((0..old.len()).filter(|index| !kept.contains(index)).map(|index| old[index].1));
        let range = grid.rows.first().map_or(grid.end, |row| row.start)..grid.end;
        if text[range.clone()].lines().ne(rows.lines()) {
            self.splice(range.clone(), "");
            self.insert_lines(range.start, &rows);
            self.outline_body();
        }
    }
}
