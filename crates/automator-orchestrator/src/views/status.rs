//! How a run stands, from its document and, where it has one, its journal.

use automator_core::{ItemState, Phase, Schedule, Usage};
use automator_state::{Column, StateDocument, key};
use automator_workflows::kind::Role;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::record::document::{kind_of, settled_events};
use crate::record::files::RunFiles;
use crate::record::journal::RunState;
use crate::record::run_policy::{load_run_policy, named_snapshot};
use crate::record::step_times::timing_of;
use crate::views::standing::{Standing, is_phase, written_standing};
use automator_engine::session_name;

/// One run. As JSON, it is what `status --json` prints. Values from the document are as written.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Status {
    /// The state document.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub state_file: Utf8PathBuf,
    /// `stories`, `tasks`, `flow`, or the name of the host's own kind.
    pub kind: String,
    /// The run's label.
    pub epic: Option<String>,
    /// The run's title.
    pub epic_name: Option<String>,
    /// Such as `IN_PROGRESS`.
    pub status: Option<String>,
    /// Whether a process owns the run now.
    pub live: bool,
    /// Why it stopped.
    pub reason: Option<String>,
    /// The items, in run order.
    pub story_range: Vec<String>,
    /// The item that is worked on, or is next.
    pub current_story: Option<String>,
    /// Its step.
    pub current_step: Option<String>,
    /// When the document was last written.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub last_updated: Option<Timestamp>,
    /// Whether it runs without a policy snapshot.
    pub legacy_policy: bool,
    /// One for each row of the progress table.
    pub stories: Vec<ItemStatus>,
    /// The questions that wait for a person.
    pub decisions: Vec<PendingDecision>,
    /// The attempts that are under way.
    pub running: Vec<Running>,
    /// The agents that may not be used now.
    pub waits: Vec<Wait>,
    /// What the agents have reported.
    pub usage: Usage,
    /// How many launches reported no cost, so that `usage` is less than was spent.
    pub launches_without_cost: usize,
    /// What is left, once an item of this run or an earlier one is done to judge by.
    pub forecast: Option<Forecast>,
}

/// One row of a [`Status`].
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ItemStatus {
    /// The item.
    pub id: String,
    /// Such as `pending`, `in-progress`, `done`, `skipped`, or `deferred` for one that is set aside.
    pub status: String,
    /// Its title.
    pub title: Option<String>,
    /// The step that runs or is next, while it is open.
    pub step: Option<String>,
    /// The items that it still waits for.
    pub waits_for: Vec<String>,
    /// How long its finished attempts ran.
    pub seconds: Option<i64>,
    /// What they reported.
    pub usage: Usage,
}

/// A question for a person.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PendingDecision {
    /// The item that was set aside.
    pub item: String,
    /// Why, with the evidence.
    pub reason: String,
    /// The git ref that holds its work.
    pub saved_ref: Option<String>,
}

/// An attempt that is under way.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Running {
    /// The item.
    pub item: String,
    /// The step.
    pub step: String,
    /// Its number in the run.
    pub attempt: automator_core::AttemptId,
    /// The agent, unless it is a check or a commit.
    pub agent: Option<String>,
    /// The agent's tmux session.
    pub session: Option<String>,
    /// The items that have not landed, and whose work this one is being built on.
    pub stands_on: Vec<String>,
    /// The lane, if the item has a worktree.
    pub lane: Option<usize>,
    /// When it began.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub since: Timestamp,
}

/// An agent that may not be used now.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Wait {
    /// The agent.
    pub agent: String,
    /// When it is tried again; `None` means when the run is resumed.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub until: Option<Timestamp>,
    /// Its own words.
    pub reason: String,
}

/// The rest of a run, at the mean step times of the items done so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Forecast {
    /// How many items are left.
    pub items: usize,
    /// Their working time, over the run's lanes and in their order, without waits for limits.
    pub seconds: i64,
    /// Their cost, if the agents report one.
    pub cost_usd: Option<f64>,
}

pub(crate) fn read_status(stored: &RunFiles) -> Result<Status> {
    let document = stored.document()?;
    let row = |row: automator_state::ProgressRow| ItemStatus {
        id: row.story().to_owned(),
        status: row.cell(Column::Status).to_owned(),
        ..ItemStatus::default()
    };
    let mut status = Status {
        state_file: stored.state_file(),
        kind: kind_of(&document),
        epic: document.scalar(key::EPIC),
        epic_name: document.scalar(key::EPIC_NAME),
        status: document.scalar(key::STATUS),
        live: stored.is_live(),
        story_range: document.story_range(),
        current_story: document.scalar(key::CURRENT_STORY),
        current_step: document.scalar(key::CURRENT_STEP),
        last_updated: document.last_updated(),
        legacy_policy: named_snapshot(stored, &document).is_ok_and(|pin| pin.is_none()),
        stories: document.progress().into_iter().map(row).collect(),
        ..Status::default()
    };
    match stored.run_state() {
        Ok(Some(run_state)) => add_journal(stored, &mut status, &run_state),
        Ok(None) => status.decisions = written_decisions(&document),
        Err(error) => status.reason = Some(error.to_string()),
    }
    Ok(status)
}

