//! Claude Code's `stream-json`.

use std::collections::VecDeque;

use automator_core::{Fault, Usage};
use jiff::Timestamp;
use serde_json::Value;

use super::facts::{Facts, PAID_USE, brief, call, sum, tokens};
use super::{fault, list, text};

/// Subagents interleave their messages, but never this many.
const REMEMBERED_MESSAGES: usize = 64;
/// The values of an assistant event's `error` that only a person can mend.
const LASTING_ERRORS: [&str; 7] = [
    "account_on_hold",
    "authentication_failed",
    "billing_error",
    "cloud_credential_error",
    "model_not_found",
    "oauth_org_not_allowed",
    "verification_required",
];

/// What earlier events said that a later one needs.
#[derive(Debug, Default)]
pub(super) struct Memory {
    /// Each block of a message repeats the message's usage.
    counted: VecDeque<(String, Usage)>,
    /// The calls that have no result yet, a subagent's too.
    open_calls: VecDeque<OpenCall>,
    /// The `error` of the last assistant event.
    error: String,
    limited: bool,
    /// The limit is that of one model, as `seven_day_opus` is.
    is_one_models: bool,
    resets_at: Option<Timestamp>,
}

#[derive(Debug)]
struct OpenCall {
    id: String,
    words: String,
    is_command: bool,
}

impl Memory {
    pub(super) fn read(&mut self, facts: &mut Facts, event: &Value) {
        match (text(&event["type"]), text(&event["subtype"])) {
            ("system", "init") => facts.began(text(&event["session_id"])),
            ("system", "api_retry") => {
                facts.retried(&format!("retry {}: {}", event["attempt"], text(&event["error"])));
            }
            ("system", "background_tasks_changed") => {
                facts.stirred();
                facts.expects_more = !list(&event["tasks"]).is_empty();
            }
            ("rate_limit_event", _) => self.limit(facts, &event["rate_limit_info"]),
            ("assistant", _) => self.assistant(facts, event),
            ("user", _) => self.tool_results(facts, &event["message"]["content"]),
            ("system", "permission_denied") => {
                let id = brief(text(&event["tool_use_id"]));
                if let Some(call) = self.open_calls.iter().find(|call| call.id == id) {
                    facts.denied(call.words.clone());
                }
            }
            // It beats for a subagent that has stalled too. A command has a time limit of its own.
            ("tool_progress", _) if event["heartbeat"] == true => {
                if self.open_calls.iter().any(|call| call.is_command) {
                    facts.stirred();
                }
            }
            ("result", _) => self.result(facts, event),
            _ => facts.stirred(),
        }
    }

    fn limit(&mut self, facts: &mut Facts, info: &Value) {
        self.limited = info["status"] == "rejected" && info["isUsingOverage"] != true;
        self.resets_at = info["resetsAt"].as_i64().and_then(|at| Timestamp::from_second(at).ok());
        let kind = text(&info["rateLimitType"]);
        self.is_one_models = ["five_hour_", "seven_day_"].iter().any(|it| kind.starts_with(it));
        if info["isUsingOverage"] == true && facts.paid_past.is_none() {
            facts.warned(PAID_USE);
            facts.paid_past = Some(self.as_fault(PAID_USE.to_owned()));
        }
    }

    fn as_fault(&self, reason: String) -> Fault {
        let resets_at = self.resets_at;
        if self.is_one_models {
            Fault::ModelLimit { reason, resets_at }
        } else {
            Fault::Timed { reason, resets_at }
        }
    }

    fn assistant(&mut self, facts: &mut Facts, event: &Value) {
        self.error = brief(text(&event["error"]));
        if !self.error.is_empty() {
            // The CLI wrote this message itself, and the result repeats it.
            let info = &event["api_error_params"]["rate_limit_info"];
            if info.is_object() {
                self.limit(facts, info);
            }
            return;
        }
        facts.worked();
        self.count(facts, &event["message"]);
        for block in list(&event["message"]["content"]) {
            match text(&block["type"]) {
                "text" if event["parent_tool_use_id"].is_null() => facts.said(text(&block["text"])),
                "text" => facts.show(text(&block["text"])),
                "tool_use" => self.tool_use(facts, block),
                _ => {}
            }
        }
    }

    fn tool_use(&mut self, facts: &mut Facts, block: &Value) {
        let (tool, input) = (text(&block["name"]), &block["input"]);
        facts.called(tool, input);
        let (id, words) = (brief(text(&block["id"])), call(tool, input));
        self.open_calls.push_front(OpenCall { id, words, is_command: tool == "Bash" });
        self.open_calls.truncate(REMEMBERED_MESSAGES);
    }

