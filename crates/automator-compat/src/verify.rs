//! The verifiers that the old policy names.

use automator_text::Diagnostic;
use automator_truth::bmad::StoryFile;
use camino::Utf8PathBuf;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::args::Args;
use crate::artifacts::{USUAL_ARTIFACTS, artifacts};
use crate::call::Call;
use crate::files::read_if_present;
use crate::json::{Json, object};
use crate::policy::{Rules, SESSION_EXIT, pinned_file};
use crate::reply::{Answer, Reply, words};
use crate::stories::keys::Story;
use crate::stories::sprint::{self, Sprint};

pub(crate) const EMPTY_STORY: &str = "story_file_empty";
const BOARD: &str = "sprint-status.yaml";
const STORY_FILE: &str = "story-file";

/// Runs the verifier that a step's `success` settings name.
pub(crate) fn run(call: &Call, success: &Value, story: &str) -> Result<Json, Diagnostic> {
    match success["verifier"].as_str().unwrap_or_default() {
        "create_story_artifact" => created(call, success, story),
        "review_completion" => reviewed(call, success, story),
        "epic_complete" => epic_finished(call, story),
        _ => Ok(object! {"verified": true, "source": SESSION_EXIT}
            .with_some("story", Some(story).filter(|story| !story.is_empty()))),
    }
}

pub(crate) fn is_verified(verdict: &Json) -> bool {
    verdict.get("verified") == Some(&true.into())
}

pub(crate) fn step(call: &Call, args: Args) -> Answer {
    let missing =
        || Reply::failure(object! {"verified": false, "reason": "step_and_story_required"});
    let (step, story) = args.at(0).zip(args.at(1)).ok_or_else(missing)?;
    let verdict = || {
        let rules = Rules::in_force(call, args.checked("--state-file")?)?;
        let (output, success) = (args.checked("--output-file")?, &rules.step(step)?["success"]);
        let output = output.filter(|_| success["verifier"] == SESSION_EXIT);
        Ok(run(call, success, story)?.with_some("outputFile", output))
    };
    verdict().map(Json::into).map_err(|problem: Diagnostic| {
        let answer = object! {"verified": false, "step": step, "input": story};
        Reply::failure(
            answer.with("reason", "verifier_contract_invalid").with("error", words(&problem)),
        )
    })
}

pub(crate) fn code_review(call: &Call, args: Args) -> Answer {
    let refusal = |reason| object! {"verified": false, "reason": reason};
    let story = args.at(0).ok_or_else(|| Reply::failure(refusal("story_key_required")))?;
    let verdict = (args.checked("--state-file"))
        .and_then(|state_file| Rules::in_force(call, state_file))
        .and_then(|rules| reviewed(call, &rules.step("review")?["success"], story))
        .unwrap_or_else(|problem| {
            refusal("review_contract_invalid").with("input", story).with("error", words(&problem))
        });
    let failed = !is_verified(&verdict);
    Ok(Reply::from(verdict).exit_on(failed))
}

fn unreadable(story: &str) -> Json {
    object! {"verified": false, "reason": "could_not_normalize_key", "input": story}
}

pub(crate) fn created(call: &Call, success: &Value, given: &str) -> Result<Json, Diagnostic> {
    let Some(story) = Story::named(call, given)? else { return Ok(unreadable(given)) };
    let count = success["config"].get("expectedMatches").unwrap_or(&json!(1)).clone();
    let expected = count.as_u64().or_else(|| count.as_str()?.parse().ok());
    let expected = expected.ok_or_else(|| Diagnostic::new("`expectedMatches` must be a count"))?;
    let (pattern, matches) = matching(call, success["config"]["glob"].as_str(), &story)?;
    let is_blank = |file: &Utf8PathBuf| {
        read_if_present(file).ok().flatten().is_none_or(|it| it.as_str().trim().is_empty())
    };
    let miscounted =
        (matches.len() as u64 != expected).then_some("unexpected_story_artifact_count");
    let reason = miscounted.or_else(|| matches.iter().any(is_blank).then_some(EMPTY_STORY));
    let verdict = object! {
        "verified": reason.is_none(),
        "story": story.key,
        "source": "artifact_glob",
        "pattern": pattern,
        "expectedMatches": expected,
        "actualMatches": matches.len(),
        "matches": matches,
    };
    Ok(verdict.with_some("reason", reason))
}

