//! A run that is planned: what it would do, and the ways to try it and to begin it.

use crate::plan::context::Context;
use automator_core::{Crew, Item, Record};
use automator_secrets::Secrets;
use automator_toolchain::installs_in;
use automator_workflows::kind::Scored;
use serde::Serialize;

use crate::api::redact::{redact_checkup, redact_each, redact_prompt};
use crate::api::runner::Runner;
use crate::doctor::checkup::{Checkup, check_machine, try_checks};
use crate::doctor::payer::who_pays;
use crate::error::Result;
use crate::plan::draft::Draft;
use crate::plan::infer::{DependencyDraft, infer_dependencies};
use crate::plan::order::may_infer;
use crate::plan::outlook::{Gain, Outlook, look_ahead};
use crate::plan::planned_prompts::{PlannedPrompt, planned_prompts};
use crate::plan::secrets::secrets_of;
use crate::plan::start::{check_no_unfinished_run, check_start};
use crate::record::redact::redact_error;
use crate::runs::begin::start_run;
use crate::runs::pull_request::check_pull_request;
use crate::runs::rehearsal::{StandIn, rehearse};
use crate::settings::checks::PlannedCheck;
use automator_engine::Control;

/// A run that is planned and not yet begun. As JSON, it is what `plan --json` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Preview {
    /// `classic`, `build`, `tasks`, `flow`, or the name of the host's own kind.
    pub pipeline: String,
    /// What the user should know before starting.
    pub warnings: Vec<String>,
    /// The stories, tasks or flow steps, in the order of one lane. Empty if there is nothing to do.
    pub stories: Vec<PlannedItem>,
    /// The epics whose retrospective will be due.
    pub retrospectives: Vec<String>,
    /// The commands that must pass before each commit.
    pub checks: Vec<String>,
    /// The same commands, each with where it came from.
    pub check_sources: Vec<PlannedCheck>,
    /// Whether the run has no commands yet, and will use those that an item brings.
    pub finds_checks: bool,
    /// How many items may be worked on at once.
    pub lanes: usize,
    /// Whether they work in the user's checkout, and not in worktrees.
    pub in_place: bool,
    /// The branch that the work lands on, if it is not the user's own.
    pub branch: Option<String>,
    /// Whether that branch is pushed, and gets a pull request.
    pub pull_request: bool,
    /// What a lane runs when the project's manifests have changed, or else its `lanes.setup`.
    pub installs: Vec<String>,
    /// The longest chain of dependencies, which no number of lanes shortens.
    pub critical_path: Vec<String>,
    /// What one lane, the chosen number and more would take.
    pub gains: Vec<Gain>,
    /// How long the run will take, and what would shorten it.
    pub outlook: Outlook,
    /// What a failure of the first item would hold.
    pub held_by_first: Vec<String>,
    /// Whether an agent is asked for the real order, once an assumed dependency leaves a lane idle.
    pub infers_order: bool,
    #[serde(skip)]
    draft: Draft,
}

/// One item of a [`Preview`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlannedItem {
    /// Its name in the run: its id, or its key if it has no id to itself.
    pub item: String,
    /// Its key on the board.
    pub key: String,
    /// Its id, if it has one.
    pub id: Option<String>,
    /// Its title.
    pub title: String,
    /// The steps that agents will do.
    pub steps: Vec<String>,
    /// The items that it waits for.
    pub depends_on: Vec<String>,
    /// Those of them that nobody declared.
    pub assumed: Vec<String>,
    /// Only stories are scored.
    pub complexity: Option<Score>,
    /// Who does each step.
    pub agents: Vec<PlannedAgent>,
}

/// How hard a story looks. It only chooses agents.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Score {
    /// The sum of the rules that apply.
    pub score: i64,
    /// `Low`, `Medium` or `High`.
    pub level: String,
    /// Those rules.
    pub reasons: Vec<String>,
}

/// Who does one step.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlannedAgent {
    /// The step.
    pub step: String,
    /// The agent that is tried first.
    pub primary: String,
    /// Its model, if one is chosen.
    pub model: Option<String>,
    /// The agent that stands in for it.
    pub fallback: Option<String>,
}

impl Preview {
    pub(super) fn of(draft: Draft) -> Self {
        let context = &draft.context;
        let (items, waived) = (context.plan.items(), context.waived());
        let scores: std::collections::BTreeMap<&str, &Scored> =
            context.loaded.scores.iter().map(|story| (story.item.as_str(), story)).collect();
        let ids = |items: Vec<&Item>| {
            items.into_iter().filter(|item| !item.extra).map(|item| item.id.to_string()).collect()
        };
        let retrospectives = items
            .iter()
            .filter(|item| item.expected.iter().any(|step| !waived.contains_key(step)))
            .filter_map(|item| context.spec.retrospective_of?(&item.id));
        let steps_of = |item: &Item| -> Vec<_> {
            item.expected.iter().filter(|step| !waived.contains_key(step)).cloned().collect()
        };
        let planned = |item: &Item| {
            let (scored, id) = (scores.get(item.id.as_str()), item.id.to_string());
            let steps = steps_of(item);
            PlannedItem {
                key: scored.map_or_else(|| id.clone(), |story| story.key.clone()),
                id: scored.map_or_else(|| Some(id.clone()), |story| story.id.clone()),
                title: item.title.clone(),
                steps: steps.iter().map(ToString::to_string).collect(),
                depends_on: item.after.iter().map(ToString::to_string).collect(),
                assumed: item.assumed.iter().map(ToString::to_string).collect(),
                complexity: scored.map(|story| Score::of(story)),
                agents: steps
                    .iter()
                    .map(|step| {
                        PlannedAgent::of(step.as_str(), context.agent_set.crew(&item.id, step))
                    })
                    .collect(),
                item: id,
            }
        };
        let secrets = secrets_of(context);
        let (outlook, gains) = look_ahead(context);
        let mut preview = Self {
            pipeline: draft.pipeline().to_owned(),
            stories: items.iter().filter(|item| !item.extra).map(planned).collect(),
            retrospectives: retrospectives.map(str::to_owned).collect(),
            checks: context.checks(),
            check_sources: context.planned_checks(),
            finds_checks: context.finds_checks(),
            lanes: context.lanes(),
            in_place: context.is_in_place(),
            branch: context.delivery.as_ref().map(|delivery| delivery.branch.clone()),
            pull_request: context.delivery.as_ref().is_some_and(|delivery| delivery.pull_request),
            installs: installs(context),
            critical_path: ids(context.plan.critical_path()),
            gains,
            outlook,
            held_by_first: items
                .first()
                .map(|first| ids(context.plan.held_by(&first.id)))
                .unwrap_or_default(),
            infers_order: may_infer(context),
            warnings: draft.warnings.clone(),
            draft,
        };
        let Self { checks, check_sources, installs, warnings, .. } = &mut preview;
        redact_each(&secrets, check_sources.iter_mut().map(|check| &mut check.command));
        redact_each(&secrets, checks.iter_mut().chain(installs).chain(warnings));
        preview
    }

