//! No input makes a reader panic, and an edit reads back and leaves the rest alone.

use std::time::Duration;

use automator_state::{AgentsFile, Column, ComplexityFile, Decision, StateDocument, StoryAgents};
use automator_testkit::{changed_span, fuzz};
use automator_text::Text;

use crate::{OLD, noon};

const SAMPLES: [&str; 2] = [OLD, include_str!("new_run.md")];

fn read(bytes: &[u8]) -> Option<StateDocument> {
    StateDocument::parse(Text::decode(bytes)).ok()
}

fn saved(document: &StateDocument) -> StateDocument {
    read(&document.text().encode()).expect("an edited document stays readable")
}

#[test]
fn a_key_is_set_and_the_body_stays() {
    fuzz(&SAMPLES, |bytes| {
        let Some(before) = read(bytes) else { return };
        _ = (before.findings(noon(), Duration::ZERO), before.agent_config(), before.sessions());
        let mut after = before.clone();
        if after.set("currentStep", "a: #b").is_err() {
            return assert_eq!(after.text().encode(), bytes);
        }
        let after = saved(&after);
        assert_eq!(after.current_step().as_deref(), Some("a: #b"));
        assert_eq!((after.status(), after.story_range()), (before.status(), before.story_range()));
        assert_eq!((after.log(), after.progress().len()), (before.log(), before.progress().len()));
    });
}

#[test]
fn edits_of_the_body_read_back() {
    fuzz(&SAMPLES, |bytes| {
        let Some(mut document) = read(bytes).filter(|it| it.damage().is_none()) else { return };
        let (status, had_row) = (document.status(), document.row("4.10").is_some());
        document.set_cell("4.10", Column::Dev, "a|b");
        if had_row {
            let changed = &bytes[changed_span(bytes, &document.text().encode())];
            assert!(!changed.contains(&b'\n'));
        }
        document.append_log(noon(), "landed");
        document.set_pending_decisions(&[Decision::new("4.1", "why")]);
        document.add_learning("a lesson");
        let mut document = saved(&document);
        assert!(
            document.log().iter().any(|entry| entry.text == "landed"),
            "{}",
            document.text().as_str()
        );
        assert_eq!(document.status(), status);
        if document.set_story_range(&["4.10", "5.1"]).is_ok() {
            assert_eq!(saved(&document).story_range(), ["4.10", "5.1"]);
        }
    });
}

#[test]
fn companions_that_are_read_can_be_written() {
    let (mut agents, mut story) = (AgentsFile::default(), StoryAgents::new("4.1", "Cart", "Low"));
    story.assign("dev", "codex", Some("claude"), Some("large"));
    agents.stories.push(story);
    let scores =
        r#"{"stories": [{"storyId": "4.1", "complexity": {"score": 2, "reasons": ["a"]}}]}"#;
    fuzz(&[&agents.to_text(), scores], |bytes| {
        let text = Text::decode(bytes);
        if let Ok(file) = AgentsFile::parse(text.as_str()) {
            assert_eq!(AgentsFile::parse(&file.to_text()), Ok(file));
        }
        if let Ok(file) = ComplexityFile::parse(text.as_str()) {
            assert_eq!(ComplexityFile::parse(&file.to_text()), Ok(file));
        }
    });
}
