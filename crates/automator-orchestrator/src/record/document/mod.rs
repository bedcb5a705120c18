//! Keeps the state document true. The journal is always written first, so the
//! document can be behind and never ahead.

mod controls;
mod learnings;
mod projection;

use automator_core::{Event, Item, Plan};
use automator_state::{Column, NewRun, StateDocument, agents_file_name, complexity_file_name, key};
use automator_text::{Diagnostic, Text};
use automator_workflows::kind::KindSpec;
use camino::Utf8Path;

use crate::error::Result;
use crate::kinds::Kinds;
use crate::record::journal::Setup;
use crate::record::work::Work;
use crate::settings::controls::Controls;

pub(crate) use self::controls::{changes_between, read_controls, redact_controls};
pub(crate) use self::learnings::{add_learnings, earlier_answers, lessons, summary};
pub(crate) use self::projection::Projection;

/// How many of the journal's events the document shows.
pub(crate) const POSITION: &str = "journalPosition";
/// What follows a pending decision's reason.
const SAVED_AS: &str = "\nIts work is saved as ";
const ANSWER_WITH: &str = "\nAnswer with ";
const WORK_KIND: &str = "workKind";

/// What lies in a state document's place.
pub(crate) enum Found {
    Nothing,
    Document(Box<StateDocument>),
    /// A file that is no state document.
    Unreadable(Diagnostic),
}

pub(crate) fn read(path: &Utf8Path) -> Result<Found> {
    let Some(bytes) = automator_fs::read_if_present(path)? else { return Ok(Found::Nothing) };
    Ok(match StateDocument::parse(Text::decode(&bytes)) {
        Ok(document) => Found::Document(Box::new(document)),
        Err(problem) => Found::Unreadable(problem),
    })
}

/// The name of the kind of work that a document's run has.
pub(crate) fn kind_of(document: &StateDocument) -> String {
    document.scalar(WORK_KIND).unwrap_or_else(|| Kinds::of_old_documents().to_owned())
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
pub(crate) fn blank(
    setup: &Setup,
    work: &Work,
    spec: &KindSpec,
    controls: &Controls,
) -> Result<StateDocument> {
    let folder = setup.document.parent().unwrap_or(Utf8Path::new(""));
    let mut run = NewRun::default();
    (run.epic, run.epic_name) = (setup.label.clone(), setup.title.clone());
    run.story_range.clone_from(&controls.range);
    run.ai_command.clone_from(&controls.ai_command);
    (run.skip_automate, run.max_parallel) = (controls.skip_automate, controls.max_parallel);
    run.custom_instructions.clone_from(&controls.instructions);
    run.agent_config = controls.agent_config.clone();
    if spec.keeps_record {
        run.agents_file = folder.join(agents_file_name(&setup.document)).into_string();
        run.complexity_file = folder.join(complexity_file_name(&setup.document)).into_string();
    }
    (run.policy_snapshot_file, run.policy_snapshot_hash) =
        setup.snapshot.clone().unwrap_or_default();
    let mut document = StateDocument::new(&run, setup.created_at)?;
    document.set(key::LEGACY_POLICY, setup.snapshot.is_none())?;
    document.set(WORK_KIND, work.shown_kind(spec))?;
    if let Some(adoption) = spec.adoption {
        adoption.describe(&work.data, &mut document)?;
    }
    for (name, path) in &controls.documents {
        document.set_project_document(name, path)?;
    }
    Ok(document)
}
