//! Keeps the state document and its companions true. The journal is always written first, so the
//! document can be behind and never ahead.

mod companions;
mod learnings;
mod projection;

use automator_state::{NewRun, StateDocument, agents_file_name, complexity_file_name, key};
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

pub(crate) use self::companions::{read_agents_file, write_companions};
pub(crate) use self::learnings::{add_learnings, lessons, summary};
pub(crate) use self::projection::Projection;
use crate::Result;
use crate::controls::Controls;
use crate::ledger::Setup;
use crate::work::Work;

/// How many of the journal's events the document shows.
pub(crate) const POSITION: &str = "journalPosition";
pub(crate) const WORK_KIND: &str = "workKind";
pub(crate) const SPEC_FOLDER: &str = "specFolder";

/// `None` if there is no such file.
pub(crate) fn read(path: &Utf8Path, shown: &Utf8Path) -> Result<Option<StateDocument>> {
    let parse = |bytes: Vec<u8>| {
        StateDocument::parse(Text::decode(&bytes))
            .map_err(|problem: Diagnostic| problem.in_file(shown))
    };
    Ok(automator_fs::read_if_present(path)?.map(parse).transpose()?)
}

pub(crate) fn position(document: &StateDocument) -> u64 {
    document.scalar(POSITION).and_then(|text| text.parse().ok()).unwrap_or(0)
}

/// The document as it is before any event.
pub(crate) fn blank(setup: &Setup, work: &Work, controls: &Controls) -> Result<StateDocument> {
    let folder = setup.document.parent().unwrap_or(Utf8Path::new(""));
    let mut run = NewRun::default();
    (run.epic, run.epic_name) = (setup.label.clone(), setup.title.clone());
    run.story_range.clone_from(&controls.range);
    run.ai_command.clone_from(&controls.ai_command);
    (run.skip_automate, run.max_parallel) = (controls.skip_automate, controls.max_parallel);
    run.custom_instructions.clone_from(&controls.instructions);
    run.agent_config = controls.agent_config.clone();
    if matches!(work, Work::Stories(_)) {
        run.agents_file = folder.join(agents_file_name(&setup.document)).into_string();
        run.complexity_file = folder.join(complexity_file_name(&setup.document)).into_string();
    }
    (run.policy_snapshot_file, run.policy_snapshot_hash) =
        setup.snapshot.clone().unwrap_or_default();
    let mut document = StateDocument::new(&run, setup.created_at)?;
    document.set(key::LEGACY_POLICY, setup.snapshot.is_none())?;
    document.set(WORK_KIND, work.kind())?;
    if let Work::Stories(stories) = work
        && let Some(spec_folder) = &stories.spec_folder
    {
        document.set(SPEC_FOLDER, spec_folder.as_str())?;
    }
    for (name, path) in &controls.documents {
        document.set_project_document(name, path)?;
    }
    Ok(document)
}
