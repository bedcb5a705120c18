use std::collections::BTreeMap;

use automator_text::{Diagnostic, json};
use camino::{Utf8Path, Utf8PathBuf};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::layer::{Layer, Locate};
use crate::{Permissions, Policy, Presets, template, tree};

/// Where the project's override file may be. The first that exists is used.
pub const OVERRIDE_FILES: [&str; 2] =
    ["_bmad/bmm/story-automator.policy.json", "story-automator.policy.json"];

/// What goes into a policy besides the defaults and the override file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sources {
    /// The value of `MAX_REVIEW_CYCLES`.
    pub max_review_cycles: Option<String>,
    /// The value of `MAX_CRASH_RETRIES`.
    pub max_crash_retries: Option<String>,
    /// The run's layers of flags, the lowest first, each a JSON object of the policy's own shape.
    pub flags: Vec<Value>,
    /// What `agents.preset` may name besides `suggested`.
    pub presets: Presets,
}

/// The layer that a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// Nobody set it.
    Default,
    /// The project's override file.
    File,
    /// `MAX_REVIEW_CYCLES` or `MAX_CRASH_RETRIES`.
    Environment,
    /// The run's flags.
    Flags,
}

/// One value of the policy in force.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Setting {
    /// Its keys, joined by dots.
    pub key: String,
    /// The value.
    pub value: Value,
    /// Where it came from.
    pub origin: Origin,
}

/// The policy for a new run, and where it came from.
#[derive(Clone, Debug, Default)]
pub struct Effective {
    /// All layers, merged.
    pub policy: Policy,
    /// The override file that was read, from the project's root.
    pub file: Option<Utf8PathBuf>,
    /// Settings that are deprecated or have no effect.
    pub notices: Vec<Diagnostic>,
    pub(crate) origins: BTreeMap<String, Origin>,
}

impl Effective {
    /// Merges the defaults, the override file, the two variables and the flags, in that order.
    pub fn load(root: &Utf8Path, sources: &Sources) -> Result<Self, Diagnostic> {
        let mut effective = Self::default();
        let mut files =
            OVERRIDE_FILES.into_iter().filter(|file| root.join(file).symlink_metadata().is_ok());
        if let Some(file) = files.next() {
            effective.apply_file(root, file, &sources.presets)?;
            let ignored = Diagnostic::new(format!("this file is ignored, because `{file}` exists"));
            effective.notices.extend(files.map(|other| ignored.clone().in_file(other)));
        }
        let cycles = sources.max_review_cycles.as_deref();
        effective.apply_variable(
            "MAX_REVIEW_CYCLES",
            cycles,
            "workflow.repeat.review.maxCycles",
        )?;
        let retries = sources.max_crash_retries.as_deref();
        effective.apply_variable("MAX_CRASH_RETRIES", retries, "workflow.crash.maxRetries")?;
        for flags in &sources.flags {
            let flags = Layer::checked(flags, &|problem, _| problem)?;
            effective.apply(flags, Origin::Flags, &sources.presets)?;
        }
        Ok(effective)
    }

    /// Every value in force, sorted by key.
    pub fn settings(&self) -> Vec<Setting> {
        let setting = |(key, value): (String, Value)| {
            let origin = self.origins.get(&key).copied().unwrap_or(Origin::Default);
            Setting { key, value, origin }
        };
        values_of(&self.policy).into_iter().map(setting).collect()
    }

    fn apply_file(
        &mut self,
        root: &Utf8Path,
        file: &str,
        presets: &Presets,
    ) -> Result<(), Diagnostic> {
        let text =
            template::read_text(&root.join(file)).map_err(|problem| problem.in_file(file))?;
        let text = text.as_str();
        let given: Value = json::parse(text).map_err(|problem| problem.in_file(file))?;
        // A diagnostic quotes its line, so it gets the text without a URL that was put there by mistake.
        let secret = given["notify"]["webhookEnv"].as_str().filter(|name| name.contains('/'));
        let shown = secret.map_or_else(|| text.to_owned(), |url| text.replace(url, "…"));
        let locate = |problem: Diagnostic, path: &[&str]| {
            problem.in_file(file).at(&shown, json::offset_of(&shown, path).unwrap_or(0))
        };
        self.apply(Layer::checked(&given, &locate)?, Origin::File, presets)?;
        self.file = Some(file.into());
        self.check_file_settings(root, &locate)
    }

