//! Changes to a run's settings, live or not.

use std::collections::BTreeMap;

use automator_core::{Ending, Event, Status, Stop};
use automator_state::Lifecycle;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::order::changed_dependencies;
use crate::plan::preflight::check_agents;
use crate::record::adopted::state_or_adopted;
use crate::record::document::{changes_between, read_controls};
use crate::record::files::RunFiles;
use crate::record::run_policy::load_run_policy;
use crate::record::work::Work;
use crate::record::writer::RunWriter;
use crate::runs::companions::{read_agents_file, write_companions};
use crate::runs::load::load_context;
use crate::settings::controls::Controls;
use crate::settings::layers::Layer;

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

/// What came of an edit, or of another request.
#[derive(Default)]
pub(crate) struct Applied {
    pub lines: Vec<String>,
    /// Replaces the live run's.
    pub context: Option<Context>,
}

pub(crate) fn preview_edit(stored: &RunFiles, edit: &Edit) -> Result<Vec<String>> {
    // Only a new status brings an aborted run back.
    let document =
        if edit.status.is_some() { stored.sound_document() } else { stored.resumable_document() }?;
    let run_state = state_or_adopted(stored)?;
    let (secrets, mut work) = (stored.secrets(&run_state), run_state.work()?.clone());
    let was = read_controls(&document, &run_state.controls, &secrets);
    let mut lines = changes_between(&was, &edit.controls(stored, &was, &mut work)?, &secrets);
    lines.extend(edit.status()?.and_then(|status| status_line(document.lifecycle(), status)));
    Ok(lines)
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

    fn layer(&self) -> Layer {
        Layer::of([
            ("workflow.skipAutomate", json!(self.skip_automate)),
            ("workflow.maxParallel", json!(self.max_parallel)),
            ("workflow.instructions", json!(self.instructions)),
            ("agents.command", json!(self.ai_command)),
        ])
    }

    /// The controls after this edit. `work` learns which stories were done when they joined.
    pub(crate) fn controls(
        &self,
        stored: &RunFiles,
        was: &Controls,
        work: &mut Work,
    ) -> Result<Controls> {
        let mut controls = was.clone();
        controls.apply(&self.layer(), &stored.project)?;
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
            let Some(ranges) = stored.project.kinds().spec(&work.kind).ranges else {
                return Err(Error::refused(
                    "only a run of stories has a range to edit",
                    "abort it, and start one with other targets",
                ));
            };
            controls.range =
                ranges.edit(stored.project.root(), &mut work.data, range, &was.range)?;
        }
        Ok(controls)
    }

    pub(crate) fn apply(&self, writer: &mut RunWriter, live: Option<&Context>) -> Result<Applied> {
        let (stored, status) = (writer.stored.clone(), self.status()?);
        let (was, mut work) = (writer.run_state.controls.clone(), writer.run_state.work()?.clone());
        let controls = self.controls(&stored, &was, &mut work)?;
        let document = stored.document()?;
        // An edit also settles a field that someone has changed directly, even back to what is in force.
        let shown = read_controls(&document, &was, &writer.secrets);
        let meant = self.controls(&stored, &shown, &mut work.clone())?;
        let lines = changes_between(&shown, &meant, &writer.secrets);
        let mut applied = Applied { lines, context: None };
        if live.is_some() && status == Some(Lifecycle::Ready) {
            return Err(Error::refused("the run is live, so it cannot be READY", "pause it first"));
        }
        let keeps_agents = controls.keeps_agents_file_of(&was);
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
                None => load_context(
                    &stored,
                    load_run_policy(&stored, &document, Some(&writer.run_state))?,
                    work.clone(),
                    controls.clone(),
                    agents_file.as_ref(),
                )?,
            };
            if live.is_some() || !keeps_agents {
                check_agents(&context)?;
            }
            if reshapes {
                reshape(writer, &context)?;
            }
            applied.context = Some(context);
        }
        // A complete run that gains stories has work left.
        let reopens = controls.range != was.range
            && live.is_none()
            && stored.finish(&document) == Some(Ending::Complete);
        let status = status.or(reopens.then_some(Lifecycle::Paused));
        writer.change(work, controls);
        writer.amend(move |document| meant.write(&shown, document));
        if let Some(status) = status {
            applied.lines.extend(status_line(document.lifecycle(), status));
            set_status(writer, status, live.is_some())?;
        }
        applied.lines.iter().for_each(|line| writer.remark(format!("Edited {line}")));
        Ok(applied)
    }
}

fn set_status(writer: &mut RunWriter, status: Lifecycle, is_live: bool) -> Result<()> {
    if !is_live {
        writer.amend(move |document| Ok(document.set_status(status)?));
        return writer.stored.set_closed(false);
    }
    if status == Lifecycle::Paused {
        writer.record(Event::StopRequested {
            stop: Stop::Pause,
            reason: "its status was edited".to_owned(),
        });
    }
    Ok(())
}

/// Makes the plan, the complexity file and the agents file those of `context`.
pub(crate) fn reshape(writer: &mut RunWriter, context: &Context) -> Result<()> {
    let paths = write_companions(context, &writer.run_state.setup)?;
    writer.amend(move |document| {
        paths.into_iter().try_for_each(|(key, path)| Ok(document.set(key, path.as_str())?))
    });
    if *writer.run_state.progress.run.status() != Status::Ready {
        replan(writer, context);
    }
    Ok(())
}

pub(crate) fn replan(writer: &mut RunWriter, context: &Context) {
    // The steps that are expected change as work is done, which is no new plan.
    let shape = |plan: &automator_core::Plan| {
        let mut items = plan.items().to_vec();
        items.iter_mut().for_each(|item| item.expected.clear());
        items
    };
    let pinned = writer.run_state.progress.run.pinned_plan();
    if shape(pinned) != shape(&context.plan) {
        if let Some(change) = changed_dependencies(pinned, context) {
            writer.remark(format!("Note that {change}"));
        }
        writer.record(Event::Planned { items: context.plan.clone() });
        writer.reopen_skipped_extras();
    }
}
