//! Loads what an existing run needs in order to go on.

use automator_state::AgentsFile;

use crate::error::Result;
use crate::old_engine::good_board::offer_good_board;
use crate::plan::context::{Context, ContextSources};
use crate::record::files::RunFiles;
use crate::record::run_policy::RunPolicy;
use crate::record::work::Work;
use crate::settings::controls::Controls;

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
        match offer_good_board(&stored.folder, &error) {
            offer if offer.is_empty() => error,
            offer => error.diagnostic().clone().with_hint(format!("mend the board{offer}")).into(),
        }
    })
}
