//! What the engine asks of each kind of work.

use automator_core::{Item, Outcome, Plan, Step};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;

/// One kind of work. It says what to do and what counts as done; the engine does the rest.
///
/// For each item the engine calls [`open`](Self::open), then [`brief`](Self::brief) and
/// [`judge`](Self::judge) around each attempt by an agent, then [`finish`](Self::finish) just
/// before the commit. The `verify`, `fix` and `commit` steps are the engine's own.
///
/// The process may be killed at any point, and the same call is then made again. So whatever a
/// method writes must be safe to write twice. Different items are served from different threads.
/// An error pauses the run and costs no attempt.
pub trait Workflow: Send + Sync {
    /// The items of this run. A resume asks again, so finished items must stay in it.
    fn plan(&self) -> Result<Plan>;

    /// Looks at an item when its turn comes. No steps means that there is nothing to do.
    ///
    /// On another try after a set-aside, this comes before the saved work is brought back.
    fn open(&self, tree: &Utf8Path, item: &Item) -> Result<Opening>;

    /// The steps that restored work shows to be left, for a run whose journal is elsewhere. With
    /// `None`, the item begins where [`Workflow::open`] said.
    fn steps_left(&self, _site: &Site<'_>) -> Result<Option<Vec<Step>>> {
        Ok(None)
    }

    /// The steps for another try, once the saved work is back. `left` are those not yet proven.
    fn reopen(&self, _site: &Site<'_>, left: Vec<Step>) -> Result<Vec<Step>> {
        Ok(left)
    }

    /// A few words on where the item's own files say it stands. If people change this during a
    /// pause, the item is opened anew.
    fn position(&self, _site: &Site<'_>) -> Result<String> {
        Ok(String::new())
    }

    /// Whether the files, as they were when this workflow was made, give an item work. A resume
    /// reopens a finished item for which this is true.
    fn has_work_left(&self, _item: &Item) -> bool {
        false
    }

    /// Whether those files say that an item is done or given up. A resume then needs no decision on it.
    fn is_closed(&self, _item: &Item) -> bool {
        false
    }

    /// What an agent is told that it works on, for a `fix`.
    fn subject(&self, site: &Site<'_>) -> Result<Subject>;

    /// Readies the files for an attempt, and writes its prompt.
    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief>;

    /// Tries the step's proof, however the agent ended, and takes back any claim that it does not
    /// bear out. The engine adds faults, timeouts, denials and the agent's question to an
    /// `Unproven`.
    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome>;

    /// Before a `fix`: whatever [`Workflow::guard`] must know.
    fn watch(&self, _site: &Site<'_>) -> Result<Value> {
        Ok(Value::Null)
    }

    /// After a `fix`: undoes what it had no business doing, as a proof would.
    fn guard(&self, _site: &Site<'_>, _end: &End<'_>) -> Result<()> {
        Ok(())
    }

    /// A last look before the commit, since later steps can undo earlier ones. `changed` is the
    /// item's work as it now is. A reason sets the item aside.
    fn doubt(&self, _site: &Site<'_>, _changed: &[Utf8PathBuf]) -> Result<Option<String>> {
        Ok(None)
    }

    /// Shell commands that this kind of work adds to the user's checks.
    fn checks(&self) -> Vec<String> {
        Vec::new()
    }

    /// Marks the item done in its own files, once the checks have passed, and words its commit.
    fn finish(&self, site: &Site<'_>) -> Result<Message>;

    /// Takes back any mark that says done, because a check or the commit failed.
    fn retract(&self, _site: &Site<'_>) -> Result<()> {
        Ok(())
    }

    /// The item's own files, which git may ignore.
    fn files(&self, _site: &Site<'_>) -> Result<Files> {
        Ok(Files::default())
    }

    /// Puts the item's statuses back, after its work was saved and taken out of the tree.
    fn put_back(&self, _site: &Site<'_>, _reason: &str) -> Result<()> {
        Ok(())
    }

    /// Called for each item that was skipped, as the run completes.
    fn skipped(&self, _item: &Item) -> Result<()> {
        Ok(())
    }

    /// Called whenever the run stops, complete or not.
    fn stopped(&self) -> Result<()> {
        Ok(())
    }

    /// Files that every item writes. They are [joined](Workflow::join), so they never conflict,
    /// and a step may change one that holds the user's uncommitted edits.
    fn shared_files(&self) -> Vec<Utf8PathBuf> {
        Vec::new()
    }

    /// Joins a lane's copy of a shared file with the copy that has landed since.
    /// [`Workflow::finish`] is called on the result.
    fn join(&self, _path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
        copies.lane.to_vec()
    }
}

/// The working tree of an item, as git sees it.
pub trait Tree {
    /// The project's root in this tree: the user's checkout, or a lane's worktree.
    fn root(&self) -> &Utf8Path;

    /// The commit at which the item opened.
    fn baseline_commit(&self) -> Option<&str>;

    /// The paths that the item has changed, committed or not, relative to the root. The user's
    /// own changes and the run's records are not among them.
    fn changed(&self) -> Result<Vec<Utf8PathBuf>>;

    /// Whether git ignores this path, so that no rollback touches it.
    fn is_ignored(&self, _path: &Utf8Path) -> Result<bool> {
        Ok(false)
    }

    /// A value that moves whenever the content of the item's changes does, leaving out the paths
    /// for which `ignore` is true.
    fn fingerprint(&self, ignore: &dyn Fn(&Utf8Path) -> bool) -> Result<String>;
}

/// An open item in its tree.
#[non_exhaustive]
pub struct Site<'a> {
    /// Where it is worked on.
    pub tree: &'a dyn Tree,
    /// The item.
    pub item: &'a Item,
    /// The [`Opening::notes`].
    pub notes: &'a Value,
    /// The time of this call.
    pub now: jiff::Timestamp,
}

impl<'a> Site<'a> {
    /// Puts an item in its tree.
    pub fn new(tree: &'a dyn Tree, item: &'a Item, notes: &'a Value, now: jiff::Timestamp) -> Self {
        Self { tree, item, notes, now }
    }
}

/// How an item begins.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Opening {
    /// Its steps. A proof may add more.
    pub steps: Vec<Step>,
    /// Whatever later calls must know of this moment. The journal keeps it.
    pub notes: Value,
    /// What to tell the user.
    pub remark: Option<String>,
    /// Why it is not run although it is not done, as for a story that was cancelled.
    pub skipped: Option<String>,
}

