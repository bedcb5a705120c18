//! The example of a kind of one's own. It lies outside the workspace, so no other task reaches it.

use std::fs;
use std::process::Command;

use crate::shell::{self, workspace};
use crate::{Result, test};

const FOLDER: &str = "examples/checklist";

pub(crate) fn lint() -> Result {
    shell::run(&mut cargo(&["fmt", "--check"])?)?;
    shell::run(&mut cargo(&["clippy", "--offline", "--all-targets", "--", "-D", "warnings"])?)
}

pub(crate) fn test() -> Result {
    shell::run(&mut test::prepare(cargo(&["test", "--offline", "--no-fail-fast"])?)?)
}

/// Cargo in the example's folder, with the workspace's locked versions and its target folder.
fn cargo(args: &[&str]) -> Result<Command> {
    let folder = workspace().join(FOLDER);
    fs::copy(workspace().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let mut cargo = shell::cargo(args);
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", shell::target());
    Ok(cargo)
}