pub(crate) fn last_log_entries(
    stored: &RunFiles,
    count: usize,
) -> Result<Vec<(Timestamp, String)>> {
    let log = stored.document()?.log();
    Ok(log[log.len().saturating_sub(count)..]
        .iter()
        .map(|entry| (entry.time, entry.text.clone()))
        .collect())
}

fn add_journal(stored: &RunFiles, status: &mut Status, run_state: &RunState) {
    let run = &run_state.progress.run;
    status.reason = run.why_it_stands_still().or(status.reason.take());
    for row in &mut status.stories {
        let Some(state) = run.item(&row.id.as_str().into()) else { continue };
        // The document of a run that is over stays as it was committed.
        if state.phase == Phase::Done
            && run_state.progress.record_of(&state.item.id).undone_by.is_some()
        {
            "pending".clone_into(&mut row.status);
        }
        row.waits_for = run.unmet_needs(state).map(ToString::to_string).collect();
        let is_open = matches!(state.phase, Phase::Ready | Phase::Running(_));
        row.step = state.current().filter(|_| is_open).map(|current| current.step.name.to_string());
        (row.title, row.usage) = (Some(state.item.title.clone()), state.spent);
        row.seconds = (state.attempts > 0).then(|| state.worked.as_secs());
    }
    status.decisions = run.items().filter_map(decision).collect();
    status.running = run.at_work().filter_map(|state| running_attempt(stored, state)).collect();
    (status.waits, status.forecast) = (waits(run_state), forecast(stored, run_state));
    (status.usage, status.launches_without_cost) = (run.spent(), run_state.launches_without_cost);
}

fn running_attempt(stored: &RunFiles, state: &ItemState) -> Option<Running> {
    let (attempt, current) = state.running()?;
    let (item, step) = (state.item.id.to_string(), current.step.name.to_string());
    let agent = attempt.worker.as_ref().map(|worker| worker.agent.to_string());
    let session = agent.as_ref().map(|_| {
        session_name(stored.project.store().slug(), &stored.folder, attempt.id, &item, &step)
    });
    Some(Running {
        item,
        step,
        attempt: attempt.id,
        agent,
        session,
        stands_on: state.stands_on.iter().map(ToString::to_string).collect(),
        lane: state.lane,
        since: attempt.since,
    })
}

pub(crate) fn waits(run_state: &RunState) -> Vec<Wait> {
    let holds = run_state.progress.run.holds(Timestamp::now());
    holds
        .map(|(agent, hold)| Wait {
            agent: agent.to_string(),
            until: hold.until,
            reason: hold.reason.clone(),
        })
        .collect()
}

pub(crate) fn forecast(stored: &RunFiles, run_state: &RunState) -> Option<Forecast> {
    let RunState { progress, controls, setup, .. } = run_state;
    let items = Some(progress.run.items_left().count()).filter(|&left| left > 0)?;
    let spec = stored.project.kinds().spec(&run_state.work.as_ref()?.kind);
    let timing = timing_of(&spec, setup.earlier_times.clone());
    let off = spec.steps.iter().filter(|step| step.role == Role::Auto && controls.skip_automate);
    let waived = off.map(|step| (step.name.into(), String::new())).collect();
    let schedule = Schedule::new(&progress.run, Timestamp::now(), &timing, &waived);
    let lanes = if spec.commits { controls.max_parallel as usize } else { 1 };
    schedule.is_measured().then(|| {
        let time = schedule.time(lanes, lanes > 1 && overlaps(stored, run_state));
        Forecast {
            items,
            seconds: time.as_secs_f64().round() as i64,
            cost_usd: progress.run.cost_per_item().map(|cost| cost * items as f64),
        }
    })
}

/// A run whose policy cannot be read still has a status, and `validate` names the damage.
fn overlaps(stored: &RunFiles, run_state: &RunState) -> bool {
    let loaded = stored.document().and_then(|it| load_run_policy(stored, &it, Some(run_state)));
    loaded.is_ok_and(|loaded| loaded.policy.workflow.overlap)
}

fn decision(state: &ItemState) -> Option<PendingDecision> {
    let Phase::Aside { reason, saved_ref } = &state.phase else { return None };
    Some(PendingDecision {
        item: state.item.id.to_string(),
        reason: reason.clone(),
        saved_ref: saved_ref.clone(),
    })
}

/// The questions of a run whose journal is on another machine.
fn written_decisions(document: &StateDocument) -> Vec<PendingDecision> {
    let decision = |event| match event {
        automator_core::Event::ItemSetAside { item, reason, saved_ref } => {
            Some(PendingDecision { item: item.to_string(), reason, saved_ref })
        }
        _ => None,
    };
    settled_events(document).into_iter().filter_map(decision).collect()
}

impl Status {
    /// The current item's step, unless the document names only a phase of the whole run.
    pub fn step(&self) -> Option<&str> {
        self.current_step.as_deref().filter(|step| !is_phase(step))
    }
}

impl ItemStatus {
    /// Its status for people. The document's format calls an item that is set aside `deferred`.
    pub fn words(&self) -> &str {
        match self.status.as_str() {
            "deferred" => "set aside",
            "pending" => "waiting",
            other => other,
        }
    }
    /// Whether its status means done, however that is written.
    pub fn is_done(&self) -> bool {
        written_standing(&self.status) == Standing::Done
    }
}
