use automator_secrets::is_key_file;

use crate::made_up::{armour, noise, private_key};

fn service_account(key: &str) -> String {
    format!(r#"{{"type": "service_account", "private_key": {key:?}}}"#)
}

#[test]
fn credentials_are_key_files() {
    for (path, text) in [
        ("id_ed25519", noise(20)),
        ("deploy/key", armour("OPENSSH PRIVATE KEY", &noise(12))),
        (
            "tls.pem",
            format!("subject=shop\n{}\n{}", armour("CERTIFICATE", &noise(64)), private_key()),
        ),
        ("login.ppk", "PuTTY-User-Key-File-3: ssh-ed25519".to_owned()),
        ("android/release.jks", noise(20)),
        ("gcp.json", service_account(&private_key())),
        (".netrc", format!("machine a login b password {}", noise(12))),
        (".pgpass", format!("db:5432:*:shop:{}", noise(12))),
        ("web/.npmrc", format!("//registry/:_authToken={}", noise(36))),
        (".pypirc", format!("[pypi]\npassword = {}", noise(36))),
    ] {
        assert!(is_key_file(path.into(), text.as_bytes()), "{path}");
    }
}

#[test]
fn what_projects_commit_on_purpose_is_not() {
    for (path, text) in [
        ("id_ed25519.pub", format!("ssh-ed25519 {}", noise(60))),
        ("ca.pem", armour("CERTIFICATE", &noise(64))),
        ("tests/tls.key", private_key()),
        ("pkg/testdata/id_rsa", private_key()),
        ("android/debug.keystore", noise(20)),
        ("gcp.json", service_account("...")),
        (".npmrc", "//registry/:_authToken=${NPM_TOKEN}\nsave-exact=true".to_owned()),
        (".pypirc", "[pypi]\nusername = __token__".to_owned()),
        ("src/keys.py", format!("KEY = '''{}'''", private_key())),
        ("", String::new()),
    ] {
        assert!(!is_key_file(path.into(), text.as_bytes()), "{path}");
    }
}
