//! A flow that has not begun. Beginning writes its run, so a preview gets this in its place.

use automator_core::{Item, Outcome, Plan};
use automator_text::Diagnostic;
use camino::Utf8Path;

use crate::{Assignment, Brief, End, Message, Opening, Result, Site, Subject, Workflow};

/// The plan of a flow that has not begun.
pub struct Outline(pub Plan);

fn not_begun<T>() -> Result<T> {
    Err(Diagnostic::new("the flow has not begun").into())
}

impl Workflow for Outline {
    fn plan(&self) -> Result<Plan> {
        Ok(self.0.clone())
    }

    fn open(&self, _: &Utf8Path, _: &Item) -> Result<Opening> {
        not_begun()
    }

    fn subject(&self, _: &Site<'_>) -> Result<Subject> {
        not_begun()
    }

    fn brief(&self, _: &Site<'_>, _: &Assignment<'_>) -> Result<Brief> {
        not_begun()
    }

    fn judge(&self, _: &Site<'_>, _: &Assignment<'_>, _: &End<'_>) -> Result<Outcome> {
        not_begun()
    }

    fn finish(&self, _: &Site<'_>) -> Result<Message> {
        not_begun()
    }
}
