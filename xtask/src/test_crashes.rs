//! Kills the program at every crash point, where the default suite tries a sample.

use crate::shell::{self, cargo};
use crate::{Result, test};

pub(crate) fn run() -> Result {
    let mut tests = cargo(&["test", "--profile", "crashes", "--package", "story-automator"]);
    tests.args(["--test", "it", "--features", "every-crash-point", "--", "crash", "--nocapture"]);
    shell::run(&mut test::prepare(tests)?)
}
