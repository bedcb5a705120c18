//! The readers and edits of single files, whose details are private.
#![allow(clippy::unwrap_used, reason = "a failed helper fails its test")]

mod fuzz;
mod prompt;
mod review;
mod status;

use jiff::Timestamp;

use super::StatusFile;

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn ticks(status: &StatusFile) -> Vec<(usize, usize)> {
    status.steps().iter().map(|step| (step.checked(), step.total())).collect()
}
