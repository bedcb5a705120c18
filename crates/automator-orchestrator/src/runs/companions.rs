//! The complexity file and the agents file beside a state document.

use automator_state::{
    AgentsFile, ComplexityFile, ScoredStory, StateDocument, StoryAgents, agents_file_name,
    complexity_file_name, key, reroot, timestamp,
};
use automator_text::Text;
use automator_workflows::kind::{Role, Scored};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use crate::error::Result;
use crate::plan::context::Context;
use crate::project::dir::ProjectDir;
use crate::record::journal::Setup;

/// The old tool reads these four from the agents file. The other steps follow `dev` and `review`.
const STEPS: [Role; 4] = [Role::Create, Role::Dev, Role::Auto, Role::Review];

/// The agents file that a document names, if it is there.
pub(crate) fn read_agents_file(
    project: &ProjectDir,
    path: &Utf8Path,
    document: &StateDocument,
) -> Result<Option<AgentsFile>> {
    let folder = path.parent().unwrap_or(project.root());
    let Some(file) = document
        .scalar(key::AGENTS_FILE)
        .and_then(|written| reroot(project.root(), folder, &written))
    else {
        return Ok(None);
    };
    let Some(bytes) = automator_fs::read_if_present(&file)? else { return Ok(None) };
    let parsed = AgentsFile::parse(Text::decode(&bytes).as_str());
    Ok(Some(parsed.map_err(|problem| {
        problem
            .in_file(project.shown(&file))
            .with_hint("mend it, or delete it to have it made anew")
    })?))
}

/// Writes both files in their usual places, and returns their keys and paths for the document.
pub(crate) fn write_companions(
    context: &Context,
    setup: &Setup,
) -> Result<Vec<(&'static str, Utf8PathBuf)>> {
    if !context.spec.keeps_record {
        return Ok(Vec::new());
    }
    let level = |story: &Scored| story.complexity.level.name();
    let score = |story: &Scored| {
        ScoredStory::new(
            &story.item,
            &story.title,
            story.complexity.score,
            level(story),
            story.complexity.reasons.clone(),
        )
    };
    let assign = |story: &Scored| {
        let mut agents = StoryAgents::new(&story.item, &story.title, level(story));
        for step in STEPS.map(Role::name) {
            let crew = context.agent_set.crew(&story.item.as_str().into(), &step.into());
            let fallback = crew.fallback.as_ref().map(|worker| worker.agent.as_str());
            agents.assign(
                step,
                crew.primary.agent.as_str(),
                fallback,
                crew.primary.model.as_deref(),
            );
        }
        agents
    };
    let mut complexity = ComplexityFile::default();
    complexity.stories = context.loaded.scores.iter().map(score).collect();
    let mut agents = AgentsFile::default();
    (agents.state_file, agents.created_at) =
        (setup.document.to_string(), timestamp(Timestamp::now()));
    (agents.epic, agents.epic_name) = (setup.label.clone(), setup.title.clone());
    agents.stories = context.loaded.scores.iter().map(assign).collect();
    let files = [
        (key::COMPLEXITY_FILE, complexity_file_name(&context.document), complexity.to_text()),
        (key::AGENTS_FILE, agents_file_name(&context.document), agents.to_text()),
    ];
    let write = |(key, name, text): (&'static str, String, String)| {
        let path = context.document.with_file_name(name);
        context.project.write(&path, text.as_bytes())?;
        Ok((key, context.project.shown(&path)))
    };
    files.into_iter().map(write).collect()
}
