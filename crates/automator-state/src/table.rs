//! The two tables of the body. One row is found and changed without parsing the others.

use automator_text::Line;
use automator_text::markdown::{Document, Row, Table, escape_cell};

use crate::StateDocument;
use crate::outline::Section;

/// What may surround a row's name.
const PADDING: [char; 5] = [' ', '\t', '\u{a0}', '*', '`'];

/// A table that we keep. Its first column names each row.
pub(crate) struct Layout {
    pub(crate) section: Section,
    pub(crate) titles: &'static [&'static str],
}

impl Layout {
    pub(crate) fn head(&self) -> String {
        let rule: Vec<_> = self.titles.iter().map(|title| "-".repeat(title.len() + 2)).collect();
        format!("| {} |\n|{}|\n", self.titles.join(" | "), rule.join("|"))
    }
}

/// A table as it stands in the document. People may have added or moved columns.
pub(crate) struct Grid<'a> {
    layout: &'a Layout,
    /// The table without its rows.
    head: Table,
    head_text: &'a str,
    pub(crate) start: usize,
    pub(crate) rows: Vec<Line<'a>>,
    /// Just after the last row.
    pub(crate) end: usize,
}

impl Grid<'_> {
    fn index_of(&self, title: &str) -> Option<usize> {
        self.head.column(title)
    }

    /// The cells of one row. Their ranges count from the start of the line.
    fn parse(&self, line: &Line) -> Option<Row> {
        let text = format!("{}\n{}", self.head_text, line.text);
        let mut row = Document::parse(&text).tables().pop()?.rows.pop()?;
        for cell in &mut row.cells {
            cell.range = cell.range.start - row.range.start..cell.range.end - row.range.start;
        }
        Some(row)
    }

    /// A row's texts in the order of our own titles.
    pub(crate) fn texts(&self, line: &Line) -> Vec<String> {
        let cells = self.parse(line).map(|row| row.cells).unwrap_or_default();
        let text = |title: &&str| Some(cells.get(self.index_of(title)?)?.text.clone());
        let mut texts: Vec<_> =
            self.layout.titles.iter().map(|title| text(title).unwrap_or_default()).collect();
        texts[0] = texts[0].trim_matches(PADDING).to_owned();
        texts
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Line<'_>> {
        let written = escape_cell(name.trim());
        let last_part = written.rsplit('|').next().unwrap_or_default().trim_matches(PADDING);
        let is_likely = |line: &&Line| {
            line.text.contains(&written)
                && line.text.split('|').any(|part| part.trim_matches(PADDING) == last_part)
        };
        self.rows.iter().filter(is_likely).find(|line| self.texts(line)[0] == name.trim())
    }

    /// A new row from texts in the order of our own titles.
    pub(crate) fn new_row(&self, texts: &[&str]) -> String {
        let mut cells = vec![String::new(); self.head.header.cells.len()];
        for (title, text) in self.layout.titles.iter().zip(texts) {
            if let Some(index) = self.index_of(title) {
                cells[index] = escape_cell(text);
            }
        }
        format!("| {} |\n", cells.join(" | "))
    }
}

impl StateDocument {
    pub(crate) fn grid<'a>(&'a self, layout: &'a Layout) -> Option<Grid<'a>> {
        let lines = self.visible_lines(self.section(layout.section)?);
        let mut lines = lines.filter(|line| !line.text.trim().is_empty()).peekable();
        let mut grid = loop {
            let (header, rule) = (lines.next()?, lines.peek()?);
            let head_text = &self.as_str()[header.start..rule.end()];
            let head = header.text.contains('|').then(|| Document::parse(head_text).tables().pop());
            if let Some(head) =
                head.flatten().filter(|head| head.column(layout.titles[0]).is_some())
            {
                let (start, end) = (header.start, lines.next()?.next);
                break Grid { layout, head, head_text, start, rows: Vec::new(), end };
            }
        };
        // A note between two rows is passed over; a heading or another table's rule ends this one.
        for line in lines.take_while(|line| !line.text.starts_with('#')) {
            let is_adjacent = line.start == grid.end && !line.text.starts_with("- ");
            if is_only_marks(line.text) && line.text.contains('|') && line.text.contains("--") {
                grid.rows.pop_if(|header| header.next == line.start);
                break;
            } else if line.text.trim_start().starts_with('|')
                || is_adjacent && line.text.contains('|')
            {
                grid.rows.push(line);
                grid.end = line.next;
            }
        }
        let after_head = self.lines_in(grid.start + grid.head_text.len()..grid.end).next();
        grid.end = grid.rows.last().or(after_head.as_ref()).map_or(grid.end, |line| line.next);
        Some(grid)
    }

    pub(crate) fn ensure_table(&mut self, layout: &Layout) {
        if self.grid(layout).is_none() {
            self.append(layout.section, &layout.head());
        }
    }

    /// Sets one cell of the row called `name`, and says whether there is such a row.
    pub(crate) fn set_table_cell(
        &mut self,
        layout: &Layout,
        name: &str,
        title: &str,
        text: &str,
    ) -> bool {
        let Some(grid) = self.grid(layout) else { return false };
        let Some(line) = grid.find(name) else { return false };
        let (Some(index), Some(row)) = (grid.index_of(title), grid.parse(line)) else {
            return true;
        };
        let (range, with) = match row.cells.get(index) {
            Some(cell) => {
                (line.start + cell.range.start..line.start + cell.range.end, escape_cell(text))
            }
            None => {
                let content = line.text.trim_end();
                let closer = if content.ends_with('|') { "" } else { " |" };
                let (end, gaps) =
                    (line.start + content.len(), "  |".repeat(index - row.cells.len()));
                (end..end, format!("{closer}{gaps} {} |", escape_cell(text)))
            }
        };
        self.splice(range, &with);
        true
    }

    pub(crate) fn add_table_row(&mut self, layout: &Layout, texts: &[&str]) {
        self.ensure_table(layout);
        if let Some((at, row)) = self.grid(layout).map(|grid| (grid.end, grid.new_row(texts))) {
            self.insert_lines(at, &row);
        }
    }
}

fn is_only_marks(line: &str) -> bool {
    line.chars().all(|next| matches!(next, '|' | '-' | ':' | ' ' | '\t'))
}
