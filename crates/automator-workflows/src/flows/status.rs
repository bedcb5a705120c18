//! `flow status`.

use automator_runs::flow::Instance;
use automator_truth::flows::{Location, Parameters, Scope, Step, Store, placeholders};
use camino::Utf8PathBuf;
use serde::Serialize;

use super::{instances_of, shown};
use crate::flows::error::Result;

/// How a flow stands: by one of its runs or, if it has none, by its definition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Status {
    /// The flow's slug.
    pub name: String,
    /// The definition's scope.
    pub scope: Scope,
    /// The status, as written.
    pub status: Option<String>,
    /// The placeholders in use.
    pub parameters: Vec<String>,
    /// The checklist.
    #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
    pub steps: Vec<Step>,
    /// How many steps are ticked.
    pub done: usize,
    /// The run that this describes.
    pub run: Option<RunStatus>,
    /// The names of the flow's other runs, the latest first.
    pub other_runs: Vec<String>,
    /// What to tell the user.
    pub notices: Vec<String>,
}

/// What only a run has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RunStatus {
    /// Its folder's name.
    pub name: String,
    /// Its folder, relative to the project.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub folder: Utf8PathBuf,
    /// Whether a process holds it.
    pub live: bool,
    /// The saved values of the parameters.
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, String>"))]
    pub values: Parameters,
    /// The saved flags.
    pub flags: Vec<String>,
    /// What an open step has asked, and nobody has answered.
    pub question: Option<String>,
}

/// Describes the run whose checklist changed last. It writes nothing.
pub fn status(store: &Store, name: &str, scope: Option<Scope>) -> Result<Status> {
    let definition = store.find(name, scope)?;
    let location = definition.location();
    let mut instances = instances_of(store, location)?;
    instances.sort_by_cached_key(Instance::modified);
    let mut status = match instances.pop() {
        Some(latest) => Status::of_run(store, location, &latest)?,
        None => Status::new(location, definition.status(), definition.steps().to_vec()),
    };
    status.other_runs = instances.iter().rev().map(|other| other.name().to_owned()).collect();
    status.notices.extend(definition.notice());
    status.notices.extend(definition.problem().map(|problem| format!("{problem:#}")));
    Ok(status)
}

impl Status {
    fn new(location: &Location, status: Option<&str>, steps: Vec<Step>) -> Self {
        Self {
            name: location.slug().to_owned(),
            scope: location.scope,
            status: status.map(str::to_owned),
            parameters: placeholders(steps.iter().map(|step| step.command.as_str())),
            done: steps.iter().filter(|step| step.done).count(),
            steps,
            run: None,
            other_runs: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(super) fn of_run(store: &Store, location: &Location, instance: &Instance) -> Result<Self> {
        let progress = instance.progress()?;
        let steps = progress.steps().iter().map(|s| Step::new(s.number, &s.command, s.done));
        let mut status = Self::new(location, progress.status(), steps.collect());
        let (arguments, mut questions) =
            instance.saved()?.map(|saved| (saved.arguments, saved.questions)).unwrap_or_default();
        let is_open = |number| status.steps.iter().any(|step| step.number == number && !step.done);
        let question = questions.pop().filter(|last| last.answer.is_none() && is_open(last.step));
        status.run = Some(RunStatus {
            name: instance.name().to_owned(),
            folder: shown(store, instance.folder()),
            live: instance.is_live(),
            values: arguments.parameters,
            flags: arguments.flags,
            question: question.map(|question| question.text),
        });
        Ok(status)
    }
}
