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

mod adoption;
mod agreement;
mod attempts;
mod backlog;
mod begin;
mod checkup;
mod clean;
mod context;
mod controls;
mod demo;
mod dependencies;
mod describe;
mod document;
mod edit;
mod engine;
mod error;
pub mod flows;
mod gain;
mod good_board;
mod host;
mod infer;
mod init;
mod jobs;
mod keeper;
mod launch;
mod ledger;
mod logs;
mod options;
mod pinned;
mod planned_prompts;
mod preflight;
mod preview;
mod project;
mod put_away;
mod reconcile;
mod records;
mod rehearsal;
mod report;
mod requests;
mod resume;
mod review;
mod revision;
mod scratch;
mod scripted;
mod staff;
mod start_over;
mod status;
mod stored;
mod stories;
pub mod tasks;
mod validate;
mod warnings;
mod work;

pub use attempts::{Attempt, Verdict};
pub use automator_core::{
    AgentName, Answer, AttemptId, Ending, Event, Fault, ItemId, Outcome, Proof, Record, StepName,
    Stop, Usage, Worker,
};
pub use automator_policy::{Effective, Origin, Presets, Setting, TimeLimit};
pub use automator_text::{Diagnostic, Position, legible, one_line, printable, shortened};
pub use backlog::{BoardStory, StoryList};
pub use checkup::{Checkup, Diagnosis, Grade};
pub use clean::{Cleaning, Leftover, LeftoverKind};
pub use describe::{describe, dollars, event_json};
pub use edit::Edit;
pub use engine::{Control, Runner};
pub use error::{Error, Result};
pub use gain::Gain;
pub use host::{AgentCall, Host, supervise_if_asked};
pub use infer::DependencyDraft;
pub use init::{Initialized, policy_schema};
pub use logs::AttemptLog;
pub use options::Options;
pub use planned_prompts::PlannedPrompt;
pub use preview::{PlannedAgent, PlannedItem, Preview, Score};
pub use project::Project;
pub use report::{
    Changes, Condition, Delay, ItemReport, Report, Standing, StepReport, duration, spend, tokens,
};
pub use resume::Resumed;
pub use review::Review;
pub use revision::Revision;
pub use status::{Forecast, ItemStatus, PendingDecision, Running, Status, Wait};
pub use stored::StoredRun;
pub use stories::Selection;
pub use validate::{Finding, Severity, Validation};
