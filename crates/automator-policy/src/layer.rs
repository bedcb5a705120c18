//! One layer of settings: checked, then laid over a policy.

use std::collections::BTreeSet;

use automator_text::Diagnostic;
use serde_json::{Value, json};

use crate::{AgentConfig, Agents, Policy, Presets, check, retired, tree};

/// Adds to a diagnostic the place of the key at a path.
pub(crate) type Locate<'a> = &'a dyn Fn(Diagnostic, &[&str]) -> Diagnostic;

pub(crate) struct Layer<'a> {
    /// Only the keys that have an effect.
    pub(crate) settings: Value,
    pub(crate) notices: Vec<Diagnostic>,
    locate: Locate<'a>,
}

impl<'a> Layer<'a> {
    pub(crate) fn checked(given: &Value, locate: Locate<'a>) -> Result<Self, Diagnostic> {
        if !given.is_object() {
            let problem = Diagnostic::new("the policy must be a JSON object");
            return Err(locate(problem.with_hint("put its keys between `{` and `}`"), &[]));
        }
        // A newer format is the cause of whatever else looks wrong.
        if let Some(problem) = given.get("version").and_then(|v| check::bad_value(&["version"], v))
        {
            return Err(locate(problem, &["version"]));
        }
        let mut layer = Self { settings: json!({}), notices: Vec::new(), locate };
        let mut noticed = BTreeSet::new();
        for (path, value) in tree::leaves(given) {
            match retired::without_effect(&path) {
                Some((depth, reason)) if noticed.insert(path[..depth].to_vec()) => {
                    let message = format!("`{}` has no effect: {reason}", path[..depth].join("."));
                    layer.notices.push(locate(Diagnostic::new(message), &path[..depth]));
                }
                Some(_) => {}
                None => layer.take(&path, value)?,
            }
        }
        Ok(layer)
    }

    fn take(&mut self, path: &[&str], value: &Value) -> Result<(), Diagnostic> {
        if path == ["$schema"] || retired::is_stock(path, value) {
            return Ok(());
        }
        if let Some((depth, problem)) = check::unknown_key(path) {
            return Err((self.locate)(problem, &path[..depth]));
        }
        if *value == json!({}) && !retired::keys_under(path).is_empty() {
            return Ok(());
        }
        let value = match (path, value.as_str()) {
            (
                ["workflow", "pipeline"]
                | ["agents", "permissions"]
                | ["agents", "profiles", _, "base"],
                Some(word),
            ) => word.trim().to_lowercase().into(),
            _ => value.clone(),
        };
        if let Some(problem) = check::bad_value(path, &value) {
            return Err((self.locate)(problem, path));
        }
        tree::merge(&mut self.settings, tree::branch(path, value));
        Ok(())
    }

    pub(crate) fn over(&self, lower: &Policy, presets: &Presets) -> Result<Policy, Diagnostic> {
        let failed =
            |error: serde_json::Error| (self.locate)(Diagnostic::new(error.to_string()), &[]);
        let agents = self.agent_config(presets)?;
        let mut merged = serde_json::to_value(lower).map_err(failed)?;
        tree::merge(&mut merged, self.settings.clone());
        let mut policy: Policy = serde_json::from_value(merged).map_err(failed)?;
        policy.agents.config = agents.over(&lower.agents.config);
        let keeps_command = self.settings["agents"].get("command").is_some()
            || agents.names().contains(Agents::COMMAND);
        if agents.names_a_default() && !keeps_command {
            policy.agents.command = None;
        }
        self.check_names(&policy.agents, &lower.agents)?;
        Ok(policy)
    }

    /// The layer's own agent settings, over its preset.
    fn agent_config(&self, presets: &Presets) -> Result<AgentConfig, Diagnostic> {
        let agents = &self.settings["agents"];
        let own = AgentConfig::from_json(agents)?;
        match agents["preset"].as_str().map(|name| presets.config(name)) {
            Some(Ok(preset)) => Ok(own.over(&preset)),
            Some(Err(problem)) => Err((self.locate)(problem, &["agents", "preset"])),
            None => Ok(own),
        }
    }

    fn check_names(&self, agents: &Agents, lower: &Agents) -> Result<(), Diagnostic> {
        let inherited: BTreeSet<_> = lower.mentioned().collect();
        for name in agents.mentioned().filter(|name| !inherited.contains(name)) {
            agents
                .check_name(name)
                .map_err(|problem| (self.locate)(problem, &self.place_of(name)))?;
        }
        Ok(())
    }

    fn place_of(&self, agent: &str) -> tree::Path<'_> {
        let is_it = |word: &str| word.trim().eq_ignore_ascii_case(agent);
        let mentions = |(path, value): &(tree::Path, &Value)| {
            path[0] == "agents" && path.iter().copied().chain(value.as_str()).any(is_it)
        };
        let found = tree::leaves(&self.settings).into_iter().find(mentions);
        found.map_or_else(|| vec!["agents", "preset"], |(path, _)| path)
    }
}

impl Policy {
    /// This policy with flags laid over it, given as a JSON object of the policy's own shape.
    ///
    /// No file is read, so the only preset known is `suggested`: put a saved preset's
    /// [`AgentConfig::to_json`] in the patch instead of its name.
    pub fn patched(&self, patch: &Value) -> Result<Self, Diagnostic> {
        Layer::checked(patch, &|problem, _| problem)?.over(self, &Presets::default())
    }
}
