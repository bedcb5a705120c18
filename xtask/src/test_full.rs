//! A sprint on every BMAD release in use, with the real agent CLIs and a scripted model,
//! and sprints in real Node, Python and Cargo projects, and behind real git hooks. It also runs a
//! change of the real OpenSpec and a feature of the real Spec Kit.

use crate::{Result, shell, test_agents, tools};

const BMAD_RELEASES: &[&str] = &["6.0.4", "6.3.0", "6.8.0", "6.10.0", "6.12.0"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the tests whose names hold one of these, such as `v6_10`
    #[arg(default_values = ["releases::", "projects::", "hooks::", "checklists::"])]
    filters: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    let tools = test_agents::prepare(BMAD_RELEASES)?;
    tools::install_package_managers()?;
    tools::install_hook_frameworks()?;
    tools::install_checklist_tools()?;
    shell::run(test_agents::isolated(&tools, "every-release").args(&args.filters))
}
