//! Keeps the state document and its companions true. The journal is always written first, so the
//! document can be behind and never ahead.

mod companions;
mod learnings;
mod projection;

use automator_core::{Event, Item, Plan};
use automator_state::{Column, NewRun, StateDocument, agents_file_name, complexity_file_name, key};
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
/// What follows a pending decision's reason.
const SAVED_AS: &str = "\nIts work is saved as ";
const ANSWER_WITH: &str = "\nAnswer with ";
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

/// What a document of ours says of questions and answers, for a run whose journal is elsewhere.
pub(crate) fn settled_events(document: &StateDocument) -> Vec<Event> {
    let aside = document.pending_decisions().into_iter().map(|decision| {
        let text =
            decision.text.rsplit_once(ANSWER_WITH).map_or(decision.text.as_str(), |(text, _)| text);
        let (reason, saved_ref) = text
            .rsplit_once(SAVED_AS)
            .map_or((text, None), |(reason, name)| (reason, Some(name.trim().to_owned())));
        Event::ItemSetAside {
            item: decision.item.as_str().into(),
            reason: reason.to_owned(),
            saved_ref,
        }
    });
    let is_ours = document.scalar(key::FORMAT_VERSION).is_some();
    let skipped = document
        .progress()
        .into_iter()
        .filter(|row| is_ours && row.cell(Column::Status) == "skipped");
    let skipped = skipped.map(|row| Event::ItemSkipped {
        item: row.story().into(),
        reason: "the state document says so".to_owned(),
    });
    let events: Vec<Event> = aside.chain(skipped).collect();
    // The resume makes the real plan; this one only lets the events name their items.
    let plan = Plan::new(
        document.story_range().iter().map(|story| Item::new(story.as_str(), "")).collect(),
    );
    plan.ok()
        .filter(|_| !events.is_empty())
        .map_or_else(Vec::new, |items| [vec![Event::Planned { items }], events].concat())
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
