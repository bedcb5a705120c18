//! Changes to a run's settings, live or not.

use std::collections::BTreeMap;

use automator_core::{Ending, Event, Status, Stop};
use automator_state::Lifecycle;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::controls::Controls;
use crate::document::{read_agents_file, write_companions};
use crate::keeper::Keeper;
use crate::requests::{Applied, Request};
use crate::work::Work;
use crate::{Error, Result, Selection, StoredRun};

/// Each field that is set is changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Edit {
    /// `READY`, `IN_PROGRESS` or `PAUSED`. `PAUSED` pauses a live run.
    pub status: Option<String>,
    /// The run's stories, as ids, keys and ranges with commas or spaces between, or `all`.
    pub range: Option<String>,
    /// Leaves out the step that writes end-to-end tests.
    pub skip_automate: Option<bool>,
    /// How many items may be worked on at once.
    pub max_parallel: Option<u32>,
    /// Text for every prompt.
    pub instructions: Option<String>,
    /// Any command as the agent. An empty one goes back to the installed agent.
    pub ai_command: Option<String>,
    /// Documents that every prompt names, by name. An empty path removes one.
    pub documents: BTreeMap<String, String>,
}

impl StoredRun {
    /// What an edit would change, a line each. It writes nothing.
    pub fn preview_edit(&self, edit: &Edit) -> Result<Vec<String>> {
        // Only a new status brings an aborted run back.
        let document =
            if edit.status.is_some() { self.sound_document() } else { self.resumable_document() }?;
        let (was, mut work) =
            (Controls::read(&document), self.ledger_or_adopted()?.work()?.clone());
        let mut lines = edit.controls(self, &was, &mut work)?.changes_from(&was);
        lines.extend(edit.status()?.and_then(|status| status_line(document.lifecycle(), status)));
        Ok(lines)
    }

    /// Makes an edit, and returns what changed. It reaches a live run before its next launch.
    /// Simultaneous edits wait their turn.
    pub fn edit(&self, edit: &Edit) -> Result<Vec<String>> {
        self.preview_edit(edit)?;
        self.send(Request::Edit(edit.clone()))
    }
}

fn status_line(was: Option<Lifecycle>, status: Lifecycle) -> Option<String> {
    (was != Some(status))
        .then(|| format!("status: {} -> {status}", was.map_or("unknown", Lifecycle::as_str)))
}

impl Edit {
    fn status(&self) -> Result<Option<Lifecycle>> {
        let parse = |word: &String| {
            let status = [Lifecycle::Ready, Lifecycle::InProgress, Lifecycle::Paused]
                .into_iter()
                .find(|status| status.as_str().eq_ignore_ascii_case(word));
            status.ok_or_else(|| {
                Error::refused(
                    format!("`{word}` is not a status that can be set"),
                    "choose READY, IN_PROGRESS or PAUSED; `abort` ends a run",
                )
            })
        };
        self.status.as_ref().map(parse).transpose()
    }

    /// The controls after this edit. `work` learns which stories were done when they joined.
    pub(crate) fn controls(
        &self,
        stored: &StoredRun,
        was: &Controls,
        work: &mut Work,
    ) -> Result<Controls> {
        let mut controls = was.clone();
        controls.skip_automate = self.skip_automate.unwrap_or(was.skip_automate);
        controls.max_parallel = self.max_parallel.unwrap_or(was.max_parallel);
        if controls.max_parallel == 0 {
            return Err(Error::refused(
                "`--max-parallel` must be at least 1",
                "`story-automator pause` stops a run",
            ));
        }
        controls.instructions = self.instructions.clone().unwrap_or(controls.instructions);
        self.ai_command.as_ref().map_or(Ok(()), |command| controls.set_ai_command(command))?;
        for (name, path) in &self.documents {
            if path.is_empty() {
                controls.documents.remove(name);
            } else if name.trim().is_empty() || !stored.project.root().join(path).exists() {
                return Err(Error::refused(
                    format!("`{name}={path}` names no document"),
                    "give NAME=PATH, with the path of an existing file from the project's root",
                ));
            } else {
                controls.documents.insert(name.clone(), path.clone());
            }
        }
        if let Some(range) = &self.range {
            controls.range = new_range(stored, range, &was.range, work)?;
        }
        Ok(controls)
    }

