//! The choices that a caller makes for one run, over the project's policy.

use automator_policy::{Agents, Effective, Origin, Presets, Setting, Sources, TimeLimit};
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Project, Result};

/// Each field that is set replaces the policy's value. All but `until` survive a resume.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `claude`, `codex`, `gemini`, `opencode`, a profile, or an agent of the host's own.
    pub agent: Option<String>,
    /// The agent that stands in for it, or `none`.
    pub fallback: Option<String>,
    /// The model of the first agent.
    pub model: Option<String>,
    /// `suggested`, or the name of a saved choice of agents.
    pub preset: Option<String>,
    /// Any command as the agent. It runs without a shell.
    pub ai_command: Option<String>,
    /// Whether agents run without their own permission checks and sandbox.
    pub full_permissions: Option<bool>,
    /// `classic` or `build`.
    pub pipeline: Option<String>,
    /// Text for every prompt.
    pub instructions: Option<String>,
    /// Leaves out the step that writes end-to-end tests.
    pub skip_automate: Option<bool>,
    /// How many items may be worked on at once.
    pub max_parallel: Option<u32>,
    /// Lets an epic start without the one before it.
    pub independent_epics: Option<bool>,
    /// Shell commands that must pass before each commit.
    pub verify: Option<Vec<String>>,
    /// For one attempt.
    pub step_timeout: Option<TimeLimit>,
    /// For an agent's silence.
    pub idle_timeout: Option<TimeLimit>,
    /// For the whole run, in US dollars.
    pub max_cost: Option<f64>,
    /// No item starts that is unlikely to end by then.
    pub until: Option<Timestamp>,
    /// A shell command that gets each notice as JSON on stdin.
    pub notify: Option<String>,
    /// Starts although the tree has changes, and leaves them alone.
    pub allow_dirty: Option<bool>,
    /// Counts the changes in the tree as this item's partial work.
    pub adopt_changes: Option<String>,
    /// The run that this one takes the place of.
    pub(crate) replaces: Option<Utf8PathBuf>,
}

/// An object of the values that are set, each at its path of keys.
fn patch<const N: usize>(values: [(&str, Value); N]) -> Value {
    let mut patch = json!({});
    for (path, value) in values.into_iter().filter(|(_, value)| !value.is_null()) {
        *path.split('.').fold(&mut patch, |place, key| &mut place[key]) = value;
    }
    patch
}

impl Options {
    /// The choice of agents, in the shape of an `agentConfig`.
    pub(crate) fn agents(&self) -> Value {
        let command = self.ai_command.as_ref().map(|_| Agents::COMMAND);
        patch([
            ("defaultPrimary", json!(self.agent.as_deref().or(command))),
            ("defaultFallback", json!(self.fallback)),
            ("defaultModel", json!(self.model)),
        ])
    }

    /// What the state document does not own, as a patch to the policy.
    pub(crate) fn policy_patch(&self) -> Value {
        let mut patch = patch([
            ("workflow.pipeline", json!(self.pipeline)),
            ("workflow.independentEpics", json!(self.independent_epics)),
            ("workflow.allowDirty", json!(self.allow_dirty)),
            ("verify.commands", json!(self.verify)),
            ("timeouts.step", json!(self.step_timeout)),
            ("timeouts.idle", json!(self.idle_timeout)),
            ("budget.run.costUsd", json!(self.max_cost)),
        ]);
        // A flag also wins over the policy's deadlines for single steps.
        for (step, limit) in
            automator_policy::Step::ALL.iter().zip(self.step_timeout.iter().cycle())
        {
            patch["steps"][step.name()]["timeout"] = json!(limit);
        }
        patch
    }

