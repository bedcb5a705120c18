//! The benchmarks, on a release build. Use a quiet machine.

use crate::shell::{self, cargo};
use crate::{Result, tools};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these, such as `overhead` or `lanes`
    names: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    shell::require("tmux", "tmux")?;
    let tools = tools::install_old_helper()?;
    let mut bench = cargo(&["bench", "--package", "story-automator", "--bench", "ratios", "--"]);
    shell::run(bench.args(&args.names).env("STORY_AUTOMATOR_TOOLS", &tools))
}