/// One attempt at a step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment<'a> {
    /// The step.
    pub step: &'a Step,
    /// From 1 within the step.
    pub number: u32,
    /// Unique among all attempts of all runs, and the same when a call is repeated.
    pub key: &'a str,
    /// What a person answered when the item was set aside. The engine adds it to the prompt.
    pub note: Option<&'a str>,
}

impl<'a> Assignment<'a> {
    /// An attempt without a note.
    pub fn new(step: &'a Step, number: u32, key: &'a str) -> Self {
        Self { step, number, key, note: None }
    }
}

/// What an agent works on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subject {
    /// For `STORY_AUTOMATOR_ITEM`.
    pub name: String,
    /// For `STORY_AUTOMATOR_FILE`, relative to the tree's root or absolute.
    pub file: Option<Utf8PathBuf>,
}

/// A skill that a prompt calls. Each agent has its own way to load one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkillCall {
    /// Its names in different releases, the best first.
    pub names: Vec<String>,
    /// What follows its name.
    pub arguments: String,
}

/// What an agent is asked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Brief {
    /// What it works on.
    pub subject: Subject,
    /// The skill to load before the prompt.
    pub skill: Option<SkillCall>,
    /// The step's own words. The engine adds the user's instructions, what was wrong last time, a
    /// person's note, and how to ask a question.
    pub prompt: String,
    /// Whether the agent must be able to commit.
    pub commits: bool,
    /// What the proof must know of the time before the attempt. It is saved before the launch.
    pub before: Value,
}

/// How an attempt ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct End<'a> {
    /// The [`Brief::before`].
    pub before: &'a Value,
    /// The agent exited with 0 and its stream reported success. This alone proves nothing.
    pub clean: bool,
    /// Its final words.
    pub report: &'a str,
    /// The question that those end with.
    pub question: Option<&'a str>,
    /// A private folder of this attempt, for a copy of anything that the proof must overwrite.
    pub folder: &'a Utf8Path,
    /// Tells the user something, whatever the verdict.
    pub(crate) remarks: &'a std::cell::RefCell<Vec<String>>,
}

impl<'a> End<'a> {
    /// An end without a question. What the proof has to tell the user is added to `remarks`.
    pub fn new(
        before: &'a Value,
        clean: bool,
        report: &'a str,
        folder: &'a Utf8Path,
        remarks: &'a std::cell::RefCell<Vec<String>>,
    ) -> Self {
        Self { before, clean, report, question: None, folder, remarks }
    }

    /// Tells the user something, whatever the verdict.
    pub fn remark(&self, message: String) {
        self.remarks.borrow_mut().push(message);
    }
}

/// A commit's message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// One line.
    pub subject: String,
    /// The rest.
    pub body: String,
}

/// Files and folders with a special part, relative to the tree's root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Files {
    /// The item's own. Where git ignores them they are still saved with its work, and still come
    /// back from its lane.
    pub own: Vec<Utf8PathBuf>,
    /// History that stays in the user's tree when the item is set aside, and is committed alone.
    pub kept: Vec<Utf8PathBuf>,
}

/// Three copies of a shared file. A missing one is empty.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Copies<'a> {
    /// As the lane got it.
    pub base: &'a [u8],
    /// As the lane left it.
    pub lane: &'a [u8],
    /// As it is in the user's tree.
    pub landed: &'a [u8],
}

impl<'a> Copies<'a> {
    /// Groups the copies.
    pub fn new(base: &'a [u8], lane: &'a [u8], landed: &'a [u8]) -> Self {
        Self { base, lane, landed }
    }
}
