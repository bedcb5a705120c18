//! Commands on state documents.

mod build;
mod update;

use automator_state::{Column, Lifecycle, StateDocument, is_state_file_name, key};
use automator_text::{Diagnostic, markdown, yaml};
use camino::{Utf8Path, Utf8PathBuf};

pub(crate) use self::build::build;
pub(crate) use self::update::update;
use crate::args::Args;
use crate::call::Call;
use crate::files::read_state;
use crate::json::{Json, object};
use crate::policy::Rules;
use crate::reply::{Answer, Reply, error, ok, words};

/// A document in a folder. One that cannot be read has no values.
struct Listed {
    path: Utf8PathBuf,
    status: String,
    updated: String,
}

fn listed(call: &Call, args: Args, missing: Json) -> Result<Vec<Listed>, Reply> {
    let given = args.at(0).filter(|given| call.path(given).is_dir());
    let given = given.ok_or_else(|| Reply::failure(missing))?;
    let shown: Utf8PathBuf = Utf8Path::new(given).iter().filter(|part| *part != ".").collect();
    let entry = |file: Utf8PathBuf| {
        let name = file.file_name().filter(|name| is_state_file_name(name))?;
        let document = read_state(&file).ok();
        let text = |key| document.as_ref().and_then(|it| it.scalar(key)).unwrap_or_default();
        Some(Listed {
            path: shown.join(name),
            status: text(key::STATUS),
            updated: text(key::LAST_UPDATED),
        })
    };
    Ok(automator_fs::list(&call.path(given))?.into_iter().filter_map(entry).collect())
}

pub(crate) fn list(call: &Call, args: Args) -> Answer {
    let known = |text: String| if text.is_empty() { "unknown".to_owned() } else { text };
    let entry = |it: Listed| object! {"path": it.path, "status": known(it.status), "lastUpdated": known(it.updated)};
    let files =
        listed(call, args, error("folder_not_found").with("files", Json::Array(Vec::new())))?;
    ok! {"files": files.into_iter().map(entry).collect::<Vec<_>>()}
}

fn newest(call: &Call, args: Args, fits: impl Fn(&str) -> bool) -> Result<Option<Listed>, Reply> {
    let files = listed(call, args, error("folder_not_found"))?.into_iter();
    Ok(files.filter(|it| fits(&it.status)).max_by(|one, other| one.updated.cmp(&other.updated)))
}

pub(crate) fn latest(call: &Call, args: Args) -> Answer {
    let wanted = args.at(1).unwrap_or_default();
    match newest(call, args, |status| wanted.is_empty() || status.eq_ignore_ascii_case(wanted))? {
        Some(it) => ok! {"path": it.path, "lastUpdated": it.updated},
        None => Ok(error("no_match").into()),
    }
}

pub(crate) fn latest_incomplete(call: &Call, args: Args) -> Answer {
    match newest(call, args, |status| {
        !Lifecycle::parse(status).is_some_and(Lifecycle::is_finished)
    })? {
        Some(it) => ok! {"path": it.path, "lastUpdated": it.updated, "status": it.status},
        None => Ok(error("no_incomplete_state").into()),
    }
}

pub(crate) fn summary(call: &Call, args: Args) -> Answer {
    let document = read_state(&call.file(args.at(0), "file_not_found")?)?;
    let text = |key| document.scalar(key).unwrap_or_default();
    let problem = Rules::check_pin(call, &document).err();
    let pinned = |key| if problem.is_none() { text(key) } else { String::new() };
    let is_legacy = problem.is_none() && document.policy_snapshot_file().is_none();
    let plain = [
        key::EPIC,
        key::EPIC_NAME,
        key::CURRENT_STORY,
        key::CURRENT_STEP,
        key::STATUS,
        key::LAST_UPDATED,
        key::POLICY_VERSION,
    ];
    let answer = (plain.into_iter())
        .fold(object! {"ok": true}, |answer, key| answer.with(key, text(key)))
        .with(key::POLICY_SNAPSHOT_FILE, pinned(key::POLICY_SNAPSHOT_FILE))
        .with(key::POLICY_SNAPSHOT_HASH, pinned(key::POLICY_SNAPSHOT_HASH))
        .with(key::LEGACY_POLICY, is_legacy.to_string())
        .with("lastAction", document.log().pop().map(|entry| entry.text).unwrap_or_default());
    Ok(answer.with_some("policyError", problem.as_ref().map(words)).into())
}

pub(crate) fn metrics(call: &Call, args: Args) -> Answer {
    let document = read_state(&call.file(args.value("--state"), "state_not_found")?)?;
    let (rows, log) = (document.progress(), document.log());
    let completed = rows.iter().filter(|row| {
        matches!(
            row.cell(Column::Status).to_lowercase().as_str(),
            "done" | "complete" | "completed"
        )
    });
    let logged =
        |words| log.iter().filter(|entry| entry.text.to_lowercase().contains(words)).count();
    ok! {
        "storiesCompleted": completed.count(),
        "total": rows.len(),
        "reviewCycles": logged("review cycle"),
        "escalations": logged("escalat"),
    }
}

pub(crate) fn validate(call: &Call, args: Args) -> Answer {
    args.help("Usage: validate-state --state FILE")?;
    let issues = match read_state(&call.file(args.value("--state"), "state_not_found")?) {
        Ok(document) => issues(call, &document),
        Err(problem) => vec![words(&problem)],
    };
    ok! {"structure": if issues.is_empty() { "ok" } else { "issues" }, "issues": issues}
}

fn issues(call: &Call, document: &StateDocument) -> Vec<String> {
    let has = |key| document.scalar(key).is_some();
    let is_canonical = document.lifecycle().map(Lifecycle::as_str) == document.status().as_deref();
    let has_agents = document.agent_config().as_object().is_some_and(|config| !config.is_empty());
    let checks = [
        (key::EPIC, has(key::EPIC), true),
        (key::EPIC_NAME, has(key::EPIC_NAME), true),
        (key::STORY_RANGE, !document.story_range().is_empty(), true),
        (key::STATUS, has(key::STATUS), is_canonical),
        (key::LAST_UPDATED, has(key::LAST_UPDATED), document.last_updated().is_some()),
        (key::AI_COMMAND, has(key::AI_COMMAND) || has_agents, true),
    ];
    let keys = checks.into_iter().filter_map(|check| match check {
        (key, false, _) => Some(format!("Missing or empty {key}")),
        (key, _, false) => Some(format!("Invalid {key}")),
        _ => None,
    });
    let policy = Rules::of_document(call, document).and_then(|rules| rules.check_skills(call));
    let others = [document.damage().or_else(|| broken_quote(document)), policy.err()];
    keys.chain(others.iter().flatten().map(words)).collect()
}

/// The old helper wrote much that is not YAML and still means one thing. This does not.
fn broken_quote(document: &StateDocument) -> Option<Diagnostic> {
    let text = document.text().as_str();
    let entries = yaml::scan_within(text, markdown::frontmatter(text)?.yaml);
    let broken = entries.iter().find(|entry| {
        let raw = entry.raw(text);
        raw.starts_with(['"', '\'', '['])
            && serde_json::from_str::<serde_json::Value>(raw).is_err()
            && entry.value(text).is_err()
    })?;
    let problem = Diagnostic::new(format!("`{}` has an unclosed quote or bracket", broken.key));
    Some(problem.at(text, broken.key_range.start).with_hint("close it"))
}
