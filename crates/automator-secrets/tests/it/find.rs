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

#[test]
fn a_strong_password_is_known_by_where_it_stands() {
    let (password, long) =
        (["Xk9#mQ2v", "L7pR4z!w"].concat(), format!("{}/{}", noise(19), noise(20)));
    for (line, secret) in [
        ("url = 'postgres://shop:@@@db.shop.io/shop'", &noise(14)),
        ("DB_PASSWORD='@@'", &password),
        ("  db_password: @@ # live", &password),
        ("const dbPassword: string = \"@@\";", &password),
        ("{\"clientSecret\": \"@@\"}", &noise(32)),
        ("'password' => '@@',", &password),
        ("\"Server=db;Password=@@;Pooling=true\"", &password),
        ("aws_secret_access_key = @@", &long),
        ("os.environ[\"AWS_SECRET_ACCESS_KEY\"] = \"@@\"", &long),
    ] {
        let (secrets, text) = (Secrets::default(), line.replacen("@@", secret, 1));
        let findings = secrets.find("src/settings.py".into(), &text);
        assert_eq!(Vec::from_iter(findings.iter().map(|it| &it.text)), [secret], "{line}");
        assert_eq!(secrets.redact(&text), line.replacen("@@", "[secret]", 1));
        assert!(secrets.find("tests/settings.py".into(), &text).is_empty(), "{line}");
    }
}

#[test]
fn placeholders_names_and_expressions_are_no_passwords() {
    for text in [
        "postgres://shop:postgres@localhost/shop",
        "postgres://shop:${DB_PASSWORD}@db/shop",
        "DB_PASSWORD='change-me-in-production'",
        "password = 'S3cur3P@ssw0rd!'",
        "password: 'Password123!'",
        "password: 'Enter your 8 to 64 characters'",
        "password = hashSha256V2Base64(input)",
        "password: '$2b$10$N9qo8uLOickgx2ZMRZoMye'",
        "secret: 'arn:aws:secretsmanager:eu-west-1:1:secret:db'",
        "client_secret = oauth2ClientSecretV2",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        &format!("key: '{}'", noise(32)),
        &format!("nextPageToken: '{}'", noise(32)),
        &format!("passwordHash = '{}'", noise(32)),
        &format!("publicApiKey = '{}'", noise(32)),
        &format!("secret_key = '{}'", token("sk_test_", 24)),
    ] {
        assert_eq!(found(&Secrets::default(), "src/app.js", text), [""; 0], "{text}");
    }
}
