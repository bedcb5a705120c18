//! Gets a request to a run. A live owner serves it; otherwise the asker becomes the owner for a
//! moment. Either way it is the same code, under one writer.

use automator_core::{Answer, Stop};
use automator_fs::Lock;
use automator_runs::Delivery;
use automator_text::Diagnostic;

use crate::error::Result;
use crate::plan::context::Context;
use crate::record::files::RunFiles;
use crate::record::run_policy::load_run_policy;
use crate::record::writer::RunWriter;
use crate::runs::edit::{Edit, preview_edit};
use crate::runs::live_run::LiveRun;
use crate::runs::load::load_context;
use crate::runs::requests::{Reply, Request, asked};

pub(crate) fn send_edit(stored: &RunFiles, edit: &Edit) -> Result<Vec<String>> {
    preview_edit(stored, edit)?;
    send_request(stored, Request::Edit(edit.clone()))
}

pub(crate) fn stop_run(stored: &RunFiles, stop: Stop) -> Result<()> {
    if stored.ending().is_some() && !stored.is_live() {
        return Ok(());
    }
    send_request(stored, Request::Stop(stop))?;
    if stop > Stop::Pause {
        stored.folder.wait_until_free()?;
    }
    Ok(())
}

pub(crate) fn send_decision(
    stored: &RunFiles,
    item: &str,
    answer: Answer,
    note: Option<&str>,
) -> Result<()> {
    stored.resumable_document()?;
    send_request(
        stored,
        Request::Decide { item: item.to_owned(), answer, note: note.map(str::to_owned) },
    )
    .map(drop)
}

/// An owner that died left attempts whose claims are unjudged, so the engine should do the
/// stopping. `None` if there are none, or if the engine cannot be had.
fn context_to_stop(
    stored: &RunFiles,
    writer: &RunWriter,
    stop: Stop,
) -> Option<(Context, Option<Lock>)> {
    let run_state = &writer.run_state;
    if stop == Stop::Pause
        || run_state.progress.clean_stop.is_some()
        || run_state.progress.run.open_items().next().is_none()
        || stored.ending().is_some()
    {
        return None;
    }
    let run_policy = load_run_policy(stored, &stored.document().ok()?, Some(run_state)).ok()?;
    let context =
        load_context(stored, run_policy, run_state.work.clone()?, run_state.controls.clone(), None)
            .ok()?;
    let tree = context.lock_tree().ok()?;
    Some((context, tree))
}

pub(crate) fn send_request(stored: &RunFiles, request: Request) -> Result<Vec<String>> {
    match stored.folder.deliver(&request)? {
        Delivery::Answered(Reply::Done(lines)) => Ok(lines),
        Delivery::Answered(Reply::Refused { cause, hint }) => {
            Err(hint.into_iter().fold(Diagnostic::new(cause), Diagnostic::with_hint).into())
        }
        Delivery::Owned(ownership) => {
            let mut writer = RunWriter::take_over(stored, ownership)?;
            if let Request::Stop(stop) = request
                && let Some((context, tree)) = context_to_stop(stored, &writer, stop)
            {
                let runner = LiveRun::new(writer, context, tree, None)?;
                runner.control().stop(stop, &asked(stop));
                runner.run(&mut |_| {})?;
                return Ok(Vec::new());
            }
            let applied = request.apply(&mut writer, None)?;
            writer.save().map(|_| applied.lines)
        }
    }
}
