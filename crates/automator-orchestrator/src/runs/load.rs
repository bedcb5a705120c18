//! Loads what an existing run needs in order to go on.

use automator_state::AgentsFile;

use crate::error::Result;
use crate::plan::context::{Context, ContextSources};
use crate::record::files::RunFiles;
use crate::record::run_policy::RunPolicy;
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
