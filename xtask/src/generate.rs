//! The generator needs the whole product, so it is a program of its own and other tasks start fast.

use crate::Result;
use crate::shell::{self, WHOLE, cargo};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    pub(crate) check: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    shell::run(cargo(&["build", "--tests", "--bin", "generate"]).args(WHOLE))?;
    let mut run = shell::command(shell::target().join("debug/generate").as_str(), &[]);
    shell::run(
        run.env("CARGO_MANIFEST_DIR", shell::workspace().join("xtask"))
            .args(args.check.then_some("--check")),
    )
}
