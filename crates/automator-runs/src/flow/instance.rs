//! Reads one run.

use std::time::SystemTime;

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::identity::without_comment;
use super::{Context, FlowRunError, Identity, Key, Progress, Saved, progress};

/// Where a flow's runs lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layout {
    /// `.codevoyant/runs/<flow>/`: one folder, used again by each run.
    PerFlow,
    /// `.codevoyant/flows/<flow>-<name>/`: a folder for each run.
    PerRun,
}

/// Whether a context file is a run's own, going by the branches, slugs and worktrees in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ownership {
    /// There is nothing to compare.
    Unknown,
    /// Every key that can be compared agrees.
    Own,
    /// One key agrees, and another differs as described.
    Mixed(String),
    /// No key agrees, and one differs as described.
    Foreign(String),
}

/// A folder that holds a run. Each call reads the files afresh.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    pub(super) flow: String,
    pub(super) folder: Utf8PathBuf,
    pub(super) layout: Layout,
}

impl Instance {
    /// Its folder.
    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// The folder's name.
    pub fn name(&self) -> &str {
        self.folder.file_name().unwrap_or_default()
    }

    /// The layout that it lies in.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether a process holds it now.
    pub fn is_live(&self) -> bool {
        automator_fs::Lock::is_held(&self.folder)
    }

    /// When its checklist last changed.
    pub fn modified(&self) -> Option<SystemTime> {
        self.folder.join(progress::FILE).metadata().and_then(|file| file.modified()).ok()
    }

    /// Its checklist.
    pub fn progress(&self) -> Result<Progress, FlowRunError> {
        Progress::read(&self.folder)
    }

    /// Its `run.md`.
    pub fn identity(&self) -> Result<Option<Identity>, FlowRunError> {
        Ok(Identity::read(&self.folder)?.map(Identity::checked).transpose()?)
    }

    /// Its `context.md`.
    pub fn context(&self) -> Result<Option<Context>, FlowRunError> {
        Context::read(&self.folder)
    }

    /// Our own record, unless it is left over from an earlier run.
    pub fn saved(&self) -> Result<Option<Saved>, FlowRunError> {
        let identity = Identity::read(&self.folder)?;
        let started = identity.as_ref().and_then(|identity| identity.field("started"));
        let is_current = |saved: &Saved| started.is_none() || saved.started.as_deref() == started;
        Ok(Saved::read(&self.folder)?.filter(is_current))
    }

    /// Whether nothing is left to do. A run that was killed after its last tick still has to be
    /// closed: starting it afresh would repeat every step.
    pub fn is_finished(&self) -> Result<bool, FlowRunError> {
        let progress = self.progress()?;
        if progress.is_complete() {
            return Ok(true);
        }
        if progress.steps().is_empty() {
            let problem = Diagnostic::new("the run has no step lines").in_file(progress.path());
            return Err(problem
                .with_hint("restore them, or remove the file to start afresh")
                .into());
        }
        Ok(progress.is_all_ticked() && self.saved()?.and_then(|saved| saved.finishing).is_none())
    }

    /// Compares a context with this run's identity. A key agrees if any of its values does, since
    /// a healthy run may hand off a second branch.
    pub fn ownership(&self, context: &Context) -> Result<Ownership, FlowRunError> {
        let Some(identity) = self.identity()? else { return Ok(Ownership::Unknown) };
        let handed_off = self.saved()?.map(|saved| saved.handed_off).unwrap_or_default();
        let pairs = context.pairs();
        let (mut agrees, mut difference) = (false, None);
        for &key in Key::ALL {
            let mut values =
                pairs.iter().filter(|pair| pair.0 == key).map(|pair| pair.1).peekable();
            let (Some(own), Some(&first)) = (identity.get(key), values.peek()) else { continue };
            let pair = |value| format!("{}={value}", key.name());
            if values
                .any(|value| without_comment(value) == own || handed_off.contains(&pair(value)))
            {
                agrees = true;
            } else {
                let field = key.field();
                difference
                    .get_or_insert(format!("`{}`, but run.md has `{field}: {own}`", pair(first)));
            }
        }
        Ok(match (agrees, difference) {
            (false, None) => Ownership::Unknown,
            (true, None) => Ownership::Own,
            (true, Some(difference)) => Ownership::Mixed(difference),
            (false, Some(difference)) => Ownership::Foreign(difference),
        })
    }
}
