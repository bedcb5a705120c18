//! What a report holds. Its texts are as users and agents wrote them: a display must clean them.

use automator_core::{ItemFinding, Usage};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::views::attempts::Attempt;
use crate::views::change::FileChange;
use crate::views::standing::Standing;
use crate::views::status::{Forecast, Wait};

/// All that there is to say about a run. As JSON, it is what `report --json` prints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Report {
    /// The name of the project's folder.
    pub project: String,
    /// The state document.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub state_file: Utf8PathBuf,
    /// `stories`, `tasks` or `flow`.
    pub kind: String,
    /// The run's title.
    pub title: String,
    /// Where the run stands.
    pub condition: Condition,
    /// Why it stopped, or is stopping.
    pub reason: Option<String>,
    /// Without one, as for a run of the old tool, all is the document's word and nothing is proven.
    pub has_journal: bool,
    /// When it began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub started_at: Option<Timestamp>,
    /// When something last happened; for a run that goes on, when this report was made.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub as_of: Option<Timestamp>,
    /// What the agents have reported.
    pub usage: Usage,
    /// How many launches reported no cost, so that `usage` is less than was spent.
    pub launches_without_cost: usize,
    /// What is left, once an item is done to judge by.
    pub forecast: Option<Forecast>,
    /// The agents that may not be used now.
    pub waits: Vec<Wait>,
    /// Each time that an agent had to wait for a limit.
    pub delays: Vec<Delay>,
    /// The items that the inferred order has freed from what they were assumed to need.
    pub released: Vec<Release>,
    /// The sum of the items' changes.
    pub changes: Option<Changes>,
    /// In run order.
    pub items: Vec<ItemReport>,
    /// Time and spend by step, over all items.
    pub steps: Vec<StepReport>,
    /// In the order of their starts.
    pub attempts: Vec<Attempt>,
    /// The run's own branch, if it has work that the user's branch could not take.
    pub unmerged_branch: Option<String>,
    /// The branch that the user has named for the work.
    pub branch: Option<String>,
    /// The address of that branch's pull request.
    pub pull_request: Option<String>,
    /// The items that were added to the backlog during the run, and are not in it.
    pub added: Vec<String>,
    /// Commands that bring the checkout's packages in step with what has landed.
    pub installs: Vec<String>,
    /// The user's uncommitted files when the run stopped. They are in no item's commit.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub uncommitted: Vec<Utf8PathBuf>,
    /// The commands that take the run further, in order.
    pub next: Vec<String>,
}

/// Where a run stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Condition {
    /// A process owns it.
    Running,
    /// It stops once its running steps have ended.
    Stopping,
    /// It waits to be resumed.
    #[default]
    Paused,
    /// It is in progress by its records, but no process of ours owns it.
    Ownerless,
    /// Nothing is left.
    Complete,
    /// It was ended for good.
    Aborted,
}

/// One item of a [`Report`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct ItemReport {
    /// The item.
    pub id: String,
    /// Its title, or nothing.
    pub title: String,
    /// Whether it is a retrospective, and so counts in no total of items.
    pub extra: bool,
    /// Where it stands.
    pub standing: Standing,
    /// Its status as the document has it, if the journal does not know the item.
    pub written: Option<String>,
    /// The step that runs or is next, while it is open.
    pub step: Option<String>,
    /// Its lane, while it has a worktree.
    pub lane: Option<usize>,
    /// The agent that works on it, or did last.
    pub agent: Option<String>,
    /// When the attempt that runs now began.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub since: Option<Timestamp>,
    /// The items that it still waits for; for a held one, the item that holds it.
    pub waits_for: Vec<String>,
    /// The items that have not landed, and whose work it is being built on.
    pub stands_on: Vec<String>,
    /// The skipped items whose work it had been built on.
    pub built_on_skipped: Vec<String>,
    /// What its agents did on that work. It had to be checked and reviewed again without it.
    pub steps_on_skipped: Vec<StepReport>,
    /// Why it was set aside or skipped, with the evidence.
    pub reason: Option<String>,
    /// The git ref that holds the work that was set aside.
    pub saved_ref: Option<String>,
    /// What its agents say that they did.
    pub summary: Option<String>,
    /// The choices that they made where it left one open.
    pub assumed: Vec<String>,
    /// The jobs that only a person can do.
    pub for_a_person: Vec<String>,
    /// What they asked without being set aside for it.
    pub questions: Vec<String>,
    /// The user's notes from `decide retry` and `redo`, the oldest first.
    pub answers: Vec<String>,
    /// If the user accepted it: the question or the failure for which it had been set aside.
    pub accepted_despite: Option<String>,
    /// If it is set aside because its agent found the work done: that agent's reason.
    pub already_done: Option<String>,
    /// The findings, risks, action items and jobs in its own files.
    pub findings: Vec<ItemFinding>,
    /// What its proofs left for a person to read, and each of `findings` as a line.
    pub remarks: Vec<String>,
    /// The checks that passed on its commit. It is empty for an unchecked item, and null where no
    /// gate of this release has passed it.
    pub checks: Option<Vec<String>>,
    /// Whether its tests fail on the code as it was before; null where that was not tried.
    pub tests_fail_without_it: Option<bool>,
    /// What the gate noticed: old tests that changed, work that was undone, files left out.
    pub noticed: Vec<String>,
    /// Those lines of `noticed` that name files which its commit lacks.
    pub left_out: Vec<String>,
    /// Those that name a check which failed, and then passed on the same code.
    pub flaky: Vec<String>,
    /// A retrospective's verdict.
    pub verdict: Option<String>,
    /// The commits that it last landed as, `FROM..TO`. `FROM` is empty for a repository's first.
    pub commits: Option<String>,
    /// The same for each earlier landing, if it was reopened in this run.
    pub earlier_commits: Vec<String>,
    /// The size of all those commits, while git has them.
    pub changes: Option<Changes>,
    /// The files that it changes, landed or not, paperwork aside.
    pub files: Vec<FileChange>,
    /// Its diff, without secrets, and cut where it is too long for a page. JSON leaves it out.
    #[serde(skip)]
    pub diff: Option<String>,
    /// How long its finished attempts ran.
    pub seconds: Option<f64>,
    /// What they reported.
    pub usage: Usage,
    /// In the order in which they first ran.
    pub steps: Vec<StepReport>,
    /// The commands to choose from, if it is open and does not go on by itself.
    pub next: Vec<String>,
}

/// The finished attempts at one step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct StepReport {
    /// The step.
    pub step: String,
    /// How many there were.
    pub attempts: usize,
    /// How long they ran.
    pub seconds: f64,
    /// What they reported.
    pub usage: Usage,
    /// Within an item: the proof, if the last attempt had one.
    pub proof: Option<String>,
}

/// The size of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Changes {
    /// Files changed. In a sum, a file counts once for each item.
    pub files: u64,
    /// Lines added.
    pub added: u64,
    /// Lines removed.
    pub removed: u64,
}

/// An item that the inferred order has freed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Release {
    /// The item.
    pub item: String,
    /// What it was assumed to need.
    pub from: Vec<String>,
    /// What it waits for instead.
    pub needs: Vec<String>,
    /// The agent's reason, if it gave one.
    pub why: Option<String>,
}

/// A time in which an agent could not be used.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Delay {
    /// The agent.
    pub agent: String,
    /// When it was told to wait.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub from: Timestamp,
    /// When it could be tried again.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub until: Timestamp,
    /// Its own words.
    pub reason: String,
}
