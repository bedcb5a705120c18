//! Seeds or resumes the run that was chosen, and finds it again after a kill.

use automator_core::Plan;
use automator_runs::flow::{Seed, StepLine};
use automator_text::Diagnostic;
use jiff::Timestamp;

use super::description::{Description, VERSION};
use super::workflow::{open_steps, plan_of};
use super::{Action, Choice, FlowRun, runs_of};
use crate::Prompts;
use crate::flows::error::Result;

impl Choice {
    /// The [`Description::id`] of the run to be resumed, if it has one yet.
    pub fn id(&self) -> Result<Option<String>> {
        let Action::Resume(instance) = &self.action else { return Ok(None) };
        Ok(instance.saved()?.map(|saved| saved.id))
    }

    /// The plan and the description that [`Choice::begin`] would give, without a run's id.
    pub fn outline(&self) -> Result<(Plan, Description)> {
        let open = self.steps.iter().filter(|step| !step.done);
        let description = Description {
            version: VERSION,
            store: self.store.clone(),
            location: self.definition.location().clone(),
            id: String::new(),
            steps: open.clone().map(|step| step.number).collect(),
        };
        Ok((
            plan_of(open.map(|step| (step.number, step.command.as_str())), &self.arguments)?,
            description,
        ))
    }

    /// Saves any parameters that are new to the run, for a [`Description::reopen`].
    pub fn save_arguments(&self) -> Result<()> {
        let Action::Resume(instance) = &self.action else { return Ok(()) };
        if instance.saved()?.is_none_or(|saved| saved.arguments != self.arguments) {
            instance.lock()?.resume(self.arguments.clone())?;
        }
        Ok(())
    }

    /// Seeds or resumes the run, which stays locked for as long as the result lives.
    pub fn begin(self, prompts: Prompts, now: Timestamp) -> Result<FlowRun> {
        let location = self.definition.location().clone();
        let (run, notices) = match &self.action {
            Action::Start(layout) => {
                (runs_of(&self.store, &location).start(*layout, self.seed(), now)?, Vec::new())
            }
            Action::Resume(instance) => {
                let mut run = instance.lock()?;
                if instance.is_finished()? {
                    let problem = Diagnostic::new("another process has just finished this run");
                    return Err(problem
                        .in_file(instance.folder())
                        .with_hint("see `flow status`")
                        .into());
                }
                let notices = run.resume(self.arguments.clone())?;
                (run, notices)
            }
        };
        let (id, steps) = (run.saved()?.id, open_steps(&run)?);
        let description = Description { version: VERSION, store: self.store, location, id, steps };
        Ok(FlowRun::new(description, run, prompts, notices))
    }

    fn seed(&self) -> Seed {
        let mut seed = Seed::default();
        seed.definition = self.definition.location().folder.clone();
        seed.scope = self.definition.location().scope.to_string();
        seed.steps =
            self.steps.iter().map(|s| StepLine::new(s.number, &s.command, s.done)).collect();
        seed.arguments = self.arguments.clone();
        seed.context = self.context.clone();
        seed
    }
}

impl Description {
    /// Whether the run was archived or removed.
    pub fn is_gone(&self) -> Result<bool> {
        Ok(runs_of(&self.store, &self.location).find(&self.id)?.is_none())
    }

    /// Locks the run again, wherever it now lies. It writes nothing.
    pub fn reopen(&self, prompts: Prompts) -> Result<FlowRun> {
        if self.version > VERSION {
            let message =
                format!("the flow's run is described in version {} of the format", self.version);
            return Err(Diagnostic::new(message).with_hint("upgrade story-automator").into());
        }
        let slug = self.location.slug();
        let gone = || {
            Diagnostic::new(format!("this run of the flow `{slug}` was archived or removed"))
                .with_hint(format!("`flow go {slug}` starts or resumes another"))
        };
        let instance = runs_of(&self.store, &self.location).find(&self.id)?.ok_or_else(gone)?;
        Ok(FlowRun::new(self.clone(), instance.lock()?, prompts, Vec::new()))
    }
}
