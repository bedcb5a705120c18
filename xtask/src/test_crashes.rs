//! Kills the program at every crash point, where the default suite tries a sample.

use crate::Result;
use crate::shell::{self, cargo};

pub(crate) fn run() -> Result {
    shell::require("tmux", "tmux")?;
    let mut test = cargo(&["test", "--package", "story-automator", "--test", "it"]);
    shell::run(test.args(["--features", "every-crash-point", "--", "crash", "--nocapture"]))
}
