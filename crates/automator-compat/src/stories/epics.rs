//! What the epics documents say.

use std::collections::HashSet;

use automator_text::{Diagnostic, markdown};
use automator_truth::bmad::{ComplexityRules, Config, EpicStory, Epics, StoryId};
use camino::Utf8Path;
use serde_json::{Value, json};

use super::keys::Story;
use super::name::{Name, place};
use super::sprint::Sprint;
use crate::args::Args;
use crate::artifacts::{artifacts, files_with};
use crate::call::Call;
use crate::files::{read_json, read_text};
use crate::json::object;
use crate::reply::{Answer, Reply, ok};

fn parse(file: &Utf8Path, text: &str) -> Result<Epics, Diagnostic> {
    let epics = Epics::parse(file, text, None);
    epics.warnings.first().cloned().map_or(Ok(epics), Err)
}

fn read(file: &Utf8Path) -> Result<Epics, Diagnostic> {
    parse(file, read_text(file)?.as_str())
}

/// The epic and the id of a story, which may go by a name such as `auth.2`.
fn identify(story: &EpicStory) -> Option<(String, String)> {
    let named = || Name::parse(story.key_prefix()).map(|name| (name.epic.to_owned(), name.id()));
    story.id.as_ref().map(|id| (id.epic().to_owned(), id.to_string())).or_else(named)
}

