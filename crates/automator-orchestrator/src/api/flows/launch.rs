//! `flow go` and `flow update`: each starts a run of the engine, or takes up the one it began.

use automator_core::{Answer, Ending, Status, Stop};
use automator_truth::flows::{Parameters, Scope, Step, resolve};
use automator_workflows::flows::{
    Choice, Description, FlowKind, Outline, Refusal, Request, Update, UpdateKind,
};
use automator_workflows::kind::{Chosen, Kind, Loaded};
use camino::Utf8Path;
use jiff::Timestamp;

use super::Flows;
use crate::api::runner::Runner;
use crate::api::stored_run::{Resumed, StoredRun};
use crate::doctor::checkup::{Checkup, check_machine};
use crate::error::{Error, Result};
use crate::plan::draft::{Draft, Proposal};
use crate::record::document::kind_of;
use crate::record::files::RunFiles;
use crate::record::find::find_runs;
use crate::record::work::Work;
use crate::runs::begin::start_run;
use crate::runs::send::stop_run;
use crate::settings::options::Options;
use crate::views::status::PendingDecision;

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
    stored: RunFiles,
    work: Work,
    /// It has not paused: its owner lives, or was killed, perhaps while closing it.
    is_under_way: bool,
}

impl Unfinished {
    fn flow(&self) -> Option<Description> {
        self.work.of_kind(&FlowKind)
    }

    fn flow_id(&self) -> Option<String> {
        Some(self.flow()?.id)
    }

    fn update(&self) -> Option<Update> {
        self.work.of_kind(&UpdateKind)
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
        let own = runs.into_iter().find(|run| id.is_some() && run.flow_id() == id);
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
            unfinished: own.map(|run| StoredRun(run.stored)),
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
            match run.update() {
                Some(other) if other == update => own = Some(StoredRun(run.stored)),
                Some(other) if other.location() == update.location() && run.is_under_way => {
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
        request.choose(&self.store, &killed.collect::<Vec<_>>())
    }

    fn unfinished(&self) -> Result<Vec<Unfinished>> {
        let mut found = Vec::new();
        for stored in find_runs(&self.project)?.0.into_iter().filter(|run| !run.is_closed()) {
            let is_wanted = stored.document().is_ok_and(|document| {
                kind_of(&document) == FlowKind.name() && stored.finish(&document).is_none()
            });
            let Some(run_state) = is_wanted.then(|| stored.run_state()).transpose()?.flatten()
            else {
                continue;
            };
            let is_under_way =
                !matches!(run_state.progress.run.status(), Status::Ended(Ending::Paused, _));
            found.extend(run_state.work.map(|work| Unfinished { stored, work, is_under_way }));
        }
        Ok(found)
    }
}

impl Launch {
    /// Makes the checks of [`Preview::check_machine`](crate::Preview::check_machine) for a new run.
    /// What they find for an unfinished one is among the warnings.
    pub fn check_machine(&self) -> Result<Checkup> {
        match self.unfinished {
            Some(_) => Ok(Checkup::default()),
            None => Ok(check_machine(&self.outline()?)),
        }
    }

    /// Writes the run's files, or becomes the owner of the unfinished run. Nothing is launched
    /// until the result is run. `tell` hears what the user should know of the run's files.
    pub fn start(self, tell: &mut dyn FnMut(&str)) -> Result<Resumed> {
        if let Some(stored) = &self.unfinished {
            return self.resume(stored);
        }
        let draft = match &self.purpose {
            Purpose::Go(choice) => {
                let prompts = self.outline()?.context.prompts;
                let run = choice.clone().begin(prompts, Timestamp::now())?;
                run.notices().iter().for_each(|notice| tell(notice));
                self.draft_run(&run.description().clone(), Loaded::from(run))?
            }
            Purpose::Update(_) => self.outline()?,
        };
        self.end_superseded()?;
        if draft.items().next().is_none() {
            // Its last step was done, and only the closing was cut off.
            draft.context.loaded.at_stop.iter().try_for_each(|at_stop| at_stop())?;
            return Ok(Resumed::Complete);
        }
        Ok(Resumed::Running(Box::new(Runner(start_run(draft)?))))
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

    /// A draft that has written nothing.
    fn outline(&self) -> Result<Draft> {
        match &self.purpose {
            Purpose::Go(choice) => {
                let (plan, description) = choice.outline()?;
                self.draft_run(&description, Loaded::new(Outline(plan)))
            }
            Purpose::Update(update) => {
                let label = format!("update-{}", self.name);
                self.draft(Work::new(&UpdateKind, update)?, label, update.clone().into())
            }
        }
    }

    fn draft_run(&self, run: &Description, loaded: Loaded) -> Result<Draft> {
        // Several runs of one flow may begin in the same second.
        let label = format!("{}-{}", run.id.get(..4).unwrap_or_default(), self.name);
        self.draft(Work::new(&FlowKind, run)?, label, loaded)
    }

    fn draft(&self, work: Work, label: String, loaded: Loaded) -> Result<Draft> {
        let mut chosen = Chosen::default();
        (chosen.work, chosen.label, chosen.title) = (work.data, label, self.name.clone());
        let proposal = Proposal { kind: work.kind, chosen, loaded: Some(loaded) };
        Draft::plan(&self.flows.project, proposal, &self.options)
    }

    /// Ends the runs that this one leaves no use for. They would be what `resume` finds first.
    fn end_superseded(&self) -> Result<()> {
        for run in self.flows.unfinished()?.into_iter().filter(|run| !run.stored.is_live()) {
            let is_superseded = match &self.purpose {
                Purpose::Go(choice) => run.flow().is_some_and(|old| {
                    old.location == *choice.definition.location() && old.is_gone().unwrap_or(false)
                }),
                Purpose::Update(new) => {
                    run.update().is_some_and(|old| old.location() == new.location())
                }
            };
            if is_superseded {
                stop_run(&run.stored, Stop::Abort)?;
            }
        }
        Ok(())
    }
}
