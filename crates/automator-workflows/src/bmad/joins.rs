//! Joins two lanes' copies of the files that every story writes.

use std::collections::HashMap;

use automator_text::yaml::{self, Entry};
use automator_text::{Diagnostic, Text};
use automator_truth::bmad::{Board, Row};
use camino::Utf8Path;

use crate::Copies;
use crate::file_copy::decode;

const ROWS: &str = "development_status";

/// The landed board, with the lane's changes. Where a copy is unreadable, the landed one stands. So
/// it does where both changed one row, unless the lane has the story done: its code is then in.
pub(super) fn board(path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
    let [Ok(base), Ok(lane), Ok(mut text)] =
        [copies.base, copies.lane, copies.landed].map(|bytes| decode(path, bytes))
    else {
        return copies.landed.to_vec();
    };
    let [Ok(before), Ok(after), Ok(landed)] =
        [&base, &lane, &text].map(|text| Board::parse(path, text.as_str()))
    else {
        return copies.landed.to_vec();
    };
    let (before, landed): (HashMap<_, _>, HashMap<_, _>) =
        (rows(&before).collect(), rows(&landed).collect());
    for (key, status) in rows(&after) {
        // A row that cannot be written stays as it has landed.
        let _ = match (before.get(key), landed.get(key)) {
            (Some(was), Some(is))
                if *is != status && (was == is || (*was != status && status == "done")) =>
            {
                Board::set_status_in(&mut text, key, status)
            }
            (None, None) => add_row(&mut text, &lane, key, status),
            _ => Ok(()),
        };
    }
    join_sections(&base, &lane, &mut text);
    text.encode()
}

fn rows(board: &Board) -> impl Iterator<Item = (&str, &str)> {
    let epics = board.epics().iter().filter_map(|row| row.epic.as_deref());
    let retrospectives = epics.filter_map(|epic| board.retrospective(epic));
    let all = board.stories().iter().chain(board.epics()).chain(retrospectives);
    all.map(|row: &Row| (row.key.as_str(), row.written.as_str()))
}

fn add_row(text: &mut Text, lane: &Text, key: &str, status: &str) -> Result<(), Diagnostic> {
    yaml::set(text, &[ROWS, key], status)?;
    if !key.contains(char::REPLACEMENT_CHARACTER) {
        return Ok(());
    }
    // Only the lane's own line has the bytes that did not decode.
    let row = |text: &Text| {
        let mut sections = yaml::scan(text.as_str()).into_iter();
        let rows = sections.find(|section| section.key.eq_ignore_ascii_case(ROWS))?;
        rows.children.into_iter().find(|row| row.key == key)
    };
    if let Some((added, original)) = row(text).zip(row(lane)) {
        let lines = block(lane, &original, margin_of(text, &added));
        text.replace_lines(added.range, &lines);
    }
    Ok(())
}

/// Takes over what the lane did beside the rows, such as a retrospective's `action_items`.
fn join_sections(base: &Text, lane: &Text, text: &mut Text) {
    let (before, after) = (yaml::scan(base.as_str()), yaml::scan(lane.as_str()));
    let whole = |text: &Text, entry: &Entry| block(text, entry, "");
    for entry in after.iter().filter(|entry| !entry.key.eq_ignore_ascii_case(ROWS)) {
        let was = before.iter().find(|old| old.key == entry.key);
        let (old, new) = (was.map(|was| whole(base, was)), whole(lane, entry));
        if old.as_ref() == Some(&new) {
            continue;
        }
        let end = text.as_str().len();
        let (range, with) = match yaml::scan(text.as_str()).iter().find(|is| is.key == entry.key) {
            None if was.is_none() => (end..end, new),
            Some(is) if old == Some(whole(text, is)) => (is.range.clone(), new),
            Some(is) if !is.items.is_empty() => {
                let known = was.into_iter().flat_map(|was| &was.items).map(|it| whole(base, it));
                let known: Vec<_> =
                    known.chain(is.items.iter().map(|it| whole(text, it))).collect();
                let added = entry.items.iter().filter(|item| !known.contains(&whole(lane, item)));
                let margin = margin_of(text, &is.items[0]);
                (is.range.end..is.range.end, added.flat_map(|it| block(lane, it, margin)).collect())
            }
            _ => continue,
        };
        text.replace_lines(range, &with);
    }
}

fn margin_of<'a>(text: &'a Text, entry: &Entry) -> &'a str {
    &text.as_str()[entry.range.start..entry.key_range.start]
}

/// An entry's lines, moved to another margin.
fn block(text: &Text, entry: &Entry, margin: &str) -> Vec<Text> {
    let (own, mut lines) = (margin_of(text, entry), text.lines_in(entry.range.clone()));
    for line in &mut lines {
        let width = if line.as_str().starts_with(own) { own.len() } else { 0 };
        line.replace(0..width, margin);
    }
    lines
}