pub(crate) fn parse_epic(call: &Call, args: Args) -> Answer {
    let file = call.file(args.value("--file"), "epic_file_not_found")?;
    let text = read_text(&file)?;
    let epics = parse(&file, text.as_str())?;
    let (mut stories, mut warnings, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for story in &epics.stories {
        let Some((epic, id)) = identify(story).filter(|(_, id)| seen.insert(id.clone())) else {
            warnings.push(format!("line {}: this story has no id of its own", story.line));
            continue;
        };
        stories.push(object! {
            "epicNum": &epic,
            "epicTitle": epics.epic(&epic).map_or("", |epic| &epic.title),
            "storyNum": id.get(epic.len() + 1..).unwrap_or_default(),
            "storyId": &id,
            "title": &story.title,
        });
    }
    let headings = markdown::Document::parse(text.as_str()).headings();
    let title = headings.iter().find(|heading| heading.level == 1).map_or("", |it| it.title);
    let (count, given) = (stories.len(), args.value("--file").unwrap_or_default());
    let answer =
        object! {"ok": true, "epicTitle": title, "stories": stories, "count": count, "file": given};
    Ok(answer.with_some("warnings", Some(warnings).filter(|it| !it.is_empty())).into())
}

pub(crate) fn parse_story(call: &Call, args: Args) -> Answer {
    const MISSING: &str = "missing_epic_or_story";
    let id = args.value("--story").ok_or_else(|| Reply::error(MISSING))?;
    let epics = read(&call.file(args.value("--epic"), MISSING)?)?;
    let rules_file = call.file(args.value("--rules"), "rules_file_not_found")?;
    let story = epics.stories.iter().find(|it| identify(it).is_some_and(|(_, own)| own == id));
    let story = story.ok_or_else(|| Reply::error("story_not_found"))?;
    let complexity = ComplexityRules::read(&call.root, &rules_file)?.score_described(story);
    let high = read_json::<Value>(&rules_file)?["structural_rules"]["ac_count_high"].as_u64();
    let reasons: Vec<_> = complexity.reasons.iter().map(|it| old_reason(it, high)).collect();
    ok! {
        "storyId": id,
        "title": &story.title,
        "description": story.description.split_whitespace().collect::<Vec<_>>().join(" "),
        "acceptanceCriteria": story.criteria.clone(),
        "dependencies": story.dependencies.as_deref().unwrap_or_default(),
        "complexity": object! {"score": complexity.score, "level": json!(complexity.level), "reasons": reasons},
    }
}

/// The structural rules have no labels in the file, so callers know them by the old helper's.
fn old_reason(reason: &str, high_above: Option<u64>) -> String {
    let count = |unit| reason.strip_suffix(unit).and_then(|count| count.parse::<u64>().ok());
    match (count(" acceptance criteria"), count(" words")) {
        (Some(count), _) if high_above.is_some_and(|limit| (1..count).contains(&limit)) => {
            format!("High AC count ({count})")
        }
        (Some(count), _) => format!("Elevated AC count ({count})"),
        (_, Some(count)) => format!("Large story ({count} words)"),
        _ if reason == "Has dependencies" => "Has explicit dependencies".into(),
        _ => reason.into(),
    }
}

/// Whether the range reaches the last story of the epic in which it ends.
pub(crate) fn complete(call: &Call, args: Args) -> Answer {
    let epics = read(&call.file(args.value("--epic"), "epic_file_not_found")?)?;
    let stories: Vec<_> = epics.stories.iter().filter_map(identify).collect();
    let range = args.value("--range").unwrap_or_default().split(',').map(str::trim);
    let end = range.max_by_key(|id| (StoryId::parse(id), place(id))).and_then(Name::parse);
    let in_epic = stories.iter().filter(|(epic, _)| end.as_ref().is_some_and(|it| it.epic == epic));
    let last = in_epic.max_by_key(|(_, id)| place(id));
    let last = last.or_else(|| stories.iter().max_by_key(|(_, id)| StoryId::parse(id)));
    let (_, last) = last.ok_or_else(|| Reply::error("no_stories_found"))?;
    ok! {"epicComplete": end.is_some_and(|end| end.id() == *last), "maxEpicStory": last}
}

/// The stories of the project's epics documents, and of the epic's own file among the artifacts.
fn described(call: &Call, epic: &str) -> Result<Vec<EpicStory>, Diagnostic> {
    let sprint = Sprint::load(call).ok();
    let all =
        Epics::load(&call.root, &Config::load(&call.root)?, sprint.as_ref().map(Sprint::board));
    let mut stories = all.stories;
    let own = files_with(&call.root.join(artifacts(call)?), &format!("epic-{epic}"))?;
    for file in own.iter().filter(|file| !file.file_name().is_some_and(|it| it.contains("-retro")))
    {
        stories.extend(read(file)?.stories);
    }
    Ok(stories)
}

fn sorted(ids: impl Iterator<Item = String>) -> Vec<String> {
    let mut ids: Vec<_> = ids.collect();
    ids.sort_by_cached_key(|id| (StoryId::parse(id), place(id), id.clone()));
    ids.dedup();
    ids
}

pub(super) fn ids_in(call: &Call, epic: &str) -> Result<Vec<String>, Diagnostic> {
    let stories = described(call, epic)?;
    Ok(sorted(stories.iter().filter_map(identify).filter(|(own, _)| own == epic).map(|(_, id)| id)))
}

pub(crate) fn blocking(call: &Call, args: Args) -> Answer {
    let given = args.at(0).ok_or_else(|| Reply::error("story_id_required"))?;
    let Story { id, epic, .. } = Story::required(call, given, "could_not_normalize_key")?;
    let stories = described(call, &epic)?;
    let parsed = StoryId::parse(&id);
    let needs_it = |story: &&EpicStory| match &parsed {
        Some(id) => story.declares(id),
        None => {
            story.dependencies.iter().flat_map(|line| line.split([' ', ',', ';'])).any(|word| {
                Name::parse(word.trim_end_matches('.')).is_some_and(|name| name.id() == id)
            })
        }
    };
    let dependents = sorted(stories.iter().filter(needs_it).filter_map(identify).map(|(_, id)| id));
    let is_described = stories.iter().filter_map(identify).any(|(own, _)| own == epic);
    let (reason, source) = match (is_described, dependents.is_empty()) {
        (_, false) => ("dependent_stories", "epic_file"),
        (true, true) => ("no_dependents_found", "epic_file"),
        (false, true) => ("epic_file_not_found", "unknown"),
    };
    ok! {
        "blocking": !is_described || !dependents.is_empty(),
        "story": id,
        "epic": epic,
        "dependents": dependents,
        "reason": reason,
        "source": source,
    }
}