/// The pattern from the project's root, and the files that it matches.
fn matching(
    call: &Call,
    written: Option<&str>,
    story: &Story,
) -> Result<(String, Vec<Utf8PathBuf>), Diagnostic> {
    let folder = artifacts(call)?;
    let inside = written.map_or(Some("{story_prefix}-*.md"), |glob| {
        let starts = [folder.as_str(), USUAL_ARTIFACTS].into_iter();
        starts.filter_map(|start| glob.strip_prefix(start)?.strip_prefix('/')).next()
    });
    let names =
        [("{story_prefix}", &story.prefix), ("{story_id}", &story.id), ("{story_key}", &story.key)];
    let named =
        |glob: &str| names.iter().fold(glob.to_owned(), |glob, (from, to)| glob.replace(from, to));
    let inside = inside.map(named).filter(|glob| glob.split('/').all(|part| part != ".."));
    let inside =
        inside.ok_or_else(|| Diagnostic::new(format!("`glob` must stay in `{folder}`")))?;
    let start = glob::Pattern::escape(call.root.join(&folder).as_str());
    // The board may spell `S.1` as `s-1`.
    let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
    let found = glob::glob_with(&format!("{start}/{inside}"), options)
        .map_err(|cause| Diagnostic::new(format!("`glob` cannot be read: {}", cause.msg)))?;
    Ok((
        format!("{folder}/{inside}"),
        found.flatten().filter_map(|it| it.try_into().ok()).collect(),
    ))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Contract {
    done_values: Vec<String>,
    source_order: Vec<String>,
    sync_sprint_status: bool,
}

fn contract(call: &Call, success: &Value) -> Result<Contract, Diagnostic> {
    let invalid = |cause| Diagnostic::new(format!("the review contract cannot be used: {cause}"));
    let mut merged = json!({
        "blockingSeverity": [], "inProgressValues": [],
        "doneValues": ["done"], "sourceOrder": [BOARD, STORY_FILE], "syncSprintStatus": true,
    });
    let file = pinned_file(call, success, "contract");
    let in_file: serde_json::Map<_, _> = match file {
        Some((path, text)) => automator_text::json::parse(&text).map_err(|it| it.in_file(path))?,
        None => serde_json::Map::new(),
    };
    if let Some(unknown) = in_file.keys().find(|key| merged.get(key).is_none()) {
        return Err(invalid(format!("`{unknown}` is not one of its keys")));
    }
    for (key, value) in merged.as_object_mut().into_iter().flatten() {
        let given = success.get(key).or(success["config"].get(key)).or(in_file.get(key));
        *value = given.unwrap_or(value).clone();
    }
    let contract = Contract::deserialize(merged).map_err(|cause| invalid(cause.to_string()))?;
    let is_source = |source: &String| [BOARD, STORY_FILE].contains(&source.trim());
    if contract.done_values.is_empty() || contract.source_order.is_empty() {
        return Err(invalid("`doneValues` and `sourceOrder` may not be empty".into()));
    }
    if !contract.source_order.iter().all(is_source) {
        return Err(invalid(format!("the sources are `{BOARD}` and `{STORY_FILE}`")));
    }
    Ok(contract)
}

fn reviewed(call: &Call, success: &Value, given: &str) -> Result<Json, Diagnostic> {
    let Some(story) = Story::named(call, given)? else { return Ok(unreadable(given)) };
    let contract = contract(call, success)?;
    let on_board = Sprint::status_of(Sprint::load(call).ok().as_ref(), given);
    let in_file = story.file.and_then(|file| StoryFile::read(&call.root, &file).ok()?.written);
    let in_file = in_file.unwrap_or_else(|| "unknown".into());
    let source = contract.source_order.iter().map(|source| source.trim()).find(|source| {
        let status = if *source == BOARD { &on_board } else { &in_file };
        contract.done_values.iter().any(|done| done.trim().eq_ignore_ascii_case(status))
    });
    let lags =
        source == Some(STORY_FILE) && contract.sync_sprint_status && !sprint::is_done(&on_board);
    let verdict = object! {
        "verified": source.is_some(),
        "story": story.key,
        "sprint_status": on_board,
        "story_file_status": in_file,
    };
    Ok(verdict
        .with_some("source", source)
        .with_some("note", lags.then_some("sprint_status_not_updated"))
        .with_some("reason", source.is_none().then_some("workflow_not_complete")))
}

fn epic_finished(call: &Call, given: &str) -> Result<Json, Diagnostic> {
    // `3.5` may be an epic as well as a story.
    let is_epic = !sprint::of_epic(call, given).0.is_empty();
    let story = Story::named(call, given)?.filter(|_| !is_epic);
    let epic = story.map_or_else(|| given.to_owned(), |story| story.epic);
    let (stories, done) = sprint::of_epic(call, &epic);
    if stories.is_empty() {
        let is_number = epic.parse::<u64>().is_ok();
        let none = object! {"verified": false, "epic": epic, "reason": "no_stories_found", "source": BOARD};
        return Ok(if is_number { none } else { unreadable(given) });
    }
    let verdict = object! {
        "verified": done == stories.len(),
        "epic": epic,
        "story": given,
        "totalStories": stories.len(),
        "doneStories": done,
        "source": BOARD,
    };
    Ok(verdict.with_some("reason", (done < stories.len()).then_some("epic_incomplete")))
}
