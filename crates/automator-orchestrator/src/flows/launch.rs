//! `flow go` and `flow update`: each starts a run of the engine, or takes up the one it began.

use automator_core::{Answer, Ending, Status, Stop};
use automator_truth::flows::{Parameters, Scope, Step, resolve};
use automator_workflows::flows::{Choice, Refusal, Request, Update};
use camino::Utf8Path;
use jiff::Timestamp;

use super::Flows;
use super::outline::Outline;
use crate::preview::Proposal;
use crate::work::{Loaded, Work};
use crate::{Checkup, Error, Options, PendingDecision, Preview, Result, Resumed, StoredRun};

/// Work on a flow that has been checked, and has written nothing yet.
#[non_exhaustive]
pub struct Launch {
    /// The flow's slug.
    pub name: String,
    /// Its definition's scope.
    pub scope: Scope,
    /// The run's checklist, with the commands as the agents get them. An update has none.
    pub steps: Vec<Step>,
    /// The parameters' values, saved ones included.
    pub parameters: Parameters,
    /// What the user should know before starting.
    pub warnings: Vec<String>,
    /// The engine's run that this goes on with, if there is one.
    pub unfinished: Option<StoredRun>,
    /// What that run has asked. [`StoredRun::decide`] answers.
    pub questions: Vec<PendingDecision>,
    flows: Flows,
    options: Options,
    purpose: Purpose,
}

enum Purpose {
    Go(Box<Choice>),
    Update(Update),
}

/// A run of the engine that has not ended for good.
struct Unfinished {
    stored: StoredRun,
    work: Work,
    /// It has not paused: its owner lives, or was killed, perhaps while closing it.
    is_under_way: bool,
}

impl Unfinished {
    fn flow_id(&self) -> Option<&String> {
        if let Work::Flow(description) = &self.work { Some(&description.id) } else { None }
    }
}

impl Flows {
    /// The parameters that have neither a value in `request` nor a saved one.
    pub fn missing_parameters(&self, request: &Request) -> Result<Vec<String>> {
        match self.choose(request, &self.unfinished()?) {
            Ok(_) => Ok(Vec::new()),
            Err(Refusal::Missing(names)) => Ok(names),
            Err(other) => Err(other.into()),
        }
    }

    /// Checks a `flow go`: its arguments, the run that it means, and the agents.
    pub fn go(&self, request: &Request, options: &Options) -> Result<Launch> {
        let runs = self.unfinished()?;
        let choice = self.choose(request, &runs)?;
        let id = choice.id()?;
        let own = runs.into_iter().find(|run| id.is_some() && run.flow_id() == id.as_ref());
        let (location, arguments) = (choice.definition.location(), &choice.arguments);
        let resolved = |step: &Step| {
            let command = resolve(&step.command, &arguments.parameters, &arguments.flags).command;
            Step::new(step.number, command, step.done)
        };
        let launch = Launch {
            name: location.slug().to_owned(),
            scope: location.scope,
            steps: choice.steps.iter().map(resolved).collect(),
            parameters: arguments.parameters.clone(),
            warnings: choice.notices.clone(),
            unfinished: own.map(|run| run.stored),
            questions: Vec::new(),
            flows: self.clone(),
            options: options.clone(),
            purpose: Purpose::Go(Box::new(choice)),
        };
        launch.checked()
    }

    /// Checks a `flow update`, in which an agent changes a definition as `request` or the notes in
    /// its files say. `target` is the one file whose notes count.
    pub fn update(
        &self,
        name: &str,
        scope: Option<Scope>,
        request: &str,
        target: Option<&Utf8Path>,
        options: &Options,
    ) -> Result<Launch> {
        let update = Update::new(&self.store, name, scope, request, target)?;
        let mut own = None;
        for run in self.unfinished()? {
            match &run.work {
                Work::FlowUpdate(other) if *other == update => own = Some(run.stored),
                Work::FlowUpdate(other)
                    if other.location() == update.location() && run.is_under_way =>
                {
                    return Err(Error::refused(
                        format!(
                            "another update of this flow is under way: {}",
                            run.stored.state_file()
                        ),
                        "go on with `story-automator resume`, or end it with `story-automator abort`",
                    ));
                }
                _ => {}
            }
        }
        let launch = Launch {
            name: update.location().slug().to_owned(),
            scope: update.location().scope,
            steps: Vec::new(),
            parameters: Parameters::new(),
            warnings: self.get(name, scope)?.notice.into_iter().collect(),
            unfinished: own,
            questions: Vec::new(),
            flows: self.clone(),
            options: options.clone(),
            purpose: Purpose::Update(update),
        };
        launch.checked()
    }

    fn choose(
        &self,
        request: &Request,
        runs: &[Unfinished],
    ) -> std::result::Result<Choice, Refusal> {
        let killed = runs.iter().filter(|run| run.is_under_way).filter_map(Unfinished::flow_id);
        request.choose(&self.store, &killed.cloned().collect::<Vec<_>>())
    }

