//! Who performs each step: the agents file, and the retrospective's agent.

use automator_policy::{AgentConfig, Level, Step};
use automator_state::{AgentsFile, ComplexityFile, StoryAgents, reroot, timestamp};
use automator_text::{Diagnostic, json};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde_json::Value;

use crate::args::Args;
use crate::call::Call;
use crate::files::{read_state, read_text};
use crate::json::{Json, object};
use crate::layout::Provider;
use crate::reply::{Answer, Reply, words};

const STORY_STEPS: [Step; 4] = [Step::Create, Step::Dev, Step::Auto, Step::Review];

/// Reads settings that are about to be stored, and refuses agents that `build-cmd` cannot start.
pub(crate) fn checked(config: &Value) -> Result<AgentConfig, Reply> {
    let config = AgentConfig::from_json(config).map_err(invalid_config)?;
    config
        .names()
        .into_iter()
        .try_for_each(|name| provider(name).map(drop))
        .map_err(invalid_config)?;
    Ok(config)
}

pub(crate) fn provider(name: &str) -> Result<Provider, Diagnostic> {
    Provider::named(name).ok_or_else(|| {
        Diagnostic::new(format!("unknown agent `{name}`"))
            .with_hint("choose claude or codex; `story-automator run` takes others too")
    })
}

fn invalid_config(problem: Diagnostic) -> Reply {
    Reply::explained("invalid_config_json", words(&problem))
}

pub(crate) fn build(call: &Call, args: Args) -> Answer {
    let flags = ["--state-file", "--complexity-file", "--output", "--config-json"];
    let [Some(state_file), Some(scores), Some(output), Some(config)] =
        flags.map(|it| args.value(it))
    else {
        return Err(Reply::error("missing_args"));
    };
    let scores = call.file(Some(scores), "file_not_found")?;
    let document = read_state(&call.file(Some(state_file), "file_not_found")?)?;
    let config = checked(&json::parse(config).map_err(invalid_config)?)?;
    let scored =
        ComplexityFile::parse(read_text(&scores)?.as_str()).map_err(|it| it.in_file(&scores))?;
    let mut file = AgentsFile::default();
    file.state_file = state_file.into();
    file.epic = document.epic().unwrap_or_default();
    file.epic_name = document.epic_name().unwrap_or_default();
    file.created_at = timestamp(Timestamp::now());
    let default_agent = call.provider().name();
    for story in &scored.stories {
        let level = Level::named(&story.complexity.level).unwrap_or(Level::Medium);
        let mut agents = StoryAgents::new(&story.story_id, &story.title, level.name());
        for step in STORY_STEPS {
            let who = config.resolve(step, level, default_agent);
            agents.assign(step.name(), &who.primary, who.fallback.as_deref(), who.model.as_deref());
        }
        file.stories.push(agents);
    }
    automator_fs::write_atomic(&call.path(output), file.to_text().as_bytes())?;
    Ok(object! {"ok": true, "path": output, "stories": file.stories.len()}.into())
}

pub(crate) fn resolve(call: &Call, args: Args) -> Answer {
    let missing = || Reply::error("missing_args");
    let (id, task) = args.value("--story").zip(args.value("--task")).ok_or_else(missing)?;
    let path = match args.value("--agents-file") {
        Some(given) => Some(call.path(given)),
        None => named_in_state(call, args.value("--state-file").ok_or_else(missing)?),
    };
    let path = call.file(path.as_ref().map(|path| path.as_str()), "agents_file_not_found")?;
    let file = AgentsFile::parse(read_text(&path)?.as_str()).map_err(|it| it.in_file(&path))?;
    let story = file.stories.iter().find(|story| story.story_id == id);
    let story = story.ok_or_else(|| Reply::error("story_not_found"))?;
    let config = story.agent_config();
    let step = Step::named(task).filter(|_| config["perTask"][task].is_object());
    let step = step.ok_or_else(|| Reply::error("task_not_found"))?;
    let answer = assigned(call, object! {"ok": true, "story": id, "task": task}, &config, step)?;
    Ok(answer.with("complexity", &story.complexity).into())
}

fn named_in_state(call: &Call, state_file: &str) -> Option<Utf8PathBuf> {
    let state_file = call.path(state_file);
    let written = read_state(&state_file).ok()?.agents_file()?;
    let as_written = Some(call.path(&written)).filter(|path| path.is_file());
    as_written.or_else(|| reroot(&call.root, state_file.parent()?, &written))
}

pub(crate) fn retro(call: &Call, args: Args) -> Answer {
    let given = args.value("--state-file").ok_or_else(|| Reply::error("missing_args"))?;
    let config = read_state(&call.file(Some(given), "file_not_found")?)?.agent_config();
    Ok(assigned(call, object! {"ok": true, "task": "retro"}, &config, Step::Retro)?.into())
}

fn assigned(call: &Call, answer: Json, config: &Value, step: Step) -> Result<Json, Diagnostic> {
    let who = AgentConfig::from_json(config)?.resolve(step, Level::Medium, call.provider().name());
    Ok(answer
        .with("primary", who.primary)
        .with("fallback", who.fallback.as_deref().unwrap_or("false"))
        .with("model", who.model.unwrap_or_default()))
}
