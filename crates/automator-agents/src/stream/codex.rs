//! Codex's `exec --json`.

use serde_json::Value;

use super::facts::{Facts, call, tokens_with_cache};
use super::{fault, list, text};

/// How a write that the sandbox refused reads, on Linux and on macOS. It has no event of its own.
const SANDBOX_REFUSALS: [&str; 2] = ["read-only file system", "operation not permitted"];

pub(super) fn read(facts: &mut Facts, event: &Value) {
    let item = &event["item"];
    match text(&event["type"]) {
        "thread.started" | "turn.started" => facts.began(text(&event["thread_id"])),
        // Errors occur in good runs too. Only `turn.failed` is final.
        "error" => match text(&event["message"]) {
            words if words.starts_with("Reconnecting") || words.contains("waiting for network") => {
                facts.retried(words);
            }
            words => facts.warned(words),
        },
        "item.completed" if item["type"] == "error" => facts.warned(text(&item["message"])),
        "item.started" => started(facts, item),
        "item.updated" => facts.worked(),
        "item.completed" => completed(facts, item),
        "turn.completed" => {
            let usage = &event["usage"];
            let (input, cached) = (&usage["input_tokens"], &usage["cached_input_tokens"]);
            facts.usage = tokens_with_cache(input, cached, &usage["output_tokens"]);
            facts.succeeded();
        }
        "turn.failed" => {
            let words = text(&event["error"]["message"]);
            facts.failed(words, fault::of_request(words, None).or_else(|| facts.retry_fault()));
        }
        _ => facts.stirred(),
    }
}

fn started(facts: &mut Facts, item: &Value) {
    facts.worked();
    match text(&item["type"]) {
        "command_execution" => facts.called("run", item),
        "web_search" => facts.called("search", item),
        "mcp_tool_call" | "collab_tool_call" => {
            facts.called(text(&item["tool"]), &item["arguments"])
        }
        _ => {}
    }
}

fn completed(facts: &mut Facts, item: &Value) {
    facts.worked();
    match (text(&item["type"]), text(&item["status"])) {
        (kind, "declined") => facts.denied(call(kind, item)),
        ("agent_message", _) => facts.said(text(&item["text"])),
        ("command_execution", "failed") if met_the_sandbox(item) => facts.denied(call("run", item)),
        ("mcp_tool_call", "failed") if text(&item["error"]["message"]).contains("approval") => {
            facts.denied(call(text(&item["server"]), &item["tool"]));
        }
        ("command_execution", "failed") => {
            let last_line = text(&item["aggregated_output"]).trim_end().lines().next_back();
            facts.warned(&format!("exit {} {}", item["exit_code"], last_line.unwrap_or_default()));
        }
        (kind, "failed") => facts.warned(&format!("{kind} failed")),
        ("file_change", _) => {
            for change in list(&item["changes"]) {
                facts.called(text(&change["kind"]), change);
            }
        }
        _ => {}
    }
}

fn met_the_sandbox(command: &Value) -> bool {
    let output = text(&command["aggregated_output"]).to_lowercase();
    SANDBOX_REFUSALS.iter().any(|words| output.contains(words))
}
