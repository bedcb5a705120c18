//! What holds for every run of a kind, as data.

use std::collections::BTreeMap;

use automator_core::ItemId;
use automator_policy::Policy;
use automator_state::{Column, StateDocument};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::{Backlogs, Chosen, Finding, RunView};
use crate::Result;

/// A step of the policy. A kind's own step takes its agents and its deadline from one.
pub type Role = automator_policy::Step;

/// Gives the arguments of `story-automator` that begin anew one item, or else all that is left, of
/// the run with this title.
pub type StartCommand = fn(title: &str, item: Option<&str>) -> Vec<String>;

/// Gives the shell command that is left to the user once the run with this title is complete.
pub type ClosingCommand = fn(root: &Utf8Path, title: &str) -> Option<String>;

/// One step that agents do.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StepSpec {
    /// As plans, events and `STORY_AUTOMATOR_STEP` have it.
    pub name: &'static str,
    /// Whose agents do it.
    pub role: Role,
    /// The names that its skill has had, the best first. The policy may name another. `None` for a
    /// step that cannot call a skill.
    pub skills: Option<&'static [&'static str]>,
    /// A run goes without it if its skill is missing.
    pub is_optional: bool,
    /// The columns of the state document's progress table that it stands for.
    pub columns: &'static [Column],
}

impl StepSpec {
    /// A step that is needed, and calls no skill.
    pub const fn new(name: &'static str, role: Role, columns: &'static [Column]) -> Self {
        Self { name, role, skills: None, is_optional: false, columns }
    }

    /// This step, with a skill.
    #[must_use]
    pub const fn with_skills(self, names: &'static [&'static str]) -> Self {
        Self { skills: Some(names), ..self }
    }

    /// This step, as one that a run can do without.
    #[must_use]
    pub const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }
}

/// The facts of a [`Kind`](super::Kind). Start from [`KindSpec::new`].
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct KindSpec {
    /// The steps that agents do. `verify`, `fix` and `commit` are the engine's own. So is `audit`,
    /// which is listed by a kind whose items expect it.
    pub steps: &'static [StepSpec],
    /// Its templates by name, in minijinja's syntax. A run's snapshot holds them.
    pub prompts: &'static [(&'static str, &'static str)],
    /// The kind that state documents and reports call it, if that is not its own name.
    pub shown_as: Option<&'static str>,
    /// Its items end in commits. Other work runs where it was started, one item at a time.
    pub commits: bool,
    /// A run's record lies in the project and is committed: the state document, its companions and
    /// the learnings. Otherwise the record is private.
    pub keeps_record: bool,
    /// Its prompts can be shown, and its runs played, in a copy of the project.
    pub can_rehearse: bool,
    /// What a report advises once a run is over and has items left.
    pub start_command: Option<StartCommand>,
    /// What a report advises once a run is complete.
    pub closing_command: Option<ClosingCommand>,
    /// For work that `stories`, `plan`, `run` and `doctor` serve.
    pub backlogs: Option<&'static dyn Backlogs>,
    /// The backlog that a run's work is of, where a project can have several whose items have the
    /// same names.
    pub backlog_of: Option<fn(work: &Value) -> Option<Utf8PathBuf>>,
    /// Where a run's records and the work's own files disagree.
    pub findings: Option<fn(&RunView<'_>) -> Vec<Finding>>,
    /// Whether a name that a person typed is another spelling of an item's.
    pub is_spelling_of: Option<fn(name: &str, item: &ItemId) -> bool>,
    /// The epic that an item looks back on, if it is a retrospective.
    pub retrospective_of: Option<fn(&ItemId) -> Option<&str>>,
    /// For `edit --range` and `--start-over`.
    pub ranges: Option<&'static dyn Ranges>,
    /// For a run that has a state document and no journal.
    pub adoption: Option<&'static dyn Adoption>,
}

impl KindSpec {
    /// Work that commits, has these steps, and can do nothing special.
    pub const fn new(steps: &'static [StepSpec]) -> Self {
        Self {
            steps,
            prompts: &[],
            shown_as: None,
            commits: true,
            keeps_record: false,
            can_rehearse: false,
            start_command: None,
            closing_command: None,
            backlogs: None,
            backlog_of: None,
            findings: None,
            is_spelling_of: None,
            retrospective_of: None,
            ranges: None,
            adoption: None,
        }
    }

    /// One of its steps.
    pub fn step(&self, name: &str) -> Option<&'static StepSpec> {
        self.steps.iter().find(|step| step.name == name)
    }

    /// Whose agents and deadline a step gets, be it the kind's or the engine's.
    pub fn role(&self, step: &str) -> Option<Role> {
        self.step(step).map(|step| step.role).or_else(|| Role::named(step))
    }

    /// The names of the skill that a step needs under this policy, the best first.
    pub fn skill_names(&self, step: &str, policy: &Policy) -> Vec<String> {
        let Some(usual) = self.step(step).and_then(|step| step.skills) else { return Vec::new() };
        match Role::named(step).and_then(|step| policy.skill_name(step)) {
            Some(name) => vec![name.to_owned()],
            None => usual.iter().map(|name| (*name).to_owned()).collect(),
        }
    }

    /// Finds an item by its name, in any letter case and any of the kind's spellings.
    pub fn find_item<'a>(
        &self,
        mut items: impl Iterator<Item = &'a ItemId> + Clone,
        name: &str,
    ) -> Option<&'a ItemId> {
        let exact = items.clone().find(|item| item.as_str().eq_ignore_ascii_case(name));
        exact
            .or_else(|| items.find(|item| self.is_spelling_of.is_some_and(|test| test(name, item))))
    }
}

/// Work whose items can be chosen again after a run has begun.
pub trait Ranges: Sync {
    /// The items that `text` names, in place of `was`. `work` learns what it must know of them.
    fn edit(
        &self,
        root: &Utf8Path,
        work: &mut Value,
        text: &str,
        was: &[String],
    ) -> Result<Vec<String>>;

    /// The unfinished items of a document's run, for a new run.
    fn choose_again(&self, root: &Utf8Path, document: &StateDocument) -> Result<Chosen>;
}

/// Work that a state document describes well enough to go on without the run's journal.
pub trait Adoption: Sync {
    /// Writes in a new document what [`Adoption::work_of`] reads.
    fn describe(&self, work: &Value, document: &mut StateDocument) -> Result<()>;

    /// The work of a document's run, not yet settled.
    fn work_of(&self, document: &StateDocument) -> Result<Value>;

    /// Whether this is work from [`Adoption::work_of`] that no resume has taken up yet.
    fn is_unsettled(&self, work: &Value) -> bool;

    /// Works out what the journal would have said, and gives `range` by the items' own names.
    /// `adopter` is the item that the user gives the tree's changes to.
    fn settle(
        &self,
        root: &Utf8Path,
        document: &StateDocument,
        work: &mut Value,
        range: &[String],
        adopter: Option<&str>,
    ) -> Result<Vec<String>>;

    /// The items' titles, by each name that a document may have for them.
    fn titles(&self, root: &Utf8Path) -> BTreeMap<String, String>;
}
