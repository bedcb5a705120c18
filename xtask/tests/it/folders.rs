//! The orchestrator's folders import only from those below them, so they have no cycle.

use std::fs;
use std::path::Path;

use crate::sources;

/// The lowest first.
const ORDER: [&str; 10] =
    ["error", "kinds", "project", "settings", "record", "plan", "doctor", "views", "runs", "api"];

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
        // The crate's root names every folder.
        if folder == "lib" {
            continue;
        }
        let place = ORDER.iter().position(|name| *name == folder);
        let allowed = &ORDER[..=place.unwrap_or_else(|| panic!("give `{folder}` a place"))];
        for file in sources(&path) {
            let source = fs::read_to_string(&file).unwrap();
            for name in imported(&source) {
                if !allowed.contains(&name) {
                    let file = file.strip_prefix(&root).unwrap().display();
                    upward.push(format!("{file} uses crate::{name}"));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}
