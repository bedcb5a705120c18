//! What the events of any dialect add up to, and how each kind is shown.

use automator_core::{Fault, Usage};
use automator_text::{one_line, shortened};
use serde_json::Value;

use super::buffer::Tail;

const MAX_DENIALS: usize = 20;
pub(crate) const PAID_USE: &str =
    "the subscription's usage limit is reached, and further use is billed";

#[derive(Debug)]
pub(super) enum Verdict {
    Success,
    Failure { words: String, fault: Option<Fault> },
}

#[derive(Debug, Default)]
pub(super) struct Facts {
    /// Readable lines that the caller has not taken yet.
    pub shown: String,
    /// Life that the caller has not heard of yet.
    pub progress: bool,
    pub conversation: Option<String>,
    pub text: Tail,
    pub usage: Usage,
    pub denials: Vec<String>,
    pub verdict: Option<Verdict>,
    /// The CLI may go on after its verdict.
    pub expects_more: bool,
    pub over_budget: bool,
    pub paid_past: Option<Fault>,
    /// Why the CLI is retrying, until the model answers again.
    pub retrying: Option<String>,
    /// Those whose usage the stream has left out.
    pub finished_subagents: usize,
    pub answered: bool,
}

impl Facts {
    pub fn show(&mut self, lines: &str) {
        if !lines.trim().is_empty() {
            self.shown.push_str(lines.trim_end());
            self.shown.push('\n');
        }
    }

    pub fn began(&mut self, conversation: &str) {
        self.progress = true;
        self.verdict = None;
        if !conversation.is_empty() {
            self.conversation = Some(brief(conversation));
        }
    }

    /// The model or a tool did something.
    pub fn worked(&mut self) {
        (self.progress, self.answered) = (true, true);
        (self.retrying, self.verdict) = (None, None);
    }

    /// An event that we do not know: life, unless it comes in the middle of retries.
    pub fn stirred(&mut self) {
        self.progress |= self.retrying.is_none();
    }

    pub fn said(&mut self, text: &str) {
        self.text.set(text);
        self.show(text);
    }

    pub fn called(&mut self, tool: &str, input: &Value) {
        self.show(&format!("> {}", call(tool, input)));
    }

    pub fn warned(&mut self, words: &str) {
        self.show(&format!("  ! {}", brief(words)));
    }

    pub fn denied(&mut self, call: String) {
        // A CLI may tell of a denial when it happens, and again at its end.
        if self.denials.contains(&call) {
            return;
        }
        self.warned(&format!("denied: {call}"));
        if self.denials.len() < MAX_DENIALS {
            self.denials.push(call);
        }
    }

    pub fn retried(&mut self, why: &str) {
        self.show(&format!("~ {}", brief(why)));
        self.retrying = Some(brief(why));
    }

    pub fn succeeded(&mut self) {
        self.worked();
        self.verdict = Some(Verdict::Success);
    }

    pub fn failed(&mut self, words: &str, fault: Option<Fault>) {
        self.progress = true;
        self.show(&format!("Failed: {}", brief(words)));
        self.verdict = Some(Verdict::Failure { words: brief(words), fault });
    }

    /// What a CLI retries, it takes to be passing.
    pub fn retry_fault(&self) -> Option<Fault> {
        let why = self.retrying.as_ref()?;
        Some(Fault::Passing { reason: format!("the agent was still retrying: {why}") })
    }

    /// The fault of a CLI that was left waiting for its provider.
    pub fn stall(&self) -> Option<Fault> {
        let unanswered = self.conversation.is_some() && !self.answered;
        let silence = || Fault::Passing { reason: "the model never answered".to_owned() };
        self.retry_fault().or_else(|| unanswered.then(silence))
    }
}

/// A tool's name and its most telling argument.
pub(super) fn call(tool: &str, input: &Value) -> String {
    const TELLING: [&str; 10] = [
        "command",
        "file_path",
        "filePath",
        "pattern",
        "path",
        "url",
        "query",
        "skill",
        "name",
        "description",
    ];
    let argument = input.as_str().or_else(|| TELLING.iter().find_map(|key| input[key].as_str()));
    shortened(&brief(&format!("{tool} {}", argument.unwrap_or_default())), 200)
}

pub(super) fn brief(words: &str) -> String {
    shortened(&one_line(&shortened(words, 4000)), 500)
}

pub(crate) fn tokens(input: Option<u64>, cached: Option<u64>, output: Option<u64>) -> Usage {
    let mut usage = Usage::default();
    (usage.input_tokens, usage.cached_tokens, usage.output_tokens) = (input, cached, output);
    usage
}

/// The sum of those counts that are given.
pub(crate) fn sum(counts: [&Value; 2]) -> Option<u64> {
    counts.into_iter().filter_map(Value::as_u64).reduce(u64::saturating_add)
}

/// Usage from a CLI whose input count includes the cached tokens.
pub(crate) fn tokens_with_cache(input: &Value, cached: &Value, output: &Value) -> Usage {
    let fresh = input.as_u64().map(|all| all.saturating_sub(cached.as_u64().unwrap_or(0)));
    tokens(fresh, cached.as_u64(), output.as_u64())
}
