use automator_agents::Dialect::{Claude, Codex, Gemini, OpenCode, Plain};
use automator_agents::{Exit, Report};
use serde_json::{Value, json};

use crate::{lines, read};

fn fault(report: &Report) -> Value {
    json!(report.fault)
}

fn class(report: &Report) -> String {
    fault(report)["class"].as_str().unwrap_or("none").to_owned()
}

fn codex_failure(words: &str) -> Report {
    let event = json!({"type": "turn.failed", "error": {"message": words}});
    read(Codex, &lines(&[event]), "", Exit::Code(1))
}

#[test]
fn claude_is_classified_by_its_fields() {
    let limit = json!({"type": "rate_limit_event",
        "rate_limit_info": {"status": "rejected", "resetsAt": 2_000_000_000}});
    let mut opus = limit.clone();
    opus["rate_limit_info"]["rateLimitType"] = "seven_day_opus".into();
    for (before, error, reason, status, wanted) in [
        (json!({}), "authentication_failed", "api_error", 401, "permanent"),
        (json!({}), "billing_error", "api_error", 400, "permanent"),
        (json!({}), "account_on_hold", "api_error", 400, "permanent"),
        (json!({}), "cloud_credential_error", "api_error", 0, "permanent"),
        (json!({}), "", "rapid_refill_breaker", 0, "context_full"),
        (json!({}), "rate_limit", "api_error", 429, "passing"),
        (limit, "rate_limit", "api_error", 429, "timed"),
        (opus, "rate_limit", "api_error", 429, "model_limit"),
        (json!({}), "server_error", "api_error", 529, "passing"),
        (json!({}), "invalid_request", "prompt_too_long", 400, "context_full"),
        (json!({}), "invalid_request", "api_error", 400, "none"),
        (json!({}), "", "max_turns", 0, "none"),
    ] {
        let result = json!({"type": "result", "subtype": "success", "is_error": true,
            "terminal_reason": reason, "api_error_status": status, "result": "No."});
        let events = [before, json!({"type": "assistant", "error": error}), result];
        let report = read(Claude, &lines(&events), "", Exit::Code(0));
        assert_eq!((class(&report).as_str(), report.ended_well), (wanted, false), "{error}");
        if wanted == "timed" {
            assert_eq!(fault(&report)["resets_at"], "2033-05-18T03:33:20Z");
        }
    }
}

#[test]
fn claudes_words_decide_where_its_fields_do_not() {
    for (error, status, words, wanted) in [
        ("rate_limit", 429, "Requests are throttled (not your usage limit)", "passing"),
        ("invalid_request", 400, "This organization has been disabled.", "permanent"),
    ] {
        let result = json!({"type": "result", "is_error": true, "terminal_reason": "api_error",
            "api_error_status": status, "result": words});
        let events = [json!({"type": "assistant", "error": error}), result];
        assert_eq!(class(&read(Claude, &lines(&events), "", Exit::Code(1))), wanted, "{words}");
    }
}

#[test]
fn gemini_fails_with_its_last_error_where_the_result_has_none() {
    let error = json!({"type": "error", "message": "The answer was empty."});
    let events = [error, json!({"type": "result", "status": "error"})];
    let report = read(Gemini, &lines(&events), "", Exit::Code(0));
    assert_eq!((report.ended_well, report.error.unwrap()), (false, "The answer was empty.".into()));
}

#[test]
fn codex_is_classified_by_its_words() {
    for (words, wanted) in [
        ("unexpected status 401 Unauthorized", "permanent"),
        ("unexpected status 502: the authentication proxy is down", "passing"),
        ("exceeded retry limit, last status: 429", "passing"),
        ("Quota exceeded. Check your plan.", "permanent"),
        ("You hit your spend cap.", "permanent"),
        ("Missing environment variable: `SHOP_TOKEN`.", "permanent"),
        ("Error while reading the server response: cut", "passing"),
        ("Codex ran out of room", "context_full"),
        ("stream disconnected", "passing"),
        ("something else", "none"),
    ] {
        assert_eq!(class(&codex_failure(words)), wanted, "{words}");
    }
}

