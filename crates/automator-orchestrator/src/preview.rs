//! What a run would do. Nothing here writes.

use automator_core::{Crew, Item};
use automator_policy::{Effective, Snapshot};
use automator_state::state_file_name;
use automator_workflows::Prompts;
use camino::Utf8PathBuf;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::context::{Context, Sources};
use crate::controls::Controls;
use crate::gain::{Gain, gains};
use crate::jobs::listed;
use crate::pinned::prompts_of;
use crate::stories::{Scored, told};
use crate::work::{Loaded, Stories, Work};
use crate::{Options, Project, Result, Selection};

/// A run that is planned and not yet begun. As JSON, it is what `plan --json` prints.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Preview {
    /// `classic`, `build`, `tasks` or `flow`.
    pub pipeline: String,
    /// What the user should know before starting.
    pub warnings: Vec<String>,
    /// The stories, tasks or flow steps, in the order of one lane. Empty if there is nothing to do.
    pub stories: Vec<PlannedItem>,
    /// The epics whose retrospective will be due.
    pub retrospectives: Vec<String>,
    /// The commands that must pass before each commit.
    pub checks: Vec<String>,
    /// How many items may be worked on at once.
    pub lanes: usize,
    /// The longest chain of dependencies, which no number of lanes shortens.
    pub critical_path: Vec<String>,
    /// What one lane, the chosen number and more would take.
    pub gains: Vec<Gain>,
    /// What a failure of the first item would hold.
    pub held_by_first: Vec<String>,
    #[serde(skip)]
    pub(crate) draft: Draft,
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

/// What is needed to begin.
pub(crate) struct Draft {
    pub context: Context,
    pub snapshot: Snapshot,
    pub options: Options,
    pub label: String,
    pub title: String,
    pub created_at: Timestamp,
}

/// Work that has been chosen, of any kind.
pub(crate) struct Proposal {
    pub work: Work,
    /// Set where loading is not to be repeated.
    pub loaded: Option<Loaded>,
    pub range: Vec<String>,
    pub label: String,
    pub title: String,
    pub warnings: Vec<String>,
}

impl Project {
    /// Plans a run of BMAD stories, and checks that its agents and skills are there.
    pub fn plan(&self, selection: &Selection, options: &Options) -> Result<Preview> {
        let mut chosen = selection.choose(self.root())?;
        let done: std::collections::BTreeSet<&String> = chosen.done.iter().collect();
        chosen.range.retain(|story| !done.contains(story));
        let work = Work::Stories(Stories {
            spec_folder: selection.spec_folder.clone(),
            ..Stories::default()
        });
        let proposal = Proposal {
            work,
            loaded: None,
            range: chosen.range,
            label: chosen.label,
            title: chosen.title,
            warnings: chosen.warnings,
        };
        self.preview(proposal, self.policy(options)?, options)
    }

    pub(crate) fn preview(
        &self,
        proposal: Proposal,
        effective: Effective,
        options: &Options,
    ) -> Result<Preview> {
        let Proposal { work, loaded, range, label, title, mut warnings } = proposal;
        let snapshot = Snapshot::capture(self.root(), &effective.policy, &Prompts::built_in())?;
        let (document, created_at) = self.free_document(&work, &label);
        let policy = effective.policy.patched(&options.private_patch())?;
        let controls = Controls::from_policy(range, &policy);
        let sources = Sources {
            document,
            prompts: prompts_of(&snapshot),
            policy,
            work,
            controls,
            agents_file: None,
            loaded,
        };
        let context = Context::new(self, sources)?;
        context.check_staff()?;
        if !context.plan.items().is_empty() {
            context.adopter(options.adopt_changes.as_deref())?;
        }
        warnings.extend(told(&effective.notices));
        let file = effective.file.as_ref().map_or("", |file| file.as_str());
        warnings.extend(effective.repository_commands().iter().map(|supplied| {
            format!("{file} has this run use `{}` ({})", supplied.command, supplied.key)
        }));
        warnings.extend(context.warnings());
        warnings.extend(context.unseen_by_lanes()?);
        let mut seen = std::collections::BTreeSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        Ok(Preview::of(
            Draft { context, snapshot, options: options.clone(), label, title, created_at },
            warnings,
        ))
    }

    /// A name that no run has. Only stories have their records in the project.
    fn free_document(&self, work: &Work, label: &str) -> (Utf8PathBuf, Timestamp) {
        let mut time = Timestamp::now();
        loop {
            let name = Utf8PathBuf::from(state_file_name(label, time));
            let private = self.run_folder(&name);
            let folder = if matches!(work, Work::Stories(_)) {
                self.root().join(self.records_folder())
            } else {
                private.path().to_owned()
            };
            if !private.path().exists() && !folder.join(&name).exists() {
                return (folder.join(name), time);
            }
            time += SignedDuration::from_secs(1);
        }
    }
}

impl Context {
    /// A warning for the uncommitted files that a worktree will lack.
    fn unseen_by_lanes(&self) -> Result<Option<String>> {
        if self.lanes() == 1 || !self.policy.workflow.allow_dirty {
            return Ok(None);
        }
        let (mut paths, shared) = (self.dirty_paths()?, self.workflow().shared_files());
        paths.retain(|path| !shared.contains(path));
        let warning =
            format!("lanes start from the last commit, and do not see: {}", listed(&paths));
        Ok((!paths.is_empty()).then_some(warning))
    }
}

impl Preview {
    fn of(draft: Draft, warnings: Vec<String>) -> Self {
        let context = &draft.context;
        let (items, waived) = (context.plan.items(), context.waived());
        let scores: std::collections::BTreeMap<&str, &Scored> =
            context.loaded.scores.iter().map(|story| (story.item.as_str(), story)).collect();
        let ids = |items: Vec<&Item>| {
            items.into_iter().filter(|item| !item.extra).map(|item| item.id.to_string()).collect()
        };
        let retrospectives = items
            .iter()
            .filter(|_| !waived.contains_key(&"retro".into()))
            .filter_map(|item| automator_workflows::bmad::Sprint::epic_of_retrospective(&item.id));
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
                complexity: scored.map(|story| Score::of(story)),
                agents: steps
                    .iter()
                    .map(|step| PlannedAgent::of(step.as_str(), context.staff.crew(&item.id, step)))
                    .collect(),
                item: id,
            }
        };
        Self {
            pipeline: match &context.work {
                _ if context.uses_build_skill() => "build",
                Work::Stories(_) => "classic",
                other => other.kind(),
            }
            .to_owned(),
            stories: items.iter().filter(|item| !item.extra).map(planned).collect(),
            retrospectives: retrospectives.map(str::to_owned).collect(),
            checks: context.checks(),
            lanes: context.lanes(),
            critical_path: ids(context.plan.critical_path()),
            gains: gains(items, |item| steps_of(item).len(), context.lanes()),
            held_by_first: items
                .first()
                .map(|first| ids(context.plan.held_by(&first.id)))
                .unwrap_or_default(),
            warnings,
            draft,
        }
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
