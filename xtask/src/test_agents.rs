//! The real agent CLIs and real BMAD releases, against the test kit's scripted model.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::test::Args;
use crate::{Result, shell, tools};

/// One release for each pipeline.
const BMAD_RELEASES: &[&str] = &["6.8.0", "6.12.0"];

pub(crate) fn run(args: &Args) -> Result {
    let tools = prepare(BMAD_RELEASES)?;
    shell::run(isolated(&tools, "real-agents").args(&args.args))
}

/// Installs what the tests need, and gives the tools' folder.
pub(crate) fn prepare(bmad_releases: &[&str]) -> Result<Utf8PathBuf> {
    shell::require_isolation()?;
    shell::require("tmux", "tmux")?;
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
