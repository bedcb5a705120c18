//! Taskplane's configuration: the keys that matter to a run. All others are ignored.

use automator_text::yaml::{self, Value};
use automator_text::{Diagnostic, json, lines};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::read_text;

/// Task areas, and test commands.
const MAX_MEMBERS: usize = 1000;
const PROJECT_FILE: &str = "taskplane-config.json";
const PREFERENCES_FILE: &str = ".pi/agent/taskplane/preferences.json";
/// Each older file holds one top-level section of the newer one.
const OLDER_FILES: [(&str, &str); 2] =
    [("task-runner.yaml", "taskRunner"), ("task-orchestrator.yaml", "orchestrator")];

/// What the project and the user have configured.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The folders of tasks.
    pub(super) areas: Vec<Area>,
    /// The bounds of the worker loop.
    pub limits: Limits,
    /// The project's test commands, as name and shell command.
    pub test_commands: Vec<(String, String)>,
    /// The minutes that one worker may take, if that is configured.
    pub worker_minutes: Option<u32>,
    /// The minutes that a worker may be silent, if that is configured.
    pub stall_minutes: Option<u32>,
    /// Whether the project is a workspace of several repositories.
    pub(super) is_workspace: bool,
}

/// A named folder of tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Area {
    /// Its name.
    pub name: String,
    /// Its folder, relative to the project's root.
    pub path: Utf8PathBuf,
    /// The prefix of its tasks' ids.
    pub prefix: Option<String>,
    /// The file that is configured to take the place of its `CONTEXT.md`.
    pub context: Option<Utf8PathBuf>,
}

/// The bounds of the worker loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// Workers for one task.
    pub iterations: u32,
    /// Workers in a row that make no progress.
    pub no_progress: u32,
    /// Reviews of one kind for one step.
    pub review_cycles: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { iterations: 20, no_progress: 3, review_cycles: 5 }
    }
}

impl Config {
    /// Reads the project's files over the preferences in `home`, over the defaults.
    pub fn load(root: &Utf8Path, home: Option<&Utf8Path>) -> Result<Self, Diagnostic> {
        let mut sources = Vec::new();
        if let Some(home) = home {
            sources.extend(Source::read(home.join(PREFERENCES_FILE), None)?);
        }
        if let Some(project) = Source::read(locate(root, PROJECT_FILE), None)? {
            sources.push(project);
        } else {
            for (name, section) in OLDER_FILES {
                sources.extend(Source::read(locate(root, name), Some(section))?);
            }
        }
        let is_workspace = locate(root, "taskplane-workspace.yaml").exists();
        let mut config = Self { is_workspace, ..Self::default() };
        sources.iter().try_for_each(|source| config.apply(source))?;
        Ok(config)
    }

    fn apply(&mut self, source: &Source) -> Result<(), Diagnostic> {
        if let Some(version) = source.count(&["configVersion"])?.filter(|version| *version > 1) {
            let message = format!("configuration version {version} is newer than version 1");
            return Err(source.problem(&["configVersion"], message, "upgrade story-automator"));
        }
        for (key, limit) in [
            ("maxWorkerIterations", &mut self.limits.iterations),
            ("noProgressLimit", &mut self.limits.no_progress),
            ("maxReviewCycles", &mut self.limits.review_cycles),
        ] {
            *limit = source.count(&["taskRunner", "context", key])?.unwrap_or(*limit);
        }
        for (key, minutes) in [
            ("maxWorkerMinutes", &mut self.worker_minutes),
            ("stallTimeout", &mut self.stall_minutes),
        ] {
            *minutes = source.count(&["orchestrator", "failure", key])?.or(*minutes);
        }
        for (name, _) in source.members(&["taskRunner", "testing", "commands"])? {
            let command = source.text(&["taskRunner", "testing", "commands", name])?;
            self.test_commands.retain(|(other, _)| other != name);
            self.test_commands.extend(command.map(|command| (name.clone(), command)));
        }
        for (name, _) in source.members(&["taskRunner", "taskAreas"])? {
            self.areas.retain(|area| area.name != *name);
            self.areas.push(source.area(name)?);
        }
        Ok(())
    }
}

fn locate(root: &Utf8Path, name: &str) -> Utf8PathBuf {
    let usual = root.join(".pi").join(name);
    if usual.exists() { usual } else { root.join(name) }
}

/// One file, with its values in the shape of the JSON configuration.
struct Source {
    path: Utf8PathBuf,
    text: String,
    value: Value,
}

