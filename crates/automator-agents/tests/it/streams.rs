use automator_agents::Channel::{Stderr, Stdout};
use automator_agents::Dialect::{Claude, Codex, Gemini, OpenCode, Plain};
use automator_agents::{Exit, Reader};
use serde_json::{Value, json};

use crate::{lines, read};

fn feed(reader: &mut Reader, event: Value) -> automator_agents::Update {
    reader.feed(Stdout, lines(&[event]).as_bytes())
}

#[test]
fn every_dialect_reports_text_and_usage() {
    let claude = vec![
        json!({"type": "system", "subtype": "init", "session_id": "c"}),
        json!({"type": "result", "is_error": false, "result": "Fertig ✓", "modelUsage": {
            "big": {"inputTokens": 4, "cacheCreationInputTokens": 5, "cacheReadInputTokens": 30},
            "small": {"inputTokens": 1, "outputTokens": 7}}}),
    ];
    let codex = vec![
        json!({"type": "thread.started", "thread_id": "c"}),
        json!({"type": "error", "message": "Reconnecting... 1/5"}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": "Fertig ✓"}}),
        json!({"type": "turn.completed",
            "usage": {"input_tokens": 40, "cached_input_tokens": 30, "output_tokens": 7}}),
    ];
    let piece = |text| json!({"type": "message", "role": "assistant", "content": text});
    let gemini = vec![
        json!({"type": "init", "session_id": "c"}),
        piece("First."),
        json!({"type": "tool_use"}),
        piece("Fer"),
        piece("tig ✓"),
        json!({"type": "result", "status": "success",
            "stats": {"input_tokens": 40, "cached": 30, "output_tokens": 7}}),
    ];
    let opencode = vec![
        json!({"type": "step_finish", "sessionID": "c", "part": {"tokens": {"input": 6, "output": 5}}}),
        json!({"type": "text", "part": {"text": "Fertig ✓"}}),
        json!({"type": "step_finish", "part": {"reason": "stop",
            "tokens": {"input": 4, "reasoning": 2, "cache": {"read": 30}}}}),
    ];
    for (dialect, events) in
        [(Claude, claude), (Codex, codex), (Gemini, gemini), (OpenCode, opencode)]
    {
        let text = lines(&events);
        for form in [text.clone(), text.replace('\n', "\r\n\n"), format!("\u{feff}{}", text.trim())]
        {
            let report = read(dialect, &form, "", Exit::Code(0));
            let usage = report.usage;
            assert!(report.ended_well && report.fault.is_none(), "{report:?}");
            assert_eq!(
                (report.text.as_str(), report.conversation.as_deref()),
                ("Fertig ✓", Some("c"))
            );
            let counts = [usage.input_tokens, usage.cached_tokens, usage.output_tokens];
            assert_eq!(counts, [10, 30, 7].map(Some), "{dialect:?}");
        }
        assert!(!read(dialect, &text, "", Exit::Code(1)).ended_well);
        assert!(!read(dialect, &lines(&events[..events.len() - 1]), "", Exit::Code(0)).ended_well);
    }
}

#[test]
fn a_message_in_several_blocks_counts_once() {
    let mut reader = Reader::new(Claude);
    for id in ["a", "b", "a"] {
        let message = json!({"id": id, "usage": {"input_tokens": 10, "output_tokens": 1}});
        feed(&mut reader, json!({"type": "assistant", "message": message}));
    }
    assert_eq!((reader.usage().tokens(), reader.usage().cost_usd), (Some(22), None));
}

#[test]
fn a_result_is_not_final_while_a_background_task_runs() {
    let tasks =
        |tasks| json!({"type": "system", "subtype": "background_tasks_changed", "tasks": tasks});
    let result = json!({"type": "result", "is_error": false});
    let mut reader = Reader::new(Claude);
    feed(&mut reader, tasks(json!([{}])));
    feed(&mut reader, result.clone());
    assert!(!reader.has_final_result());
    feed(&mut reader, tasks(json!([])));
    feed(&mut reader, json!({"type": "system", "subtype": "init"}));
    assert!(!reader.has_final_result());
    feed(&mut reader, result);
    assert!(reader.has_final_result());
}

#[test]
fn retries_are_no_progress_and_other_output_is() {
    let mut reader = Reader::new(Claude);
    assert!(reader.feed(Stderr, b"loading").progress);
    assert!(!feed(&mut reader, json!({"type": "system", "subtype": "api_retry"})).progress);
    assert!(!reader.feed(Stderr, b"request failed\n").progress);
    assert!(feed(&mut reader, json!({"type": "assistant"})).progress);
    assert!(feed(&mut reader, json!({"type": "new_kind"})).progress);
    assert!(!Reader::new(Gemini).feed(Stderr, b"Attempt 2 failed with status 503\n").progress);
    assert!(Reader::new(Plain).feed(Stdout, b".").progress);
}

#[test]
fn shown_text_is_readable_and_harmless() {
    let content = json!([{"type": "text", "text": "\u{1b}[2JHello\u{7}"},
        {"type": "tool_use", "name": "Bash", "input": {"command": "make\ntest"}}]);
    let event = json!({"type": "assistant", "message": {"content": content}});
    assert_eq!(feed(&mut Reader::new(Claude), event).text, "Hello\n> Bash make test\n");
}

#[test]
fn denials_are_listed_although_the_run_succeeds() {
    let denial = json!({"tool_name": "Write", "tool_input": {"file_path": "/shop/a"}});
    let result = json!({"type": "result", "is_error": false, "permission_denials": [denial]});
    let report = read(Claude, &lines(&[result]), "", Exit::Code(0));
    assert_eq!((report.ended_well, report.denials), (true, vec!["Write /shop/a".to_owned()]));
}

#[test]
fn an_endless_line_is_cut_and_the_next_one_is_read() {
    let mut reader = Reader::new(Codex);
    for _ in 0..5 {
        assert_eq!(reader.feed(Stdout, &vec![b'x'; 1 << 20]).text, "");
    }
    assert!(reader.feed(Stdout, b"\n{\"type\":\"turn.completed\"}\n").text.len() < 1000);
    assert!(reader.has_final_result());
}

#[test]
fn a_question_counts_only_at_the_end() {
    for (text, question) in [
        ("Stuck.\nNEEDS_INPUT: Which `tax`?\r\n", Some("Which `tax`?")),
        ("**NEEDS_INPUT:** Which tax?", Some("Which tax?")),
        ("I am stuck. `NEEDS_INPUT: Which tax?`", Some("Which tax?")),
        ("NEEDS_INPUT: Which?\n\n1. Net\n2. Gross", Some("Which? 1. Net 2. Gross")),
        ("NEEDS_INPUT: Which?\n\nI found it, and all is done.", None),
        ("I had no use for NEEDS_INPUT: all was clear.", None),
        ("NEEDS_INPUT: none", None),
    ] {
        assert_eq!(read(Plain, text, "", Exit::Code(0)).question.as_deref(), question, "{text}");
    }
}
