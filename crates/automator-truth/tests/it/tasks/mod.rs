//! Task folders: reading, editing, discovery and scaffolding.
#![allow(clippy::unwrap_used, reason = "a failed helper fails its test")]

mod backlog;
mod prompt;
mod review;
mod status;

use jiff::Timestamp;

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);
