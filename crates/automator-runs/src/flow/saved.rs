//! `run.json`: what a resume needs, and the three markdown files have no place for.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};

use automator_text::{Diagnostic, json};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::{FlowRunError, read_text};

pub(super) const FILE: &str = "run.json";
const VERSION: u32 = 1;

/// What a run was started with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Arguments {
    /// The parameters' values, by name.
    pub parameters: BTreeMap<String, String>,
    /// The words that are forwarded to every step.
    pub flags: Vec<String>,
}

/// Something that a step asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    /// The step's number.
    pub step: u32,
    /// Names the attempt that asked, so that asking is recorded once.
    pub(super) attempt: String,
    /// The question. It is empty where a person gave a note unasked.
    pub text: String,
    /// The person's answer.
    pub answer: Option<String>,
}

/// A step whose result is known, but perhaps not yet in the markdown files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Finished {
    pub(super) step: u32,
    pub(super) command: String,
    pub(super) handoff: String,
}

/// Our own record of a run. One that another tool began has none until it is resumed here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Saved {
    version: u32,
    /// Stays the same when the folder is renamed, and differs when a folder is used again.
    pub id: String,
    /// The `started` of `run.md`. Another tool may begin a new run and leave this file behind.
    pub(super) started: Option<String>,
    /// What it was started with.
    #[serde(flatten)]
    pub arguments: Arguments,
    /// The questions of its steps, in order.
    pub questions: Vec<Question>,
    /// Each `key=value` with meaning that its own steps handed off. `run.md` keeps only the first.
    pub(super) handed_off: BTreeSet<String>,
    /// For each finished step, the attempt that finished it.
    pub finished_by: BTreeMap<u32, String>,
    pub(super) finishing: Option<Finished>,
}

impl Saved {
    pub(super) fn new(started: Option<String>, arguments: Arguments) -> Self {
        Self {
            version: VERSION,
            id: format!("{:016x}", RandomState::new().hash_one(&started)),
            started,
            arguments,
            questions: Vec::new(),
            handed_off: BTreeSet::new(),
            finished_by: BTreeMap::new(),
            finishing: None,
        }
    }

    pub(super) fn read(folder: &Utf8Path) -> Result<Option<Self>, FlowRunError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = folder.join(FILE);
        let Some(text) = read_text(&path)? else { return Ok(None) };
        let damaged = |problem: Diagnostic| {
            problem
                .in_file(&path)
                .with_hint("correct it, or remove it and give the parameters again")
        };
        let Versioned { version } = json::parse(text.as_str()).map_err(damaged)?;
        if version > VERSION {
            let message =
                format!("this is version {version} of the format; the latest known is {VERSION}");
            return Err(Diagnostic::new(message)
                .in_file(&path)
                .with_hint("upgrade story-automator")
                .into());
        }
        Ok(Some(json::parse(text.as_str()).map_err(damaged)?))
    }

    pub(super) fn save(&self, folder: &Utf8Path) -> Result<(), FlowRunError> {
        let path = folder.join(FILE);
        let text = serde_json::to_string_pretty(self)
            .map_err(|error| Diagnostic::new(error.to_string()).in_file(&path))?;
        Ok(automator_fs::write_atomic(&path, format!("{text}\n").as_bytes())?)
    }

    /// The step whose result is recorded here, and perhaps not yet ticked.
    pub fn finishing(&self) -> Option<u32> {
        self.finishing.as_ref().map(|finished| finished.step)
    }
}
