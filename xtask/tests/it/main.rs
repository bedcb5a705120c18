//! Rules that hold for the workspace as a whole.
#![allow(clippy::unwrap_used)]

mod cycles;
mod folders;
mod layers;
mod packages;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Every file at or under `path`.
fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
}

fn metadata() -> serde_json::Value {
    let args = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let output = Command::new(env!("CARGO")).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