    fn tool_results(&mut self, facts: &mut Facts, content: &Value) {
        // An interruption is a `user` event too, and must not hide the retries before it.
        for block in list(content).iter().filter(|block| block["type"] == "tool_result") {
            facts.worked();
            let id = brief(text(&block["tool_use_id"]));
            self.open_calls.retain(|call| call.id != id);
            if block["is_error"] == true {
                let content = &block["content"];
                facts.warned(content.as_str().unwrap_or_else(|| text(&content[0]["text"])));
            }
        }
    }

    /// Keeps a running count, which the result's totals replace.
    fn count(&mut self, facts: &mut Facts, message: &Value) {
        let (id, now) = (brief(text(&message["id"])), api_usage(&message["usage"]));
        let known = self.counted.iter().position(|(known, _)| *known == id);
        let before = known.and_then(|at| self.counted.remove(at)).unwrap_or_default().1;
        let more = |now: Option<u64>, before: Option<u64>| {
            now.map(|now| now.saturating_sub(before.unwrap_or(0)))
        };
        facts.usage += tokens(
            more(now.input_tokens, before.input_tokens),
            more(now.cached_tokens, before.cached_tokens),
            more(now.output_tokens, before.output_tokens),
        );
        self.counted.push_front((id, now));
        self.counted.truncate(REMEMBERED_MESSAGES);
    }

    fn result(&mut self, facts: &mut Facts, event: &Value) {
        let total = total_usage(event);
        if total.tokens() >= facts.usage.tokens() || event["is_error"] == false {
            facts.usage = total;
        }
        facts.usage.cost_usd = total.cost_usd;
        for denial in list(&event["permission_denials"]) {
            facts.denied(call(text(&denial["tool_name"]), &denial["tool_input"]));
        }
        if event["is_error"] == false && !text(&event["subtype"]).starts_with("error") {
            if !text(&event["result"]).is_empty() {
                facts.text.set(text(&event["result"]));
            }
            return facts.succeeded();
        }
        facts.over_budget = event["subtype"] == "error_max_budget_usd";
        let given = [&event["result"], &event["errors"][0], &event["subtype"]];
        let words = given.into_iter().map(text).find(|words| !words.is_empty()).unwrap_or("error");
        let never_began = facts.conversation.is_none() && event["num_turns"] == 0;
        let refusal = || never_began.then(|| Fault::Environment { reason: brief(words) });
        facts.failed(words, self.fault(event, words).or_else(refusal));
    }

    fn fault(&self, event: &Value, words: &str) -> Option<Fault> {
        let (reason, status) = (brief(words), event["api_error_status"].as_u64());
        match text(&event["terminal_reason"]) {
            "prompt_too_long" | "blocking_limit" | "rapid_refill_breaker" => {
                return Some(Fault::ContextFull { reason });
            }
            "api_error" => {}
            "" | "completed" if !self.error.is_empty() || status.is_some() => {}
            // Here `result` may hold the model's words.
            _ => return None,
        }
        match self.error.as_str() {
            error if LASTING_ERRORS.contains(&error) => Some(Fault::Permanent { reason }),
            error if self.limited && (error == "rate_limit" || status == Some(429)) => {
                Some(self.as_fault(reason))
            }
            "server_error" | "overloaded" => Some(Fault::Passing { reason }),
            "rate_limit" => fault::of_request(words, Some(429)),
            "invalid_request" | "max_output_tokens" => {
                fault::of_request(words, status.or(Some(400)))
            }
            _ => fault::of_request(words, status)
                .or_else(|| status.is_none().then_some(Fault::Passing { reason })),
        }
    }
}

fn api_usage(usage: &Value) -> Usage {
    let input = sum([&usage["input_tokens"], &usage["cache_creation_input_tokens"]]);
    tokens(input, usage["cache_read_input_tokens"].as_u64(), usage["output_tokens"].as_u64())
}

/// `modelUsage` covers the whole session and its subagents; `usage` only the last turn.
fn total_usage(result: &Value) -> Usage {
    let mut total = Usage::default();
    for model in result["modelUsage"].as_object().into_iter().flat_map(|models| models.values()) {
        let input = sum([&model["inputTokens"], &model["cacheCreationInputTokens"]]);
        let cached = model["cacheReadInputTokens"].as_u64();
        total += tokens(input, cached, model["outputTokens"].as_u64());
    }
    if total.tokens().is_none() {
        total = api_usage(&result["usage"]);
    }
    total.cost_usd = result["total_cost_usd"].as_f64();
    total
}
