//! What the engine asks of each kind of work.

mod attempt;
mod error;
mod files;
mod site;

use automator_core::{Item, Outcome, Plan, Step};
use camino::Utf8Path;
use serde_json::Value;

pub use self::attempt::{Assignment, Brief, End, SkillCall, Subject};
pub use self::error::{Result, WorkflowError};
pub use self::files::{Cache, Copies, Footprint, Join, Message, ProjectFiles, SharedFile};
pub use self::site::{Site, Tree};
pub use crate::file_set::FileSet;

/// One kind of work. It declares what to do and what counts as done, and the engine enforces it.
///
/// For each item the engine calls [`open`](Self::open). Around each attempt at one of its steps it
/// calls [`brief`](Self::brief), and then [`guard`](Self::guard) and [`judge`](Self::judge). The
/// checks, the fixes and the commit are the engine's own.
///
/// The process may be killed at any point, and the same call is then made again. So whatever a
/// method writes must be safe to write twice. Different items are served from different threads.
/// An error pauses the run and costs no attempt.
pub trait Workflow: Send + Sync {
    /// The items of this run. A resume asks again, so finished items must stay in it.
    fn plan(&self) -> Result<Plan>;

    /// What the files under `root` say of each of these items now, in the same order.
    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>>;

    /// Which files are the item's, and how it is named. It is also asked before the item opens,
    /// when the site has no notes.
    fn footprint(&self, site: &Site<'_>) -> Result<Footprint>;

    /// Looks at an item when its turn comes, before any saved work is brought back.
    fn open(&self, root: &Utf8Path, item: &Item) -> Result<Opening>;

    /// The agents' steps that an open item still needs. `unproven` are those that the journal has
    /// left, or `None` if no journal knows the work that is in the tree. Where the files no longer
    /// bear out an earlier proof, that step comes again, with the reason as its feedback.
    ///
    /// The gate asks with none left, and passes only an item that needs none.
    fn steps_left(&self, site: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>>;

    /// Readies the files for an attempt, and writes its prompt.
    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief>;

    /// Takes back what an agent had no right to claim, such as a mark on another item. It follows
    /// every attempt, a fix too. `before` holds the [`Footprint::marks`] from before the attempt.
    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()>;

    /// Tries the step's proof, however the agent ended. The engine adds faults, timeouts, denials
    /// and the agent's question to an `Unproven`.
    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome>;

    /// Writes where the item stands into its own files.
    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()>;
}

/// What [`Workflow::mark`] is to record. It is exhaustive, so that no kind overlooks a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark<'a> {
    /// It has passed, and is about to be committed.
    Done,
    /// It is not committed after all, so nothing may say that it is done.
    Unproven,
    /// Its work was saved and taken out of the tree, for this reason.
    SetAside(&'a str),
    /// Its saved work is back.
    Restored,
    /// The run completes without it. The site has no notes.
    Skipped,
    /// It is done, and a person wants this change made to it. Afterwards [`Workflow::open`] must give
    /// the steps that write and review code. Its code stays. The site has no notes.
    Redo(&'a str),
    /// It was done, and its code is taken out, so none of its marks or ticks holds. Its paperwork
    /// stays. The site has no notes.
    Undone,
}

/// What an item's files say of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Standing {
    /// Whether it has work left.
    pub state: State,
    /// How far it is, in a few words. If people change this during a pause, it is opened anew.
    pub position: String,
}

impl Standing {
    /// Pairs a state with its words.
    pub fn new(state: State, position: impl Into<String>) -> Self {
        Self { state, position: position.into() }
    }
}

/// Whether an item has work left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It has. A resume reopens it if the run had finished it.
    Open,
    /// It is done or given up, so a question on it needs no answer.
    Closed,
    /// The files do not say.
    Unknown,
}

/// How an item begins.
#[derive(Clone, Debug)]
pub enum Opening {
    /// It has work, or at least a commit, to come.
    Work {
        /// The agents' steps. A proof may add more, and the engine adds its own.
        steps: Vec<Step>,
        /// Whatever later calls must know of this moment. The journal keeps it.
        notes: Value,
        /// The reason for which the run pauses once the item has landed, if it is to.
        pause_after: Option<String>,
    },
    /// It is done already. The user is told these words, if there are any.
    Done(Option<String>),
    /// It is not done and is not to be run, for this reason.
    Skipped(String),
}

impl Opening {
    /// Work that needs no notes and no pause.
    pub fn with_steps(steps: Vec<Step>) -> Self {
        Self::Work { steps, notes: Value::Null, pause_after: None }
    }
}