    fn unfinished(&self) -> Result<Vec<Unfinished>> {
        let mut found = Vec::new();
        for stored in self.project.runs()?.0.into_iter().filter(|run| !run.is_closed()) {
            let is_wanted = stored.document().is_ok_and(|document| {
                StoredRun::kind(&document) == "flow" && stored.finish(&document).is_none()
            });
            let Some(ledger) = is_wanted.then(|| stored.ledger()).transpose()?.flatten() else {
                continue;
            };
            let is_under_way = !matches!(ledger.run.status(), Status::Ended(Ending::Paused, _));
            found.extend(ledger.work.map(|work| Unfinished { stored, work, is_under_way }));
        }
        Ok(found)
    }
}

impl Launch {
    /// Makes the checks of [`Preview::check_machine`] for a new run. What they find for an
    /// unfinished one is among the warnings.
    pub fn check_machine(&self) -> Result<Checkup> {
        match self.unfinished {
            Some(_) => Ok(Checkup::default()),
            None => Ok(self.outline()?.check_machine()),
        }
    }

    /// Writes the run's files, or becomes the owner of the unfinished run. Nothing is launched
    /// until the result is run. `tell` hears what the user should know of the run's files.
    pub fn start(self, tell: &mut dyn FnMut(&str)) -> Result<Resumed> {
        if let Some(stored) = &self.unfinished {
            return self.resume(stored);
        }
        let preview = match &self.purpose {
            Purpose::Go(choice) => {
                let prompts = self.outline()?.draft.context.prompts;
                let run = choice.clone().begin(prompts, Timestamp::now())?;
                run.notices().iter().for_each(|notice| tell(notice));
                self.preview(Work::Flow(run.description().clone()), Loaded::new(run))?
            }
            Purpose::Update(_) => self.outline()?,
        };
        self.end_superseded()?;
        if preview.stories.is_empty() {
            // Its last step was done, and only the closing was cut off.
            preview.draft.context.workflow().stopped()?;
            return Ok(Resumed::Complete);
        }
        Ok(Resumed::Running(Box::new(preview.start()?)))
    }

    fn resume(&self, stored: &StoredRun) -> Result<Resumed> {
        if let Purpose::Go(choice) = &self.purpose {
            choice.save_arguments()?;
        }
        for moot in stored.status()?.decisions.iter().filter(|asked| self.is_ticked(&asked.item)) {
            stored.decide(&moot.item, Answer::Retry, None)?;
        }
        stored.resume(&self.options)
    }

    fn is_ticked(&self, item: &str) -> bool {
        self.steps.iter().any(|step| step.done && step.number.to_string() == item)
    }

    fn checked(mut self) -> Result<Self> {
        match self.unfinished.clone() {
            Some(stored) => {
                self.warnings.extend(stored.review(&self.options)?.notices);
                let asked = stored.status()?.decisions.into_iter();
                self.questions = asked.filter(|asked| !self.is_ticked(&asked.item)).collect();
            }
            None => self.warnings.extend(self.outline()?.warnings),
        }
        Ok(self)
    }

    /// A preview that has written nothing.
    fn outline(&self) -> Result<Preview> {
        match &self.purpose {
            Purpose::Go(choice) => {
                let (plan, description) = choice.outline()?;
                self.preview(Work::Flow(description), Loaded::new(Outline(plan)))
            }
            Purpose::Update(update) => {
                self.preview(Work::FlowUpdate(update.clone()), Loaded::new(update.clone()))
            }
        }
    }

    fn preview(&self, work: Work, loaded: Loaded) -> Result<Preview> {
        let label = match &work {
            // Several runs of one flow may begin in the same second.
            Work::Flow(run) => format!("{}-{}", run.id.get(..4).unwrap_or_default(), self.name),
            _ => format!("update-{}", self.name),
        };
        let range =
            loaded.workflow.plan()?.items().iter().map(|item| item.id.to_string()).collect();
        let (title, warnings) = (self.name.clone(), Vec::new());
        let proposal = Proposal { work, loaded: Some(loaded), range, label, title, warnings };
        let project = &self.flows.project;
        project.preview(proposal, project.policy(&self.options)?, &self.options)
    }

    /// Ends the runs that this one leaves no use for. They would be what `resume` finds first.
    fn end_superseded(&self) -> Result<()> {
        for run in self.flows.unfinished()?.into_iter().filter(|run| !run.stored.is_live()) {
            let is_superseded = match (&self.purpose, &run.work) {
                (Purpose::Go(choice), Work::Flow(old)) => {
                    old.location == *choice.definition.location() && old.is_gone().unwrap_or(false)
                }
                (Purpose::Update(new), Work::FlowUpdate(old)) => old.location() == new.location(),
                _ => false,
            };
            if is_superseded {
                run.stored.stop(Stop::Abort)?;
            }
        }
        Ok(())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Other(error) => error.into(),
            missing => Self::refused(
                missing.to_string(),
                "give it, or start the flow on a terminal to be asked",
            ),
        }
    }
}
