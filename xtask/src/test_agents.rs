//! The real agent CLIs and real BMAD releases, against the test kit's scripted model.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::shell;
use crate::{Result, tools};

/// One release for each pipeline.
const BMAD_RELEASES: &[&str] = &["6.8.0", "6.12.0"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Passed on to the tests, such as part of a test's name
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    let tools = prepare(BMAD_RELEASES)?;
    shell::run(isolated(&tools, "real-agents").args(&args.args))
}

/// Installs what the tests need, and gives the tools' folder.
pub(crate) fn prepare(bmad_releases: &[&str]) -> Result<Utf8PathBuf> {
    if !cfg!(target_os = "linux") {
        return Err("these tests need Linux, whose namespaces keep the CLIs off the network".into());
    }
    shell::require("tmux", "tmux")?;
    shell::require("ip", "iproute2")?;
    shell::require("bwrap", "bubblewrap")?;
    tools::install(bmad_releases)
}

/// The command that runs the `agents` tests, the kit's first, without a network. Their arguments follow.
pub(crate) fn isolated(tools: &Utf8Path, feature: &str) -> Command {
    let mut test = shell::isolated_test(shell::WHOLE);
    test.arg(format!("--features=automator-testkit/real-agents,story-automator/{feature}"));
    test.args(["--test", "agents", "--"]);
    test.env("STORY_AUTOMATOR_TOOLS", tools);
    test
}
