use std::collections::BTreeMap;

use automator_secrets::Secrets;

use crate::made_up::noise;

fn is_learned(name: &str, value: &str) -> bool {
    Secrets::new(&BTreeMap::from([(name.to_owned(), value.to_owned())])).redact(value) == "[secret]"
}

#[test]
fn the_name_says_whether_a_value_is_secret() {
    for name in [
        "API_KEY",
        "GH_TOKEN",
        "PGPASSWORD",
        "DB_PASS",
        "SECRET_KEY_BASE",
        "MYSQL_PWD",
        "OPENAI_API_KEY_2",
    ] {
        assert!(is_learned(name, &noise(24)), "{name}");
    }
    for name in [
        "PWD",
        "SSH_AUTH_SOCK",
        "TOKEN_URL",
        "GIT_CONFIG_KEY_0",
        "NEXT_PUBLIC_API_KEY",
        "GIT_AUTHOR_NAME",
        "",
    ] {
        assert!(!is_learned(name, &noise(24)), "{name}");
    }
}

#[test]
fn commonplace_values_are_not_learned() {
    for value in [
        "",
        "true",
        "4096",
        "postgres",
        "secret",
        "/run/secrets/db",
        "uploads/2024/data.csv",
        "${OTHER_TOKEN}",
        "$OTHER_TOKEN",
    ] {
        assert!(!is_learned("DB_PASSWORD", value), "{value}");
    }
}

#[test]
fn a_password_in_a_url_is_learned_in_both_spellings() {
    let url = format!("postgres://shop:{}@db/shop", "tr0ub%40dor");
    let secrets = Secrets::new(&BTreeMap::from([("DATABASE_URL".to_owned(), url)]));
    assert_eq!(secrets.redact("shop tr0ub%40dor tr0ub@dor"), "shop [secret] [secret]");
}

#[test]
fn an_env_file_is_read_with_its_quotes_and_comments() {
    let mut secrets = Secrets::default();
    secrets.learn_env_file(
        "\u{feff}A_KEY=value-1 # note\r\nexport B_TOKEN = \"value #2\"\n#C_KEY='value\n3'\nHOST=value-4\n=\nD_KEY=\"",
    );
    assert_eq!(
        secrets.redact("value-1, value #2, value\n3, value-4"),
        "[secret], [secret], [secret], value-4"
    );
}

#[test]
fn a_command_keeps_all_but_its_secrets() {
    for shape in [
        "DB_PASSWORD=@ npm test",
        "export DB_PASSWORD='@'; make",
        "agent --api-key @ --model large-2",
        "agent --token=@",
        "sh -c 'cd web && API_KEY=\"@\" npm test'",
        "docker run --env=API_KEY=@ app",
        "curl -H 'Authorization: Bearer @' -H 'X-Api-Key: @'",
        "Don't forget API_KEY=@.",
    ] {
        let command = shape.replace('@', "hunter2-made-up");
        let mut secrets = Secrets::default();
        secrets.learn_command(&command);
        assert_eq!(secrets.redact(&command), shape.replace('@', "[secret]"));
    }
}

#[test]
fn a_value_is_learned_as_typed_and_as_the_shell_reads_it() {
    let mut secrets = Secrets::default();
    secrets.learn_command(r"DB_PASSWORD=made\$up-1 make");
    assert_eq!(secrets.redact(r"made\$up-1 made$up-1"), "[secret] [secret]");
}
