//! Which groups wait for which. A group waits only for earlier ones, so there is never a cycle.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use automator_text::Diagnostic;
use regex::Regex;
use serde_json::Value;

use super::{Dialect, Group};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static STORY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:user story\s*|US)(\d+)"));
/// A user story, a phase or a task of Spec Kit.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:user story\s*|US)(\d+)|\bphase\s+(\d+(?:\.\d+)*)|\b(T\d+[a-z]?)\b")
});
/// What follows a dash is a remark, such as "may integrate with US1".
static NEEDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(?:depends(?: only)? on|requires|after|blocked by)\b(.*?)(?: [-–—] |$)")
});
static DEPENDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[_*]Depends:([^_*\n]*)"));

/// Fills in what each group waits for, and gives what could not be followed.
pub(super) fn settle(dialect: Dialect, text: &str, groups: &mut [Group]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let is_parallel = |group: &Group| match dialect {
        Dialect::SpecKit => STORY.is_match(&group.heading),
        Dialect::Kiro => group.heading.contains("(P)"),
        Dialect::OpenSpec | Dialect::Plain => false,
    };
    let mut by_place = by_place(&groups.iter().map(is_parallel).collect::<Vec<_>>());
    let mut named = Vec::new();
    match dialect {
        Dialect::SpecKit => named = needs_in_prose(text, groups),
        Dialect::Kiro => {
            named = depends_notes(text, groups, &mut warnings);
            if let Some(waves) = waves(text, groups, &mut warnings) {
                by_place = by_waves(&waves, &mut named);
            }
        }
        Dialect::OpenSpec | Dialect::Plain => {}
    }

    let mut declared = vec![BTreeSet::new(); groups.len()];
    for (waiting, needed) in named {
        if needed < waiting {
            declared[waiting].insert(needed);
        } else if needed > waiting && groups[waiting].has_work() && groups[needed].has_work() {
            let (waiting, needed) = (&groups[waiting], &groups[needed]);
            let cause = format!(
                "{} is said to need {}, which stands after it, and is run first all the same",
                waiting.id, needed.id
            );
            let problem = Diagnostic::new(cause).at(text, waiting.section.start);
            warnings.push(problem.with_hint("put the groups in the order in which to do them"));
        }
    }
    let ids: Vec<String> = groups.iter().map(|group| group.id.clone()).collect();
    for ((group, declared), by_place) in groups.iter_mut().zip(declared).zip(by_place) {
        let assumed = by_place.into_iter().filter(|at| !declared.contains(at));
        group.assumed = assumed.map(|at| ids[at].clone()).collect();
        group.declared = declared.into_iter().map(|at| ids[at].clone()).collect();
    }
    warnings
}

/// Parallel groups in a row wait for the group before them, and the next one waits for them all.
fn by_place(is_parallel: &[bool]) -> Vec<Vec<usize>> {
    let (mut last, mut beside) = (None, Vec::new());
    let mut needs = Vec::new();
    for (at, is_parallel) in is_parallel.iter().enumerate() {
        if *is_parallel {
            needs.push(Vec::from_iter(last));
            beside.push(at);
        } else {
            needs.push(if beside.is_empty() { Vec::from_iter(last) } else { beside.split_off(0) });
            last = Some(at);
        }
    }
    needs
}

/// The group of each numbered box.
fn owners(groups: &[Group]) -> HashMap<&str, usize> {
    let mut owners = HashMap::new();
    for (at, group) in groups.iter().enumerate() {
        owners.extend(group.boxes.iter().filter_map(|it| Some((it.number()?, at))));
    }
    owners
}

