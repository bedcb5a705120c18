//! The choices that a caller makes for one run, over the project's policy.

use automator_policy::{Agents, TimeLimit};
use jiff::Timestamp;
use serde_json::json;

use crate::settings::delivery::Delivery;
use crate::settings::layers::Layer;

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
    /// Works in the user's checkout, not in a worktree. It allows only one lane.
    pub in_place: Option<bool>,
    /// Lets an item start on the checked code of one that is still being tested and reviewed.
    pub overlap: Option<bool>,
    /// Lets an epic start without the one before it.
    pub independent_epics: Option<bool>,
    /// Keeps to the assumed order, and never asks an agent for the real one.
    pub in_order: Option<bool>,
    /// Shell commands that must pass before each commit.
    pub verify: Option<Vec<String>>,
    /// Whether a run without `verify` uses the test commands that the project's files show.
    pub find_checks: Option<bool>,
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
    /// Lands the work on this branch, going on from it if it exists, and leaves the user's alone.
    pub branch: Option<String>,
    /// The run is to have a pull request for that branch; see [`StoredRun::publish`](crate::StoredRun::publish).
    pub pull_request: bool,
    /// Has a resume pin today's policy and prompts in a new snapshot.
    pub reload_policy: bool,
}

impl Options {
    /// These choices, with an earlier run's branch unless they name one.
    pub(crate) fn or_delivery(mut self, earlier: Option<&Delivery>) -> Self {
        if let Some(earlier) = earlier.filter(|_| self.branch.is_none()) {
            self.branch = Some(earlier.branch.clone());
            self.pull_request |= earlier.pull_request;
        }
        self
    }

    /// These choices as a layer of settings.
    pub(crate) fn layer(&self) -> Layer {
        let command = self.ai_command.as_ref().map(|_| Agents::COMMAND);
        let permissions = self.full_permissions.map(|full| if full { "full" } else { "default" });
        let mut layer = Layer::of([
            ("agents.defaultPrimary", json!(self.agent.as_deref().or(command))),
            ("agents.defaultFallback", json!(self.fallback)),
            ("agents.defaultModel", json!(self.model)),
            ("agents.preset", json!(self.preset)),
            ("agents.command", json!(self.ai_command)),
            ("agents.permissions", json!(permissions)),
            ("workflow.pipeline", json!(self.pipeline)),
            ("workflow.instructions", json!(self.instructions)),
            ("workflow.skipAutomate", json!(self.skip_automate)),
            ("workflow.maxParallel", json!(self.max_parallel)),
            ("workflow.inPlace", json!(self.in_place)),
            ("workflow.overlap", json!(self.overlap)),
            ("workflow.independentEpics", json!(self.independent_epics)),
            ("workflow.inOrder", json!(self.in_order)),
            ("workflow.allowDirty", json!(self.allow_dirty)),
            ("verify.commands", json!(self.verify)),
            ("verify.find", json!(self.find_checks)),
            ("timeouts.step", json!(self.step_timeout)),
            ("timeouts.idle", json!(self.idle_timeout)),
            ("budget.run.costUsd", json!(self.max_cost)),
            ("notify.command", json!(self.notify)),
        ]);
        // A flag also wins over the policy's deadlines for single steps.
        for step in automator_policy::Step::ALL {
            layer.set(&format!("steps.{}.timeout", step.name()), json!(self.step_timeout));
        }
        layer
    }
}