    /// Says why the run could not start now: an unfinished run, a dirty tree, no git identity.
    pub fn check(&self) -> Result<()> {
        check_start(&self.draft).map_err(|error| redact_error(&self.secrets(), error))?;
        check_pull_request(&self.draft.context)
    }

    /// The part of [`Preview::check`] that holds even when there is nothing to do. A flow neither
    /// waits for other runs nor holds them up.
    pub fn check_no_unfinished_run(&self) -> Result<()> {
        check_no_unfinished_run(&self.draft)
    }

    /// Plays this run of stories with the project's real policy, hooks and checks, and says what
    /// would stop it. It spends nothing, sends no notice and writes nothing in the project.
    ///
    /// `stand_in` does every step. `on_start` gets a [`Control`] each time that the run starts or
    /// resumes.
    pub fn rehearse(
        &self,
        stand_in: &StandIn,
        on_start: &mut dyn FnMut(Control),
        listener: &mut dyn FnMut(&Record),
    ) -> Result<Checkup> {
        let checkup = rehearse(&self.draft, stand_in, on_start, listener)?;
        Ok(redact_checkup(&self.secrets(), checkup))
    }

    /// Writes the run's files, after [`Preview::check`]. Nothing is launched until it is [run](Runner::run).
    pub fn start(self) -> Result<Runner> {
        let secrets = self.secrets();
        start_run(self.draft).map(Runner).map_err(|error| redact_error(&secrets, error))
    }

    /// What each agent of a run of stories would be asked, and how it would be started. The
    /// project is only read.
    pub fn prompts(&self) -> Result<Vec<PlannedPrompt>> {
        let (prompts, secrets) = (planned_prompts(&self.draft)?, self.secrets());
        Ok(prompts.into_iter().map(|planned| redact_prompt(&secrets, planned)).collect())
    }

    /// Asks the agent that writes code, once, which of these stories need each other. This costs
    /// money. If the caller is killed, the same call takes up the same agent.
    pub fn infer_dependencies(&self) -> Result<DependencyDraft> {
        infer_dependencies(&self.draft)
    }

    /// Who pays for each agent, in a sentence: an API key, a subscription or another provider. It
    /// may ask an installed CLI for its login, and runs no program that the project names.
    pub fn payers(&self) -> Vec<String> {
        let Context { project, policy, agent_set, .. } = &self.draft.context;
        let names = self.draft.context.working_agents();
        let agents = names.iter().filter_map(|name| agent_set.agent(name).ok());
        agents.filter_map(|agent| who_pays(project, policy, agent)).collect()
    }

    /// Makes the quick checks that need other programs: versions, logins, old hooks, disk space
    /// and skill rendering. The last runs a script of the project's.
    pub fn check_machine(&self) -> Checkup {
        redact_checkup(&self.secrets(), check_machine(&self.draft))
    }

    /// Runs each of [`Preview::checks`] once, before any work, in the lane that the run will use.
    /// One that fails only there is a failure. So is one that also fails in the checkout, unless
    /// the user named it: then it is a warning, since the first item may be what mends it.
    pub fn try_checks(&self) -> Checkup {
        redact_checkup(&self.secrets(), try_checks(&self.draft))
    }

    fn secrets(&self) -> Secrets {
        secrets_of(&self.draft.context)
    }
}

fn installs(context: &Context) -> Vec<String> {
    let lanes = &context.policy.lanes;
    match &lanes.setup {
        _ if context.is_in_place() => Vec::new(),
        Some(setup) => vec![setup.clone()],
        None if lanes.install => {
            installs_in(context.project.root()).into_iter().map(|install| install.command).collect()
        }
        None => Vec::new(),
    }
}

impl Score {
    fn of(story: &Scored) -> Self {
        let complexity = &story.complexity;
        Self {
            score: complexity.score,
            level: complexity.level.name().to_owned(),
            reasons: complexity.reasons.clone(),
        }
    }
}

impl PlannedAgent {
    fn of(step: &str, crew: Crew) -> Self {
        let fallback = crew.fallback.map(|worker| worker.agent.to_string());
        Self {
            step: step.to_owned(),
            primary: crew.primary.agent.to_string(),
            model: crew.primary.model,
            fallback,
        }
    }
}
