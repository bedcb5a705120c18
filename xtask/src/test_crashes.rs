//! Kills the program at every crash point, where the default suite tries a sample.

use crate::Result;
use crate::shell::{self, cargo};

pub(crate) fn run() -> Result {
    shell::require("tmux", "tmux")?;
    let mut test = cargo(&[&["test", "--test", "it"], shell::WHOLE].concat());
    shell::run(test.args([
        "--features",
        "story-automator/every-crash-point",
        "--",
        "crash",
        "--nocapture",
    ]))
}
