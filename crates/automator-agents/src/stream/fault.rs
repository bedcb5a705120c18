//! Tells faults apart. Only a CLI's own error events and stderr may be passed in.

use automator_core::Fault;

use super::facts::brief;

const CONTEXT: &[&str] = &[
    "prompt is too long",
    "ran out of room",
    "context window",
    "context length",
    "context_length",
    "contextoverflow",
    "exceeds the maximum number of tokens",
];
const LIMIT: &[&str] =
    &["usage limit", "usage_limit", "hit your", "daily quota", "quota will reset", "per day"];
/// How Codex and Gemini say that their other models still answer.
const ONE_MODEL: &[&str] = &["another model", "on this model", "for this model"];
/// It is worded like a limit, and only a person can lift it.
const SPEND_CAP: &str = "spend cap";
/// How Claude Code tells a throttled server from a limit.
const NO_LIMIT: &str = "not your usage limit";
const CREDIT: &[&str] = &[
    "credit balance",
    "out of credits",
    "insufficient credit",
    "insufficient balance",
    "insufficient_quota",
    "quota exceeded. check your plan",
    "upgrade to plus",
];
const LOGIN: &[&str] = &[
    "not logged in",
    "/login",
    "log in again",
    "sign in again",
    "api key",
    "api_key",
    "api-key",
    "unauthorized",
    "authentication",
    "set an auth method",
    "providerautherror",
    "refresh token",
    "token has expired",
    "organization has been disabled",
    "missing environment variable",
];
const MODEL: &[&str] = &[
    "model_not_found",
    "model not found",
    "modelnotfound",
    "unknown model",
    "model is not supported",
    "does not exist or you do not have access",
];
const PASSING: &[&str] = &[
    "overloaded",
    "at capacity",
    "high demand",
    "rate limit",
    "retry limit",
    "connection",
    "cannot connect",
    "disconnected",
    "network",
    "fetch failed",
    "error sending request",
    "error while reading the server response",
    "econn",
    "enotfound",
    "timed out",
    "timeout",
    "temporar",
    "unavailable",
    "server error",
    "internal error",
    "you can retry",
];
/// Two OpenCodes that start together can trip over each other in their shared database.
const BUSY_DATABASE: &[&str] = &["database is locked", "Failed query"];

/// Classifies a failed request by the CLI's words and the HTTP status, if that is known.
pub(super) fn of_request(words: &str, status: Option<u64>) -> Option<Fault> {
    let (lower, reason) = (words.to_lowercase(), brief(words));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    Some(match status.or_else(|| status_in(&lower)) {
        Some(408 | 409 | 499 | 500..) => Fault::Passing { reason },
        _ if says(&[NO_LIMIT]) => Fault::Passing { reason },
        _ if says(&[SPEND_CAP]) => Fault::Permanent { reason },
        _ if says(LIMIT) && says(ONE_MODEL) => Fault::ModelLimit { reason, resets_at: None },
        _ if says(LIMIT) => Fault::Timed { reason, resets_at: None },
        _ if says(CREDIT) => Fault::Permanent { reason },
        Some(429) => Fault::Passing { reason },
        Some(401..=404 | 407) => Fault::Permanent { reason },
        Some(413) => Fault::ContextFull { reason },
        _ if says(CONTEXT) => Fault::ContextFull { reason },
        _ if says(LOGIN) || says(MODEL) => Fault::Permanent { reason },
        None if says(PASSING) => Fault::Passing { reason },
        _ => return None,
    })
}

/// Finds `status 401` or `status: 429`.
fn status_in(words: &str) -> Option<u64> {
    words.split("status").skip(1).find_map(|after| {
        let digits = after.trim_start_matches([':', ' ', '"']).get(..3)?;
        digits.parse().ok().filter(|status| (400..600).contains(status))
    })
}

/// A CLI that complained and left before its first event never reached the work.
pub(super) fn of_refusal(code: i32, stderr: &str) -> Option<Fault> {
    if stderr.is_empty() {
        return of_missing_program(code, stderr);
    }
    let complaint = complaint(stderr);
    if BUSY_DATABASE.iter().any(|words| complaint.contains(words)) {
        return Some(Fault::Passing { reason: brief(complaint) });
    }
    match of_request(complaint, None) {
        Some(fault @ Fault::Permanent { .. }) => Some(fault),
        _ => Some(cannot_start(code, complaint)),
    }
}

/// The codes by which a shell says that it could not run a program.
pub(super) fn of_missing_program(code: i32, stderr: &str) -> Option<Fault> {
    matches!(code, 126 | 127).then(|| cannot_start(code, stderr.lines().last().unwrap_or_default()))
}

/// Skips the warnings before the error, if a line calls itself one.
fn complaint(stderr: &str) -> &str {
    let mut start = 0;
    for line in stderr.split_inclusive('\n') {
        if line.to_lowercase().trim_start().starts_with("error") {
            return &stderr[start..];
        }
        start += line.len();
    }
    stderr
}

fn cannot_start(code: i32, words: &str) -> Fault {
    let reason = format!("the command could not start (exit code {code}): {}", brief(words));
    Fault::Environment { reason: reason.trim_end_matches([':', ' ']).to_owned() }
}