    pub(crate) fn apply(&self, keeper: &mut Keeper, live: Option<&Context>) -> Result<Applied> {
        let (stored, status) = (keeper.stored.clone(), self.status()?);
        let (was, mut work) = (keeper.ledger.controls.clone(), keeper.ledger.work()?.clone());
        let controls = self.controls(&stored, &was, &mut work)?;
        let document = stored.document()?;
        // An edit also settles a field that someone has changed directly, even back to what is in force.
        let shown = Controls::read(&document);
        let meant = self.controls(&stored, &shown, &mut work.clone())?;
        let mut applied = Applied { lines: meant.changes_from(&shown), context: None };
        if live.is_some() && status == Some(Lifecycle::Ready) {
            return Err(Error::refused("the run is live, so it cannot be READY", "pause it first"));
        }
        let keeps_agents = controls.has_staff_of(&was);
        let reshapes = controls.range != was.range || !keeps_agents;
        if live.is_some() || reshapes {
            let agents_file = keeps_agents
                .then(|| read_agents_file(&stored.project, &stored.path, &document))
                .transpose()?
                .flatten();
            let context = match live {
                Some(context) => {
                    context.edited(work.clone(), controls.clone(), agents_file.as_ref())?
                }
                None => stored.context(
                    stored.pinned(&document, Some(&keeper.ledger))?,
                    work.clone(),
                    controls.clone(),
                    agents_file.as_ref(),
                )?,
            };
            if live.is_some() || !keeps_agents {
                context.check_staff()?;
            }
            if reshapes {
                keeper.reshape(&context)?;
            }
            applied.context = Some(context);
        }
        // A complete run that gains stories has work left.
        let reopens = controls.range != was.range
            && live.is_none()
            && stored.finish(&document) == Some(Ending::Complete);
        let status = status.or(reopens.then_some(Lifecycle::Paused));
        keeper.change(work, controls);
        keeper.amend(move |document| meant.write(&shown, document));
        if let Some(status) = status {
            applied.lines.extend(status_line(document.lifecycle(), status));
            set_status(keeper, status, live.is_some())?;
        }
        applied.lines.iter().for_each(|line| keeper.remark(format!("Edited {line}")));
        Ok(applied)
    }
}

fn set_status(keeper: &mut Keeper, status: Lifecycle, is_live: bool) -> Result<()> {
    if !is_live {
        keeper.amend(move |document| Ok(document.set_status(status)?));
        return keeper.stored.set_closed(false);
    }
    if status == Lifecycle::Paused {
        keeper.record(Event::StopRequested {
            stop: Stop::Pause,
            reason: "its status was edited".to_owned(),
        });
    }
    Ok(())
}

fn new_range(
    stored: &StoredRun,
    range: &str,
    was: &[String],
    work: &mut Work,
) -> Result<Vec<String>> {
    let Work::Stories(stories) = work else {
        return Err(Error::refused(
            "only a run of stories has a range to edit",
            "abort it, and start one with other targets",
        ));
    };
    let terms: Vec<String> =
        range.split([',', ' ']).filter(|term| !term.is_empty()).map(str::to_owned).collect();
    let is_empty = terms.is_empty();
    let selection = Selection {
        stories: terms,
        spec_folder: stories.spec_folder.clone(),
        ..Selection::default()
    };
    let chosen = crate::stories::patiently(|| selection.choose(stored.project.root()))?;
    if is_empty || chosen.range.is_empty() {
        return Err(Error::refused(
            format!("`{range}` names no story that can be run"),
            "give ids, keys or ranges, such as 1.2-2.3",
        ));
    }
    stories.finished.extend(chosen.done.into_iter().filter(|story| !was.contains(story)));
    Ok(chosen.range)
}

impl Keeper {
    /// Makes the plan, the complexity file and the agents file those of `context`.
    pub(crate) fn reshape(&mut self, context: &Context) -> Result<()> {
        let paths = write_companions(context, &self.ledger.setup)?;
        self.amend(move |document| {
            paths.into_iter().try_for_each(|(key, path)| Ok(document.set(key, path.as_str())?))
        });
        if *self.ledger.run.status() != Status::Ready {
            self.replan(context);
        }
        Ok(())
    }

    pub(crate) fn replan(&mut self, context: &Context) {
        let shape = |plan: &'_ automator_core::Plan| {
            plan.items()
                .iter()
                .map(|item| {
                    (
                        item.id.clone(),
                        item.title.clone(),
                        item.after.clone(),
                        item.apart_from.clone(),
                    )
                })
                .collect::<Vec<_>>()
        };
        if shape(self.ledger.run.plan()) != shape(&context.plan) {
            self.record(Event::Planned { items: context.plan.clone() });
            self.reopen_skipped_extras();
        }
    }
}
