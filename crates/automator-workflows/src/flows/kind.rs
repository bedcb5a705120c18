//! A flow's run, and an update of its definition, as kinds of work. Neither commits: a flow may
//! deploy, or switch branch.

use std::sync::Arc;

use automator_state::Column;
use serde_json::Value;

use super::{Description, FlowRun, STEP, Update};
use crate::Result;
use crate::kind::{Kind, KindSpec, Loaded, Loading, Role, StepSpec, decode};

const STEPS: &[StepSpec] = &[StepSpec::new(STEP, Role::Flow, &[Column::Dev])];

pub(crate) const PROMPTS: &[(&str, &str)] = &[(STEP, include_str!("flow.md"))];

const NAME: &str = "flow";

const SPEC: KindSpec = KindSpec {
    prompts: PROMPTS,
    shown_as: Some(NAME),
    commits: false,
    start_command: Some(|title, _| ["flow", "go", title].map(str::to_owned).to_vec()),
    ..KindSpec::new(STEPS)
};

/// The steps of a flow. A run's work is a [`Description`], and loading it locks the flow's run.
#[derive(Clone, Copy, Debug)]
pub struct FlowKind;

impl Kind for FlowKind {
    fn name(&self) -> &str {
        NAME
    }

    fn spec(&self) -> KindSpec {
        SPEC
    }

    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded> {
        Ok(decode::<Description>(work)?.reopen(loading.prompts.clone())?.into())
    }
}

impl From<FlowRun> for Loaded {
    fn from(run: FlowRun) -> Self {
        let run = Arc::new(run);
        let mut loaded = Self::sharing(Arc::clone(&run) as _);
        loaded.outside_folders.extend(run.description().store.linked_folder());
        loaded.at_stop = Some(Arc::new(move || Ok(run.close().map(drop)?)));
        loaded
    }
}

/// An agent's change to a flow's definition. A run's work is an [`Update`].
#[derive(Clone, Copy, Debug)]
pub struct UpdateKind;

impl Kind for UpdateKind {
    fn name(&self) -> &str {
        "flow_update"
    }

    fn spec(&self) -> KindSpec {
        SPEC
    }

    fn load(&self, work: &Value, _: &Loading<'_>) -> Result<Loaded> {
        Ok(decode::<Update>(work)?.into())
    }
}

impl From<Update> for Loaded {
    fn from(update: Update) -> Self {
        let folder = update.folder_at_home.clone();
        let mut loaded = Self::new(update);
        loaded.outside_folders.extend(folder);
        loaded
    }
}
