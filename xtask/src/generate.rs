//! The generator needs the whole product, so it is a program of its own and other tasks start fast.

use crate::Result;
use crate::shell::{self, cargo};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    pub(crate) check: bool,
}

pub(crate) fn run(args: &Args) -> Result {
    let mut run = cargo(&["run", "--package", "xtask", "--features", "generate"]);
    shell::run(run.args(["--bin", "generate", "--"]).args(args.check.then_some("--check")))
}
