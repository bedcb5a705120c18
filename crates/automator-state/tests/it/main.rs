//! The state document, through the public API.

mod checks;
mod companions;
mod editing;
mod fuzz;
mod properties;
mod reading;

use automator_state::{NewRun, StateDocument};
use jiff::Timestamp;

/// A run as the old tool leaves it, with what people add by hand.
const OLD: &str = include_str!("old_run.md");

fn parse(text: &str) -> StateDocument {
    StateDocument::parse(text.into()).expect("a readable document")
}

fn reread(document: &StateDocument) -> StateDocument {
    parse(document.text().as_str())
}

fn noon() -> Timestamp {
    "2026-03-04T12:00:00Z".parse().expect("a time")
}

fn new_run(instructions: &str) -> StateDocument {
    let mut run = NewRun::default();
    run.epic = "4".into();
    run.story_range = vec!["4.1".into(), "4.10".into()];
    run.custom_instructions = instructions.into();
    StateDocument::new(&run, noon()).expect("a new document")
}
