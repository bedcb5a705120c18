//! What passes between the engine and a workflow around one attempt.

use std::collections::BTreeMap;

use std::cell::RefCell;
use std::rc::Rc;

use automator_core::{ItemFinding, Step};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One attempt at a step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Assignment<'a> {
    /// The step.
    pub step: &'a Step,
    /// From 1 within the step.
    pub number: u32,
    /// Unique among all attempts of all runs, and the same when a call is repeated.
    pub key: &'a str,
    /// What a person answered when the item was set aside. The engine adds it to the prompt.
    pub note: Option<&'a str>,
}

impl<'a> Assignment<'a> {
    /// An attempt without a note.
    pub fn new(step: &'a Step, number: u32, key: &'a str) -> Self {
        Self { step, number, key, note: None }
    }
}

/// What an agent works on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Subject {
    /// For `STORY_AUTOMATOR_ITEM`.
    pub name: String,
    /// For `STORY_AUTOMATOR_FILE`, relative to the tree's root or absolute.
    pub file: Option<Utf8PathBuf>,
    /// Where the file describes other items too, the words that tell an audit which part counts.
    #[serde(default)]
    pub part: Option<String>,
}

/// A skill that a prompt calls. Each agent has its own way to load one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkillCall {
    /// Its names in different releases, the best first.
    pub names: Vec<String>,
    /// What follows its name.
    pub arguments: String,
    /// The prompt is whole without it, so an agent that cannot use it gets the prompt alone.
    #[serde(default)]
    pub is_optional: bool,
    /// The program without which an optional skill cannot be used.
    #[serde(default)]
    pub program: Option<String>,
}

/// What an agent is asked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Brief {
    /// What it works on.
    pub subject: Subject,
    /// The skill to load before the prompt.
    pub skill: Option<SkillCall>,
    /// The step's own words. The engine adds the user's instructions, what was wrong last time, a
    /// person's note, and how to ask a question.
    pub prompt: String,
    /// What the engine adds to the prompt: the checks and hooks, and for a review, what it noticed.
    #[serde(default)]
    pub facts: String,
    /// Variables that the agent gets on top of the user's.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// Whether the agent must be able to commit.
    pub commits: bool,
    /// What the proof must know of the time before the attempt. It is saved before the launch.
    pub before: Value,
}

/// How an attempt ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct End<'a> {
    /// The [`Brief::before`].
    pub before: &'a Value,
    /// The agent exited with 0 and its stream reported success. This alone proves nothing.
    pub clean: bool,
    /// Its final words.
    pub report: &'a str,
    /// The question that those end with.
    pub question: Option<&'a str>,
    /// A private folder of this attempt, for a copy of anything that the proof must overwrite.
    pub folder: &'a Utf8Path,
    /// Tells the user something, whatever the verdict.
    pub(crate) remarks: &'a RefCell<Vec<String>>,
    /// Shared with each clone.
    findings: Rc<RefCell<Option<Vec<ItemFinding>>>>,
}

impl<'a> End<'a> {
    /// An end without a question. What the proof has to tell the user is added to `remarks`.
    pub fn new(
        before: &'a Value,
        clean: bool,
        report: &'a str,
        folder: &'a Utf8Path,
        remarks: &'a RefCell<Vec<String>>,
    ) -> Self {
        Self { before, clean, report, question: None, folder, remarks, findings: Rc::default() }
    }

    /// Tells the user something, whatever the verdict.
    pub fn remark(&self, message: String) {
        self.remarks.borrow_mut().push(message);
    }

    /// Names all that the item's files now leave for people, for the report, whatever the verdict.
    pub fn leave(&self, findings: Vec<ItemFinding>) {
        self.findings.replace(Some(findings));
    }

    /// What was last [left](Self::leave), if anything was.
    pub fn findings(&self) -> Option<Vec<ItemFinding>> {
        self.findings.borrow().clone()
    }
}

impl Subject {
    /// Pairs a name with a file.
    pub fn new(name: impl Into<String>, file: Option<Utf8PathBuf>) -> Self {
        Self { name: name.into(), file, part: None }
    }
}

impl SkillCall {
    /// Pairs a skill's names with its arguments.
    pub fn new(names: Vec<String>, arguments: String) -> Self {
        Self { names, arguments, is_optional: false, program: None }
    }
}

impl Brief {
    /// A prompt that needs no skill and no commit.
    pub fn new(subject: Subject, prompt: impl Into<String>) -> Self {
        Self { subject, prompt: prompt.into(), ..Self::default() }
    }
}
