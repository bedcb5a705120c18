//! The orchestrator's folders import only from those below them, so they have no cycle.

use std::fs;
use std::path::{Path, PathBuf};

/// The lowest first.
const ORDER: [&str; 10] =
    ["error", "kinds", "project", "settings", "record", "plan", "doctor", "views", "runs", "api"];

/// The crate's root, which names every folder, and the folder that is being replaced.
const EXEMPT: [&str; 2] = ["lib", "old_engine"];

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| sources(&entry.unwrap().path())).collect()
}

/// The first name of each `crate::` path outside comments. It is empty for `crate::{..}`.
fn imported(source: &str) -> impl Iterator<Item = &str> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn folders_of_the_orchestrator_import_only_lower_ones() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/automator-orchestrator/src");
    let mut upward = Vec::new();
    for entry in fs::read_dir(&root).unwrap() {
        let path = entry.unwrap().path();
        let folder = path.file_stem().unwrap().to_str().unwrap();
        if EXEMPT.contains(&folder) {
            continue;
        }
        let place = ORDER.iter().position(|name| *name == folder);
        let allowed = &ORDER[..=place.unwrap_or_else(|| panic!("give `{folder}` a place"))];
        for file in sources(&path) {
            let source = fs::read_to_string(&file).unwrap();
            for name in imported(&source) {
                if !allowed.contains(&name) && !EXEMPT.contains(&name) {
                    let file = file.strip_prefix(&root).unwrap().display();
                    upward.push(format!("{file} uses crate::{name}"));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
