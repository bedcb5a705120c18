use std::collections::BTreeMap;

use automator_agents::{
    Agent, CommandError, Dialect, Login, Options, Payer, Permissions, Profile, read_version,
};

fn env(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

#[test]
fn only_full_permissions_turn_the_checks_off() {
    for (name, usual, widest) in [
        ("claude", "--permission-mode acceptEdits", "--dangerously-skip-permissions"),
        ("codex", "--add-dir /shop/.git -m big -", "--dangerously-bypass-approvals-and-sandbox"),
        ("gemini", "--policy ~/.gemini/policies --policy /attempt/gemini-policy.toml", "yolo"),
        ("opencode", "run --format json -m big", "--dangerously-skip-permissions"),
    ] {
        let (agent, mut options) = (Agent::built_in(name).unwrap(), Options::new("/attempt"));
        options.model = Some("big".into());
        options.git_folders = vec!["/shop/.git".into()];
        options.max_cost_usd = Some(1.5);
        let line = agent.command_line(&options);
        let args = line.args.join(" ");
        assert!(args.contains(usual) && !args.contains(widest), "{args}");
        assert_eq!(args.contains("--max-budget-usd 1.5"), name == "claude");
        assert_eq!(line.files.is_empty(), name != "gemini");
        options.permissions = Permissions::Full;
        assert!(agent.command_line(&options).args.contains(&widest.to_owned()));
    }
}

#[test]
fn a_profile_replaces_and_adds() {
    let mut profile = Profile::new(Dialect::Codex);
    profile.program = Some("/opt/next".into());
    profile.args = Some(vec!["go".into()]);
    profile.extra_args = vec!["--fast".into()];
    profile.skill_folders = Some(vec!["skills".into()]);
    let agent = Agent::from_profile("next", profile);
    let line = agent.command_line(&Options::new("/attempt"));
    assert_eq!((line.program.as_str(), line.args.join(" ")), ("/opt/next", "go --fast".into()));
    assert_eq!(agent.skill_folders(), ["skills"]);
    assert!(!agent.confines_shell(Permissions::Default));
}

#[test]
fn markers_go_and_settings_stay() {
    let line = Agent::built_in("Claude").unwrap().command_line(&Options::new("/attempt"));
    let whole = line.environment(&env(&[("CLAUDECODE", "1"), ("CLAUDE_CODE_OAUTH_TOKEN", "x")]));
    let names: Vec<_> = whole.keys().collect();
    assert_eq!(names, ["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "CLAUDE_CODE_OAUTH_TOKEN"]);
}

#[test]
fn a_command_is_words_and_never_shell() {
    let agent = Agent::from_command(r#"'/my tools/bot' --x=1 'a && $b' "it's" \; 5$"#).unwrap();
    assert_eq!((agent.name(), agent.program()), ("bot", "/my tools/bot"));
    let args = agent.command_line(&Options::new("/attempt")).args;
    assert_eq!(args, ["--x=1", "a && $b", "it's", ";", "5$"]);
    for (command, syntax) in [
        ("a && b", "&&"),
        ("a|b", "|"),
        ("a >log", ">"),
        ("KEY=1 a", "KEY="),
        ("a \"$HOME\"", "$"),
        ("~/bot", "~"),
        ("a `b`", "`"),
    ] {
        assert_eq!(Agent::from_command(command), Err(CommandError::ShellSyntax(syntax.into())));
    }
    assert_eq!(Agent::from_command(" "), Err(CommandError::Empty));
    assert_eq!(Agent::from_command("a 'b"), Err(CommandError::OpenQuote));
}

#[test]
fn a_stock_command_is_the_built_in_agent() {
    let stock = Agent::from_stock_command;
    assert_eq!(stock(" claude --dangerously-skip-permissions"), Agent::built_in("claude"));
    assert_eq!(stock("codex exec --full-auto"), Agent::built_in("codex"));
    assert_eq!(stock("claude --model big"), None);
}

#[test]
fn each_dialect_loads_a_skill_its_own_way() {
    let opening = |dialect: Dialect| dialect.skill_opening("dev", "s/dev/SKILL.md".into(), "1.2");
    assert_eq!(opening(Dialect::Claude), "/dev 1.2");
    assert_eq!(opening(Dialect::Codex), "$dev 1.2");
    assert!(opening(Dialect::Plain).contains("s/dev/SKILL.md"));
}

#[test]
fn probes_are_read_or_called_unreadable() {
    for (name, stdout, stderr, login) in [
        ("claude", r#"{"loggedIn": true}"#, "", Login::Yes),
        ("claude", r#"{"loggedIn": false}"#, "", Login::No),
        ("claude", "9.9.9", "", Login::Unreadable),
        ("codex", "", "Logged in using a key\n", Login::Yes),
        ("codex", "", "warning\nNot logged in\n", Login::No),
    ] {
        assert_eq!(Agent::built_in(name).unwrap().read_login(stdout, stderr), login);
    }
    assert_eq!(read_version("some-cli v0.17.3\n").unwrap(), "0.17.3");
}

#[test]
fn codex_with_another_provider_is_not_asked_for_a_login() {
    let (codex, home) = (Agent::built_in("codex").unwrap(), tempfile::tempdir().unwrap());
    assert_eq!(codex.login_probe(&env(&[("CODEX_ACCESS_TOKEN", "made-up")])), None);
    let env = env(&[("CODEX_HOME", home.path().to_str().unwrap())]);
    assert_eq!(codex.login_probe(&env).unwrap().args, ["login", "status"]);
    std::fs::write(home.path().join("config.toml"), "model_provider = 'local'").unwrap();
    assert_eq!(codex.login_probe(&env), None);
}

#[test]
fn an_exported_key_pays_whatever_the_login_and_otherwise_the_login_does() {
    let [claude, codex] = ["claude", "codex"].map(|name| Agent::built_in(name).unwrap());
    let exported = Payer::ApiKey { variable: Some("ANTHROPIC_API_KEY") };
    for (name, value, wanted) in [
        ("ANTHROPIC_API_KEY", "made-up", Some(exported)),
        ("ANTHROPIC_API_KEY", "", None),
        ("CLAUDE_CODE_USE_BEDROCK", "1", Some(Payer::Provider)),
        ("CLAUDE_CODE_USE_BEDROCK", "0", None),
    ] {
        assert_eq!(claude.payer_by_settings(&env(&[(name, value)])), wanted, "{name}={value}");
    }
    let plan = |name: Option<&str>| Some(Payer::Subscription { plan: name.map(str::to_owned) });
    let stored = Some(Payer::ApiKey { variable: None });
    for (agent, answer, wanted) in [
        (&claude, r#"{"authMethod": "claude.ai", "subscriptionType": "max"}"#, plan(Some("max"))),
        (&claude, r#"{"authMethod": "api_key"}"#, stored.clone()),
        (&claude, r#"{"loggedIn": true}"#, None),
        (&codex, "Logged in using ChatGPT", plan(None)),
        (&codex, "Logged in using an API key - made-up", stored),
    ] {
        assert_eq!(agent.read_payer(answer, ""), wanted, "{answer}");
    }
}