/// Spec Kit says in prose that a task, a story or a phase needs another. Each pair is a group and
/// one that it needs.
fn needs_in_prose(text: &str, groups: &[Group]) -> Vec<(usize, usize)> {
    let owners = owners(groups);
    let story_of = |group: &Group| STORY.captures(&group.heading).map(|found| found[1].to_owned());
    let stories: HashMap<String, usize> =
        groups.iter().enumerate().rev().filter_map(|(at, it)| Some((story_of(it)?, at))).collect();
    let named = |words: &str| -> Vec<usize> {
        let group = |name: regex::Captures<'_>| match (name.get(1), name.get(2), name.get(3)) {
            (Some(story), ..) => stories.get(story.as_str()).copied(),
            (_, Some(phase), _) => groups.iter().position(|it| it.id == phase.as_str()),
            (.., task) => owners.get(task?.as_str()).copied(),
        };
        NAME.captures_iter(words).filter_map(group).collect()
    };
    let mut pairs = Vec::new();
    for line in text.lines() {
        let Some(found) = NEEDS.captures(line) else { continue };
        let before = &line[..found.get(0).map_or(0, |whole| whole.start())];
        if let Some(&waiting) = named(before).first() {
            // Prose also says what comes later, as in "after T003, begin T020".
            let earlier = named(&found[1]).into_iter().filter(|needed| *needed < waiting);
            pairs.extend(earlier.map(|needed| (waiting, needed)));
        }
    }
    pairs
}

/// cc-sdd's `_Depends: 1.2, 2.1_`.
fn depends_notes(
    text: &str,
    groups: &[Group],
    warnings: &mut Vec<Diagnostic>,
) -> Vec<(usize, usize)> {
    let (owners, mut pairs) = (owners(groups), Vec::new());
    for (waiting, group) in groups.iter().enumerate() {
        for note in DEPENDS.captures_iter(&text[group.section.clone()]) {
            let numbers = note[1].split(|c: char| !c.is_ascii_digit() && c != '.');
            for number in numbers.map(|it| it.trim_matches('.')).filter(|it| !it.is_empty()) {
                let by_id = || groups.iter().position(|it| it.id == number);
                match owners.get(number).copied().or_else(by_id) {
                    Some(needed) => pairs.push((waiting, needed)),
                    None if group.has_work() => warnings.push(
                        Diagnostic::new(format!("`_Depends:` names {number}, which is no task"))
                            .at(text, group.section.start + note.get(0).map_or(0, |it| it.start()))
                            .with_hint("correct it; the order of the file holds meanwhile"),
                    ),
                    None => {}
                }
            }
        }
    }
    pairs
}

/// The first and the last of Kiro's waves in which each group has a task.
fn waves(
    text: &str,
    groups: &[Group],
    warnings: &mut Vec<Diagnostic>,
) -> Option<Vec<Option<RangeInclusive<usize>>>> {
    let start = text[..text.rfind("\"waves\"")?].rfind('{')?;
    let mut give_up = |cause: String| {
        let problem = Diagnostic::new(format!("the waves are not followed: {cause}"));
        warnings.push(
            problem
                .at(text, start)
                .with_hint("correct them; the order of the file holds meanwhile"),
        );
        None
    };
    let graph = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>().next();
    let Some(waves) = graph.and_then(|graph| graph.ok()?["waves"].as_array().cloned()) else {
        return give_up("they are not valid JSON".to_owned());
    };
    let (owners, mut spans) = (owners(groups), vec![None::<RangeInclusive<usize>>; groups.len()]);
    for (wave, tasks) in waves.iter().map(|wave| wave["tasks"].as_array()).enumerate() {
        for task in tasks.into_iter().flatten() {
            let number = task.as_str().map_or_else(|| task.to_string(), str::to_owned);
            let Some(&owner) = owners.get(number.as_str()) else {
                return give_up(format!("there is no task {number}"));
            };
            spans[owner] = Some(spans[owner].as_ref().map_or(wave, |span| *span.start())..=wave);
        }
    }
    Some(spans)
}

/// A group needs each earlier one that has a task in an earlier wave. One that is in no wave, as a
/// checkpoint often is, keeps its place between all before it and all after it.
fn by_waves(
    spans: &[Option<RangeInclusive<usize>>],
    named: &mut Vec<(usize, usize)>,
) -> Vec<Vec<usize>> {
    for (waiting, own) in spans.iter().enumerate() {
        for (needed, other) in spans.iter().enumerate() {
            let Some((own, other)) = own.as_ref().zip(other.as_ref()) else { continue };
            let is_wholly_before = other.end() < own.start();
            if is_wholly_before || (needed < waiting && other.start() < own.end()) {
                named.push((waiting, needed));
            }
        }
    }
    by_place(&spans.iter().map(Option::is_some).collect::<Vec<_>>())
}