    /// What depends on the project, or on the settings coming from its repository.
    fn check_file_settings(&self, root: &Utf8Path, locate: Locate) -> Result<(), Diagnostic> {
        if self.policy.agents.permissions != Permissions::Default {
            let problem =
                Diagnostic::new("a repository's file cannot give agents full permissions")
                    .with_hint("remove this key, and pass `--permissions full` if you want that");
            return Err(locate(problem, &["agents", "permissions"]));
        }
        for (step, settings) in &self.policy.steps {
            if let Some(Err(problem)) =
                settings.prompt.template_file.as_ref().map(|file| template::read(root, file))
            {
                // A problem at a line of the prompt file keeps that place.
                if problem.position().is_some() {
                    return Err(problem);
                }
                return Err(locate(problem, &["steps", step.name(), "prompt", "templateFile"]));
            }
        }
        match &self.policy.snapshot.relative_dir {
            Some(folder) if !automator_fs::is_inside(root, folder) => {
                let problem = Diagnostic::new(format!("`{folder}` leads out of the project"));
                Err(locate(
                    problem.with_hint("choose a folder in it"),
                    &["snapshot", "relativeDir"],
                ))
            }
            _ => Ok(()),
        }
    }

    fn apply_variable(
        &mut self,
        name: &str,
        value: Option<&str>,
        key: &str,
    ) -> Result<(), Diagnostic> {
        let Some(value) = value.map(str::trim).filter(|value| !value.is_empty()) else {
            return Ok(());
        };
        let number = value.parse::<i64>().map_or_else(|_| value.into(), Value::from);
        let blame = |problem: Diagnostic, _: &[&str]| {
            Diagnostic::new(format!("{name}={value}: {}", problem.message()))
                .with_hint(format!("correct or unset {name}"))
        };
        let given = tree::branch(&key.split('.').collect::<Vec<_>>(), number);
        self.apply(Layer::checked(&given, &blame)?, Origin::Environment, &Presets::default())?;
        let notice = Diagnostic::new(format!("{name} is deprecated"));
        self.notices.push(notice.with_hint(format!("set `{key}` in the policy file instead")));
        Ok(())
    }

    fn apply(&mut self, layer: Layer, origin: Origin, presets: &Presets) -> Result<(), Diagnostic> {
        let before = values_of(&self.policy);
        self.policy = layer.over(&self.policy, presets)?;
        // A preset changes keys that the layer does not name. A null that appears beside a named
        // key is still the default.
        let changed = values_of(&self.policy).into_iter().filter(|(key, value)| {
            before.get(key).unwrap_or(&Value::Null) != value && *value != Value::Array(Vec::new())
        });
        let named = tree::leaves(&layer.settings).into_iter().map(|(path, _)| match path[..] {
            [
                "agents",
                by_agent @ ("profiles" | "retryModel" | "maxParallel"),
                name,
                ref rest @ ..,
            ] => [&["agents", by_agent, &name.to_lowercase()], rest].concat().join("."),
            _ => path.join("."),
        });
        self.origins.extend(changed.map(|(key, _)| key).chain(named).map(|key| (key, origin)));
        self.notices.extend(layer.notices);
        Ok(())
    }
}

fn values_of(policy: &Policy) -> BTreeMap<String, Value> {
    let tree = serde_json::json!(policy);
    tree::leaves(&tree).into_iter().map(|(path, value)| (path.join("."), value.clone())).collect()
}
