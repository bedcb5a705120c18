//! The entries under a title, whether they are a list, a table or a paragraph.

use automator_text::Line;
use automator_text::markdown::{Document, Table};

const EMPHASIS: [char; 3] = ['*', '_', '`'];
/// A title with one of these words looks back at earlier entries.
const LOOKS_BACK: [&str; 6] = [" from ", "follow", "previous", "fixed", "resolved", "status"];
const TEXT_COLUMNS: [&str; 6] = ["action", "action item", "description", "issue", "risk", "item"];

/// Each entry under a heading or a label that starts with one of `titles`, which are in lower case.
pub(super) fn under(document: &Document<'_>, titles: &[&str]) -> Vec<String> {
    let is_wanted = |title: &str| {
        is_titled(title, titles) && !LOOKS_BACK.iter().any(|it| title.to_lowercase().contains(it))
    };
    let (mut entries, tables, mut read_to) = (Vec::new(), document.tables(), 0);
    for heading in document.headings() {
        if heading.range.start < read_to || !is_wanted(heading.title) {
            continue;
        }
        let is_inside = |table: &&Table| heading.section.contains(&table.header.range.start);
        let rows: Vec<_> = tables.iter().filter(is_inside).flat_map(rows).collect();
        let lines = document.lines_in(heading.section.clone());
        entries.extend(if rows.is_empty() { list_or_paragraph("", lines) } else { rows });
        read_to = heading.section.end;
    }
    let lines = document.lines();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.text.starts_with('#')) {
        let words = bullet(line.text).unwrap_or(line.text).trim();
        let is_bold = words.starts_with("**") && words.ends_with("**");
        let Some((label, rest)) = words.split_once(':').or(is_bold.then_some((words, ""))) else {
            continue;
        };
        if label.split_whitespace().count() <= 4 && is_wanted(label) {
            let rest = rest.strip_prefix("**").unwrap_or(rest).trim();
            entries.extend(list_or_paragraph(rest, below_label(line, &lines[at + 1..])));
        }
    }
    entries.retain(|entry| !says_none(entry));
    entries
}

/// Whether a title starts with one of these, past any numbering, emoji and emphasis.
pub(super) fn is_titled(title: &str, titles: &[&str]) -> bool {
    let title = title.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    titles.iter().any(|words| title.starts_with(words))
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The words of a list's item.
pub(super) fn bullet(line: &str) -> Option<&str> {
    let (mark, words) = line.trim_start().split_once([' ', '\t'])?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u16>().is_ok());
    (is_number || matches!(mark, "-" | "*" | "+")).then(|| words.trim())
}

/// An item's first line with the lines that it wraps onto.
pub(super) fn with_wrapped(first: &str, below: &[Line<'_>]) -> String {
    let goes_on =
        |text: &&str| indent(text) > 0 && !text.trim().is_empty() && bullet(text).is_none();
    let wrapped = below.iter().map(|line| line.text).take_while(goes_on).map(str::trim);
    std::iter::once(first).chain(wrapped).collect::<Vec<_>>().join(" ")
}

/// A label owns what is nested under it, and unless it is a list's item, the list that follows it.
fn below_label<'a, 'text>(label: &Line<'_>, below: &'a [Line<'text>]) -> &'a [Line<'text>] {
    let owns_list = bullet(label.text).is_none();
    let is_owned = |line: &&Line<'_>| {
        line.text.trim().is_empty()
            || indent(line.text) > indent(label.text)
            || owns_list && bullet(line.text).is_some()
    };
    let is_bare = label.text.trim_end().trim_end_matches(EMPHASIS).ends_with(':')
        || !label.text.contains(':');
    let is_prose =
        |line: &&Line<'_>| owns_list && is_bare && line.text.starts_with(char::is_alphanumeric);
    let prose = below.iter().take_while(is_prose).count();
    &below[..below.iter().take_while(is_owned).count().max(prose)]
}

/// The outermost items that are not ticked, or without a list, all the words as one entry.
fn list_or_paragraph(lead: &str, lines: &[Line<'_>]) -> Vec<String> {
    let items = lines.iter().enumerate().filter(|(_, line)| bullet(line.text).is_some());
    let Some(outermost) = items.clone().map(|(_, line)| indent(line.text)).min() else {
        let prose = lines.iter().map(|line| line.text.trim()).filter(|it| !it.starts_with('#'));
        return vec![std::iter::once(lead).chain(prose).collect::<Vec<_>>().join(" ")];
    };
    let entry = |(at, line): (usize, &Line<'_>)| {
        let words = bullet(line.text).filter(|_| indent(line.text) == outermost)?;
        let is_ticked = words.starts_with("[x]") || words.starts_with("[X]");
        (!is_ticked).then(|| with_wrapped(words.trim_start_matches("[ ]"), &lines[at + 1..]))
    };
    std::iter::once(lead.to_owned()).chain(items.filter_map(entry)).collect()
}

/// Each row's words, after its grade as a tag.
fn rows(table: &Table) -> Vec<String> {
    let column = |titles: &[&str]| titles.iter().find_map(|title| table.column(title));
    let (text, grade) = (column(&TEXT_COLUMNS), column(&["severity", "priority"]));
    let mut entries = Vec::new();
    for cells in table.rows.iter().map(|row| &row.cells) {
        let longest = || cells.iter().max_by_key(|cell| cell.text.len());
        let Some(words) = text.and_then(|at| cells.get(at)).or_else(longest) else { continue };
        let grade = grade.and_then(|at| cells.get(at)).map(|it| it.text.trim_matches(EMPHASIS));
        let grade = grade.and_then(automator_core::FindingSeverity::from_word);
        let tag = grade.map(|grade| format!("[{}] ", grade.as_str())).unwrap_or_default();
        entries.push(tag + &words.text);
    }
    entries
}

/// "None. It is all covered" says none, and "None of it is covered" does not.
fn says_none(entry: &str) -> bool {
    const NONE: [&str; 6] =
        ["n/a", "no open question", "no action item", "no issue", "no known", "no residual"];
    let words = entry.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let has_exception = [" but ", " except ", " beyond "].iter().any(|it| words.contains(it));
    let is_none = words.starts_with("none") && !words.starts_with("none of")
        || NONE.iter().any(|none| words.starts_with(none));
    words.is_empty() || is_none && !has_exception
}
