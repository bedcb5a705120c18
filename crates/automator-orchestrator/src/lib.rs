//! Drives coding agents through a backlog to verified commits. This is the API for embedders: the
//! `story-automator` command is built on it alone.
//!
//! Two types lead to the rest. A [`Project`] plans and starts runs, and a [`StoredRun`] is a run on
//! disk, to look at, edit, control or resume. Both give a [`Runner`], which blocks until the run
//! ends and tells a listener each event.
//!
//! ```no_run
//! use automator_orchestrator::{Host, Options, Project, Selection, describe, supervise_if_asked};
//!
//! fn main() -> Result<std::process::ExitCode, automator_orchestrator::Error> {
//!     if let Some(code) = supervise_if_asked() {
//!         return Ok(code);
//!     }
//!     let project = Project::open(".".into(), Host::from_process()?)?;
//!     let preview = project.plan(&Selection::default(), &Options::default())?;
//!     let (ending, reason) = preview.start()?.run(&mut |record| {
//!         describe(record).into_iter().for_each(|line| println!("{line}"));
//!     })?;
//!     println!("{ending:?}: {reason}");
//!     Ok(std::process::ExitCode::SUCCESS)
//! }
//! ```
//!
//! The library never prints, exits or handles signals, and reads the environment only through
//! [`Host`].
//!
//! Four crates are promised to embedders, and keep their public API stable: this one with all that
//! it re-exports, `automator-report`, `automator-dashboard` and `automator-demo`.

mod api;
mod doctor;
mod error;
mod kinds;

mod plan;
mod project;
mod record;
mod runs;
mod settings;
mod views;

pub use api::helper::supervise_if_asked;
pub use api::preview::{PlannedAgent, PlannedItem, Preview, Score};
pub use api::project::Project;
pub use api::runner::Runner;
pub use api::stored_run::{Redo, Resumed, StoredRun};
pub use api::{flows, kind, tasks};
pub use automator_core::{
    AgentName, Answer, AttemptId, Ending, Event, Fault, ItemId, Outcome, Proof, Record, StepName,
    Stop, Usage, Worker,
};
pub use automator_engine::{Control, listed};
pub use automator_policy::{Effective, Origin, Presets, Setting, TimeLimit};
pub use automator_text::{Diagnostic, Position, legible, one_line, printable, shortened};
pub use automator_workflows::bmad::{BoardStory, StoryList};
pub use automator_workflows::checklists::{GroupList, ListedGroup};
pub use automator_workflows::kind::{
    BacklogList, BacklogRow, Diagnosis, Finding, Grade, Selection, Severity,
};
pub use automator_workflows::tickets::{ListedTicket, TicketList};
pub use doctor::checkup::Checkup;
pub use error::{Error, Result};
pub use plan::infer::DependencyDraft;
pub use plan::outlook::{Estimate, Gain, Outlook};
pub use plan::planned_prompts::PlannedPrompt;
pub use project::host::{AgentCall, Host};
pub use record::describe::{describe, dollars, event_json};
pub use runs::clean::{Cleaning, Leftover, LeftoverKind};
pub use runs::edit::Edit;
pub use runs::open::{Conversation, Opened, Place};
pub use runs::pull_request::Published;
pub use runs::rehearsal::StandIn;
pub use runs::review::Review;
pub use runs::tell::Told;
pub use runs::undo::Undone;
pub use settings::checks::{CheckOrigin, PlannedCheck};
pub use settings::init::{Initialized, policy_schema};
pub use settings::options::Options;
pub use views::attempts::{Attempt, Verdict};
pub use views::change::{ChangeState, FileChange, ItemChange};
pub use views::logs::AttemptLog;
pub use views::report::{
    Changes, Condition, Delay, ItemReport, Release, Report, Standing, StepReport, duration, spend,
    tokens,
};
pub use views::revision::Revision;
pub use views::status::{Forecast, ItemStatus, PendingDecision, Running, Status, Wait};
pub use views::validate::Validation;
