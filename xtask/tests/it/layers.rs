//! A crate depends only on lower layers.

use serde_json::Value;

const KIT: &str = "automator-testkit";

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
