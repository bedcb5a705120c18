//! Takes the severity and the place out of a finding's words.

use std::sync::LazyLock;

use automator_core::{FindingKind, FindingSeverity, ItemFinding};
use automator_text::one_line;
use regex::Regex;

/// Something in square brackets that is no link's text.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\*\*)?\[(?<tag>[^\[\]]+)\](?:\*\*)?(?<link>\()?").expect("the pattern is valid")
});

/// `High: …`, `**High** …`, `… (high)` and `… Severity: high`.
static GRADE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^\*\*(\w+):?\*\*(?::|\s[-–—])? | ^(\w+)(?::|\s[-–—]) | \((\w+)\)
        | \(?\**(?:severity|priority)\**:\**\s*\**(\w+)\**\)?";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Tags that say where a finding is from, which a reader of the report does not need.
const ORIGINS: [&str; 5] = ["ai-review", "review", "patch", "defer", "decision"];

pub(super) fn graded(kind: FindingKind, words: &str) -> ItemFinding {
    let mut finding = ItemFinding::new(kind, one_line(words).replace("(deferred: ", "("));
    if kind == FindingKind::ForAPerson {
        return finding;
    }
    let (mut severity, mut place) = (None, None);
    let text = TAG.replace_all(&finding.text, |found: &regex::Captures<'_>| {
        let tag = found["tag"].trim_matches('`');
        let before = finding.text[..found.get_match().start()].chars().next_back();
        let is_apart = before.is_none_or(|before| before == ' ');
        match FindingSeverity::from_word(tag) {
            _ if found.name("link").is_some() => return found[0].to_owned(),
            Some(grade) if severity.is_none() => severity = Some(grade),
            _ if ORIGINS.contains(&tag.to_lowercase().as_str()) => {}
            _ if place.is_none() && is_apart && is_place(tag) => place = Some(tag.to_owned()),
            _ => return found[0].to_owned(),
        }
        String::new()
    });
    let text = GRADE.replace_all(text.trim(), |found: &regex::Captures<'_>| {
        let word = found.iter().skip(1).flatten().next().map_or("", |word| word.as_str());
        let grade = FindingSeverity::from_word(word).filter(|_| severity.is_none());
        severity = severity.or(grade);
        if grade.is_some() { String::new() } else { found[0].to_owned() }
    });
    // Emphasis is noise in a line that is shown as text, but a glob's stars are not.
    let text = if text.contains("/**") { text.into_owned() } else { text.replace("**", "") };
    let text = one_line(text.trim_start_matches([' ', ':', '–', '—']));
    (finding.text, finding.severity, finding.place) = (text, severity, place);
    finding
}

fn is_place(tag: &str) -> bool {
    tag.contains(['.', '/']) && tag.contains(char::is_alphabetic) && !tag.contains(' ')
}
