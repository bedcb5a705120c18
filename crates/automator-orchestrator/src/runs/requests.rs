//! What other commands ask of a run, and what its owner does about it.

use automator_core::{Answer, Ending, Event, ItemId, Outcome, Phase, Stop};
use automator_git::{CommitId, Repo};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::record::journal::Entry;
use crate::record::writer::RunWriter;
use crate::runs::edit::{Applied, Edit};
use crate::runs::join::join;
use crate::runs::left_lanes::save_lanes;
use crate::runs::tell::tell;
use crate::runs::tidy::tidy_up;
use automator_engine::{ItemEntry, WorkingCopy, sessions_of, stop_attempt};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Stop(Stop),
    Decide {
        item: String,
        answer: Answer,
        note: Option<String>,
    },
    Edit(Edit),
    Tell {
        item: String,
        note: String,
        now: bool,
    },
    Redo {
        item: ItemId,
        kind: String,
        entry: ItemEntry,
    },
    Undone {
        item: ItemId,
        commit: CommitId,
    },
    /// Only to be journalled.
    Item(ItemId, ItemEntry),
    /// The address of the run's pull request.
    Published(String),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Done(Vec<String>),
    Refused { cause: String, hint: Option<String> },
}

impl From<Result<Vec<String>>> for Reply {
    fn from(result: Result<Vec<String>>) -> Self {
        let refuse = |error: Error| Self::Refused {
            cause: error.diagnostic().to_string(),
            hint: error.diagnostic().hint().map(str::to_owned),
        };
        result.map_or_else(refuse, Self::Done)
    }
}

impl Request {
    /// `live` is the context of the engine, if one runs. A refusal changes nothing.
    pub fn apply(self, writer: &mut RunWriter, live: Option<&Context>) -> Result<Applied> {
        match self {
            Self::Stop(stop) if live.is_some() => {
                writer.record(Event::StopRequested { stop, reason: asked(stop) })
            }
            Self::Stop(stop) => stop_ownerless(writer, stop)?,
            Self::Decide { item, answer, note } => decide(writer, &item, answer, note)?,
            Self::Edit(edit) => return edit.apply(writer, live),
            Self::Tell { item, note, now } => {
                let lines = Vec::from_iter(tell(writer, &item, note, now)?);
                return Ok(Applied { lines, context: None });
            }
            Self::Redo { item, kind, entry } => return join(writer, live, (item, &kind), entry),
            Self::Undone { item, commit } => record_undo(writer, item, commit),
            Self::Item(item, entry) => writer.note(automator_engine::Entry::Item(item, entry)),
            Self::Published(url) => writer.note(Entry::Published(url)),
        }
        Ok(Applied::default())
    }
}

pub(super) fn asked(stop: Stop) -> String {
    format!("`{}` was asked for", if stop == Stop::Abort { "abort" } else { "pause" })
}

fn decide(writer: &mut RunWriter, name: &str, answer: Answer, note: Option<String>) -> Result<()> {
    let pending = writer
        .run_state
        .progress
        .run
        .items()
        .filter(|state| matches!(state.phase, Phase::Aside { .. }));
    let pending: Vec<ItemId> = pending.map(|state| state.item.id.clone()).collect();
    let Some(item) = writer.spec()?.find_item(pending.iter(), name).cloned() else {
        let names: Vec<&str> = pending.iter().map(ItemId::as_str).collect();
        let hint = if names.is_empty() {
            "this run has no open question".to_owned()
        } else {
            format!("open are: {}", names.join(", "))
        };
        return Err(Error::refused(format!("no decision is pending on `{name}`"), hint));
    };
    if answer == Answer::Accept && !writer.spec()?.commits {
        return Err(Error::refused(
            "only work that ends in a commit can be accepted",
            "answer `retry` or `skip`",
        ));
    }
    take_in_edits(writer, &item)?;
    writer.record(Event::Decided { item, answer, note });
    Ok(())
}

/// Saves what a person has changed in the folder that `open` gave them.
fn take_in_edits(writer: &mut RunWriter, item: &ItemId) -> Result<()> {
    let (stored, progress) = (&writer.stored, &writer.run_state.progress);
    let phase = progress.run.item(item).map(|state| &state.phase);
    let Some(Phase::Aside { saved_ref: Some(name), .. }) = phase else { return Ok(()) };
    let Some(repo) = Repo::open(stored.project.root(), &stored.project.git())? else {
        return Ok(());
    };
    let copy = WorkingCopy::of_saved((&repo, &stored.folder), progress, (item, name))?;
    if let Some(entry) = copy.map(|copy| copy.save_edits(&writer.secrets)).transpose()?.flatten() {
        writer.note(automator_engine::Entry::Item(item.clone(), entry));
        let message = "your edits are taken into its saved work".to_owned();
        writer.record(Event::Noted { item: Some(item.clone()), message });
    }
    Ok(())
}

/// The owner died, and agents may have outlived it. This needs no policy, so a run whose snapshot
/// is broken can still be ended.
fn stop_ownerless(writer: &mut RunWriter, stop: Stop) -> Result<()> {
    if writer.stored.ending().is_some() {
        return Ok(());
    }
    let open: Vec<_> =
        writer.run_state.progress.run.at_work().filter(|_| stop > Stop::Pause).cloned().collect();
    for state in open {
        let Some((attempt, current)) = state.running() else {
            continue;
        };
        let folder = writer.stored.folder.attempt(
            attempt.id,
            state.item.id.as_str(),
            current.step.name.as_str(),
        );
        stop_attempt(&folder)?;
        let ends = sessions_of(&folder)
            .iter()
            .map(|session| session.wait().map_err(Error::failed))
            .collect::<Result<Vec<_>>>()?;
        // After a pause, the resume judges what the agent got done.
        if stop == Stop::Abort {
            let (outcome, usage) = (
                Outcome::Interrupted { reason: asked(stop) },
                ends.first().map(|end| end.report.usage).unwrap_or_default(),
            );
            writer.record(Event::AttemptEnded {
                item: state.item.id.clone(),
                step: current.step.name.clone(),
                attempt: attempt.id,
                outcome,
                usage,
            });
        }
    }
    let ending = if stop == Stop::Abort { Ending::Aborted } else { Ending::Paused };
    let project = &writer.stored.project;
    let repo = writer
        .spec()?
        .commits
        .then(|| Repo::open(project.root(), &project.git()))
        .transpose()?
        .flatten();
    if let Some(repo) = repo.as_ref().filter(|_| ending == Ending::Aborted) {
        save_lanes(writer, repo);
    }
    if ending == Ending::Aborted
        || !matches!(writer.run_state.progress.run.status(), automator_core::Status::Ended(..))
    {
        writer.record(Event::RunEnded { ending, reason: asked(stop) });
        writer.save()?;
    }
    tidy_up(&writer.stored, repo.as_ref(), ending, None).map(drop)
}

/// A run that is over keeps its document as it was committed, and the next run builds the item.
fn record_undo(writer: &mut RunWriter, item: ItemId, commit: CommitId) {
    let is_done =
        writer.run_state.progress.run.item(&item).is_some_and(|it| it.phase == Phase::Done);
    if is_done && writer.stored.ending().is_none() {
        let message = format!("its code is taken out by {}", commit.short());
        writer.record(Event::Noted { item: Some(item.clone()), message });
        writer.record(Event::ItemReopened { item: item.clone() });
    }
    writer.note(automator_engine::Entry::Item(item, ItemEntry::Undone(commit)));
}
