//! Formatting, clippy and the generated files.

use crate::shell::{self, cargo};
use crate::{Result, example, generate};

pub(crate) fn run() -> Result {
    shell::run(&mut cargo(&["fmt", "--all", "--check"]))?;
    shell::run(
        cargo(&["clippy", "--workspace", "--all-targets", "--all-features"])
            .args(["--", "-D", "warnings"]),
    )?;
    example::lint()?;
    generate::run(&generate::Args { check: true })
}
