//! Formatting and clippy.

use crate::Result;
use crate::shell::{self, cargo};

pub(crate) fn run() -> Result {
    shell::run(&mut cargo(&["fmt", "--all", "--check"]))?;
    shell::run(
        cargo(&["clippy", "--workspace", "--all-targets", "--all-features"])
            .args(["--", "-D", "warnings"]),
    )
}
