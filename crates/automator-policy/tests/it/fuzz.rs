//! No input makes a reader panic, and a policy that is read can be pinned and read again.

use std::collections::BTreeMap;

use automator_policy::{Digest, OVERRIDE_FILES, Policy, Presets, Snapshot};
use automator_testkit::fuzz;
use automator_text::Text;

use crate::Project;

const POLICY: &str = r#"{"version": 1, "verify": {"commands": ["make test"]},
"steps": {"dev": {"timeout": "1h30m", "prompt": {"defaultExtraInstruction": "Be brief"}}},
"agents": {"defaultPrimary": "codex", "perTask": {"dev": {"primary": "claude", "model": "m"}}},
"workflow": {"maxParallel": 2, "repeat": {"review": {"maxCycles": 9}}}}"#;
const PRESETS: &str = r#"{"version": "1.0.0",
"presets": [{"name": "cheap", "config": {"defaultPrimary": "codex", "defaultFallback": false}}]}"#;

fn write(project: &Project, file: &str, bytes: &[u8]) {
    std::fs::write(project.root().join(file), bytes).expect("a written file");
}

#[test]
fn a_policy_is_pinned_or_refused_with_its_file() {
    let project = Project::with_policy(POLICY);
    project.load().unwrap();
    fuzz(&[POLICY], |bytes| {
        write(&project, OVERRIDE_FILES[0], bytes);
        let policy = match project.load() {
            Ok(effective) => effective.policy,
            Err(problem) => return assert!(problem.path().is_some(), "{problem}"),
        };
        let snapshot = Snapshot::capture(project.root(), &policy, &BTreeMap::new()).unwrap();
        write(&project, "pinned.json", snapshot.to_text().as_bytes());
        let hash = snapshot.digest().to_string();
        assert_eq!(Snapshot::load(project.root(), "pinned.json", &hash), Ok(snapshot));
    });
}

#[test]
fn snapshots_and_presets_are_read_or_refused_with_their_file() {
    let project = Project::with_policy("{}");
    let ours = Snapshot::capture(project.root(), &Policy::default(), &BTreeMap::new()).unwrap();
    fuzz(&[&ours.to_text(), POLICY, PRESETS], |bytes| {
        write(&project, "file.json", bytes);
        let hash = Digest::of(Text::decode(bytes).as_str()).to_string();
        let snapshot = Snapshot::load(project.root(), "file.json", &hash);
        let presets = Presets::read(&project.root().join("file.json"));
        _ = presets.as_ref().map(|presets| presets.config("cheap"));
        assert!([snapshot.err(), presets.err()].iter().flatten().all(|it| it.path().is_some()));
    });
}
