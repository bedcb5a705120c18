//! Makes a subject that has the form of a conventional commit keep that convention's usual rules.

use automator_text::{one_line, shortened};

use crate::GateSettings;
use crate::workflow::Message;

const LONGEST: usize = 100;

/// The message as it is committed. Secrets go first, since a changed one would not be recognised.
pub(crate) fn as_committed(gate: &GateSettings, message: &Message) -> Message {
    let mut subject = one_line(&gate.secrets.redact(&message.subject));
    if gate.tidies_subjects {
        subject = tidied(&subject).unwrap_or(subject);
    }
    Message { subject, body: message.body.clone() }
}

/// `None` for a subject of another form than `type(scope): text`.
fn tidied(subject: &str) -> Option<String> {
    let (prefix, text) = subject.split_once(": ")?;
    let kind = prefix.split(['(', '!']).next()?;
    if !kind.chars().all(|c| c.is_ascii_lowercase()) {
        return None;
    }
    let text = text.trim_end_matches(['.', ' ']);
    let (first, rest) =
        text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    // "API" reads better as "api" than as "aPI", and "WordToken" as "wordToken".
    let capitals = first.find(char::is_lowercase).unwrap_or(first.len());
    let first = first[..capitals].to_lowercase() + &first[capitals..];
    Some(shortened(&format!("{prefix}: {first}{rest}"), LONGEST))
}

#[cfg(test)]
mod tests {
    use super::tidied;

    #[test]
    fn a_conventional_subject_starts_small_has_no_full_stop_and_is_short() {
        for (subject, wanted) in [
            ("feat(item-1.2): Pay by Visa.", "feat(item-1.2): pay by Visa"),
            ("feat!: API-Keys", "feat!: api-Keys"),
            ("fix(a): Ändere iOS", "fix(a): ändere iOS"),
            ("feat: WordToken parts", "feat: wordToken parts"),
            ("fix(a): iOS 18", "fix(a): iOS 18"),
        ] {
            assert_eq!(tidied(subject).as_deref(), Some(wanted));
        }
        assert_eq!(tidied(&format!("feat: {}", "é".repeat(200))).unwrap().chars().count(), 100);
        assert_eq!((tidied("SHOP-1: Pay."), tidied("Pay.")), (None, None));
    }
}
