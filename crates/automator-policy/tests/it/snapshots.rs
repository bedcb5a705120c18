use std::collections::BTreeMap;

use automator_policy::{Digest, Permissions, Pin, PinnedCheck, Snapshot, Step, Syntax};
use md5::Digest as _;
use serde_json::json;

use crate::Project;

fn built_in() -> BTreeMap<String, String> {
    ["create", "dev"].map(|name| (name.into(), format!("our {name}"))).into()
}

fn old_hash(text: &str) -> String {
    md5::Md5::digest(text)[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_snapshot_holds_the_prompts_and_never_full_permissions() {
    let project =
        Project::with_policy(r#"{"steps": {"dev": {"prompt": {"templateFile": "dev.md"}}}}"#);
    project.write("dev.md", "Do {{story_id}}");
    let full = json!({"agents": {"permissions": "full"}});
    let policy = project.load().unwrap().policy.patched(&full).unwrap();
    let snapshot = Snapshot::capture(project.root(), &policy, &built_in()).unwrap();
    project.write("dev.md", "changed");
    project.write("out/s.json", &snapshot.to_text().replace('\n', "\r\n"));
    let hash = format!("sha256:{}", snapshot.digest());
    let loaded = Snapshot::load(project.root(), "out\\s.json", &hash).unwrap();
    assert_eq!(loaded, snapshot);
    let (dev, create) = (&loaded.prompts["dev"], &loaded.prompts["create"]);
    assert_eq!((dev.syntax, dev.text.as_str()), (Syntax::Placeholders, "Do {{story_id}}"));
    assert_eq!(create.syntax, Syntax::Minijinja);

    let edited =
        snapshot.to_text().replace(r#""permissions": "default""#, r#""permissions": "full""#);
    assert_ne!(edited, snapshot.to_text());
    project.write("s.json", &edited);
    let loaded =
        Snapshot::load(project.root(), "s.json", &Digest::of(&edited).to_string()).unwrap();
    assert_eq!(loaded.policy.agents.permissions, Permissions::Default);
}

#[test]
fn a_snapshot_that_cannot_be_trusted_is_an_error() {
    let (project, newer) = (Project::with_policy("{}"), r#"{"formatVersion": 2}"#);
    project.write("newer.json", newer);
    project.write("changed.json", "{}");
    for (file, cause) in [
        ("gone.json", "is missing"),
        ("changed.json", "changed after"),
        ("../s.json", "outside the project"),
        ("newer.json", "format version 2"),
    ] {
        let problem =
            Snapshot::load(project.root(), file, &Digest::of(newer).to_string()).unwrap_err();
        assert!(problem.message().contains(cause) && problem.path().unwrap() == file, "{problem}");
    }
}

#[test]
fn an_old_snapshot_survives_the_loss_of_its_prompts() {
    let project = Project::with_policy("{}");
    project.write("dev.md", "mine");
    let old = json!({
        "workflow": {"repeat": {"review": {"maxCycles": 3}}, "crash": {"maxRetries": -1}},
        "steps": {
            "create": {"prompt": {"templateFile": "gone.md", "templateHash": "00000000"}},
            "dev": {"prompt": {"templateFile": "dev.md", "templateHash": old_hash("mine")}},
            "auto": {"assets": {"skillName": "my-tests"}},
            "review": {
                "assets": {"skillName": "bmad-story-automator-review"},
                "prompt": {"templateHash": "ae574cd3"},
            },
        },
    })
    .to_string();
    project.write("s.json", &old);
    assert!(Snapshot::load(project.root(), "s.json", "00000000").is_err());
    let loaded = Snapshot::load(project.root(), "s.json", &old_hash(&old)).unwrap();
    let Snapshot { policy, prompts, notices, .. } = loaded.with_built_in(&built_in());
    assert_eq!(
        (policy.workflow.repeat.review.max_cycles, policy.workflow.crash.max_retries),
        (3, 0)
    );
    assert_eq!(
        (policy.skill_name(Step::Auto), policy.skill_name(Step::Review)),
        (Some("my-tests"), None)
    );
    assert_eq!((&*prompts["create"].text, &*prompts["dev"].text), ("our create", "mine"));
    assert!(matches!(&notices[..], [only] if only.message().contains("`create`")), "{notices:?}");
}

#[test]
fn the_frontmatter_says_which_policy_applies() {
    let (file, hash) = (Some("s.json"), Some("abc"));
    for (pin, wanted) in [
        (Pin::of(file, hash, Some("1"), Some(false)), "Ok(Snapshot"),
        (Pin::of(file, Some(""), None, None), "incomplete"),
        (Pin::of(None, hash, None, Some(true)), "incomplete"),
        (Pin::of(file, hash, None, Some(true)), "contradictory"),
        (Pin::of(None, None, Some("1"), None), "snapshot missing"),
        (Pin::of(None, None, None, Some(false)), "snapshot missing"),
        (Pin::of(None, None, None, Some(true)), "Ok(Legacy)"),
        (Pin::of(None, None, None, None), "Ok(Legacy)"),
    ] {
        assert!(format!("{pin:?}").contains(wanted), "{pin:?}");
    }
}

#[test]
fn a_prompt_in_a_windows_code_page_is_refused_at_its_line() {
    let project =
        Project::with_policy(r#"{"steps": {"dev": {"prompt": {"templateFile": "dev.md"}}}}"#);
    std::fs::write(project.root().join("dev.md"), b"Do it.\nCaf\xe9 {{story_id}}").unwrap();
    let problem = project.load().unwrap_err().to_string();
    assert!(problem.contains("dev.md:2: this line holds bytes that are not UTF-8"), "{problem}");
}

/// Release 0.1.0 stored each such byte as a private character, escaped.
#[test]
fn a_stored_prompt_from_a_windows_code_page_still_verifies() {
    let project = Project::with_policy("{}");
    let stored = r#"{"formatVersion": 1, "policy": {},
        "prompts": {"dev": {"syntax": "placeholders", "text": "Caf\udbff\udee9"}}}"#;
    project.write("s.json", stored);
    let loaded = Snapshot::load(project.root(), "s.json", &Digest::of(stored).to_string()).unwrap();
    assert_eq!(automator_text::legible(&loaded.prompts["dev"].text), "Caf\u{fffd}");
}

#[test]
fn only_a_snapshot_holds_found_checks() {
    let project = Project::with_policy("{}");
    let found_in = |stored: &str| {
        project.write("s.json", stored);
        let loaded = Snapshot::load(project.root(), "s.json", &Digest::of(stored).to_string());
        let flags = json!({"verify": {"tryNewTests": false}});
        loaded.unwrap().policy.patched(&flags).unwrap().verify.found
    };
    let mut policy = project.load().unwrap().policy;
    let check = PinnedCheck { command: "make test".into(), source: "Makefile".into() };
    for found in [vec![], vec![check]] {
        policy.verify.found = Some(found);
        let snapshot = Snapshot::capture(project.root(), &policy, &built_in()).unwrap();
        assert_eq!(found_in(&snapshot.to_text()), policy.verify.found);
    }
    let earlier = r#"{"formatVersion": 1, "policy": {"verify": {"commands": []}}, "prompts": {}}"#;
    assert_eq!((found_in(earlier), found_in(r#"{"workflow": {}}"#)), (None, None));
    let problem = policy.patched(&json!({"verify": {"found": []}})).unwrap_err();
    assert_eq!(problem.message(), "unknown key `verify.found`");
}
