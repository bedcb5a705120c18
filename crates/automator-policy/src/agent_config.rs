use std::collections::{BTreeMap, BTreeSet};

use crate::{Level, Step};

/// Stands for the agent that the project is set up for.
pub(crate) const AUTO: &str = "auto";

/// Which agent and model perform each step, by a story's complexity.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentConfig {
    pub(crate) entries: BTreeMap<Scope, Entry>,
}

/// The steps that an entry speaks of. Wider scopes sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Default,
    Step(Step),
    Level(Level, Step),
}

impl Scope {
    /// The scopes that apply here, the narrowest last.
    fn chain(self) -> Vec<Self> {
        let (step, level) = match self {
            Self::Default => return vec![self],
            Self::Step(step) => (step, None),
            Self::Level(level, step) => (step, Some(level)),
        };
        let mut chain = vec![Self::Default];
        for step in step.akin().into_iter().chain([step]) {
            chain.push(Self::Step(step));
            chain.extend(level.map(|level| Self::Level(level, step)));
        }
        chain
    }
}

/// In each field `None` inherits, and `Some(None)` says "none".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) primary: Option<String>,
    pub(crate) fallback: Option<Option<String>>,
    pub(crate) model: Option<Option<String>>,
    /// The agent that `model` was set with, once another has taken its place.
    pub(crate) model_for: Option<String>,
}

/// Who performs one step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment {
    /// The agent to try first.
    pub primary: String,
    /// Its model.
    pub model: Option<String>,
    /// Another agent, for when the first fails.
    pub fallback: Option<String>,
    /// The model that was set with that agent.
    pub fallback_model: Option<String>,
}

impl AgentConfig {
    /// The built-in preset: Claude for simple stories; for others Codex, falling back to Claude.
    pub(crate) fn suggested() -> Self {
        let entry = |primary: &str, fallback: Option<&str>| Entry {
            primary: Some(primary.into()),
            fallback: Some(fallback.map(String::from)),
            ..Entry::default()
        };
        let mut entries = BTreeMap::from([(Scope::Default, entry("claude", None))]);
        for level in [Level::Medium, Level::High] {
            for step in [Step::Create, Step::Dev, Step::Auto, Step::Review] {
                entries.insert(Scope::Level(level, step), entry("codex", Some("claude")));
            }
        }
        Self { entries }
    }

    /// Whether nothing is set.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Every agent that is named as a primary or a fallback.
    pub fn names(&self) -> BTreeSet<&str> {
        let entries = self.entries.values();
        let names =
            entries.flat_map(|entry| entry.primary.iter().chain(entry.fallback.iter().flatten()));
        names.map(String::as_str).filter(|name| *name != AUTO).collect()
    }

    /// Who performs a step. `default_agent` serves where none is named. `fix`, `build` and `task`
    /// start from the settings of `dev`, and `task-review` from those of `review`.
    pub fn resolve(&self, step: Step, level: Level, default_agent: &str) -> Assignment {
        self.resolve_scope(Scope::Level(level, step), default_agent)
    }

    fn resolve_scope(&self, scope: Scope, default_agent: &str) -> Assignment {
        let named = |name: &str| if name == AUTO { default_agent } else { name }.to_owned();
        let (mut primary, mut fallback) = (default_agent.to_owned(), None);
        let mut models = BTreeMap::new();
        for entry in scope.chain().iter().filter_map(|scope| self.entries.get(scope)) {
            primary = entry.primary.as_deref().map_or(primary, named);
            fallback = entry.fallback.clone().unwrap_or(fallback);
            if let Some(model) = &entry.model {
                let agent = entry.model_for.as_deref().map_or_else(|| primary.clone(), named);
                models.insert(agent, model.clone());
            }
        }
        let fallback = fallback.filter(|fallback| *fallback != primary);
        let model_of = |agent: &String| models.get(agent).cloned().flatten();
        Assignment {
            model: model_of(&primary),
            fallback_model: fallback.as_ref().and_then(model_of),
            primary,
            fallback,
        }
    }

    /// Lays these settings over `lower`. What they say of a step holds even where `lower` is more
    /// specific, so a new default agent takes every step. A model stays with its agent.
    #[must_use]
    pub fn over(&self, lower: &Self) -> Self {
        let mut merged = lower.clone();
        for (scope, entry) in merged.entries.iter_mut().filter(|(_, entry)| entry.model.is_some()) {
            entry.model_for.get_or_insert_with(|| lower.primary(*scope));
        }
        for (scope, upper) in &self.entries {
            merged.impose(*scope, upper);
        }
        merged.tidied()
    }

    fn primary(&self, scope: Scope) -> String {
        self.resolve_scope(scope, AUTO).primary
    }

    fn impose(&mut self, scope: Scope, upper: &Entry) {
        let agent = upper.model_for.as_ref().or(upper.primary.as_ref()).cloned();
        let agent = agent.unwrap_or_else(|| self.primary(scope));
        for (_, entry) in self.entries.iter_mut().filter(|(own, _)| own.chain().contains(&scope)) {
            entry.primary.take_if(|_| upper.primary.is_some());
            entry.fallback.take_if(|_| upper.fallback.is_some());
            entry
                .model
                .take_if(|_| upper.model.is_some() && entry.model_for.as_ref() == Some(&agent));
        }
        let entry = self.entries.entry(scope).or_default();
        entry.primary = upper.primary.clone().or(entry.primary.take());
        entry.fallback = upper.fallback.clone().or(entry.fallback.take());
        if upper.model.is_some() {
            (entry.model, entry.model_for) = (upper.model.clone(), Some(agent));
        }
    }

    /// Drops what says nothing, so that equal settings are written alike.
    pub(crate) fn tidied(mut self) -> Self {
        let primaries: Vec<_> = self.entries.keys().map(|scope| self.primary(*scope)).collect();
        for (entry, primary) in self.entries.values_mut().zip(primaries) {
            entry.model_for.take_if(|agent| entry.model.is_none() || *agent == primary);
        }
        self.entries.retain(|_, entry| *entry != Entry::default());
        self
    }

    /// Whether an agent is named for all steps at once.
    pub(crate) fn names_a_default(&self) -> bool {
        self.primary(Scope::Default) != AUTO
    }
}
