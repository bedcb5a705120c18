//! A flow that has not begun. Beginning writes its run, so a preview gets this in its place.

use automator_core::{Item, Outcome, Plan, Step};
use automator_text::Diagnostic;
use camino::Utf8Path;

use crate::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Opening, Result, Site, Standing, Workflow,
};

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

    fn standings(&self, _: &Utf8Path, _: &[&Item]) -> Result<Vec<Standing>> {
        not_begun()
    }

    fn footprint(&self, _: &Site<'_>) -> Result<Footprint> {
        not_begun()
    }

    fn steps_left(&self, _: &Site<'_>, _: Option<Vec<Step>>) -> Result<Vec<Step>> {
        not_begun()
    }

    fn guard(&self, _: &Site<'_>, _: &FileSet, _: &End<'_>) -> Result<()> {
        not_begun()
    }

    fn mark(&self, _: &Site<'_>, _: Mark<'_>) -> Result<()> {
        not_begun()
    }

    fn brief(&self, _: &Site<'_>, _: &Assignment<'_>) -> Result<Brief> {
        not_begun()
    }

    fn judge(&self, _: &Site<'_>, _: &Assignment<'_>, _: &End<'_>) -> Result<Outcome> {
        not_begun()
    }
}
