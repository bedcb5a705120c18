//! Joins two lanes' copies of the files that every story writes.

use std::collections::HashMap;

use automator_text::Text;
use automator_text::yaml::{self, Entry};
use automator_truth::bmad::{Board, Row};
use camino::Utf8Path;

use crate::Copies;

const ROWS: &str = "development_status";

/// The landed board, with the lane's changes. Where both changed one value, or a copy is
/// unreadable, the landed one stands.
pub(super) fn board(path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
    let [base, lane, mut text] = [copies.base, copies.lane, copies.landed].map(Text::decode);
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
            (Some(was), Some(is)) if was == is && *is != status => {
                Board::set_status_in(&mut text, key, status)
            }
            (None, None) => yaml::set(&mut text, &[ROWS, key], status),
            _ => Ok(()),
        };
    }
    join_sections(base.as_str(), lane.as_str(), &mut text);
    text.encode()
}

fn rows(board: &Board) -> impl Iterator<Item = (&str, &str)> {
    let epics = board.epics().iter().filter_map(|row| row.epic.as_deref());
    let retrospectives = epics.filter_map(|epic| board.retrospective(epic));
    let all = board.stories().iter().chain(board.epics()).chain(retrospectives);
    all.map(|row: &Row| (row.key.as_str(), row.written.as_str()))
}

/// Takes over what the lane did beside the rows, such as a retrospective's `action_items`.
fn join_sections(base: &str, lane: &str, text: &mut Text) {
    let before = yaml::scan(base);
    let whole = |text: &str, entry: &Entry| block(text, entry, "");
    for entry in yaml::scan(lane).iter().filter(|entry| !entry.key.eq_ignore_ascii_case(ROWS)) {
        let was = before.iter().find(|old| old.key == entry.key);
        let (old, new) = (was.map(|was| whole(base, was)), whole(lane, entry));
        if old.as_ref() == Some(&new) {
            continue;
        }
        let landed = text.as_str();
        let (range, with) = match yaml::scan(landed).iter().find(|is| is.key == entry.key) {
            None if was.is_none() => (landed.len()..landed.len(), new),
            Some(is) if old == Some(whole(landed, is)) => (is.range.clone(), new),
            Some(is) if !is.items.is_empty() => {
                let known = was.into_iter().flat_map(|was| &was.items).map(|it| whole(base, it));
                let known: Vec<_> =
                    known.chain(is.items.iter().map(|it| whole(landed, it))).collect();
                let added = entry.items.iter().filter(|item| !known.contains(&whole(lane, item)));
                let margin = &landed[is.items[0].range.start..is.items[0].key_range.start];
                (is.range.end..is.range.end, added.map(|item| block(lane, item, margin)).collect())
            }
            _ => continue,
        };
        let gap = line_end_after(&landed[..range.start]);
        if !with.is_empty() {
            text.replace(range, &format!("{gap}{with}"));
        }
    }
}

/// An entry's lines, moved to another margin and each ended by `\n`.
fn block(text: &str, entry: &Entry, margin: &str) -> String {
    let own = &text[entry.range.start..entry.key_range.start];
    let lines = text[entry.range.clone()].lines();
    lines.map(|line| format!("{margin}{}\n", line.strip_prefix(own).unwrap_or(line))).collect()
}

fn line_end_after(text: &str) -> &'static str {
    if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }
}

/// The landed log, with the lines that the lane rewrote in their place and its new ones at the end.
pub(super) fn appended(copies: &Copies<'_>) -> Vec<u8> {
    let [base, lane, mut text] = [copies.base, copies.lane, copies.landed].map(Text::decode);
    let [old, new] = [&base, &lane].map(|text| text.as_str().lines().collect::<Vec<_>>());
    let (old, mut new) = differing(&old, &new);
    let landed: Vec<_> = automator_text::lines(text.as_str()).collect();
    let place = |wanted: &[&str]| {
        let mut runs = landed.windows(wanted.len().max(1));
        let run = runs.find(|run| run.iter().map(|line| line.text).eq(wanted.iter().copied()))?;
        Some(run.first()?.start..run.last()?.next)
    };
    let joined = |lines: &[&str]| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
    if let Some(range) = place(old) {
        text.replace(range, &joined(new));
        return text.encode();
    }
    if base.as_str().is_empty() {
        // Both began the file, each with its title.
        let is_title = |line: &str| line.trim().is_empty() || line.starts_with("# ");
        let same = new.iter().zip(&landed).take_while(|(a, b)| **a == b.text && is_title(a));
        new = &new[same.count()..];
    }
    let is_new = |line: &&str| line.trim().is_empty() || !old.contains(line);
    let added: Vec<&str> = new.iter().copied().filter(is_new).collect();
    if !added.is_empty() && place(&added).is_none() {
        let (end, gap) = (text.as_str().len(), line_end_after(text.as_str()));
        text.replace(end..end, &format!("{gap}{}", joined(&added)));
    }
    text.encode()
}

/// Both lists without their common start and end.
fn differing<'a>(old: &'a [&'a str], new: &'a [&'a str]) -> (&'a [&'a str], &'a [&'a str]) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (&old[..old.len() - end], &new[..new.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(join: fn(&Copies<'_>) -> Vec<u8>, cases: &[[&str; 4]]) {
        for case in cases {
            for end in ["\n", "\r\n"] {
                let [base, lane, landed, wanted] = case.map(|text| text.replace('\n', end));
                let copies = Copies::new(base.as_bytes(), lane.as_bytes(), landed.as_bytes());
                assert_eq!(String::from_utf8_lossy(&join(&copies)), wanted);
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
        ];
        for case in cases {
            let [lane, landed, wanted] = case.map(|(one, two, rest)| board(one, two, rest));
            check(
                |copies| super::board("board".into(), copies),
                &[[&base, &lane, &landed, &wanted]],
            );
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
}
