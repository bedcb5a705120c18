//! The workspace's own tests.

use std::process::Command;

use crate::Result;
use crate::shell::{self, WHOLE, cargo};

const THREADS: &str = "RUST_TEST_THREADS";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Passed on to the tests, such as part of a test's name
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub(crate) args: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result {
    shell::run(suite()?.args(&args.args).env("INSTA_UPDATE", "no"))
}

/// The command that runs every test, once what they need is there.
pub(crate) fn suite() -> Result<Command> {
    prepare(cargo(&[&["test", "--no-fail-fast"], WHOLE].concat()))
}

/// Readies the machine for a `cargo test` that runs agents, and chooses its number of threads.
pub(crate) fn prepare(mut tests: Command) -> Result<Command> {
    shell::require("tmux", "tmux")?;
    if std::env::var_os(THREADS).is_none() {
        // Most tests wait for other processes more than they compute.
        tests.env(THREADS, (3 * std::thread::available_parallelism()?.get()).to_string());
    }
    Ok(tests)
}