/// The landed log, with the lines that the lane rewrote in their place and its new ones at the end.
pub(crate) fn appended(_path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
    let [base, lane, mut text] = [copies.base, copies.lane, copies.landed].map(Text::decode);
    let [old, new, landed] = [&base, &lane, &text].map(|it| it.lines_in(0..it.as_str().len()));
    let (old, mut new) = differing(&old, &new);
    let places: Vec<_> = automator_text::lines(text.as_str()).collect();
    let place = |wanted: &[Text]| {
        let first = landed.windows(wanted.len().max(1)).position(|run| run == wanted)?;
        Some(places[first].start..places[first + wanted.len() - 1].next)
    };
    if let Some(range) = place(old) {
        text.replace_lines(range, new);
        return text.encode();
    }
    let is_blank = |line: &Text| line.as_str().trim().is_empty();
    if base.as_str().is_empty() {
        // Both began the file, each with its title.
        let is_title = |line: &Text| is_blank(line) || line.as_str().starts_with("# ");
        let same = new.iter().zip(&landed).take_while(|(a, b)| a == b && is_title(a));
        new = &new[same.count()..];
    }
    let added: Vec<_> =
        new.iter().filter(|it| is_blank(it) || !old.contains(it)).cloned().collect();
    if place(&added).is_none() {
        let end = text.as_str().len();
        text.replace_lines(end..end, &added);
    }
    text.encode()
}

/// Both lists without their common start and end.
fn differing<'a>(old: &'a [Text], new: &'a [Text]) -> (&'a [Text], &'a [Text]) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (&old[..old.len() - end], &new[..new.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The copies are saved as Latin-1, in which an `é` is a byte that is not UTF-8.
    fn check(join: crate::Join, cases: &[[&str; 4]]) {
        let saved = |text: String| text.chars().map(|it| it as u8).collect::<Vec<_>>();
        for case in cases {
            for end in ["\n", "\r\n"] {
                let [base, lane, landed, wanted] = case.map(|text| saved(text.replace('\n', end)));
                let joined = join("file".into(), &Copies::new(&base, &lane, &landed));
                assert_eq!(joined.escape_ascii().to_string(), wanted.escape_ascii().to_string());
            }
        }
    }

    #[test]
    fn a_board_keeps_the_changes_of_both_sides() {
        let board = |one, two, rest| format!("{ROWS}:\n  1-1-a: {one}\n  2-1-b: {two}\n{rest}");
        let base = board("backlog", "backlog", "");
        let cases = [
            [
                ("done", "backlog", ""),
                ("backlog", "done", "# mine\n"),
                ("done", "done", "# mine\n"),
            ],
            [("done", "review", ""), ("backlog", "done", ""), ("done", "done", "")],
            [("done", "backlog", ""), ("review", "done", ""), ("done", "done", "")],
            [
                ("done", "backlog", "  epic-3: backlog\n"),
                ("backlog", "done", ""),
                ("done", "done", "  epic-3: backlog\n"),
            ],
            [
                ("backlog", "backlog", "action_items:\n- id: a\n  owner: x\n"),
                ("backlog", "done", "action_items:\n  - id: b"),
                ("backlog", "done", "action_items:\n  - id: b\n  - id: a\n    owner: x\n"),
            ],
            [
                ("done", "backlog", "seen: 1\n"),
                ("backlog", "done", ""),
                ("done", "done", "seen: 1\n"),
            ],
            [
                ("done", "backlog", "  3-1-café: backlog\nseen: où\n"),
                ("backlog", "done", "# à moi\n"),
                ("done", "done", "  3-1-café: backlog\n# à moi\nseen: où\n"),
            ],
            [
                ("backlog", "backlog", "action_items:\n- id: é\n"),
                ("backlog", "done", "action_items:\n  - id: è\nlast: à\n"),
                ("backlog", "done", "action_items:\n  - id: è\n  - id: é\nlast: à\n"),
            ],
        ];
        for case in cases {
            let [lane, landed, wanted] = case.map(|(one, two, rest)| board(one, two, rest));
            check(super::board, &[[&base, &lane, &landed, &wanted]]);
        }
    }

    #[test]
    fn a_log_keeps_the_lines_of_both_sides_once() {
        check(
            appended,
            &[
                ["a\n", "a\nb\n", "a\nc", "a\nc\nb\n"],
                ["a\n", "a\nb\n", "a\nb\nc\n", "a\nb\nc\n"],
                ["a\nb\nc\n", "a\nB\nc\n", "a\nb\nc\nd\n", "a\nB\nc\nd\n"],
                ["a\nb\nc\n", "A\nb\nc\ne\n", "a\nb\nx\nc\n", "a\nb\nx\nc\nA\ne\n"],
                ["", "# Later\n\n- a\n", "# Later\n\n- b\n", "# Later\n\n- b\n- a\n"],
            ],
        );
    }

    #[test]
    fn a_log_keeps_the_stray_bytes_of_both_sides() {
        check(
            appended,
            &[
                ["a\n", "a\ncafé\n", "a\nb\n", "a\nb\ncafé\n"],
                ["à\n", "à\né\n", "à\nè\n", "à\nè\né\n"],
                ["à\nb\nç\n", "à\né\nç\n", "à\nb\nç\nù\n", "à\né\nç\nù\n"],
                ["é\n", "è\n", "é\nb\n", "è\nb\n"],
            ],
        );
    }
}
