//! `parse-story-range`: positions in a list of stories, counted from 1.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::args::Args;
use crate::call::Call;
use crate::reply::{Answer, Reply, error, ok};

const MAX_TOTAL: i64 = 1_000_000;

pub(crate) fn parse(_: &Call, args: Args) -> Answer {
    let total = args.number::<i64>("--total")?.filter(|total| (1..=MAX_TOTAL).contains(total));
    let given = args.value("--input").zip(total.and_then(|total| usize::try_from(total).ok()));
    let (input, total) = given.ok_or_else(|| Reply::error("missing_input_or_total"))?;
    let ids: Vec<_> =
        args.value("--ids").iter().flat_map(|ids| ids.split(',')).map(str::trim).collect();
    let refusal = |token: &str| Reply::failure(error("invalid_range").with("token", token));
    let mut indices = BTreeSet::new();
    for token in input.split(',').map(str::trim).filter(|token| !token.is_empty()) {
        indices.extend(positions(token, total, &ids).ok_or_else(|| refusal(token))?);
    }
    if indices.is_empty() {
        return Err(refusal(input));
    }
    let named: Vec<&str> = indices.iter().filter_map(|index| ids.get(index - 1).copied()).collect();
    ok! {"indices": Vec::from_iter(indices.clone()), "storyIds": named, "count": indices.len()}
}

fn positions(token: &str, total: usize, ids: &[&str]) -> Option<RangeInclusive<usize>> {
    if token.eq_ignore_ascii_case("all") {
        return Some(1..=total);
    }
    let position = |word: &str| {
        let by_id = || ids.iter().position(|id| id.eq_ignore_ascii_case(word.trim()));
        word.trim().parse().ok().or_else(|| Some(by_id()? + 1))
    };
    let pair = || token.split_once('-').and_then(|(one, other)| position(one).zip(position(other)));
    let (one, other) = position(token).map(|only| (only, only)).or_else(pair)?;
    Some(one.min(other).max(1)..=one.max(other).min(total)).filter(|range| !range.is_empty())
}
