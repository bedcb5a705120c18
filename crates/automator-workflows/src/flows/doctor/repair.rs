//! The five heals.

use automator_runs::flow::{Context, Instance, LiveRun};
use automator_text::Diagnostic;
use automator_truth::flows::{Definition, Location, Store};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;

use super::orphans::Pair;
use crate::flows::error::Result;
use crate::flows::{joined, shown};

/// A kind of repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Heal {
    /// Moves a context file into `archive/`.
    ArchiveContext,
    /// Sets the status of a ticked checklist to `Complete`.
    MarkComplete,
    /// Creates a step file from the template.
    CreateStepFile,
    /// Adds missing fields and sections to `flow.md`.
    CompleteSchema,
    /// Takes a branch or worktree that is gone out of a context.
    PruneContext,
}

/// One change that is due.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Repair {
    /// Its kind.
    pub heal: Heal,
    /// The file that changes: relative to the project if it lies there, else absolute.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub path: Utf8PathBuf,
    /// Whether that file is in the global scope. Warn of such a change before applying it.
    pub global: bool,
    /// What will be done, as an order that names the file.
    pub action: String,
    #[serde(skip)]
    change: Change,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    Archive { holder: Option<Instance>, context: Context },
    CompleteRun(Instance),
    CompleteDefinition(Location),
    AddStepFile { location: Location, number: u32 },
    AddParts { location: Location, parts: String },
    Prune { holder: Option<Instance>, context: Context, dead: Vec<Pair> },
}

impl Repair {
    pub(super) fn new(store: &Store, change: Change) -> Self {
        let (heal, file) = match &change {
            Change::Archive { context, .. } => (Heal::ArchiveContext, context.path().to_owned()),
            Change::CompleteRun(run) => (Heal::MarkComplete, run.folder().join("progress.md")),
            Change::CompleteDefinition(location) => (Heal::MarkComplete, location.flow_file()),
            Change::AddStepFile { location, number } => {
                (Heal::CreateStepFile, location.step_file(*number))
            }
            Change::AddParts { location, .. } => (Heal::CompleteSchema, location.flow_file()),
            Change::Prune { context, .. } => (Heal::PruneContext, context.path().to_owned()),
        };
        let global = store.is_global(&file);
        let path = if global { file } else { shown(store, &file) };
        let action = match &change {
            Change::Archive { .. } => format!("move {path} into the archive beside it"),
            Change::CompleteRun(_) | Change::CompleteDefinition(_) => {
                format!("set the status in {path} to Complete")
            }
            Change::AddStepFile { .. } => format!("create {path}"),
            Change::AddParts { parts, .. } => format!("add {parts} to {path}"),
            Change::Prune { dead, .. } => format!("remove {} from {path}", listed(dead)),
        };
        Self { heal, path, global, action, change }
    }

    /// Makes the change, and says what was done. It refuses if the run has become live, or if the
    /// file is no longer as the diagnosis found it.
    pub fn apply(&self, now: Timestamp) -> Result<String> {
        let path = &self.path;
        match &self.change {
            Change::Archive { holder, context } => {
                let _lock = hold_unchanged(holder.as_ref(), context)?;
                let target = context.clone().archive(now)?;
                let folder = context.path().parent().unwrap_or(context.path());
                Ok(format!("moved {path} to {}", target.strip_prefix(folder).unwrap_or(&target)))
            }
            Change::CompleteRun(instance) => {
                let run = instance.lock()?;
                require_unchanged(instance.is_finished()?, path)?;
                run.mark_complete()?;
                Ok(format!("set the status in {path} to Complete"))
            }
            Change::CompleteDefinition(location) => {
                let definition = Definition::read(location.clone())?;
                require_unchanged(definition.steps().iter().all(|step| step.done), path)?;
                location.mark_complete()?;
                Ok(format!("set the status in {path} to Complete"))
            }
            Change::AddStepFile { location, number } => {
                location.add_step_file(*number)?;
                Ok(format!("created {path}"))
            }
            Change::AddParts { location, parts } => {
                location.add_missing_parts()?;
                Ok(format!("added {parts} to {path}"))
            }
            Change::Prune { holder, context, dead } => {
                let _lock = hold_unchanged(holder.as_ref(), context)?;
                let mut pruned = context.clone();
                dead.iter().for_each(|(key, value)| pruned.remove_pair(*key, value));
                pruned.save()?;
                Ok(format!("removed {} from {path}", listed(dead)))
            }
        }
    }
}

fn listed(pairs: &[Pair]) -> String {
    joined(pairs.iter().map(|(key, value)| format!("`{}={value}`", key.name())))
}

fn hold_unchanged(holder: Option<&Instance>, seen: &Context) -> Result<Option<LiveRun>> {
    let lock = holder.map(Instance::lock).transpose()?;
    let present = Context::read(seen.path().parent().unwrap_or(seen.path()))?;
    require_unchanged(present.is_some_and(|now| now.as_str() == seen.as_str()), seen.path())?;
    Ok(lock)
}

fn require_unchanged(is_unchanged: bool, path: &Utf8Path) -> Result<()> {
    let problem = Diagnostic::new("it has changed since the diagnosis").in_file(path);
    if is_unchanged { Ok(()) } else { Err(problem.with_hint("run the doctor again").into()) }
}
