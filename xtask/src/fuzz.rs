//! Runs the fuzz tests of the readers for longer, and from a new seed.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::Result;
use crate::shell::{self, cargo};

const CRATES: [&str; 4] =
    ["automator-text", "automator-state", "automator-policy", "automator-truth"];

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
    let mut test = cargo(&["test", "--no-fail-fast", "--test", "it"]);
    test.args(CRATES.iter().flat_map(|name| ["--package", name])).args(["--", "fuzz::"]);
    shell::run(test.env("FUZZ_ROUNDS", args.rounds.to_string()).env("FUZZ_SEED", seed.to_string()))
}