    /// Fills in what is unset from the patches that an earlier run was given.
    pub(crate) fn inherit(&mut self, patches: &[Value]) {
        fn fill<T: DeserializeOwned>(field: &mut Option<T>, patches: &[Value], path: &str) {
            *field = field.take().or_else(|| {
                patches.iter().rev().find_map(|patch| T::deserialize(patch.pointer(path)?).ok())
            });
        }
        fill(&mut self.pipeline, patches, "/workflow/pipeline");
        fill(&mut self.independent_epics, patches, "/workflow/independentEpics");
        fill(&mut self.allow_dirty, patches, "/workflow/allowDirty");
        fill(&mut self.verify, patches, "/verify/commands");
        fill(&mut self.step_timeout, patches, "/timeouts/step");
        fill(&mut self.idle_timeout, patches, "/timeouts/idle");
        fill(&mut self.max_cost, patches, "/budget/run/costUsd");
        fill(&mut self.notify, patches, "/notify/command");
    }

    /// What must stay out of the snapshot, which is committed: a notice's command may hold a
    /// secret, and a repository never grants permissions.
    pub(crate) fn private_patch(&self) -> Value {
        let permissions = self.full_permissions.map(|full| if full { "full" } else { "default" });
        patch([("agents.permissions", json!(permissions)), ("notify.command", json!(self.notify))])
    }
}

impl Project {
    /// The policy that a new run would get, and where each value came from.
    pub fn policy(&self, options: &Options) -> Result<Effective> {
        let mut sources = Sources::default();
        sources.max_review_cycles = self.host().var("MAX_REVIEW_CYCLES").map(str::to_owned);
        sources.max_crash_retries = self.host().var("MAX_CRASH_RETRIES").map(str::to_owned);
        sources.presets = self.presets()?;
        sources.flags = options.policy_patch();
        let owned_by_the_document = [
            ("workflow", "instructions", json!(options.instructions)),
            ("workflow", "skipAutomate", json!(options.skip_automate)),
            ("workflow", "maxParallel", json!(options.max_parallel)),
            ("agents", "command", json!(options.ai_command)),
            ("agents", "preset", json!(options.preset)),
        ];
        let agents = options.agents();
        let agents = agents
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| ("agents", key.as_str(), value.clone()));
        for (group, key, value) in
            owned_by_the_document.into_iter().chain(agents).filter(|(.., value)| !value.is_null())
        {
            sources.flags[group][key] = value;
        }
        for name in self.host().agents.keys() {
            sources.flags["agents"]["profiles"][name] = json!({"base": "plain"});
        }
        Ok(Effective::load(self.root(), &sources)?)
    }

    /// Each value of [`Project::policy`], and of the options that stay out of a run's snapshot.
    pub fn settings(&self, options: &Options) -> Result<Vec<Setting>> {
        let (mut settings, private) = (self.policy(options)?.settings(), options.private_patch());
        for setting in &mut settings {
            if let Some(value) = private.pointer(&format!("/{}", setting.key.replace('.', "/"))) {
                (setting.value, setting.origin) = (value.clone(), Origin::Flags);
            }
        }
        Ok(settings)
    }

    /// The saved choices of agents: ours, or else those in the old tool's skill.
    pub fn presets(&self) -> Result<Presets> {
        let old = [".claude", ".agents", ".codex"].map(|tool| {
            Utf8PathBuf::from(tool).join("skills/bmad-story-automator/data").join(PRESETS)
        });
        let mut places =
            [self.presets_file()].into_iter().chain(old.map(|path| self.root().join(path)));
        Ok(places
            .find(|path| path.exists())
            .map(|path| Presets::read(&path))
            .transpose()?
            .unwrap_or_default())
    }

    /// Saves the agents that `options` choose under a name, for `--preset`. Returns the file.
    pub fn save_preset(&self, name: &str, options: &Options) -> Result<Utf8PathBuf> {
        let mut presets = self.presets()?;
        presets.insert(name, &self.policy(options)?.policy.agents.config, Timestamp::now());
        presets.save(&self.presets_file())?;
        Ok(self.shown(&self.presets_file()))
    }

    fn presets_file(&self) -> Utf8PathBuf {
        self.root().join(self.records_folder()).join(PRESETS)
    }
}

const PRESETS: &str = "agent-config-presets.json";
