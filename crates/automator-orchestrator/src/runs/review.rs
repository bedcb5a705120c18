//! What a person is told before a resume.

use crate::plan::context::Context;
use automator_core::Status;
use automator_engine::CleanStop;
use automator_git::Baseline;
use automator_workflows::kind::{Grade, Severity, listed};
use camino::Utf8PathBuf;
use serde::Serialize;

use crate::doctor::checkup::check_surroundings;
use crate::error::Result;
use crate::plan::warnings::run_warnings;
use crate::record::adopted::state_or_adopted;
use crate::record::files::RunFiles;
use crate::runs::resume::{PreparedResume, prepare_resume};
use crate::settings::options::Options;
use crate::views::agreement::truth_findings;

/// What a person should see before a resume.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Review {
    /// Where the run's records and the workflow's files disagree. The files win.
    pub mismatches: Vec<String>,
    /// Legacy mode, direct changes to the document, commands that the repository supplies.
    pub notices: Vec<String>,
    /// The first open item, or else the next one.
    pub current_item: Option<String>,
    /// Paths that changed since a clean stop and that the open item had touched. They stay its work.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub items_changes: Vec<Utf8PathBuf>,
    /// Other paths that changed since. They are the user's, unless the item adopts them.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub other_changes: Vec<Utf8PathBuf>,
}

pub(crate) fn review_resume(stored: &RunFiles, options: &Options) -> Result<Review> {
    let document = stored.resumable_document()?;
    if stored.is_live() {
        // Its owner may be a moment from its end, which only waiting for the lock can tell.
        drop(stored.own()?);
    }
    let run_state = state_or_adopted(stored)?;
    let PreparedResume { context, mut notices, .. } =
        prepare_resume(stored, &run_state, &document, options)?;
    notices.extend(run_warnings(&context));
    // A profile from another clone names a program that must be shown before it is asked anything.
    let is_adopted = run_state.work()?.unsettled(&context.spec).is_some();
    let may_ask = !is_adopted || context.policy.agents.profiles.is_empty();
    let troubles = (may_ask.then(|| check_surroundings(&context).checks).into_iter().flatten())
        .filter(|found| found.result != Grade::Pass);
    notices.extend(
        troubles.map(|found| format!("{}; {}", found.message, found.fix.unwrap_or_default())),
    );
    let mut review = Review { notices, ..Review::default() };
    review.mismatches = truth_findings(stored, &document, Some(&run_state))
        .into_iter()
        .filter(|finding| finding.severity > Severity::Info)
        .map(|finding| finding.message)
        .collect();
    let open = run_state
        .progress
        .run
        .open_items()
        .min_by_key(|state| state.lane)
        .map(|state| state.item.id.to_string());
    let current = document
        .scalar(automator_state::key::CURRENT_STORY)
        .filter(|story| context.controls.range.contains(story));
    review.current_item = open.or(current).or_else(|| context.controls.range.first().cloned());
    (review.items_changes, review.other_changes) =
        match (&run_state.progress.clean_stop, run_state.progress.run.status()) {
            (Some(stop), _) => changes_since(&context, stop)?,
            (None, Status::Ready) => (Vec::new(), context.dirty_paths()?),
            (None, _) => Default::default(),
        };
    let vanished = run_state
        .progress
        .clean_stop
        .as_ref()
        .map(|stop| vanished_since(&context, stop))
        .transpose()?
        .unwrap_or_default();
    if !vanished.is_empty() {
        review.notices.push(format!(
            "work on these is gone from the tree since the run stopped: {}",
            listed(&vanished)
        ));
    }
    Ok(review)
}

/// The dirty paths that differ from those at the stop: the open item's, and the others.
fn changes_since(
    context: &Context,
    stop: &CleanStop,
) -> Result<(Vec<Utf8PathBuf>, Vec<Utf8PathBuf>)> {
    let Some(repo) = &context.repo else { return Ok(Default::default()) };
    let dirty = repo.dirty_fingerprints(|path| context.records.holds(path))?;
    let changed = dirty.into_iter().filter(|(path, print)| stop.dirty.get(path) != Some(print));
    Ok(changed.map(|(path, _)| path).partition(|path| stop.touched.contains(path)))
}

/// The open item's files that were uncommitted at the stop, and that no commit has taken since.
fn vanished_since(context: &Context, stop: &CleanStop) -> Result<Vec<Utf8PathBuf>> {
    let Some(repo) = &context.repo else { return Ok(Vec::new()) };
    let mut baseline = Baseline::default();
    (baseline.head, baseline.branch) = (stop.head.clone(), stop.branch.clone());
    let (there, shared) =
        (repo.changes_since(&baseline, |_| false)?.work, context.loaded.files.shared_paths());
    let is_gone = |path: &&Utf8PathBuf| {
        stop.dirty.contains_key(*path) && !there.contains(path) && !shared.contains(path)
    };
    Ok(stop.touched.iter().filter(is_gone).cloned().collect())
}
