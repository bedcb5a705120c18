//! The snapshots are written by the tests that compare against them.

use crate::{Result, shell, test};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if a snapshot is out of date
    #[arg(long)]
    check: bool,
    /// Only for the tests whose names hold this
    filter: Option<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    let update = if args.check { "no" } else { "always" };
    shell::run(test::suite()?.arg("--tests").args(&args.filter).env("INSTA_UPDATE", update))
}
