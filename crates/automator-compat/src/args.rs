//! The old grammar: `--name value`, the last one wins, and unknown flags are passed over.

use std::str::FromStr;

use automator_text::Diagnostic;

use crate::reply::Reply;

#[derive(Clone, Copy)]
pub(crate) struct Args<'a>(&'a [String]);

impl<'a> Args<'a> {
    pub fn new(words: &'a [String]) -> Self {
        Self(words)
    }

    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(String::as_str)
    }

    pub fn at(self, index: usize) -> Option<&'a str> {
        self.0.get(index).map(String::as_str)
    }

    pub fn after(self, count: usize) -> Self {
        Self(self.0.get(count..).unwrap_or_default())
    }

    pub fn has(self, flag: &str) -> bool {
        self.words().any(|word| word == flag)
    }

    pub fn values(self, flag: &str) -> impl Iterator<Item = &'a str> {
        self.0.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1].as_str())
    }

    /// A blank value is an absent one.
    pub fn value(self, flag: &str) -> Option<&'a str> {
        self.values(flag).last().filter(|value| !value.trim().is_empty())
    }

    /// For flags whose absence would silently change the answer, as when a variable is unset.
    pub fn checked(self, flag: &str) -> Result<Option<&'a str>, Diagnostic> {
        match self.value(flag).filter(|value| !value.starts_with("--")) {
            None if self.has(flag) => Err(Diagnostic::new(format!("{flag} needs a value"))),
            value => Ok(value),
        }
    }

    pub fn number<T: FromStr>(self, flag: &str) -> Result<Option<T>, Reply> {
        let read = |value: &str| {
            let cause = format!("{flag} takes a whole number, not `{value}`");
            value.trim().parse().map_err(|_| Reply::explained("invalid_number", cause))
        };
        self.value(flag).map(read).transpose()
    }

    /// Ends the command early, and successfully, if help is what was asked for.
    pub fn help(self, usage: &str) -> Result<(), Reply> {
        match self.at(0) {
            Some("--help" | "-h") => Err(Reply::line(usage)),
            _ => Ok(()),
        }
    }
}
