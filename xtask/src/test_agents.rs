//! The real agent CLIs and real BMAD releases, against the test kit's scripted model.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use crate::shell;
use crate::{Result, tools};

/// One release for each pipeline.
const BMAD_RELEASES: &[&str] = &["6.8.0", "6.12.0"];

/// The kit comes first: if a CLI fails there, the product is not the cause.
const PACKAGES: &[&str] = &["automator-testkit", "story-automator"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this package's tests
    #[arg(long, short, value_parser = PACKAGES.to_vec())]
    package: Option<String>,
    /// Passed on to the tests, such as part of a test's name
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    let tools = prepare(BMAD_RELEASES)?;
    let is_wanted = |name: &&&str| args.package.as_deref().is_none_or(|only| only == **name);
    for package in PACKAGES.iter().filter(is_wanted) {
        shell::run(isolated(&tools, package, "real-agents").args(&args.args))?;
    }
    Ok(())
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

/// The command that runs a package's `agents` tests without a network. Their arguments follow.
pub(crate) fn isolated(tools: &Utf8Path, package: &str, feature: &str) -> Command {
    let mut test = shell::isolated_test(&["--package", package]);
    test.args(["--features", feature, "--test", "agents", "--"]);
    test.env("STORY_AUTOMATOR_TOOLS", tools);
    test
}
