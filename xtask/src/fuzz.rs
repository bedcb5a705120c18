//! Runs the crates' `fuzz.rs` tests for longer, and from a new seed.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::Result;
use crate::shell::{self, cargo, workspace};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many damaged inputs each test gets
    #[arg(long, default_value_t = 20_000)]
    rounds: u64,
    /// The number of the first input [default: from the clock]
    #[arg(long)]
    seed: Option<u64>,
}

pub(crate) fn run(args: &Args) -> Result {
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?;
    let seed = args.seed.unwrap_or(now.as_secs() * 1_000_000);
    eprintln!("{} rounds from seed {seed}", args.rounds);
    let mut test = cargo(&["test", "--no-fail-fast", "--lib", "--test", "it"]);
    for entry in workspace().join("crates").read_dir_utf8()? {
        let entry = entry?;
        if entry.path().join("tests/it/fuzz.rs").exists() {
            test.args(["--package", entry.file_name()]);
        }
    }
    test.args(["--", "fuzz::"]);
    shell::run(test.env("FUZZ_ROUNDS", args.rounds.to_string()).env("FUZZ_SEED", seed.to_string()))
}
