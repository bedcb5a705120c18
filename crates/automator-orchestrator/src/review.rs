//! What a person is told before a resume.

use automator_core::Status;
use camino::Utf8PathBuf;
use serde::Serialize;

use crate::resume::Intent;
use crate::work::Work;
use crate::{Grade, Options, Result, Severity, StoredRun};

/// What a person should see before a resume.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Review {
    /// Where the run's records and the workflow's files disagree. The files win.
    pub mismatches: Vec<String>,
    /// Legacy mode, direct changes to the document, commands that the repository supplies.
    pub notices: Vec<String>,
    /// The item that is open in the user's tree, or else the next one.
    pub current_item: Option<String>,
    /// Paths that changed since a clean stop and that the open item had touched. They stay its work.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub items_changes: Vec<Utf8PathBuf>,
    /// Other paths that changed since. They are the user's, unless the item adopts them.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub other_changes: Vec<Utf8PathBuf>,
}

impl StoredRun {
    /// Checks that the run can be resumed with these options, and says what a person should know
    /// first. It writes nothing.
    pub fn review(&self, options: &Options) -> Result<Review> {
        let document = self.resumable_document()?;
        if self.is_live() {
            // Its owner may be a moment from its end, which only waiting for the lock can tell.
            drop(self.own()?);
        }
        let ledger = self.ledger_or_adopted()?;
        let Intent { context, mut notices, .. } = self.intend(&ledger, &document, options)?;
        notices.extend(context.warnings());
        // A profile from another clone names a program that must be shown before it is asked anything.
        let is_adopted = matches!(&ledger.work, Some(Work::Stories(it)) if it.pipeline.is_none());
        let may_ask = !is_adopted || context.policy.agents.profiles.is_empty();
        let troubles = (may_ask.then(|| context.check_surroundings().checks).into_iter().flatten())
            .filter(|found| found.result != Grade::Pass);
        notices.extend(
            troubles.map(|found| format!("{}; {}", found.message, found.fix.unwrap_or_default())),
        );
        let mut review = Review { notices, ..Review::default() };
        review.mismatches = self
            .truth_findings(&document, Some(&ledger))
            .into_iter()
            .filter(|finding| finding.severity > Severity::Info)
            .map(|finding| finding.message)
            .collect();
        let open = ledger
            .run
            .open_items()
            .find(|state| state.lane.is_none())
            .map(|state| state.item.id.to_string());
        let current = document
            .scalar(automator_state::key::CURRENT_STORY)
            .filter(|story| context.controls.range.contains(story));
        review.current_item = open.or(current).or_else(|| context.controls.range.first().cloned());
        (review.items_changes, review.other_changes) =
            match (&ledger.clean_stop, ledger.run.status()) {
                (Some(stop), _) => context.changes_since(stop)?,
                (None, Status::Ready) => (Vec::new(), context.dirty_paths()?),
                (None, _) => Default::default(),
            };
        let vanished = ledger
            .clean_stop
            .as_ref()
            .map(|stop| context.vanished_since(stop))
            .transpose()?
            .unwrap_or_default();
        if !vanished.is_empty() {
            review.notices.push(format!(
                "work on these is gone from the tree since the run stopped: {}",
                crate::jobs::listed(&vanished)
            ));
        }
        Ok(review)
    }
}
