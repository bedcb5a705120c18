//! A run that is planned and has not begun. Nothing here writes.

use std::collections::BTreeSet;

use crate::plan::left_work::offer_left_work;
use automator_core::Item;
use automator_engine::TrialLane;
use automator_policy::{Effective, Snapshot};
use automator_state::state_file_name;
use automator_workflows::Prompts;
use automator_workflows::kind::{Chosen, Loaded, told};
use camino::Utf8PathBuf;
use jiff::{SignedDuration, Timestamp};
use std::sync::Mutex;

use crate::error::Result;
use crate::plan::context::{Context, ContextSources};
use crate::plan::delivery::{already_on_branch, check_branch, delivery_for};
use crate::plan::preflight::{check_agents, find_adopter};
use crate::plan::warnings::{run_warnings, unseen_by_lanes};
use crate::project::dir::ProjectDir;
use crate::record::run_policy::prompts_of;
use crate::record::work::Work;
use crate::settings::checks::checks_to_pin;
use crate::settings::controls::Controls;
use crate::settings::layers::Stack;
use crate::settings::options::Options;
use crate::settings::workplace::shortfalls;

/// Work that has been chosen, of any kind.
pub(crate) struct Proposal {
    pub kind: String,
    pub chosen: Chosen,
    /// Set where loading is not to be repeated.
    pub loaded: Option<Loaded>,
}

impl Proposal {
    pub fn new(kind: &str, chosen: Chosen) -> Self {
        Self { kind: kind.to_owned(), chosen, loaded: None }
    }
}

/// All that is needed to begin a run.
pub(crate) struct Draft {
    pub context: Context,
    pub snapshot: Snapshot,
    /// The flags that the journal will keep.
    pub stack: Stack,
    pub options: Options,
    /// The state document of the run that this one takes the place of.
    pub replaces: Option<Utf8PathBuf>,
    pub label: String,
    pub title: String,
    pub created_at: Timestamp,
    pub warnings: Vec<String>,
    /// What the journal is to begin with, beyond the usual.
    pub entries: Vec<automator_engine::Entry>,
    /// The lane in which the checks were tried, which the run goes on to use.
    pub trial: Mutex<Option<TrialLane>>,
}

impl Draft {
    /// Plans a run with `options` over today's policy.
    pub fn plan(project: &ProjectDir, proposal: Proposal, options: &Options) -> Result<Self> {
        let stack = Stack::of(options.layer());
        Self::new(project, proposal, stack.effective(project)?, stack, options)
    }

    /// Plans a run, and checks that its agents and skills are there. `effective` is its snapshot's
    /// policy.
    pub fn new(
        project: &ProjectDir,
        proposal: Proposal,
        effective: Effective,
        stack: Stack,
        options: &Options,
    ) -> Result<Self> {
        let Proposal {
            kind,
            chosen: Chosen { work, range, label, title, mut warnings, .. },
            loaded,
        } = proposal;
        let spec = project.kinds().get(&kind)?.spec();
        let mut built_in = Prompts::built_in();
        built_in.extend(spec.prompts.iter().map(|&(name, text)| (name.into(), text.into())));
        let mut snapshot = Snapshot::capture(project.root(), &effective.policy, &built_in)?;
        let (document, created_at) =
            free_document(project, spec.keeps_record && options.branch.is_none(), &label);
        let policy = stack.with_private(&effective)?;
        let controls = Controls::from_policy(range, &policy);
        let (work, prompts) = (Work { kind, data: work }, prompts_of(&snapshot));
        let sources = ContextSources {
            document,
            policy,
            prompts,
            work,
            controls,
            delivery: None,
            agents_file: None,
            loaded,
        };
        let mut context = Context::new(project, sources)?;
        context.delivery = delivery_for(context.repo.as_ref(), options)?;
        check_branch(&context, options)?;
        if context.spec.commits {
            let found = checks_to_pin(project, &context.policy.verify, &context.loaded.checks)?;
            snapshot.policy.verify.found = Some(found.clone());
            context.policy.verify.found = Some(found);
        }
        if context.controls.range.is_empty() {
            let items = context.plan.items().iter().filter(|item| !item.extra);
            context.controls.range = items.map(|item| item.id.to_string()).collect();
        }
        check_agents(&context)?;
        if !context.plan.items().is_empty() {
            find_adopter(&context, options.adopt_changes.as_deref())?;
        }
        warnings.extend(told(&effective.notices));
        let file = effective.file.as_ref().map_or("", |file| file.as_str());
        warnings.extend(effective.repository_commands().iter().map(|supplied| {
            format!("{file} has this run use `{}` ({})", supplied.command, supplied.key)
        }));
        warnings.extend(run_warnings(&context));
        warnings.extend(already_on_branch(&context)?);
        warnings.extend(unseen_by_lanes(&context)?);
        for name in context.working_agents() {
            let Ok(agent) = context.agent_set.agent(&name) else { continue };
            let found = shortfalls(&context.project, &context.policy, agent);
            warnings.extend(
                found
                    .into_iter()
                    .map(|it| format!("{}; {}", it.message, it.fix.unwrap_or_default())),
            );
        }
        if options.adopt_changes.is_none() && context.spec.commits {
            warnings.extend(offer_left_work(&context)?);
        }
        let mut seen = BTreeSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        let options = options.clone();
        Ok(Self {
            context,
            snapshot,
            stack,
            options,
            replaces: None,
            label,
            title,
            created_at,
            warnings,
            entries: Vec::new(),
            trial: Mutex::default(),
        })
    }

    /// The planned items, without retrospectives.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.context.plan.items().iter().filter(|item| !item.extra)
    }

    /// The name of the run's pipeline, or else that of its kind.
    pub fn pipeline(&self) -> &str {
        let Context { loaded, work, spec, .. } = &self.context;
        loaded.pipeline.unwrap_or(work.shown_kind(spec))
    }
}

/// A name that no run has.
fn free_document(
    project: &ProjectDir,
    is_in_project: bool,
    label: &str,
) -> (Utf8PathBuf, Timestamp) {
    let mut time = Timestamp::now();
    loop {
        let name = Utf8PathBuf::from(state_file_name(label, time));
        let private = project.run_folder(&name);
        let folder = if is_in_project {
            project.root().join(project.records_folder())
        } else {
            private.path().to_owned()
        };
        if !private.path().exists() && !folder.join(&name).exists() {
            return (folder.join(name), time);
        }
        time += SignedDuration::from_secs(1);
    }
}
