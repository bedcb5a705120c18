//! What a command prints, and its exit code.

use std::fmt::Display;

use automator_fs::FsError;
use automator_text::{Diagnostic, printable};

use crate::json::{Json, object};

/// An `Err` is a reply that ends the command early.
pub(crate) type Answer = Result<Reply, Reply>;

/// A successful answer: `"ok": true`, then these members.
macro_rules! ok {
    ($($members:tt)*) => {
        Ok($crate::reply::Reply::from($crate::json::object! {"ok": true, $($members)*}))
    };
}
pub(crate) use ok;

#[derive(Default)]
pub(crate) struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl Reply {
    pub fn line(text: impl Display) -> Self {
        Self { stdout: format!("{text}\n"), ..Self::default() }
    }

    /// Words on stderr, with exit code 1.
    pub fn complaint(text: impl Display) -> Self {
        Self { stderr: printable(&format!("{text}\n")), code: 1, ..Self::default() }
    }

    pub fn error(code: &str) -> Self {
        Self::failure(error(code))
    }

    pub fn explained(code: &str, cause: impl Display) -> Self {
        Self::failure(error(code).with("message", cause.to_string()))
    }

    pub fn failure(json: Json) -> Self {
        Self::from(json).exit_on(true)
    }

    pub fn exit_on(self, failed: bool) -> Self {
        Self { code: failed.into(), ..self }
    }
}

pub(crate) fn error(code: &str) -> Json {
    object! {"ok": false, "error": code}
}

/// The place, the cause and the next step in one sentence.
pub(crate) fn words(problem: &Diagnostic) -> String {
    problem.hint().map_or_else(|| problem.to_string(), |hint| format!("{problem}; {hint}"))
}

impl From<Json> for Reply {
    fn from(json: Json) -> Self {
        Self::line(json.compact())
    }
}

impl From<Diagnostic> for Reply {
    fn from(problem: Diagnostic) -> Self {
        Self::explained("invalid_input", words(&problem))
    }
}

impl From<FsError> for Reply {
    fn from(failure: FsError) -> Self {
        Self::explained("io_error", unusable(failure))
    }
}

pub(crate) fn unusable(failure: FsError) -> Diagnostic {
    Diagnostic::new(format!("cannot {} it: {}", failure.action, failure.cause))
        .in_file(failure.path)
        .with_hint("check the path and its permissions")
}
