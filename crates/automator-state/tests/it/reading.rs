use automator_state::{Column, Lifecycle, Mark, StateDocument};
use automator_text::Text;
use serde_json::json;

use crate::{OLD, parse};

#[test]
fn an_old_document_reads_alike_however_it_was_saved() {
    let utf16 = [0xFEFF].into_iter().chain(OLD.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        OLD.to_owned(),
        OLD.replace('\n', "\r\n"),
        OLD.replace('\n', "  \n"),
        OLD.replace("\n  ", "\n\t").replace("\t  ", "\t\t").replace("\t  ", "\t\t"),
        OLD.replace("storyRange", "storyrange").replace("## Action Log", "## ACTION LOG"),
        format!("\u{feff}{}", OLD.trim_end()),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let document = StateDocument::parse(Text::decode(&bytes)).unwrap();
        assert_eq!(document.text().encode(), bytes);
        assert_eq!(document.epic_name().unwrap(), "Café orders");
        assert_eq!(document.story_range(), ["4.1", "4.10"]);
        assert_eq!(document.current_story().unwrap(), "4.10");
        assert_eq!(document.policy_snapshot_hash().unwrap(), "12e45678");
        assert_eq!(document.lifecycle(), Some(Lifecycle::Paused));
        assert_eq!(document.steps_completed(), ["a", "b"]);
        assert_eq!(document.active_sessions(), ["sa-cafe-1"]);
        assert_eq!(document.last_updated().unwrap().to_string(), "2026-03-04T10:00:00Z");
        assert_eq!((document.skip_automate(), document.max_parallel()), (Some(false), Some(2)));
        assert_eq!(document.agent_config()["defaultFallback"], false);
        assert_eq!(document.agent_config()["perTask"], json!({"review": {"primary": "claude"}}));
        let rows = document.progress();
        let marks: Vec<_> = rows.iter().map(|row| (row.story(), row.mark(Column::Dev))).collect();
        assert_eq!(marks, [("4.1", Mark::Done), ("4.10", Mark::Open)]);
        let log: Vec<_> = document.log().into_iter().map(|entry| entry.text).collect();
        assert_eq!(log, ["first", "second", "third", "fourth"]);
    }
}

#[test]
fn statuses_outside_the_seven_have_a_meaning_or_none() {
    for (status, meant) in [
        ("AWAITING_DECISION", Some(Lifecycle::Paused)),
        ("ABORTED_BY_HAND", Some(Lifecycle::Aborted)),
        ("in-progress", Some(Lifecycle::InProgress)),
        ("INCOMPLETE", None),
    ] {
        assert_eq!(Lifecycle::parse(status), meant, "{status}");
    }
}

#[test]
fn empty_and_newer_documents_are_refused() {
    for (text, cause) in [(" \n", "empty"), ("---\nformatVersion: 2\n---\n", "format version 2")] {
        assert!(StateDocument::parse(text.into()).unwrap_err().message().contains(cause));
    }
}

#[test]
fn a_damaged_document_still_answers_and_names_the_cause() {
    for (text, cause, line) in [
        (OLD.replace("team: blue", "team: blue: dark"), "invalid YAML", 11),
        (OLD.replace("team: blue", "status: COMPLETE"), "given twice", 11),
        (OLD.replace("team: blue", "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b"), "conflict", 11),
        (OLD[..OLD.find("team:").unwrap()].to_owned(), "no frontmatter", 1),
    ] {
        let document = parse(&text);
        assert_eq!(document.status().unwrap(), "STOPPED");
        let problem = &document.problems()[0];
        assert!(problem.message().contains(cause), "{problem}");
        assert_eq!(problem.position().unwrap().line, line, "{problem}");
    }
}
