//! Gemini CLI's `stream-json`.

use std::collections::VecDeque;

use automator_core::Fault;
use serde_json::Value;

use super::facts::{Facts, brief, call, tokens_with_cache};
use super::{fault, text};

const LONGEST_LINE: usize = 4096;
/// Its file tools report a refusal as a bad argument, in these words.
const REFUSALS: [&str; 2] = ["Path not in workspace", "is ignored by configured ignore patterns"];
/// It calls several tools at once, but never this many.
const REMEMBERED_CALLS: usize = 64;

/// What earlier events said that a later one needs.
#[derive(Debug, Default)]
pub(super) struct Memory {
    message: Message,
    /// After an empty or blocked answer, the result itself gives no reason.
    last_error: String,
    /// The latest calls by their ids, since a denial does not say what was denied.
    calls: VecDeque<(String, String)>,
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
                let (tool, input) = (text(&event["tool_name"]), &event["parameters"]);
                facts.called(tool, input);
                self.calls.push_front((brief(text(&event["tool_id"])), call(tool, input)));
                self.calls.truncate(REMEMBERED_CALLS);
            }
            "tool_result" => {
                let id = brief(text(&event["tool_id"]));
                let call = self.calls.iter().find(|(known, _)| *known == id);
                tool_result(facts, &event["error"], call.map(|(_, words)| words.as_str()));
            }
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

fn tool_result(facts: &mut Facts, error: &Value, call: Option<&str>) {
    facts.worked();
    let (kind, words) = (text(&error["type"]), text(&error["message"]));
    if matches!(kind, "policy_violation" | "tool_not_registered")
        || REFUSALS.iter().any(|refusal| words.contains(refusal))
    {
        facts.denied(brief(call.unwrap_or(words)));
    } else if !kind.is_empty() {
        facts.warned(words);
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
