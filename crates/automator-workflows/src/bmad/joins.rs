//! Joins two lanes' copies of the files that every story writes.

use automator_text::Text;
use automator_truth::bmad::{Board, Row};
use camino::Utf8Path;

use crate::Copies;

/// The landed board, with the rows that the lane moved. If a copy is unreadable the landed one stands.
pub(super) fn board(path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
    let parse = |bytes| Board::parse(path, Text::decode(bytes).as_str());
    let (Ok(base), Ok(lane)) = (parse(copies.base), parse(copies.lane)) else {
        return copies.landed.to_vec();
    };
    let stories = lane.stories().iter().map(|row| (row, base.story(&row.key)));
    let epics = lane.epics().iter().filter_map(|row| row.epic.as_deref()).flat_map(|epic| {
        [(lane.epic(epic), base.epic(epic)), (lane.retrospective(epic), base.retrospective(epic))]
    });
    let moved = stories.chain(epics.filter_map(|(row, was)| Some((row?, was)))).filter(
        |(row, was): &(&Row, Option<&Row>)| was.is_some_and(|was| was.written != row.written),
    );
    let mut text = Text::decode(copies.landed);
    for (row, _) in moved {
        // A row that someone has removed since stays removed.
        let _ = Board::set_status_in(&mut text, &row.key, &row.written);
    }
    text.encode()
}

/// The landed log, with what the lane added to the end or put in between.
pub(super) fn appended(copies: &Copies<'_>) -> Vec<u8> {
    let lines = |bytes| <[u8]>::split_inclusive(bytes, |byte| *byte == b'\n');
    let mut old = lines(copies.base).peekable();
    let added: Vec<u8> = lines(copies.lane)
        .filter(|line| old.next_if_eq(line).is_none())
        .flatten()
        .copied()
        .collect();
    let is_there = added.is_empty() || copies.landed.windows(added.len()).any(|part| part == added);
    let gap: &[u8] =
        if copies.landed.last().is_none_or(|last| *last == b'\n') { b"" } else { b"\n" };
    if is_there { copies.landed.to_vec() } else { [copies.landed, gap, &added].concat() }
}
