use automator_policy::{Effective, Origin, Permissions, Policy, Sources, Step, TimeLimit};
use serde_json::json;

use crate::Project;

#[test]
fn later_layers_win_and_each_value_knows_its_origin() {
    let project = Project::with_policy(
        r#"{"$schema": "x", "verify": {"commands": ["a"]}, "steps": {"dev": {"timeout": "1h30m"}},
            "workflow": {"maxParallel": 2, "repeat": {"review": {"maxCycles": 9}}}}"#,
    );
    let mut sources = Sources::default();
    sources.max_review_cycles = Some("2".into());
    sources.flags = vec![json!({"verify": {"commands": ["b"]}, "agents": {"permissions": "full"}})];
    let effective = Effective::load(project.root(), &sources).unwrap();
    for (key, value, origin) in [
        ("workflow.crash.maxRetries", json!(2), Origin::Default),
        ("workflow.maxParallel", json!(2), Origin::File),
        ("steps.dev.timeout", json!("1h30m"), Origin::File),
        ("workflow.repeat.review.maxCycles", json!(2), Origin::Environment),
        ("verify.commands", json!(["b"]), Origin::Flags),
    ] {
        let setting = effective.settings().into_iter().find(|setting| setting.key == key).unwrap();
        assert_eq!((setting.value, setting.origin), (value, origin), "{key}");
    }
    assert_eq!(effective.policy.agents.permissions, Permissions::Full);
    assert_eq!(effective.policy.timeout(Step::Dev).duration().as_secs(), 5400);
    assert_eq!(effective.notices[0].message(), "MAX_REVIEW_CYCLES is deprecated");

    sources.max_crash_retries = Some("many".into());
    let problem = Effective::load(project.root(), &sources).unwrap_err();
    assert!(problem.message().starts_with("MAX_CRASH_RETRIES=many"), "{problem}");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (member, words) in [
        (r#""workflow": {"maxParalel": 2}"#, "`maxParallel`"),
        (r#""steps": {"reveiw": {"label": "x"}}"#, "`review`"),
        (r#""steps": {"dev": {"assets": {"skil": "x"}}}"#, "`skillName`"),
        (r#""runtime": {"parser": {"modle": "x"}}"#, "`model`"),
        (r#""agents": {"perTask": {"dev": {"primry": "codex"}}}"#, "`primary`"),
        (r#""agents": {"profiles": {"x": {"arg": []}}}"#, "`args`"),
        (r#""agents": {"defaultPrimary": "cluade"}"#, "`claude`"),
        (r#""agents": {"retryModel": {"codx": "big"}}"#, "`codex`"),
        (r#""agents": {"preset": "cheap"}"#, "unknown preset"),
        (r#""agents": {"permissions": "full"}"#, "--permissions full"),
        (r#""agents": {"permissions": " Full"}"#, "--permissions full"),
        (r#""agents": {"command": "run 'x"}"#, "quote"),
        (r#""workflow": {"crash": {"maxRetries": -1}}"#, "not negative"),
        (r#""workflow": {"maxParallel": 0}"#, "more than 0"),
        (r#""workflow": {"pipeline": "fast"}"#, "`classic`"),
        (r#""workflow": []"#, "an object"),
        (r#""verify": {"commands": "make"}"#, "a list"),
        (r#""timeouts": {"idle": "soon"}"#, "`90s`"),
        (r#""budget": {"run": {"costUsd": -1}}"#, "more than 0"),
        (r#""lanes": {"copy": ["../x"]}"#, "inside the project"),
        (r#""notify": {"webhookEnv": "https://example.invalid/secret"}"#, "environment variable"),
        (r#""steps": {"dev": {"prompt": {"templateFile": "gone.md"}}}"#, "not in the project"),
        (r#""added": 1, "version": 2"#, "version 2 is newer"),
        (r#""git": {}, "git": {}"#, "given twice"),
        ("<<<<<<< HEAD", "conflict"),
    ] {
        let problem = Project::with_policy(&format!("{{\n{member}\n}}")).load().unwrap_err();
        let shown = format!("{problem:#}");
        assert!(shown.starts_with("_bmad/bmm/story-automator.policy.json:2: "), "{shown}");
        assert!(shown.contains(words) && problem.hint().is_some(), "{shown}");
        assert!(!format!("{problem:?}").contains("example.invalid"), "a secret is shown");
    }
}

#[test]
fn old_keys_are_accepted_with_a_notice() {
    let old = json!({
        "version": 1,
        "runtime": {"parser": {"model": "haiku"}, "merge": {}},
        "workflow": {"sequence": ["dev"]},
        "steps": {"review": {
            "assets": {"skillName": "bmad-story-automator-review"},
            "prompt": {"templateFile": "data/prompts/review.md"},
            "success": {"config": {"doneValues": ["done"], "syncSprintStatus": true}},
        }},
    });
    let effective = Project::with_policy(&old.to_string()).load().unwrap();
    assert_eq!(effective.policy, Policy::default());
    assert_eq!(effective.notices.len(), 3, "{:?}", effective.notices);
}

#[test]
fn the_commands_of_the_repository_are_listed() {
    let file = json!({
        "verify": {"commands": ["make test"]},
        "notify": {"command": "say"},
        "lanes": {"setup": "make"},
        "agents": {
            "command": "bot",
            "launcher": ["box", "a b"],
            "profiles": {"Mine": {"base": "codex", "extraArgs": ["-x"]}},
        },
    });
    let project = Project::with_policy(&file.to_string());
    let mut sources = Sources::default();
    sources.flags = vec![json!({"notify": {"command": "mine"}})];
    let commands = Effective::load(project.root(), &sources).unwrap().repository_commands();
    let commands: Vec<_> = commands.iter().map(|supplied| &supplied.command).collect();
    assert_eq!(commands, ["make test", "bot", "box 'a b'", "codex … -x", "make"]);
}

#[test]
fn time_limits_round_trip_or_are_refused() {
    for (text, seconds) in [("90s", 90), ("2H", 7200), ("1h30m", 5400), ("0.5h", 1800)] {
        let limit: TimeLimit = text.parse().unwrap();
        assert_eq!((limit.duration().as_secs(), limit.to_string().parse()), (seconds, Ok(limit)));
    }
    for text in ["", "90", "0s", "-1h", "99999999h"] {
        assert!(text.parse::<TimeLimit>().is_err(), "{text}");
    }
}

#[test]
fn the_defaults_are_a_valid_file() {
    let project = Project::with_policy(&json!(Policy::default()).to_string());
    assert_eq!(project.load().unwrap().policy, Policy::default());
    assert!(Policy::json_schema()["properties"]["$schema"].is_object());
}

#[test]
fn a_policy_over_the_limit_is_refused() {
    let problem = Project::with_policy(&format!("{{}}{}", " ".repeat(1 << 20))).load().unwrap_err();
    assert!(problem.message().contains("limit of 1 MiB"), "{problem}");
}
