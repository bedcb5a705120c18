//! A crate depends only on lower layers, and the engine knows no kind of work.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

const KIT: &str = "automator-testkit";

/// The kinds of work, their parts, and those of their steps whose names mean nothing else.
const WORDS_OF_KINDS: &str = "bmad board checklist codevoyant epic flow retro \
    retrospective sprint stories story task taskplane ticket";

fn layer(name: &str) -> u8 {
    match name.trim_start_matches("automator-") {
        // The kit stands on nothing of the product's, so that it can judge it.
        "core" | "fs" | "secrets" | "text" | "testkit" => 0,
        "agents" | "git" | "policy" | "runs" | "state" | "tmux" | "toolchain" | "truth" => 1,
        "supervisor" => 2,
        "engine" => 3,
        "workflows" => 4,
        "compat" | "orchestrator" => 5,
        "dashboard" | "demo" | "report" => 6,
        "story-automator" => 7,
        "xtask" => 8,
        // Any other crate is a front end, between the orchestrator and the CLI.
        _ => 6,
    }
}

/// Each of the workspace's crates with each other one that it needs outside its tests.
fn dependencies() -> Vec<(String, String)> {
    let metadata = crate::metadata();
    let name = |value: &Value| value["name"].as_str().unwrap().to_owned();
    let mut pairs = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let needed = package["dependencies"].as_array().unwrap().iter();
        let ours = needed.filter(|needed| needed["path"].is_string() && needed["kind"] != "dev");
        pairs.extend(ours.map(|needed| (name(package), name(needed))));
    }
    pairs
}

#[test]
fn crates_depend_only_on_lower_layers() {
    let mut pairs = dependencies();
    assert!(pairs.contains(&("story-automator".into(), "automator-orchestrator".into())));
    pairs.retain(|(user, needed)| layer(needed) >= layer(user) || needed == KIT && user != "xtask");
    assert!(pairs.is_empty(), "the first of each pair must not depend on the second: {pairs:?}");
}

#[test]
fn the_engine_needs_no_crate_that_knows_a_kind_of_work() {
    let pairs = dependencies();
    let (mut reached, mut open) = (BTreeSet::new(), vec!["automator-engine"]);
    while let Some(name) = open.pop() {
        if reached.insert(name) {
            open.extend(pairs.iter().filter(|(user, _)| user == name).map(|(_, it)| it.as_str()));
        }
    }
    assert!(reached.contains("automator-core"), "{reached:?}");
    for name in ["automator-truth", "automator-state", "automator-workflows"] {
        assert!(pairs.iter().any(|(_, needed)| needed == name), "there is no crate {name}");
        assert!(!reached.contains(name), "the engine needs {name}, directly or not");
    }
}

/// Whether a word of this line, or a part of a name in it, belongs to a kind of work.
fn names_a_kind(line: &str) -> bool {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in line.chars() {
        if last.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        last = letter;
    }
    let is_of_a_kind = |word: &str| {
        WORDS_OF_KINDS
            .split(' ')
            .any(|known| word == known || word.strip_suffix('s') == Some(known))
    };
    spaced.replace("story automator", "").split(' ').any(is_of_a_kind)
}

#[test]
fn the_engine_names_no_kind_of_work() {
    assert!(["StoryKind", "is_epic", "BMAD's", "two tasks"].into_iter().all(names_a_kind));
    assert!(!names_a_kind("Workflow history STORY_AUTOMATOR_ITEM refs/story-automator"));

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/automator-engine/src");
    let mut found = Vec::new();
    for file in crate::sources(&root) {
        let name = file.strip_prefix(&root).unwrap().display().to_string();
        let source = fs::read_to_string(&file).unwrap();
        // The file's name counts as its line 0.
        let lines = [name.as_str()].into_iter().chain(source.lines()).enumerate();
        let hits = lines.filter(|(_, line)| names_a_kind(line));
        found.extend(hits.map(|(number, line)| format!("{name}:{number}: {}", line.trim())));
    }
    assert!(found.is_empty(), "{found:#?}");
}
