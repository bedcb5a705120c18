//! What an ordinary story needs beyond its own tree, and how each CLI is told to allow it.
//!
//! Nothing here writes. What must exist first is listed in [`Provisions`].

mod caches;
mod claude;
mod codex;
mod gemini;
mod opencode;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Agent, CommandLine, Dialect, Options, Permissions};

/// How long a shell command may take unless the model asks for more. The CLIs' own two minutes
/// are too few for a test suite, and a forgotten server must not cost an hour.
const USUAL_COMMAND: Duration = Duration::from_secs(600);

/// Where Claude Code gives a subagent a worktree, if the subagent's own definition asks for one.
/// What lies there is no part of the project.
pub const SUBAGENT_WORKTREES: &str = ".claude/worktrees";

/// Where an agent works.
#[derive(Clone)]
#[non_exhaustive]
pub struct Workplace<'a> {
    /// Its working folder.
    pub tree: &'a Utf8Path,
    /// The user's own checkout, under which a CLI keeps its trust and its local settings.
    pub checkout: &'a Utf8Path,
    /// The environment that it inherits.
    pub env: &'a BTreeMap<String, String>,
    /// Folders outside the tree that the work must write.
    pub folders: &'a [Utf8PathBuf],
    /// How long one check may take. The agent runs the same commands.
    pub longest_command: Duration,
    /// A launcher starts it, so this machine's home and temporary folders may be out of its sight.
    pub is_behind_launcher: bool,
    /// It runs as the superuser.
    pub is_root: bool,
}

impl<'a> Workplace<'a> {
    /// The user's checkout, with nothing more to open.
    pub fn new(checkout: &'a Utf8Path, env: &'a BTreeMap<String, String>) -> Self {
        Self {
            tree: checkout,
            checkout,
            env,
            folders: &[],
            longest_command: USUAL_COMMAND,
            is_behind_launcher: false,
            is_root: false,
        }
    }

    /// The folder that [`Provisions::temp`] describes. It does not lie in the attempt's own, where
    /// a socket's path would be too long.
    fn temp_for(&self, attempt: &Utf8Path) -> Option<Utf8PathBuf> {
        let named = self.env.get("TMPDIR").map(Utf8Path::new).filter(|it| it.is_absolute());
        let parent = named.unwrap_or("/tmp".into()).canonicalize_utf8().ok()?;
        let mut hasher = DefaultHasher::new();
        attempt.hash(&mut hasher);
        let name = format!("sa-{:012x}", hasher.finish() >> 16);
        (!self.is_behind_launcher).then(|| parent.join(name))
    }
}

/// Something that a CLI cannot be made to do here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortfall {
    /// It will not start: it refuses full permissions to the superuser.
    RefusesRoot,
    /// Its file tools refuse what git ignores, and its settings are not ours to change.
    SkipsIgnoredFiles,
    /// Its file tools refuse to edit a build file, such as `package.json`, with nobody to ask.
    GuardsBuildFiles,
    /// It will not offer the project's MCP tools until the user has trusted the project in it.
    DistrustsProject,
    /// Its own records are behind the launcher, so the usage of its subagents is not known.
    HidesSubagents,
}

impl Agent {
    /// What the user should hear before a run.
    pub fn shortfalls(&self, permissions: Permissions, place: &Workplace<'_>) -> Vec<Shortfall> {
        let dialect = self.dialect();
        let mut found = Vec::new();
        if place.is_behind_launcher && matches!(dialect, Dialect::Codex | Dialect::OpenCode) {
            found.push(Shortfall::HidesSubagents);
        }
        if dialect == Dialect::Gemini {
            found.push(Shortfall::GuardsBuildFiles);
        }
        found.extend(match dialect {
            _ if self.profile.args.is_some() => None,
            Dialect::Claude if permissions == Permissions::Full => claude::shortfall_in_full(place),
            Dialect::Codex => codex::shortfall(place),
            Dialect::Gemini => gemini::shortfall(place),
            _ => None,
        });
        found
    }
}

impl CommandLine {
    /// Adds to the flags for the mode and the permissions.
    pub(crate) fn fit_to(&mut self, place: &Workplace<'_>, options: &Options) {
        match self.dialect {
            Dialect::Claude => claude::fit(self, place),
            Dialect::Gemini => gemini::fit(self, place),
            Dialect::OpenCode => opencode::fit(self, place),
            Dialect::Codex => {}
            Dialect::Plain => return,
        }
        let mut folders = place.folders.to_vec();
        if let Some(temp) = place.temp_for(&options.folder) {
            self.set("TMPDIR", temp.as_str());
            folders.push(temp.clone());
            self.provisions.temp = Some(temp);
        }
        match (self.dialect, options.permissions) {
            // No mode lets its file tools out of the folders that it is given.
            (Dialect::Gemini, _) => gemini::allow(self, place, &folders, &options.folder),
            (_, Permissions::Full) | (Dialect::Plain, _) => {}
            (Dialect::Claude, _) => claude::allow(self, place, &folders, &options.folder),
            (Dialect::Codex, _) => codex::allow(self, place, &folders),
            (Dialect::OpenCode, _) => opencode::allow(self, place, &folders, &options.folder),
        }
    }

    /// The user's own value wins.
    fn set_time(&mut self, place: &Workplace<'_>, variable: &str, time: Duration) {
        if !place.env.contains_key(variable) {
            // A timer in JavaScript fires at once if it is set beyond this.
            self.set(variable, &time.as_millis().min(i32::MAX as u128).to_string());
        }
    }
}
