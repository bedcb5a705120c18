//! The report for a terminal. It reads as well without its styles.

use anstyle::{AnsiColor, Style};
use automator_orchestrator::{Report, one_line, printable, shortened};
use jiff::tz::TimeZone;
use unicode_width::UnicodeWidthStr;

use crate::attention::Entry;
use crate::outline::{Block, Column, Detail, Tone, outline};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const COMMAND: Style = AnsiColor::Cyan.on_default();
/// For each cell but the last of its row.
const WIDEST_CELL: usize = 44;

/// The pieces of one line, each with its style.
pub type StyledLine = Vec<(Style, String)>;

/// The report's lines. The caller decides whether to use their styles.
pub fn terminal(report: &Report, zone: &TimeZone) -> Vec<StyledLine> {
    let (mut lines, mut indent) = (Vec::new(), "");
    for block in outline(report, zone, Detail::Full) {
        let (own, below) = match block {
            Block::Heading(_) => ("", "  "),
            Block::Group(_) => ("  ", "  "),
            Block::Item { .. } => ("  ", "      "),
            _ => (indent, indent),
        };
        for mut line in dress(block, indent.len() > 2) {
            if !line.is_empty() {
                line.insert(0, (PLAIN, own.to_owned()));
            }
            lines.push(line);
        }
        indent = below;
    }
    lines
}

fn dress(block: Block, is_within_item: bool) -> Vec<StyledLine> {
    let each = |style: Style, texts: &[String]| {
        texts.iter().map(|text| vec![(style, one_line(text))]).collect()
    };
    match block {
        Block::Title(title) => each(BOLD, &[title]),
        Block::Verdict(tone, word, tally) => {
            vec![vec![(look(tone).0.bold(), word.to_owned()), (PLAIN, format!(": {tally}"))]]
        }
        Block::Heading(heading) => vec![Vec::new(), vec![(BOLD.underline(), heading.to_owned())]],
        Block::Item { tone, name, facts } => {
            let (style, mark) = look(tone);
            let mut line = vec![(style.bold(), format!("{mark} ")), (BOLD, one_line(&name))];
            line.extend(facts.iter().map(|fact| (PLAIN, format!(" · {}", one_line(fact)))));
            vec![line]
        }
        Block::Group(group) => {
            let title = vec![(BOLD, group.title.to_owned())];
            [title].into_iter().chain(group.entries.iter().map(entry)).collect()
        }
        Block::Text(text) => each(DIM, &[text]),
        Block::Quote(text) => {
            let line = |line: &str| vec![(DIM, "│ ".to_owned()), (PLAIN, line.to_owned())];
            printable(&text).trim_end().lines().map(line).collect()
        }
        Block::List(entries) => each(PLAIN, &entries),
        Block::Commands(commands) => each(COMMAND, &commands),
        Block::Table { columns, rows } => table(columns, &rows, is_within_item),
    }
}

fn entry(entry: &Entry) -> StyledLine {
    let id = if entry.id.is_empty() { String::new() } else { one_line(&entry.id) + ": " };
    let is_grave = matches!(entry.grade, Some("high" | "critical"));
    let style = if is_grave { AnsiColor::Red.on_default() } else { PLAIN };
    vec![(DIM, format!("    {id}")), (style, one_line(&entry.words()))]
}

fn look(tone: Tone) -> (Style, char) {
    match tone {
        Tone::Good => (AnsiColor::Green.on_default(), '✓'),
        Tone::Warning => (AnsiColor::Yellow.on_default(), '?'),
        Tone::Plain => (PLAIN, '-'),
    }
}

/// An item's table is a detail: it is dim, and has no header.
fn table(columns: &[Column], rows: &[Vec<String>], is_detail: bool) -> Vec<StyledLine> {
    let clean = |(index, cell): (usize, &String)| match one_line(cell) {
        cell if index + 1 < columns.len() => shortened(&cell, WIDEST_CELL),
        cell => cell,
    };
    let header = columns.iter().map(|column| column.title().to_uppercase()).collect();
    let body = rows.iter().map(|row| row.iter().enumerate().map(clean).collect());
    let rows: Vec<Vec<String>> = (!is_detail).then_some(header).into_iter().chain(body).collect();
    let width = |index: usize| rows.iter().map(|row| row[index].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns.len()).map(width).collect();
    let line = |(number, row): (usize, &Vec<String>)| {
        let (mut line, mut gap) = (StyledLine::new(), 0);
        for ((cell, column), width) in row.iter().zip(columns).zip(&widths) {
            let (spare, is_figure) = (width - cell.width(), matches!(column, Column::Figure(_)));
            let style = match column {
                _ if is_detail || number == 0 => DIM,
                Column::Command(_) => COMMAND,
                _ => PLAIN,
            };
            gap += if is_figure { spare } else { 0 };
            if !cell.is_empty() {
                line.push((style, " ".repeat(std::mem::take(&mut gap)) + cell));
            }
            gap += if is_figure { 2 } else { spare + 2 };
        }
        line
    };
    rows.iter().enumerate().map(line).collect()
}
