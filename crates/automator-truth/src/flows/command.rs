//! A step's command, with forwarded flags merged in and parameters filled.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::placeholder::{Parameters, substitute};

/// A word of a command. Quotes bind only at the start of a word or of a value, since a command is
/// free text in which an apostrophe is common.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:-[^\s=]+=)?(?:"[^"]*"|'[^']*')\S*|\S+"#).expect("the pattern is valid")
});

/// A command as the agent gets it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resolved {
    /// The command.
    pub command: String,
    /// One line for each flag of the step whose value was replaced by a different one.
    pub notices: Vec<String>,
}

/// Fills `parameters` into `command` and merges the `forwarded` words, so that no flag appears
/// twice. Neither a parameter's value nor a forwarded word is searched for flags or placeholders.
pub fn resolve(command: &str, parameters: &Parameters, forwarded: &[String]) -> Resolved {
    let flags = forwarded_flags(forwarded);
    let mut resolved = Resolved { command: String::new(), notices: Vec::new() };
    let mut placed = BTreeSet::new();
    let mut copied = 0;
    for own in own_flags(command) {
        let Some(flag) = flags.iter().find(|flag| flag.name == Some(own.name)) else { continue };
        let first = placed.insert(own.name);
        // A switch replaces nothing: the word after the step's own may be its input.
        if first && !flag.has_value {
            continue;
        }
        let before = substitute(&command[copied..own.range.start], parameters);
        if first {
            let old = substitute(&command[own.range.clone()], parameters);
            if old.replacen('=', " ", 1) != flag.text.replacen('=', " ", 1) {
                resolved.notices.push(format!("`{}` replaces the step's `{old}`", flag.text));
            }
            resolved.command.extend([before.as_str(), &flag.text]);
        } else {
            resolved.command.push_str(before.trim_end());
        }
        copied = own.range.end;
    }
    resolved.command.push_str(&substitute(&command[copied..], parameters));
    for flag in flags.iter().filter(|flag| flag.name.is_none_or(|name| !placed.contains(name))) {
        resolved.command.extend([" ", &flag.text]);
    }
    resolved
}

/// A flag with its value, or (without a name) a word that follows no flag.
struct Forwarded<'a> {
    name: Option<&'a str>,
    has_value: bool,
    text: String,
}

fn flag_name(word: &str) -> Option<&str> {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    let bare = name.trim_start_matches('-');
    (bare.len() < name.len() && bare.starts_with(char::is_alphabetic)).then_some(name)
}

/// Of a flag that is given twice, the last counts.
fn forwarded_flags(words: &[String]) -> Vec<Forwarded<'_>> {
    let mut flags: Vec<Forwarded> = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let name = flag_name(word);
        let (has_value, text) = match (name, word.split_once('=')) {
            (None, _) => (false, quoted(word)),
            (Some(name), Some((_, value))) => (true, format!("{name}={}", quoted(value))),
            (Some(name), None) => match words.next_if(|next| !next.starts_with('-')) {
                Some(value) => (true, format!("{name} {}", quoted(value))),
                None => (false, name.to_owned()),
            },
        };
        flags.retain(|earlier| name.is_none() || earlier.name != name);
        flags.push(Forwarded { name, has_value, text });
    }
    flags
}

/// An agent reads the command, not a shell, so quotes only keep a value's words together.
fn quoted(value: &str) -> String {
    match value {
        _ if !value.is_empty() && !value.contains(char::is_whitespace) => value.to_owned(),
        _ if value.contains('"') && !value.contains('\'') => format!("'{value}'"),
        _ => format!("\"{}\"", value.replace('"', "\\\"")),
    }
}

struct OwnFlag<'a> {
    name: &'a str,
    /// The flag and its value.
    range: Range<usize>,
}

fn own_flags(command: &str) -> Vec<OwnFlag<'_>> {
    let mut flags = Vec::new();
    let mut words = WORD.find_iter(command).peekable();
    while let Some(word) = words.next() {
        let Some(name) = flag_name(word.as_str()) else { continue };
        let value = words.next_if(|next| name == word.as_str() && !next.as_str().starts_with('-'));
        flags.push(OwnFlag { name, range: word.start()..value.unwrap_or(word).end() });
    }
    flags
}
