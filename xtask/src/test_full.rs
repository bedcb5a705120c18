//! A sprint on every BMAD release in use, with the real agent CLIs and a scripted model.

use crate::{Result, shell, test_agents};

const BMAD_RELEASES: &[&str] = &["6.0.4", "6.3.0", "6.8.0", "6.10.0", "6.12.0"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the tests whose names hold this, such as `v6_10`
    #[arg(default_value = "releases::")]
    filter: String,
}

pub(crate) fn run(args: &Args) -> Result {
    let tools = test_agents::prepare(BMAD_RELEASES)?;
    shell::run(test_agents::isolated(&tools, "every-release").arg(&args.filter))
}
