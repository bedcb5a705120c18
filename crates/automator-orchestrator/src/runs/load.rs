//! Loads what an existing run needs in order to go on.

use automator_state::AgentsFile;

use crate::error::Result;
use crate::plan::context::{Context, ContextSources};
use crate::record::files::RunFiles;
use crate::record::items::CommittingRun;
use crate::record::run_policy::{RunPolicy, load_run_policy};
use crate::record::work::Work;
use crate::settings::controls::Controls;
use automator_engine::last_good_copy;

pub(crate) fn load_context(
    stored: &RunFiles,
    run_policy: RunPolicy,
    work: Work,
    controls: Controls,
    agents_file: Option<&AgentsFile>,
) -> Result<Context> {
    let sources = ContextSources {
        document: stored.path.clone(),
        policy: run_policy.policy,
        prompts: run_policy.prompts,
        work,
        controls,
        delivery: run_policy.delivery,
        agents_file,
        loaded: None,
    };
    Context::new(&stored.project, sources).map_err(|error| {
        match error.diagnostic().path().and_then(|file| last_good_copy(&stored.folder, file)) {
            Some(copy) => error
                .into_diagnostic()
                .with_hint(format!("mend it; its last good copy is {copy}"))
                .into(),
            None => error,
        }
    })
}

/// The context of a run that this process does not own, and that may be over.
pub(crate) fn context_to_look_at(run: &CommittingRun) -> Result<Context> {
    let (stored, state) = (&run.files, &run.state);
    let run_policy = load_run_policy(stored, &stored.document()?, Some(state))?;
    load_context(stored, run_policy, state.work()?.clone(), state.controls.clone(), None)
}
