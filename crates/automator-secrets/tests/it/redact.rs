use std::borrow::Cow;

use automator_secrets::Secrets;

use crate::made_up::{private_key, token};

#[test]
fn every_form_is_taken_out_whatever_surrounds_it() {
    for secret in [token("ghp_", 36), token("sk_test_", 24), token("eyJhbGci", 90), private_key()] {
        for shape in ["@", "é @.", "\u{1b}[1;31m@\u{1b}[0m", "one\\n@\\ntwo", "@ and @"] {
            assert_eq!(
                Secrets::default().redact(&shape.replace('@', &secret)),
                shape.replace('@', "[secret]")
            );
        }
    }
}

#[test]
fn a_key_that_was_cut_short_is_taken_out() {
    assert_eq!(
        Secrets::default().redact(&format!("read {}", &private_key()[..120])),
        "read [secret]"
    );
}

#[test]
fn a_password_in_an_unknown_url_is_taken_out() {
    let url = |password: &str| format!("cannot reach redis://app:{password}@cache:6379/0");
    assert_eq!(Secrets::default().redact(&url("made-up-1")), url("[secret]"));
}

#[test]
fn overlapping_values_leave_nothing_behind() {
    let mut secrets = Secrets::default();
    secrets.learn_env_file("A_KEY=first-shared\nB_KEY=shared-second");
    assert_eq!(secrets.redact("(first-shared-second)"), "([secret])");
}

#[test]
fn ordinary_text_is_not_copied() {
    let text = "1-2-task-list passed at 4b825dc642cb6eb9a060e54bf8d69288fbee4904, see https://localhost:80/a@b";
    assert!(matches!(Secrets::default().redact(text), Cow::Borrowed(_)));
}

#[test]
fn text_that_is_cut_anywhere_is_redacted_once_and_for_all() {
    let text = format!("é A_KEY='é{}' a://é:é1é2é3@é {} é", token("ghp_", 36), private_key());
    for (cut, _) in text.char_indices() {
        for part in [&text[..cut], &text[cut..]] {
            let mut secrets = Secrets::default();
            secrets.learn_env_file(part);
            secrets.learn_command(part);
            let redacted = secrets.redact(part);
            assert_eq!(secrets.redact(&redacted), redacted);
            assert_eq!(secrets.find("a".into(), &redacted), []);
        }
    }
}
