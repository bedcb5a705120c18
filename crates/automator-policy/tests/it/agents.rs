use automator_policy::{AgentConfig, Level, Policy, Presets, Step};
use serde_json::{Value, json};

use crate::Project;

/// `primary:model fallback:model`, with `-` for none.
fn shown(config: &AgentConfig, step: Step) -> String {
    let found = config.resolve(step, Level::High, "claude");
    let [model, fallback, its_model] =
        [found.model, found.fallback, found.fallback_model].map(|name| name.unwrap_or("-".into()));
    format!("{}:{model} {fallback}:{its_model}", found.primary)
}

#[test]
fn every_old_spelling_resolves() {
    let codex = json!({"primary": "codex"});
    for (config, step, wanted) in [
        (Value::Null, Step::Dev, "claude:- -:-"),
        (json!({"primary": "Codex", "fallback": "claude"}), Step::Dev, "codex:- claude:-"),
        (
            json!({"defaultPrimary": "runtime", "defaultFallback": "false"}),
            Step::Dev,
            "claude:- -:-",
        ),
        (json!({"retro": codex}), Step::Retro, "codex:- -:-"),
        (json!({"retro": codex, "perTask": {"retro": {}}}), Step::Retro, "claude:- -:-"),
        (json!({"high": {"dev": codex}, "auto": codex}), Step::Fix, "codex:- -:-"),
        (json!({"high": {"dev": codex}, "complexityOverrides": {}}), Step::Dev, "claude:- -:-"),
        (
            json!({"fallback": "codex", "perTask": {"dev": {"fallback": null}}}),
            Step::Dev,
            "claude:- -:-",
        ),
        (
            json!({"defaultModel": "big", "perTask": {"dev": {"model": ""}}}),
            Step::Dev,
            "claude:- -:-",
        ),
        (
            json!({"defaultModel": "big", "fallback": "claude", "perTask": {"dev": codex}}),
            Step::Dev,
            "codex:- claude:big",
        ),
    ] {
        let read = AgentConfig::from_json(&config).unwrap();
        assert_eq!(shown(&read, step), wanted, "{config}");
        assert_eq!(AgentConfig::from_json(&read.to_json()).unwrap(), read);
    }
}

#[test]
fn a_later_layer_wins_and_a_model_stays_with_its_agent() {
    let big = json!({"defaultModel": "big"});
    let codex_dev = json!({"perTask": {"dev": {"primary": "codex", "model": "own"}}});
    for (lower, upper, wanted) in [
        (&big, json!({"defaultPrimary": "codex"}), "codex:- -:-"),
        (&big, json!({"defaultPrimary": "claude"}), "claude:big -:-"),
        (
            &big,
            json!({"defaultPrimary": "codex", "defaultFallback": "claude"}),
            "codex:- claude:big",
        ),
        (&big, json!({"defaultModel": false}), "claude:- -:-"),
        (&big, json!({"preset": "suggested"}), "codex:- claude:big"),
        (&codex_dev, json!({"defaultPrimary": "gemini"}), "gemini:- -:-"),
        (&codex_dev, json!({"defaultModel": "big"}), "codex:own -:-"),
        (&codex_dev, json!({"defaultPrimary": "codex", "defaultModel": "new"}), "codex:new -:-"),
    ] {
        let policy = Policy::default().patched(&json!({"agents": lower})).unwrap();
        let policy = policy.patched(&json!({"agents": upper})).unwrap();
        let stored: Policy = serde_json::from_value(json!(policy)).unwrap();
        assert_eq!(shown(&stored.agents.config, Step::Dev), wanted, "{upper} over {lower}");
    }
}

#[test]
fn naming_an_agent_replaces_an_earlier_command() {
    let policy = Policy::default().patched(&json!({"agents": {"command": "bot"}})).unwrap();
    let patched = |agents| policy.patched(&json!({"agents": agents})).unwrap().agents.command;
    assert_eq!(patched(json!({"defaultPrimary": "codex"})), None);
    assert_eq!(patched(json!({"defaultFallback": "codex"})).unwrap(), "bot");
}

#[test]
fn presets_are_saved_and_found_in_any_letter_case() {
    let project = Project::with_policy("{}");
    let path = project.root().join("presets.json");
    let mut presets = Presets::read(&path).unwrap();
    presets.insert("Night", &AgentConfig::default(), jiff::Timestamp::UNIX_EPOCH);
    presets.insert(
        "night",
        &Presets::default().config("suggested").unwrap(),
        jiff::Timestamp::UNIX_EPOCH,
    );
    presets.save(&path).unwrap();
    let presets = Presets::read(&path).unwrap();
    assert_eq!(presets.names().collect::<Vec<_>>(), ["Night"]);
    assert_eq!(presets.config("NIGHT").unwrap(), Presets::default().config("suggested").unwrap());
}
