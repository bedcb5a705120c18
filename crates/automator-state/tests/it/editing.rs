use automator_state::{Column, Decision, Lifecycle, StateDocument};
use serde_json::json;

use crate::{OLD, new_run, noon, parse, reread};

type Edit = fn(&mut StateDocument);

#[test]
fn each_edit_changes_only_its_own_bytes() {
    let cases: [(Edit, &str, &str); 8] = [
        (|d| d.set_status(Lifecycle::Ready).unwrap(), "status: STOPPED", "status: \"READY\""),
        (
            |d| d.set("journalPosition", 7).unwrap(),
            "sa-cafe-1\n",
            "sa-cafe-1\njournalPosition: 7\n",
        ),
        (|d| d.set_cell("4.10", Column::Dev, "a|b"), "| done | - |", "| done | a\\|b |"),
        (
            |d| d.set_project_document("prd", "a b.md").unwrap(),
            "sa-cafe-1\n",
            "sa-cafe-1\nprojectContext:\n  prd: \"a b.md\"\n",
        ),
        (
            |d| d.set_agent_config(&json!({"defaultPrimary": "claude"})).unwrap(),
            "\"codex\" # cheaper\n  defaultFallback: false\n  perTask:\n    review:\n      primary: \"claude\"",
            "\"claude\" # cheaper",
        ),
        (
            |d| d.append_log(noon(), "hi"),
            "here -->\n",
            "here -->\n\n- **[2026-03-04T12:00:00Z]** hi\n",
        ),
        (
            |d| d.set_pending_decisions(&[Decision::new("4.10", "Which\nbank?")]),
            "refunds.\n",
            "refunds.\n\n- **Needs a decision: 4.10**\n  > Which\n  > bank?\n",
        ),
        (|d| d.add_learning("Cache it"), "fourth\n", "fourth\n\n- Cache it\n"),
    ];
    for (edit, old, new) in cases {
        for end in ["\n", "\r\n"] {
            let mut document = parse(&OLD.replace('\n', end));
            edit(&mut document);
            assert_eq!(document.text().as_str(), OLD.replacen(old, new, 1).replace('\n', end));
        }
    }
}

#[test]
fn answered_decisions_leave_no_trace() {
    let mut document = parse(OLD);
    document.set_pending_decisions(&[Decision::new("4.1", "a"), Decision::new("4.10", "b")]);
    document.set_pending_decisions(&[Decision::new("4.10", "b")]);
    assert_eq!(reread(&document).pending_decisions(), [Decision::new("4.10", "b")]);
    document.set_pending_decisions(&[]);
    assert_eq!(document.text().as_str(), OLD);
}

#[test]
fn a_new_range_keeps_the_cells_of_stories_that_stay() {
    let mut document = parse(OLD);
    document.set_story_range(&["5.1", "4.10"]).unwrap();
    let document = reread(&document);
    let rows = document.progress();
    let cells: Vec<_> = rows.iter().map(|row| (row.story(), row.cell(Column::Status))).collect();
    assert_eq!(cells, [("5.1", "pending"), ("4.10", "in-progress")]);
    for kept in ["**Story Range:** 5.1, 4.10\n", "<!--\n| 4.10 | done", "| 4.1 | shipped |"] {
        assert!(document.text().as_str().contains(kept), "{kept}");
    }
}

#[test]
fn missing_sections_are_added_once_even_before_an_open_fence() {
    for text in ["---\nepic: 1\n---", "---\nepic: 1\n---\n```\nopen", "---\n---\nNote\n<!-- open"] {
        let mut document = parse(text);
        for _ in 0..2 {
            document.add_learning("Cache it");
            document.add_session("sa-1", "1.1", "dev", noon());
            document.finish_session("sa-1", "failed", noon());
            document.set_cell("1.1", Column::Dev, "done");
            document.append_log(noon(), "hi");
            document = reread(&document);
        }
        let counts = (document.progress().len(), document.sessions().len(), document.log().len());
        assert_eq!(counts, (1, 1, 2), "{}", document.text().as_str());
        assert_eq!(document.sessions()[0].status, "failed");
        assert_eq!(document.text().as_str().matches("Cache it").count(), 1);
    }
}

#[test]
fn a_map_on_one_line_keeps_its_other_keys() {
    let mut document = parse("---\noverrides: {skipAutomate: true, mine: x}\n---\n");
    document.set_max_parallel(3).unwrap();
    let wanted = json!({"skipAutomate": true, "mine": "x", "maxParallel": "3"});
    assert_eq!(reread(&document).json("overrides"), wanted);
}

#[test]
fn a_key_given_twice_is_not_edited() {
    let text = OLD.replace("team: blue", "status: STOPPED");
    let mut document = parse(&text);
    assert!(document.set_status(Lifecycle::Ready).unwrap_err().message().contains("twice"));
    assert_eq!(document.text().as_str(), text);
}

#[test]
fn a_new_document_has_this_text() {
    assert_eq!(
        new_run("Use tabs.\n---\nstatus: COMPLETE").text().as_str(),
        include_str!("new_run.md")
    );
}
