//! Plays many seeded draws of careless and honest work, where the default suite tries a sample.

use crate::{Result, shell, test};

pub(crate) fn run() -> Result {
    let only_draws = ["--test", "it", "--", "draws::", "--nocapture"];
    shell::run(test::suite()?.args(only_draws).env("DRAWS", "1000"))
}
