mod old_tool;

use std::collections::BTreeMap;

use automator_text::{Diagnostic, Text};
use camino::Utf8Path;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Digest, Permissions, Policy, digest, template};

const FORMAT_VERSION: u64 = 1;

/// The policy and prompts that a run began with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The rules. Its permissions are never `full`: the file lives in the repository.
    pub policy: Policy,
    /// Each prompt, by name. A step's prompt has the step's name.
    pub prompts: BTreeMap<String, Prompt>,
    /// What could not be carried over from a snapshot of the old tool.
    pub notices: Vec<Diagnostic>,
}

/// The text of a prompt, before it is filled in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prompt {
    /// How it is filled in.
    pub syntax: Syntax,
    /// The text.
    pub text: String,
}

/// How a prompt is filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Syntax {
    /// A built-in prompt: a minijinja template.
    Minijinja,
    /// A user's file: only `{{name}}` is replaced, and all else is text.
    Placeholders,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    format_version: u64,
    policy: Policy,
    prompts: BTreeMap<String, Prompt>,
}

impl Snapshot {
    /// Pins a policy with the built-in prompts, and reads the prompt files that replace them.
    pub fn capture(
        root: &Utf8Path,
        policy: &Policy,
        built_in: &BTreeMap<String, String>,
    ) -> Result<Self, Diagnostic> {
        let mut prompts = BTreeMap::new();
        for (step, settings) in &policy.steps {
            if let Some(file) = &settings.prompt.template_file {
                let text = template::read(root, file)?;
                prompts.insert(step.name().into(), Prompt { syntax: Syntax::Placeholders, text });
            }
        }
        Ok(Self::new(policy.clone(), prompts).with_built_in(built_in))
    }

    pub(crate) fn new(mut policy: Policy, prompts: BTreeMap<String, Prompt>) -> Self {
        policy.agents.permissions = Permissions::Default;
        Self { policy, prompts, notices: Vec::new() }
    }

    /// Adds each built-in prompt that the snapshot lacks, as one of the old tool does.
    #[must_use]
    pub fn with_built_in(mut self, built_in: &BTreeMap<String, String>) -> Self {
        for (name, text) in built_in {
            let prompt = || Prompt { syntax: Syntax::Minijinja, text: text.clone() };
            self.prompts.entry(name.clone()).or_insert_with(prompt);
        }
        self
    }

    /// The file's content. Equal snapshots give equal text.
    pub fn to_text(&self) -> String {
        let Self { policy, prompts, .. } = Self::new(self.policy.clone(), self.prompts.clone());
        let stored = Stored { format_version: FORMAT_VERSION, policy, prompts };
        format!("{:#}\n", serde_json::json!(stored))
    }

    /// The hash of [`Snapshot::to_text`], for the state document.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.to_text())
    }

    /// The file's name, for a run that begins at `now`.
    pub fn file_name(&self, now: Timestamp) -> String {
        format!("{}-{}.json", now.strftime("%Y%m%d-%H%M%S"), &self.digest().to_string()[..8])
    }

    /// Reads the snapshot that a state document names, ours or the old tool's, if it lies in the
    /// project and still has this hash. Follow it with [`Snapshot::with_built_in`].
    pub fn load(root: &Utf8Path, file: &str, hash: &str) -> Result<Self, Diagnostic> {
        let file = file.replace('\\', "/");
        let problem = |cause: String| {
            Diagnostic::new(format!("the policy snapshot {cause}")).in_file(&file).with_hint(
                "restore the file, for example from git, or start a new run with today's policy",
            )
        };
        if !automator_fs::is_inside(root, Utf8Path::new(&file)) {
            return Err(problem("lies outside the project".into()));
        }
        let text = match automator_fs::read_if_present(&root.join(&file)) {
            Ok(Some(bytes)) => Text::decode(&bytes),
            Ok(None) => return Err(problem("is missing".into())),
            Err(error) => return Err(problem(format!("cannot be read: {}", error.cause))),
        };
        automator_text::check_readable(&text).map_err(|unreadable| unreadable.in_file(&file))?;
        verify(text.as_str(), hash).map_err(problem)?;
        let unreadable = |error: serde_json::Error| problem(format!("cannot be read: {error}"));
        let value: Value = serde_json::from_str(text.as_str()).map_err(unreadable)?;
        match value.get("formatVersion").map(Value::as_u64) {
            None if value.is_object() => Ok(old_tool::read(root, &value)),
            Some(Some(version)) if version > FORMAT_VERSION => {
                let cause = format!("has format version {version}, newer than {FORMAT_VERSION}");
                Err(problem(cause).with_hint("upgrade story-automator"))
            }
            _ => {
                let stored: Stored = serde_json::from_value(value).map_err(unreadable)?;
                Ok(Self::new(stored.policy, stored.prompts))
            }
        }
    }
}

fn verify(text: &str, recorded: &str) -> Result<(), String> {
    let recorded = recorded.trim().to_lowercase();
    let (recorded, found) = match recorded.strip_prefix("sha256:") {
        None if recorded.len() == 8 => (recorded.as_str(), digest::short_md5(text)),
        digits => (digits.unwrap_or(&recorded), Digest::of(text).to_string()),
    };
    if found == recorded {
        return Ok(());
    }
    if automator_text::merge_conflict(text).is_some() {
        return Err("holds merge conflict markers".into());
    }
    Err(format!("changed after the run began: its hash is {found}, not {recorded}"))
}
