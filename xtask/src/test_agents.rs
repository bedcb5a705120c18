//! The real agent CLIs and real BMAD releases, against the test kit's scripted model.

use crate::shell::{self, cargo, workspace};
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
    if !cfg!(target_os = "linux") {
        return Err("these tests need Linux, whose namespaces keep the CLIs off the network".into());
    }
    shell::require("tmux", "tmux")?;
    shell::require("ip", "iproute2")?;
    shell::require("bwrap", "bubblewrap")?;
    let tools = tools::install(BMAD_RELEASES)?;
    let runner = serde_json::json!(["sh", workspace().join("xtask/isolate.sh")]);
    let runner = format!("target.'cfg(unix)'.runner = {runner}");
    for package in
        PACKAGES.iter().filter(|name| args.package.as_deref().is_none_or(|only| only == **name))
    {
        let mut test = cargo(&["test", "--config", &runner, "--package", package]);
        test.args(["--features", "real-agents", "--test", "agents", "--"]).args(&args.args);
        shell::run(test.env("STORY_AUTOMATOR_TOOLS", &tools))?;
    }
    Ok(())
}
