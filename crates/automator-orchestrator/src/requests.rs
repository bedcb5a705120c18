//! What other commands ask of a run. A live owner does it; otherwise the asker becomes the owner
//! for a moment. Either way it is the same code, under one writer.

use automator_core::{Answer, Ending, Event, ItemId, Outcome, Phase, Stop};
use automator_fs::Lock;
use automator_git::Repo;
use automator_runs::Delivery;
use automator_text::Diagnostic;
use automator_truth::bmad::StoryId;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::jobs::{sessions_of, stop_attempt};
use crate::keeper::Keeper;
use crate::put_away::put_away;
use crate::{Edit, Error, Result, Runner, StoredRun};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Stop(Stop),
    Decide { item: String, answer: Answer, note: Option<String> },
    Edit(Edit),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Done(Vec<String>),
    Refused { cause: String, hint: Option<String> },
}

/// What came of a request.
#[derive(Default)]
pub(crate) struct Applied {
    pub lines: Vec<String>,
    /// Replaces the live run's.
    pub context: Option<Context>,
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

/// Finds an item by its name, in any letter case, or by any spelling of a story's id or key.
pub(crate) fn find_item<'a>(
    items: impl Iterator<Item = &'a ItemId> + Clone,
    name: &str,
) -> Option<&'a ItemId> {
    let id = StoryId::parse(name).or_else(|| StoryId::from_key(name));
    let exact = items.clone().find(|item| item.as_str().eq_ignore_ascii_case(name));
    exact.or_else(|| items.clone().find(|item| id.is_some() && StoryId::parse(item.as_str()) == id))
}

impl Request {
    /// `live` is the context of the engine, if one runs. A refusal changes nothing.
    pub fn apply(self, keeper: &mut Keeper, live: Option<&Context>) -> Result<Applied> {
        match self {
            Self::Stop(stop) if live.is_some() => {
                keeper.record(Event::StopRequested { stop, reason: asked(stop) })
            }
            Self::Stop(stop) => stop_ownerless(keeper, stop)?,
            Self::Decide { item, answer, note } => decide(keeper, &item, answer, note)?,
            Self::Edit(edit) => return edit.apply(keeper, live),
        }
        Ok(Applied::default())
    }
}

fn asked(stop: Stop) -> String {
    format!("`{}` was asked for", if stop == Stop::Abort { "abort" } else { "pause" })
}

fn decide(keeper: &mut Keeper, name: &str, answer: Answer, note: Option<String>) -> Result<()> {
    let pending =
        keeper.ledger.run.items().filter(|state| matches!(state.phase, Phase::Aside { .. }));
    let pending: Vec<ItemId> = pending.map(|state| state.item.id.clone()).collect();
    let Some(item) = find_item(pending.iter(), name).cloned() else {
        let names: Vec<&str> = pending.iter().map(ItemId::as_str).collect();
        let hint = if names.is_empty() {
            "this run has no open question".to_owned()
        } else {
            format!("open are: {}", names.join(", "))
        };
        return Err(Error::refused(format!("no decision is pending on `{name}`"), hint));
    };
    keeper.record(Event::Decided { item, answer, note });
    Ok(())
}

/// The owner died, and agents may have outlived it. This needs no policy, so a run whose snapshot
/// is broken can still be ended.
fn stop_ownerless(keeper: &mut Keeper, stop: Stop) -> Result<()> {
    if keeper.stored.ending().is_some() {
        return Ok(());
    }
    let open: Vec<_> =
        keeper.ledger.run.open_items().filter(|_| stop > Stop::Pause).cloned().collect();
    for state in open {
        let Some((attempt, current)) = state.running() else {
            continue;
        };
        let folder = keeper.stored.folder.attempt(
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
            keeper.record(Event::AttemptEnded {
                item: state.item.id.clone(),
                step: current.step.name.clone(),
                attempt: attempt.id,
                outcome,
                usage,
            });
        }
    }
    let ending = if stop == Stop::Abort { Ending::Aborted } else { Ending::Paused };
    if ending == Ending::Aborted {
        keeper.save_lanes();
    }
    if ending == Ending::Aborted
        || !matches!(keeper.ledger.run.status(), automator_core::Status::Ended(..))
    {
        keeper.record(Event::RunEnded { ending, reason: asked(stop) });
        keeper.save()?;
    }
    let project = &keeper.stored.project;
    let repo = keeper
        .ledger
        .work()?
        .commits()
        .then(|| Repo::open(project.root(), &project.git()))
        .transpose()?
        .flatten();
    put_away(&keeper.stored, repo.as_ref(), ending, None).map(drop)
}

impl StoredRun {
    /// Pauses or aborts the run. [`Stop::Pause`] returns at once; the others wait until the agents
    /// have ended. All work stays.
    pub fn stop(&self, stop: Stop) -> Result<()> {
        if self.ending().is_some() && !self.is_live() {
            return Ok(());
        }
        self.send(Request::Stop(stop))?;
        if stop > Stop::Pause {
            self.folder.wait_until_free()?;
        }
        Ok(())
    }

    /// Answers a pending decision. A live run goes on; a paused one waits to be resumed.
    pub fn decide(&self, item: &str, answer: Answer, note: Option<&str>) -> Result<()> {
        self.resumable_document()?;
        self.send(Request::Decide { item: item.to_owned(), answer, note: note.map(str::to_owned) })
            .map(drop)
    }

    /// An owner that died left attempts whose claims are unjudged, so the engine should do the
    /// stopping. `None` if there are none, or if the engine cannot be had.
    fn context_to_stop(&self, keeper: &Keeper, stop: Stop) -> Option<(Context, Option<Lock>)> {
        let ledger = &keeper.ledger;
        if stop == Stop::Pause
            || ledger.clean_stop.is_some()
            || ledger.run.open_items().next().is_none()
            || self.ending().is_some()
        {
            return None;
        }
        let pinned = self.pinned(&self.document().ok()?, Some(ledger)).ok()?;
        let context =
            self.context(pinned, ledger.work.clone()?, ledger.controls.clone(), None).ok()?;
        let tree = context.lock_tree().ok()?;
        Some((context, tree))
    }

    pub(crate) fn send(&self, request: Request) -> Result<Vec<String>> {
        match self.folder.deliver(&request)? {
            Delivery::Answered(Reply::Done(lines)) => Ok(lines),
            Delivery::Answered(Reply::Refused { cause, hint }) => {
                Err(hint.into_iter().fold(Diagnostic::new(cause), Diagnostic::with_hint).into())
            }
            Delivery::Owned(ownership) => {
                let mut keeper = Keeper::take_over(self, ownership)?;
                if let Request::Stop(stop) = request
                    && let Some((context, tree)) = self.context_to_stop(&keeper, stop)
                {
                    let runner =
                        Runner::new(keeper, context, tree, None)?.stopping(stop, asked(stop));
                    return runner.run(&mut |_| {}).map(|_| Vec::new());
                }
                let applied = request.apply(&mut keeper, None)?;
                keeper.save().map(|_| applied.lines)
            }
        }
    }
}
