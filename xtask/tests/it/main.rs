//! Rules that hold for the workspace as a whole.
#![allow(clippy::unwrap_used)]

mod folders;
mod layers;
mod packages;

use std::process::Command;

fn metadata() -> serde_json::Value {
    let args = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let output = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
