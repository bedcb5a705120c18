//! OpenCode's `run --format json`.

use automator_core::Fault;
use serde_json::Value;

use super::facts::{Facts, brief, call, sum, tokens};
use super::{fault, text};

pub(super) fn read(facts: &mut Facts, event: &Value) {
    if facts.conversation.is_none() {
        facts.began(text(&event["sessionID"]));
    }
    let (kind, part) = (text(&event["type"]), &event["part"]);
    if !matches!(kind, "error" | "step_start" | "text" | "tool_use" | "step_finish") {
        return facts.stirred();
    }
    facts.worked();
    // It recovers from some errors, by compacting the conversation for one.
    facts.expects_more = kind == "error";
    match kind {
        "error" => error(facts, &event["error"]),
        "text" => facts.said(text(&part["text"])),
        "tool_use" => tool(facts, text(&part["tool"]), &part["state"]),
        "step_finish" => step_finish(facts, part),
        _ => {}
    }
}

fn tool(facts: &mut Facts, name: &str, state: &Value) {
    facts.called(name, &state["input"]);
    facts.finished_subagents += usize::from(name == "task");
    match text(&state["error"]) {
        "" => {}
        words
            if words.starts_with("The user rejected") || words.starts_with("The user has spec") =>
        {
            facts.denied(call(name, &state["input"]));
        }
        words => facts.warned(words),
    }
}

fn step_finish(facts: &mut Facts, part: &Value) {
    let counts = &part["tokens"];
    let mut usage = tokens(
        sum([&counts["input"], &counts["cache"]["write"]]),
        counts["cache"]["read"].as_u64(),
        sum([&counts["output"], &counts["reasoning"]]),
    );
    usage.cost_usd = part["cost"].as_f64();
    facts.usage += usage;
    if part["reason"] == "stop" {
        facts.succeeded();
    }
}

fn error(facts: &mut Facts, error: &Value) {
    let data = &error["data"];
    let words = format!("{}: {}", text(&error["name"]), text(&data["message"]));
    let retryable = data["isRetryable"] == true;
    let fault = fault::of_request(&words, data["statusCode"].as_u64())
        .or_else(|| retryable.then(|| Fault::Passing { reason: brief(&words) }));
    facts.failed(&words, fault);
}
