use std::collections::BTreeMap;

use automator_secrets::Secrets;

use crate::made_up::{armour, noise, private_key, token};

fn found(secrets: &Secrets, path: &str, text: &str) -> Vec<String> {
    secrets
        .find(path.into(), text)
        .iter()
        .map(|finding| format!("{}: {}", finding.line, finding.what))
        .collect()
}

fn knowing(value: &str) -> Secrets {
    Secrets::new(&BTreeMap::from([("API_KEY".to_owned(), value.to_owned())]))
}

#[test]
fn a_token_is_named_with_its_line() {
    for (token, what) in [
        (token("ghp_", 36), "a GitHub token"),
        (token("sk-ant-api03-", 90), "an Anthropic key"),
        (token("sk_live_", 24), "a Stripe key"),
        (token("AIza", 35), "a Google API key"),
        (["AK", "IA", "Q3ZT7LM2", "WXC5RB6N"].concat(), "an AWS access key"),
        (private_key(), "a private key"),
        (private_key().replace('\n', "\\n"), "a private key"),
    ] {
        let findings =
            Secrets::default().find("src/app.js".into(), &format!("// é\nkey = \"{token}\";\n"));
        let findings: Vec<_> =
            findings.iter().map(|found| (found.line, &*found.what, &*found.text)).collect();
        assert_eq!(findings, [(2, what, &*token)]);
    }
}

#[test]
fn what_is_made_up_or_public_is_no_finding() {
    for text in [
        format!("ghp_{}", "x".repeat(36)),
        ["AK", "IA", "IOSFODNN7", "EXAMPLE"].concat(),
        token("sk_test_", 24),
        token("sk-test-", 40),
        token("task-", 40),
        token("eyJhbGci", 90),
        format!("firebase.initializeApp({{ apiKey: '{}' }})", token("AIza", 35)),
        "sk-folding-cube-with-a-very-long-class-name-2".to_owned(),
        armour("PRIVATE KEY", "..."),
        armour("CERTIFICATE", &noise(64)),
    ] {
        assert_eq!(found(&Secrets::default(), "src/app.js", &text), [""; 0], "{text}");
    }
}

#[test]
fn tests_and_examples_may_hold_a_token() {
    let text = token("ghp_", 36);
    for path in [
        "tests/a.py",
        "src/a.spec.ts",
        "a_test.go",
        "src/__fixtures__/a",
        ".env.example",
        "src/ApiTest.java",
    ] {
        assert!(found(&Secrets::default(), path, &text).is_empty(), "{path}");
    }
    for path in
        ["src/latest.js", "src/main/java/com/example/App.java", "docs/spec-login.md", "README.md"]
    {
        assert_eq!(found(&Secrets::default(), path, &text), ["1: a GitHub token"], "{path}");
    }
}

#[test]
fn a_learned_value_counts_anywhere_and_once() {
    for value in [token("ghp_", 36), token("sk-test-", 30), "hunter2-made-up".to_owned()] {
        for path in ["src/a.py", "tests/a.py"] {
            let text = format!("{value}\n\n{value}");
            assert_eq!(
                found(&knowing(&value), path, &text),
                ["1: the value of API_KEY", "3: the value of API_KEY"]
            );
        }
    }
}

#[test]
fn a_default_for_development_is_hidden_but_may_be_committed() {
    for value in
        ["dev-secret-change-me", "Password123!", "supersecretpassword123", "shop_app_db", "hunter2"]
    {
        assert!(found(&knowing(value), "compose.yaml", value).is_empty(), "{value}");
        assert_eq!(knowing(value).redact(value), "[secret]");
    }
}

#[test]
fn debug_output_holds_no_secret() {
    let value = noise(30);
    let secrets = knowing(&value);
    let shown = format!("{secrets:?} {:?}", secrets.find("a".into(), &value));
    assert!(shown.contains("API_KEY") && !shown.contains(&value), "{shown}");
}