impl Source {
    /// A YAML file is given with the section that it stands for.
    fn read(path: Utf8PathBuf, section: Option<&str>) -> Result<Option<Self>, Diagnostic> {
        let Some(text) = read_text(&path)? else { return Ok(None) };
        // It names folders and test commands, which are of no use with a letter missing.
        if let Some(problem) = text.undecoded() {
            return Err(problem.in_file(path));
        }
        let text = text.as_str().to_owned();
        let value = match section {
            Some(name) => yaml::decode(&text)
                .map(|value| value.map(|value| Value::Map(vec![(name.to_owned(), value)]))),
            None => json::parse(&text).map(|value| from_json(value, &text, &[])),
        };
        let value = value.map_err(|problem| problem.in_file(&path))?;
        Ok(value.map(|value| Self { path, text, value }))
    }

    /// The value at a path of keys, each in camel case or snake case.
    fn get(&self, keys: &[&str]) -> Result<Option<&Value>, Diagnostic> {
        let mut value = &self.value;
        for (depth, key) in keys.iter().enumerate() {
            let pairs = value.as_map().ok_or_else(|| self.wrong(&keys[..depth], "a mapping"))?;
            let similar = || pairs.iter().find(|(name, _)| plain(name) == plain(key));
            match pairs.iter().find(|(name, _)| name == key).or_else(similar) {
                Some((_, inner)) => value = inner,
                None => return Ok(None),
            }
        }
        Ok(Some(value))
    }

    fn members(&self, keys: &[&str]) -> Result<&[(String, Value)], Diagnostic> {
        let Some(value) = self.get(keys)? else { return Ok(&[]) };
        let members = value.as_map().ok_or_else(|| self.wrong(keys, "a mapping of names"))?;
        if members.len() > MAX_MEMBERS {
            let message = format!("there are more names here than the limit of {MAX_MEMBERS}");
            return Err(self.problem(keys, message, "remove those that are not used"));
        }
        Ok(members)
    }

    fn text(&self, keys: &[&str]) -> Result<Option<String>, Diagnostic> {
        let Some(value) = self.get(keys)? else { return Ok(None) };
        let text = value.as_str().ok_or_else(|| self.wrong(keys, "text"))?.trim();
        Ok((!text.is_empty()).then(|| text.to_owned()))
    }

    fn count(&self, keys: &[&str]) -> Result<Option<u32>, Diagnostic> {
        let Some(value) = self.get(keys)? else { return Ok(None) };
        let count = value.as_str().and_then(|text| text.trim().parse().ok()).filter(|it| *it > 0);
        count.map(Some).ok_or_else(|| self.wrong(keys, "a whole number of at least 1"))
    }

    fn area(&self, name: &str) -> Result<Area, Diagnostic> {
        let keys = |last| ["taskRunner", "taskAreas", name, last];
        let path = self.text(&keys("path"))?;
        let path = path.ok_or_else(|| self.wrong(&keys("")[..3], "an area with a `path`"))?;
        let prefix = self.text(&keys("prefix"))?;
        let as_path = |text: String| Utf8PathBuf::from(text.replace('\\', "/"));
        let context = self.get(&keys("context"))?.and_then(Value::as_str);
        let context = context.map(|text| as_path(text.trim().to_owned()));
        Ok(Area { name: name.to_owned(), path: as_path(path), prefix, context })
    }

    fn wrong(&self, keys: &[&str], wanted: &str) -> Diagnostic {
        let subject = keys.last().map_or("the file".to_owned(), |key| format!("`{key}`"));
        self.problem(keys, format!("{subject} must be {wanted}"), "correct this value")
    }

    fn problem(&self, keys: &[&str], message: String, hint: &str) -> Diagnostic {
        let in_yaml = || {
            let key = format!("{}:", plain(keys.last()?));
            let mut lines = lines(&self.text);
            lines
                .find(|line| plain(line.text.trim_start()).starts_with(&key))
                .map(|line| line.start)
        };
        let offset = json::offset_of(&self.text, keys).or_else(in_yaml).unwrap_or(0);
        Diagnostic::new(message).in_file(&self.path).at(&self.text, offset).with_hint(hint)
    }
}

fn plain(key: &str) -> String {
    key.replace('_', "").to_lowercase()
}

fn from_json(value: serde_json::Value, text: &str, keys: &[&str]) -> Option<Value> {
    Some(match value {
        serde_json::Value::Null => return None,
        serde_json::Value::String(text) => Value::Text(text),
        // No key that is read holds a list.
        serde_json::Value::Array(_) => Value::List(Vec::new()),
        serde_json::Value::Object(members) => {
            let mut members: Vec<_> = members.into_iter().collect();
            // A build may have to come before its tests, so commands keep the file's order.
            if keys.last() == Some(&"commands") && members.len() <= MAX_MEMBERS {
                members.sort_by_cached_key(|(name, _)| {
                    json::offset_of(text, &[keys, &[name]].concat())
                });
            }
            let pairs = members.into_iter().filter_map(|(name, value)| {
                let value = from_json(value, text, &[keys, &[&name]].concat())?;
                Some((name, value))
            });
            Value::Map(pairs.collect())
        }
        scalar => Value::Text(scalar.to_string()),
    })
}
