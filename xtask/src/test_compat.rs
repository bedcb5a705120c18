//! Our helper commands beside those of the archived tool, and the stop hook in real agent CLIs.

use crate::shell;
use crate::{Result, tools};

pub(crate) const OLD_TOOL: &str = "bmad-story-automator@1.15.0";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Passed on to the tests, such as part of a test's name
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    if !cfg!(target_os = "linux") {
        return Err("these tests need Linux, whose namespaces keep the CLIs off the network".into());
    }
    for (program, package) in [("tmux", "tmux"), ("ip", "iproute2"), ("python3", "python3")] {
        shell::require(program, package)?;
    }
    let tools = tools::install(&[])?;
    tools::npm_install(&tools.join("old-helper"), &[OLD_TOOL])?;
    let mut test = shell::isolated_test(shell::WHOLE);
    test.args(["--features", "story-automator/old-helper", "--test", "compat", "--"])
        .args(&args.args);
    shell::run(test.env("STORY_AUTOMATOR_TOOLS", &tools))
}
