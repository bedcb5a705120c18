//! Takes a landed item's code out, and gives the item work again.

use std::sync::Arc;

use automator_core::ItemId;
use automator_engine::{LaterWork, UndoRefusal, listed, undo_item};
use serde::Serialize;
use shell_words::quote;

use crate::error::{Error, Result};
use crate::plan::engine::engine_for;
use crate::plan::preflight::{check_git, check_signing};
use crate::record::files::RunFiles;
use crate::record::find::find_runs;
use crate::record::items::CommittingRun;
use crate::record::redact::redact_error;
use crate::runs::load::context_to_look_at;
use crate::runs::redo::require_done;
use crate::runs::requests::Request;
use crate::runs::send::send_request;

/// An item whose code is out. As JSON, it is what `undo --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Undone {
    /// The item.
    pub item: String,
    /// The commit that takes its code out.
    pub commit: String,
    /// The branch that has this commit; `None` for a detached HEAD.
    pub branch: Option<String>,
}

/// The run's own name for the item, if it is one that can be undone.
pub(crate) fn check_undo(run: &CommittingRun, name: &str) -> Result<ItemId> {
    let state = run.item(name)?;
    require_done(run, state)?;
    let works_in_checkout = |other: &RunFiles| {
        other.run_state().ok().flatten().is_some_and(|state| {
            let progress = state.progress;
            progress.clean_stop.is_none() && progress.run.open_items().any(|it| it.lane.is_none())
        })
    };
    if find_runs(&run.files.project)?
        .0
        .iter()
        .any(|it| it.holds_the_tree() && works_in_checkout(it))
    {
        return Err(Error::refused(
            "an agent is at work in your checkout",
            "stop it with `story-automator pause --now` first",
        ));
    }
    Ok(state.item.id.clone())
}

pub(crate) fn undo(stored: &RunFiles, name: &str) -> Result<Undone> {
    let run = CommittingRun::read(stored)?;
    let (item, context) = (check_undo(&run, name)?, context_to_look_at(&run)?);
    check_git(&context)?;
    check_signing(&run.repo)?;
    let engine = Arc::new(engine_for(&context, None));
    let undone = undo_item(&engine, &run.state.progress, run.item(name)?)?
        .map_err(|refusal| redact_error(&engine.gate.secrets, refused(&run, &item, refusal)))?;
    let request = Request::Undone { item: item.clone(), commit: undone.commit.clone() };
    send_request(stored, request).map_err(Error::after_start)?;
    Ok(Undone { item: item.to_string(), commit: undone.commit.to_string(), branch: undone.branch })
}

fn refused(run: &CommittingRun, item: &ItemId, refusal: UndoRefusal) -> Error {
    let word = quote(item.as_str());
    let redo = format!("`story-automator redo {word} --note TEXT` has an agent change it");
    let names = |later: &[LaterWork]| {
        let name = |work: &LaterWork| {
            work.item.as_ref().map_or_else(|| format!("\"{}\"", work.subject), ItemId::to_string)
        };
        listed(&later.iter().map(name).collect::<Vec<_>>())
    };
    let undo_first =
        |later: &[LaterWork]| match later.iter().rev().find_map(|work| work.item.as_ref()) {
            Some(last) => format!(
                "`story-automator undo {}` takes that out first; or {redo}",
                quote(last.as_str())
            ),
            None => redo.clone(),
        };
    let (cause, hint) = match refusal {
        UndoRefusal::NothingToTakeOut => (
            format!("your branch has no code that this run landed for {item}"),
            match &run.state.progress.handover.unmerged_branch {
                Some(branch) => format!("`git merge {}` brings it in", quote(branch)),
                None => "switch to the branch that has it".to_owned(),
            },
        ),
        UndoRefusal::NotSeparable(commit) => (
            format!("{item} landed as several commits, or has moved a submodule"),
            format!("take it out with `git revert`, starting at {}; or {redo}", commit.short()),
        ),
        UndoRefusal::Conflict(paths, later) => (
            format!(
                "taking out {item} conflicts with later work ({}) in: {}",
                names(&later),
                listed(&paths)
            ),
            undo_first(&later),
        ),
        UndoRefusal::ChecksFail(evidence, later) if later.is_empty() => {
            (format!("the checks fail without {item}. {evidence}"), redo.clone())
        }
        UndoRefusal::ChecksFail(evidence, later) => (
            format!(
                "the checks fail without {item}, which later work may need ({}). {evidence}",
                names(&later)
            ),
            undo_first(&later),
        ),
        UndoRefusal::Hook(output) => (
            format!("a git hook refused the commit that takes out {item}:\n{output}"),
            format!("mend that; or {redo}"),
        ),
        UndoRefusal::Blocked(error) => (
            format!("your branch cannot take the commit that takes out {item}: {error}"),
            format!("commit or stash what is in the way, then `story-automator undo {word}`"),
        ),
    };
    Error::refused(cause, hint)
}
