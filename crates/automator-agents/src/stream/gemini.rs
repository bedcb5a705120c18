//! Gemini CLI's `stream-json`.

use automator_core::Fault;
use serde_json::Value;

use super::facts::{Facts, brief, tokens_with_cache};
use super::{fault, text};

const LONGEST_LINE: usize = 4096;

/// What earlier events said that a later one needs.
#[derive(Debug, Default)]
pub(super) struct Memory {
    message: Message,
    /// After an empty or blocked answer, the result itself gives no reason.
    last_error: String,
}

/// The model's message, which comes in pieces.
#[derive(Debug, Default)]
struct Message {
    is_open: bool,
    unshown: String,
}

impl Memory {
    pub(super) fn read(&mut self, facts: &mut Facts, event: &Value) {
        let kind = text(&event["type"]);
        if kind == "message" && event["role"] == "assistant" {
            return self.message.add(facts, text(&event["content"]));
        }
        facts.show(&std::mem::take(&mut self.message).unshown);
        match kind {
            "init" => facts.began(text(&event["session_id"])),
            "tool_use" => {
                facts.worked();
                facts.called(text(&event["tool_name"]), &event["parameters"]);
            }
            "tool_result" => tool_result(facts, &event["error"]),
            "error" => {
                self.last_error = brief(text(&event["message"]));
                facts.warned(&self.last_error);
            }
            "result" => result(facts, event, &self.last_error),
            _ => facts.stirred(),
        }
    }
}

impl Message {
    fn add(&mut self, facts: &mut Facts, piece: &str) {
        facts.worked();
        if !std::mem::replace(&mut self.is_open, true) {
            facts.text.set("");
        }
        facts.text.push(piece.as_bytes());
        self.unshown.push_str(piece);
        let overlong = (self.unshown.len() > LONGEST_LINE).then_some(self.unshown.len());
        if let Some(end) = overlong.or_else(|| self.unshown.rfind('\n').map(|at| at + 1)) {
            facts.show(self.unshown.drain(..end).as_str());
        }
    }
}

fn tool_result(facts: &mut Facts, error: &Value) {
    facts.worked();
    match text(&error["type"]) {
        "" => {}
        "policy_violation" | "tool_not_registered" => facts.denied(brief(text(&error["message"]))),
        _ => facts.warned(text(&error["message"])),
    }
}

fn result(facts: &mut Facts, event: &Value, last_error: &str) {
    let stats = &event["stats"];
    facts.usage =
        tokens_with_cache(&stats["input_tokens"], &stats["cached"], &stats["output_tokens"]);
    if event["status"] == "success" {
        return facts.succeeded();
    }
    let words = event["error"]["message"].as_str().unwrap_or(last_error);
    facts.failed(words, fault(words, 1));
}

/// Retries show only on stderr.
pub(super) fn read_stderr(facts: &mut Facts, lines: &str) {
    let is_retry = |line: &&str| line.starts_with("Attempt ") && line.contains(" failed");
    if let Some(line) = lines.lines().rfind(is_retry) {
        facts.retrying = Some(brief(line));
    }
}

/// The exit code is one of Gemini's own, or the HTTP status modulo 256.
pub(super) fn fault(words: &str, code: i32) -> Option<Fault> {
    match code {
        41 => Some(Fault::Permanent { reason: words.to_owned() }),
        42 | 44 | 52 | 55 => Some(Fault::Environment { reason: words.to_owned() }),
        // A fatal error of a tool quotes the tool.
        _ if !words.contains("API Error") => None,
        144..=255 => fault::of_request(words, u64::try_from(code + 256).ok()),
        _ => fault::of_request(words, None),
    }
}
