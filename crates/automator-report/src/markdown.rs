//! The report as markdown, for a pull request, a chat or a mail.

use automator_orchestrator::{Report, one_line, printable};
use jiff::tz::TimeZone;

use crate::attention::Entry;
use crate::outline::{Block, Column, Detail, outline};

const CUT: &str = "The rest does not fit here. `story-automator report` shows all of it.\n";

/// The report as GitHub-flavoured markdown.
pub fn markdown(report: &Report, zone: &TimeZone) -> String {
    blocks(report, zone, Detail::Full).join("\n\n") + "\n"
}

/// The [`markdown`] in at most `bytes`, as for a pull request. Where it is longer, the finished
/// items lose their files and proofs, and then the end is cut off, which matters least.
pub fn markdown_within(report: &Report, zone: &TimeZone, bytes: usize) -> String {
    let whole = markdown(report, zone);
    if whole.len() <= bytes {
        return whole;
    }
    let (mut text, room) = (String::new(), bytes.saturating_sub(CUT.len() + 1));
    for block in blocks(report, zone, Detail::Brief) {
        if text.len() + block.len() + 2 <= room {
            text.extend([&block, "\n\n"]);
            continue;
        }
        // A list may end at any line, but a fence must not stay open.
        for line in block.lines().filter(|_| !block.starts_with("```")) {
            if text.len() + line.len() + 1 > room {
                break;
            }
            text.extend([line, "\n"]);
        }
        text.push('\n');
        break;
    }
    if text.len() + CUT.len() <= bytes { text + CUT } else { String::new() }
}

fn blocks(report: &Report, zone: &TimeZone, detail: Detail) -> Vec<String> {
    outline(report, zone, detail).into_iter().map(dress).collect()
}

fn dress(block: Block) -> String {
    match block {
        Block::Title(title) => format!("# {}", escaped(&title)),
        Block::Verdict(_, word, tally) => format!("**{word}**: {tally}"),
        Block::Heading(heading) => format!("## {heading}"),
        Block::Item { name, facts, .. } => {
            let text = format!("### {}\n\n{}", escaped(&name), escaped(&facts.join(" · ")));
            text.trim_end().to_owned()
        }
        Block::Group(group) => {
            format!("### {}\n\n{}", group.title, lines(group.entries.iter().map(entry)))
        }
        Block::Text(text) => escaped(&text),
        Block::Quote(text) => fenced("text", printable(&text).trim_end()),
        Block::List(entries) => lines(entries.iter().map(|entry| format!("- {}", escaped(entry)))),
        Block::Commands(commands) => fenced("sh", &lines(commands.iter().map(|one| one_line(one)))),
        Block::Table { columns, rows } => table(columns, &rows),
    }
}

fn entry(entry: &Entry) -> String {
    match entry.id.as_str() {
        "" => format!("- {}", escaped(&entry.words())),
        id => format!("- **{}**: {}", escaped(id), escaped(&entry.words())),
    }
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

fn table(columns: &[Column], rows: &[Vec<String>]) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = |column: &Column| if matches!(column, Column::Figure(_)) { "--:" } else { "---" };
    let cell = |(text, column): (&String, &Column)| match column {
        Column::Command(_) if !text.is_empty() && !text.contains(['`', '|']) => {
            format!("`{}`", one_line(text))
        }
        _ => escaped(text),
    };
    let head = [
        columns.iter().map(|column| column.title().to_owned()).collect(),
        columns.iter().map(|column| rule(column).to_owned()).collect(),
    ];
    let body = rows.iter().map(|row| row.iter().zip(columns).map(cell).collect());
    lines(head.into_iter().chain(body).map(line))
}

/// One line in which nothing is markup, wherever it stands.
fn escaped(text: &str) -> String {
    let text = one_line(text);
    // `-`, `+`, `1.` and `1)` make a list at the start of a line.
    let marker = text.find(|c: char| !c.is_ascii_digit()).filter(|&at| match &text[at..] {
        rest if at == 0 => rest.starts_with(['-', '+', '=']),
        rest => rest.starts_with(". ") || rest.starts_with(") "),
    });
    let mut safe = String::with_capacity(text.len());
    for (at, next) in text.char_indices() {
        if "\\`*_[]<>|#~&".contains(next) || marker == Some(at) {
            safe.push('\\');
        }
        safe.push(next);
        // GitHub would notify whoever has the name that follows, as in `@types/node`.
        if next == '@' && !text[..at].ends_with(char::is_alphanumeric) {
            safe.push_str("<!-- -->");
        }
    }
    safe
}

/// The fence is longer than any run of backticks inside it.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
