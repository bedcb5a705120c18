//! A run's settings are one stack of layers: the defaults, the policy file, the environment, and
//! then flags and edits in the order in which they were given.
//!
//! The snapshot holds the stack as it was when the run began, but for its private keys. The journal
//! holds each layer of flags, and the [`Controls`] after each edit.

use automator_policy::{Effective, Origin, Policy, Setting, Sources};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::project::dir::ProjectDir;
use crate::settings::presets::read_presets;

/// A repository never grants these, and a new run does not inherit them.
const PERMISSIONS: &str = "agents.permissions";

/// Keys that stay out of the snapshot, which is committed. A notice's command may hold a secret.
const PRIVATE: [&str; 2] = [PERMISSIONS, "notify.command"];

/// Keys that the state document owns, so that people can change them there.
const CONTROLS: [&str; 8] = [
    "workflow.instructions",
    "workflow.skipAutomate",
    "workflow.maxParallel",
    "agents.command",
    "agents.preset",
    "agents.defaultPrimary",
    "agents.defaultFallback",
    "agents.defaultModel",
];

/// Whether the state document owns this key.
pub(crate) fn is_control(key: &str) -> bool {
    CONTROLS.contains(&key)
}

/// Some settings, in the policy's own shape. Keys are given with dots, such as `verify.commands`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Layer(Map<String, Value>);

impl Layer {
    pub fn of<'a>(values: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let mut layer = Self::default();
        for (key, value) in values {
            layer.set(key, value);
        }
        layer
    }

    /// A null says nothing, and leaves the key to the layers below.
    pub fn set(&mut self, key: &str, value: Value) {
        if value.is_null() {
            return;
        }
        let mut parts = key.split('.');
        let group = self.0.entry(parts.next().unwrap_or_default()).or_insert(Value::Null);
        *parts.fold(group, |place, part| &mut place[part]) = value;
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        let mut parts = key.split('.');
        let group = self.0.get(parts.next()?)?;
        parts.try_fold(group, |place, part| place.get(part))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn over(&self, policy: &Policy) -> Result<Policy> {
        Ok(policy.patched(&json!(self))?)
    }

    /// What the journal keeps as flags: all that is not among the [`Controls`].
    pub fn without_controls(&self) -> Self {
        self.without(&CONTROLS)
    }

    fn only(&self, keys: &[&str]) -> Self {
        Self::of(keys.iter().filter_map(|key| Some((*key, self.get(key)?.clone()))))
    }

    fn without(&self, keys: &[&str]) -> Self {
        let mut groups = self.0.clone();
        for (group, key) in keys.iter().filter_map(|key| key.split_once('.')) {
            if let Some(Value::Object(group)) = groups.get_mut(group) {
                group.remove(key);
            }
        }
        groups.retain(|_, group| *group != json!({}));
        Self(groups)
    }
}

/// The layers of flags and edits, the lowest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stack(Vec<Layer>);

impl Stack {
    pub fn of(layer: Layer) -> Self {
        Self(vec![layer])
    }

    pub fn push(&mut self, layer: Layer) {
        self.0.push(layer);
    }

    pub fn layers(&self) -> &[Layer] {
        &self.0
    }

    /// What a new run inherits from one that has these layers.
    pub fn inherited(&self) -> Self {
        Self(self.0.iter().map(|layer| layer.without(&[PERMISSIONS])).collect())
    }

    /// These layers over today's policy, for a new run's snapshot. The private keys are left out.
    pub fn effective(&self, project: &ProjectDir) -> Result<Effective> {
        let (host, mut sources) = (project.host(), Sources::default());
        sources.max_review_cycles = host.var("MAX_REVIEW_CYCLES").map(str::to_owned);
        sources.max_crash_retries = host.var("MAX_CRASH_RETRIES").map(str::to_owned);
        sources.presets = read_presets(project)?;
        // The host's own agents come first, since any layer may name them.
        let profile = |name: &String| json!({"agents": {"profiles": {name: {"base": "plain"}}}});
        let layers = self.0.iter().map(|layer| json!(layer.without(&PRIVATE)));
        sources.flags = host.agents.keys().map(profile).chain(layers).collect();
        Ok(Effective::load(project.root(), &sources)?)
    }

    /// The policy in force for a new run: that of [`Stack::effective`], with the private keys.
    pub fn with_private(&self, effective: &Effective) -> Result<Policy> {
        let policy = effective.policy.clone();
        self.0.iter().try_fold(policy, |policy, layer| layer.only(&PRIVATE).over(&policy))
    }

    /// The policy in force for a run whose snapshot holds `policy`.
    pub fn over(&self, policy: Policy) -> Result<Policy> {
        self.0.iter().try_fold(policy, |policy, layer| layer.over(&policy))
    }

    /// Each value that a new run would get, private ones included, and where it came from.
    pub fn settings(&self, project: &ProjectDir) -> Result<Vec<Setting>> {
        let mut settings = self.effective(project)?.settings();
        for private in self.0.iter().map(|layer| layer.only(&PRIVATE)) {
            for setting in &mut settings {
                if let Some(value) = private.get(&setting.key) {
                    (setting.value, setting.origin) = (value.clone(), Origin::Flags);
                }
            }
        }
        Ok(settings)
    }
}
