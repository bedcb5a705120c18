//! The benchmarks, on a release build. Use a quiet machine.

use crate::shell::{self, cargo, workspace};
use crate::{Result, test_compat, tools};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these, such as `overhead` or `lanes`
    names: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    for (program, package) in [("tmux", "tmux"), ("python3", "python3")] {
        shell::require(program, package)?;
    }
    let tools = workspace().join("target/tools");
    tools::npm_install(&tools.join("old-helper"), &[test_compat::OLD_TOOL])?;
    let mut bench = cargo(&["bench", "--package", "story-automator", "--bench", "ratios", "--"]);
    shell::run(bench.args(&args.names).env("STORY_AUTOMATOR_TOOLS", &tools))
}
