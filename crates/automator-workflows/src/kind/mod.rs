//! What a kind of work declares, and how a run's work is loaded. A run is of one kind.

mod backlogs;
mod findings;
mod loaded;
mod selection;
mod spec;

use automator_text::Diagnostic;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Result;
pub use automator_engine::listed;

pub use self::backlogs::{BacklogList, BacklogRow, Backlogs, Fit, FoundBacklog};
pub use self::findings::{Diagnosis, Finding, Grade, RunView, Severity};
pub use self::loaded::{Chosen, Loaded, Loading, Scored, SkillTrial, Trial};
pub use self::selection::Selection;
pub use self::spec::{Adoption, ClosingCommand, KindSpec, Ranges, Role, StartCommand, StepSpec};

/// One kind of work, such as stories or tasks. It holds nothing of any run.
pub trait Kind: Send + Sync {
    /// The name under which journals keep its work. It must never change.
    fn name(&self) -> &str;

    /// Its steps, and what else holds for each of its runs.
    fn spec(&self) -> KindSpec;

    /// Reads the files that `work` names, and writes nothing. `work` is the JSON that the run was
    /// planned with. Each resume loads it again.
    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded>;
}

/// A run's stored work, as its kind's own type.
pub fn decode<T: DeserializeOwned>(work: &Value) -> Result<T> {
    let problem = |cause| Diagnostic::new(format!("the run's work cannot be read: {cause}"));
    Ok(T::deserialize(work).map_err(problem)?)
}

/// Each problem in words, with its place and its hint.
pub fn told<'a>(problems: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<String> {
    problems.into_iter().map(|problem| format!("{problem:#}")).collect()
}
