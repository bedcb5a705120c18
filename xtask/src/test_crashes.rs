//! Kills the program at every crash point, where the default suite tries a sample.

use crate::{Result, shell, test};

pub(crate) fn run() -> Result {
    let every_point = ["--test", "it", "--features", "story-automator/every-crash-point"];
    shell::run(test::suite()?.args(every_point).args(["--", "crash", "--nocapture"]))
}
