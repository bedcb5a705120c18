//! The learned values, and the search for them and for the known forms.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use camino::Utf8Path;
use percent_encoding::percent_decode_str;

use crate::values::REDACTED;
use crate::{assignments, literals, names, paths, private_key, tokens, urls, values};

/// The secret values that one user has. With none, it still knows tokens and private keys by their form.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Each value, with the words that name it.
    learned: BTreeMap<String, String>,
}

/// A secret in a file.
#[derive(Clone, PartialEq, Eq)]
pub struct Finding {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// What it is, such as "a GitHub token" or "the value of API_KEY".
    pub what: String,
    /// The secret itself. Never show it.
    pub text: String,
}

impl Secrets {
    /// Learns the values of variables whose names say that they are secret, and the passwords inside URLs.
    pub fn new(env: &BTreeMap<String, String>) -> Self {
        let mut secrets = Self::default();
        for (name, value) in env {
            secrets.learn_variable(name, value);
        }
        secrets
    }

    /// Learns from the text of a `.env` file, as [`Secrets::new`] does from the environment.
    pub fn learn_env_file(&mut self, text: &str) {
        for (name, value) in assignments::in_env_file(text) {
            self.learn_variable(name, value);
        }
    }

    /// Learns from a shell command's `NAME=value`, `--api-key value`, headers and URLs.
    pub fn learn_command(&mut self, command: &str) {
        for (name, value) in assignments::in_command(command) {
            self.learn_variable(&name, &value);
        }
        self.learn_url_passwords(command, "a password from a command");
    }

    /// Lists the secrets that must not be committed in `text`, in order. `path` is relative to the project.
    pub fn find(&self, path: &Utf8Path, text: &str) -> Vec<Finding> {
        let passwords;
        let mut found: Vec<(Range<usize>, &str)> = Vec::new();
        for (value, what) in self.learned.iter().filter(|(value, _)| !values::is_weak(value)) {
            found.extend(occurrences(text, value).map(|range| (range, what.as_str())));
        }
        if !paths::is_test_or_example(path) {
            let tokens = tokens::find(text);
            // Rust keeps a file's tests at its end.
            passwords =
                literals::find(text.split("#[cfg(test)]\nmod tests {").next().unwrap_or(text));
            // A provider's format says better than a name whether a value is secret.
            let is_token = |range: &Range<usize>| {
                tokens.iter().any(|token| range.contains(&token.range.start))
            };
            let others = passwords.iter().filter(|(range, _)| !is_token(range));
            found.extend(others.map(|(range, what)| (range.clone(), what.as_str())));
            let tokens = tokens.into_iter().filter(|token| token.is_credential(text));
            found.extend(tokens.map(|token| (token.range, token.what)));
            let keys = private_key::find(text).into_iter().filter(|key| key.is_real);
            found.extend(keys.map(|key| (key.range, "a private key")));
        }
        found.sort_by_key(|(range, _)| range.start);

        let mut findings = Vec::new();
        let (mut line, mut counted_to, mut reported_to) = (1, 0, 0);
        for (range, what) in found {
            if range.start < reported_to {
                continue;
            }
            line += text[counted_to..range.start].matches('\n').count();
            (counted_to, reported_to) = (range.start, range.end);
            findings.push(Finding { line, what: what.to_owned(), text: text[range].to_owned() });
        }
        findings
    }

    /// Replaces learned values, tokens, private keys and passwords with [`REDACTED`].
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let ranges = self.ranges_to_hide(text);
        if ranges.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut redacted = String::with_capacity(text.len());
        let mut done_to = 0;
        for range in ranges {
            redacted.push_str(&text[done_to..range.start]);
            redacted.push_str(REDACTED);
            done_to = range.end;
        }
        redacted.push_str(&text[done_to..]);
        Cow::Owned(redacted)
    }

    /// The parts of `text` that [`Secrets::redact`] replaces, in order.
    pub fn hidden_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        self.ranges_to_hide(text).into_iter().map(|range| &text[range]).collect()
    }

    /// Learns all that `other` knows.
    pub fn merge(&mut self, other: Self) {
        self.learned.extend(other.learned);
    }

    /// In order, and joined where they overlap.
    fn ranges_to_hide(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> =
            self.learned.keys().flat_map(|value| occurrences(text, value)).collect();
        ranges.extend(tokens::find(text).into_iter().map(|token| token.range));
        ranges.extend(literals::find(text).into_iter().map(|(range, _)| range));
        ranges.extend(private_key::find(text).into_iter().map(|key| key.range));
        ranges.extend(
            urls::passwords(text).filter(|range| !values::is_commonplace(&text[range.clone()])),
        );
        ranges.sort_by_key(|range| range.start);

        let mut joined: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if range.start < last.end => last.end = last.end.max(range.end),
                _ => joined.push(range),
            }
        }
        joined
    }

    fn learn_variable(&mut self, name: &str, value: &str) {
        if names::is_secret(name) {
            self.learn(value.trim(), &format!("the value of {name}"));
        }
        self.learn_url_passwords(value, &format!("the password in {name}"));
    }

    fn learn_url_passwords(&mut self, text: &str, what: &str) {
        for range in urls::passwords(text) {
            let password = &text[range];
            self.learn(password, what);
            self.learn(&percent_decode_str(password).decode_utf8_lossy(), what);
        }
    }

    fn learn(&mut self, value: &str, what: &str) {
        if !values::is_commonplace(value) {
            self.learned.entry(value.to_owned()).or_insert_with(|| what.to_owned());
        }
    }
}

fn occurrences(text: &str, value: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(value).map(|(start, found)| start..start + found.len())
}

// Both are written by hand, so that a log of a larger value cannot print a secret.
impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.learned.values()).finish()
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Finding")
            .field("line", &self.line)
            .field("what", &self.what)
            .finish_non_exhaustive()
    }
}
