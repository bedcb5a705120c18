//! Unfinished work that aborted runs left in their lanes, which a new run can go on from.

use std::collections::BTreeMap;

use automator_core::{Ending, Event, ItemId, Status};

use crate::error::Result;
use crate::plan::context::Context;
use crate::record::journal::RunState;

/// The ref of the latest such work of each planned item.
fn left_work(context: &Context) -> Result<BTreeMap<ItemId, String>> {
    let mut runs = Vec::new();
    for folder in context.project.store().runs()? {
        if !automator_fs::list(&folder.worktrees())?.is_empty() {
            runs.extend(RunState::read(&folder).ok().flatten());
        }
    }
    runs.retain(|run| {
        let is_aborted = matches!(run.progress.run.status(), Status::Ended(Ending::Aborted, _));
        is_aborted && run.work.as_ref().is_some_and(|work| work.kind == context.work.kind)
    });
    runs.sort_by_key(|run| run.setup.created_at);
    let mut left = BTreeMap::new();
    for run in &runs {
        for (id, saved_ref) in run.progress.work_in_lanes() {
            // Two backlogs can use one id.
            let title = run.progress.run.item(&id).map(|state| &state.item.title);
            let mut planned = context.plan.items().iter().filter(|item| !item.extra);
            if planned.any(|item| item.id == id && Some(&item.title) == title) {
                left.insert(id, saved_ref);
            }
        }
    }
    Ok(left)
}

/// The ref of the latest work that any earlier run saved of this item without finishing it.
pub(crate) fn saved_work_of(context: &Context, item: &ItemId) -> Result<Option<String>> {
    if let Some(saved_ref) = left_work(context)?.remove(item) {
        return Ok(Some(saved_ref));
    }
    let mut latest = None;
    for folder in context.project.store().runs()? {
        for record in RunState::history(&folder, 0).unwrap_or_default() {
            let saved_ref = match record.event {
                Event::ItemSetAside { item: id, saved_ref, .. } if id == *item => saved_ref,
                Event::ItemDone { item: id } if id == *item => None,
                _ => continue,
            };
            latest = latest.max(Some((record.time, saved_ref)));
        }
    }
    Ok(latest.and_then(|(_, saved_ref)| saved_ref))
}

/// Offers that work, so that nobody pays for it again unawares.
pub(crate) fn offer_left_work(context: &Context) -> Result<Vec<String>> {
    let offer = |(item, saved_ref)| {
        format!(
            "an aborted run left work on {item} as {saved_ref}; `--adopt-changes {item}` goes on from it"
        )
    };
    Ok(left_work(context)?.into_iter().map(offer).collect())
}