#[test]
fn a_reset_in_prose_is_read_in_the_given_zone() {
    for (when, wanted) in [
        ("at 1:05 PM.", json!("2031-03-03T11:05:00Z")),
        ("at 10:00 AM.", json!("2031-03-03T08:01:00Z")),
        ("at Apr 2nd, 2031 12:30 AM.", json!("2031-04-01T22:30:00Z")),
        ("in 2 days 3 hours 5 minutes.", json!("2031-03-05T11:05:20Z")),
        ("later.", json!(null)),
    ] {
        let report = codex_failure(&format!("You’ve hit your usage limit. Try again {when}"));
        assert_eq!((class(&report), &fault(&report)["resets_at"]), ("timed".into(), &wanted));
    }
}

#[test]
fn gemini_and_opencode_are_classified_by_status() {
    for (status, wanted) in [(401, "permanent"), (429, "passing"), (503, "passing"), (400, "none")]
    {
        let event = json!({"type": "result", "error": {"message": "[API Error: no]"}});
        assert_eq!(class(&read(Gemini, &lines(&[event]), "", Exit::Code(status % 256))), wanted);
        let event = json!({"type": "error", "error": {"data": {"statusCode": status}}});
        assert_eq!(class(&read(OpenCode, &lines(&[event]), "", Exit::Code(1))), wanted);
    }
}

#[test]
fn the_words_of_a_model_or_tool_are_no_fault() {
    let words = "You've hit your usage limit. Invalid API key, status 401";
    for (dialect, event) in [
        (
            Claude,
            json!({"type": "assistant", "message": {"content": [{"type": "text", "text": words}]}}),
        ),
        (Claude, json!({"type": "result", "is_error": true, "result": words})),
        (
            Codex,
            json!({"type": "item.completed", "item": {"type": "agent_message", "text": words}}),
        ),
        (Gemini, json!({"type": "tool_result", "error": {"type": "failed", "message": words}})),
        (OpenCode, json!({"type": "tool_use", "part": {"state": {"error": words}}})),
        (Plain, json!(words)),
    ] {
        assert_eq!(class(&read(dialect, &lines(&[event]), words, Exit::Code(1))), "none");
    }
}

#[test]
fn a_program_that_never_began_is_not_the_items_fault() {
    let refusal = json!({"type": "result", "is_error": true, "num_turns": 0, "errors": ["No."]});
    assert_eq!(class(&read(Claude, &lines(&[refusal]), "", Exit::Code(1))), "environment");
    for (dialect, stderr, code, wanted) in [
        (Codex, "error: unexpected argument '--new'", 2, "environment"),
        (Gemini, "Please set an Auth method", 41, "permanent"),
        (OpenCode, "Error: Unexpected error\nFailed query: CREATE TABLE a", 1, "passing"),
        (Claude, "", 1, "none"),
        (Plain, "sh: check: not found", 127, "environment"),
        (Plain, "error: 2 tests failed", 1, "none"),
    ] {
        assert_eq!(class(&read(dialect, "", stderr, Exit::Code(code))), wanted, "{stderr}");
    }
}

#[test]
fn a_deadline_is_the_providers_fault_only_while_it_keeps_the_agent_waiting() {
    let start = json!({"type": "thread.started", "thread_id": "t"});
    let retry = json!({"type": "error", "message": "Reconnecting... waiting for network"});
    let work = json!({"type": "item.started", "item": {"type": "command_execution"}});
    for (events, wanted) in [
        (vec![start.clone()], "passing"),
        (vec![start.clone(), work.clone(), retry.clone()], "passing"),
        (vec![start, retry, work], "none"),
        (vec![], "none"),
    ] {
        assert_eq!(class(&read(Codex, &lines(&events), "", Exit::Deadline)), wanted);
    }
}
