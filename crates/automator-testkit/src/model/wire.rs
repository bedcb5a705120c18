//! A reply in each wire shape.

use serde_json::{Value, json};

use super::{Reply, Request, Wire, http};

const STREAM: &str = "text/event-stream";
const JSON: &str = "application/json";
/// Each CLI reads its own provider's, and ignores the other's.
const BILLED: [&str; 9] = [
    "anthropic-ratelimit-unified-status: rejected",
    "anthropic-ratelimit-unified-reset: 4000000000",
    "anthropic-ratelimit-unified-representative-claim: five_hour",
    "anthropic-ratelimit-unified-overage-status: allowed",
    "x-codex-primary-used-percent: 100",
    "x-codex-primary-window-minutes: 300",
    "x-codex-primary-reset-at: 4000000000",
    "x-codex-credits-has-credits: true",
    "x-codex-credits-unlimited: false",
];

/// What the model says when it answers.
#[derive(Clone, Copy)]
enum Turn<'a> {
    Text(&'a str),
    Shell(&'a str),
    Call(&'a str, &'a Value),
}

/// The whole HTTP response. `number` keeps the ids in a conversation apart.
pub(super) fn response(request: &Request, reply: &Reply, number: usize) -> String {
    let turn = match reply {
        Reply::Text(text) => Turn::Text(text),
        Reply::Shell(command) => Turn::Shell(command),
        Reply::Call(name, input) => Turn::Call(name, input),
        Reply::Billed(reply) => {
            let headers = format!("\r\n{}\r\n", BILLED.join("\r\n"));
            return response(request, reply, number).replacen("\r\n", &headers, 1);
        }
        Reply::OpusLimit { resets_at } => {
            return usage_limit(request.wire, *resets_at, "seven_day_opus");
        }
        Reply::Stall => return http::response(200, STREAM, "", ""),
        Reply::UsageLimit { resets_at } => {
            return usage_limit(request.wire, *resets_at, "five_hour");
        }
        Reply::Unauthorized => {
            return error(
                401,
                "",
                json!({"type": "authentication_error", "status": "UNAUTHENTICATED", "message": "The key is not valid."}),
            );
        }
        Reply::Overloaded => return overloaded(request.wire),
    };
    match request.wire {
        Wire::Messages => messages(request, turn, number),
        Wire::Responses => responses(request, turn, number),
        Wire::Gemini => gemini(request, turn),
    }
}

fn error(status: u16, headers: &str, mut error: Value) -> String {
    if error.get("code").is_none() {
        error["code"] = if error.get("status").is_some() { status.into() } else { Value::Null };
    }
    http::response(status, JSON, headers, &json!({"type": "error", "error": error}).to_string())
}

fn usage_limit(wire: Wire, resets_at: u64, window: &str) -> String {
    let unified = [
        ("status", "rejected".to_owned()),
        ("reset", resets_at.to_string()),
        ("representative-claim", window.to_owned()),
    ];
    let headers =
        unified.map(|(name, value)| format!("anthropic-ratelimit-unified-{name}: {value}\r\n"));
    match wire {
        Wire::Messages => error(
            429,
            &headers.concat(),
            json!({"type": "rate_limit_error", "message": "The limit is reached."}),
        ),
        Wire::Responses => error(
            429,
            "",
            json!({"type": "usage_limit_reached", "resets_at": resets_at, "message": "The limit is reached."}),
        ),
        Wire::Gemini => {
            let failure = json!({"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]});
            error(
                429,
                "",
                json!({"status": "RESOURCE_EXHAUSTED", "message": "The quota is used up.", "details": [failure]}),
            )
        }
    }
}

fn overloaded(wire: Wire) -> String {
    match wire {
        Wire::Messages => {
            error(529, "", json!({"type": "overloaded_error", "message": "Overloaded"}))
        }
        Wire::Responses => {
            error(503, "", json!({"code": "server_is_overloaded", "message": "Overloaded"}))
        }
        Wire::Gemini => error(503, "", json!({"status": "UNAVAILABLE", "message": "Overloaded"})),
    }
}

fn stream(events: &[Value]) -> String {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    http::response(200, STREAM, "", &events.iter().map(frame).collect::<String>())
}

fn messages(request: &Request, turn: Turn, number: usize) -> String {
    let (whole, empty, delta, stop_reason) = match turn {
        Turn::Text(text) => {
            let block = |text| json!({"type": "text", "text": text});
            (block(text), block(""), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Turn::Shell(command) => {
            let name = if request.tools().contains(&"bash") { "bash" } else { "Bash" };
            let input = json!({"command": command, "description": "Scripted step"});
            return messages(request, Turn::Call(name, &input), number);
        }
        Turn::Call(name, input) => {
            let block = |input: &Value| json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": input});
            let delta = json!({"type": "input_json_delta", "partial_json": input.to_string()});
            (block(input), block(&json!({})), delta, "tool_use")
        }
    };
    let mut message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": request.model(),
        "content": [], "usage": {"input_tokens": 100, "output_tokens": 1},
    });
    if request.body["stream"] != true {
        message["content"] = json!([whole]);
        message["stop_reason"] = stop_reason.into();
        message["usage"]["output_tokens"] = 20.into();
        return http::response(200, JSON, "", &message.to_string());
    }
    stream(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": empty}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 20}}),
        json!({"type": "message_stop"}),
    ])
}

fn responses(request: &Request, turn: Turn, number: usize) -> String {
    let (id, call_id) = (format!("resp_{number}"), format!("call_{number}"));
    // Unless told to wait, Codex answers after a few seconds that the command is still running.
    let arguments = |command| json!({"cmd": command, "yield_time_ms": 30_000}).to_string();
    let item = match turn {
        Turn::Text(text) => json!({
            "type": "message", "role": "assistant", "id": format!("msg_{number}"),
            "content": [{"type": "output_text", "text": text}],
        }),
        Turn::Call(name, Value::String(input)) => {
            json!({"type": "custom_tool_call", "call_id": call_id, "name": name, "input": input})
        }
        Turn::Call(path, input) => {
            let (space, name) =
                path.split_once('.').map_or((None, path), |(space, name)| (Some(space), name));
            json!({"type": "function_call", "call_id": call_id, "namespace": space, "name": name, "arguments": input.to_string()})
        }
        Turn::Shell(command) if request.tools().contains(&"exec_command") => {
            json!({"type": "function_call", "call_id": call_id, "name": "exec_command", "arguments": arguments(command)})
        }
        Turn::Shell(command) => {
            let input = format!("text(await tools.exec_command({}))", arguments(command));
            json!({"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": input})
        }
    };
    let usage = json!({"input_tokens": 100, "output_tokens": 20, "total_tokens": 120});
    stream(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ])
}

fn gemini(request: &Request, turn: Turn) -> String {
    let part = match turn {
        Turn::Text(text) => json!({"text": text}),
        Turn::Call(name, input) => json!({"functionCall": {"name": name, "args": input}}),
        Turn::Shell(command) => {
            json!({"functionCall": {"name": "run_shell_command", "args": {"command": command}}})
        }
    };
    let answer = json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
    });
    if request.path.contains(":stream") {
        stream(&[answer])
    } else {
        http::response(200, JSON, "", &answer.to_string())
    }
}
