//! What a run has settled about its stories, and the words that all their prompts share.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::{Actor, Step, Tries, WhenSpent};
use automator_truth::bmad::{Config, GraphOptions};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Brief, Message, Prompts, Result, SkillCall, Subject};

/// The steps that a story goes through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pipeline {
    /// Create, dev, tests and review, each by its own agent.
    #[default]
    Classic,
    /// One unattended skill that plans, implements and reviews.
    Build,
}

/// Which stories a run holds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    /// In run order.
    pub range: Vec<String>,
    /// Those that were done when they joined the run. They earn their epic no retrospective.
    pub finished: BTreeSet<String>,
    /// Those that another tool finished and did not commit.
    pub uncommitted: BTreeSet<String>,
    /// The keys of those whose own files put them on the other pipeline than the run's.
    pub on_other_pipeline: BTreeSet<String>,
    /// How they depend on each other.
    pub graph: GraphOptions,
}

/// The policy, as far as it concerns stories.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The templates.
    pub prompts: Prompts,
    /// At each step, for each agent.
    pub attempts: u32,
    /// Reviews of one story.
    pub review_cycles: u32,
    /// Further reviews that the build skill may ask for.
    pub followup_reviews: u32,
    /// With `{{id}}`, `{{key}}` and `{{title}}`.
    pub commit_subject: String,
    /// By step, the skill that replaces the usual one.
    pub skills: BTreeMap<String, String>,
    /// By step, text for its prompt.
    pub extra_instructions: BTreeMap<String, String>,
    /// Pause once a story is planned.
    pub pause_after_plan: bool,
    /// Pause after each story.
    pub pause_after_story: bool,
    /// Pause after each epic.
    pub pause_after_epic: bool,
    /// The user's own tree. Any other is a lane. Without it, no tree is taken for one.
    pub checkout: Option<Utf8PathBuf>,
    /// The project's rules for code, if it has written them down.
    pub project_context: Option<Utf8PathBuf>,
}

/// How prompts and commits name a story or an epic.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub id: &'a str,
    pub key: &'a str,
    pub title: &'a str,
}

impl Settings {
    /// The names of the skill that a step needs, the best first.
    pub fn skill_names(&self, step: &str) -> Vec<String> {
        match self.skills.get(step) {
            Some(name) => vec![name.clone()],
            None => super::skill_names(step).iter().map(|name| (*name).to_owned()).collect(),
        }
    }

    pub(super) fn step(&self, name: &str) -> Step {
        Step::new(name, Actor::Agent, Tries::PerAgent(self.attempts), WhenSpent::SetAside)
    }

    /// Why the run pauses once this story has landed, if it does.
    pub(super) fn pause_after(&self, id: &str, is_asked_for: bool) -> Option<String> {
        (is_asked_for || self.pause_after_story).then(|| format!("checkpoint: story {id} is done"))
    }

    pub(super) fn message(&self, names: Names<'_>) -> Message {
        let values = json!({"id": names.id, "key": names.key, "title": names.title});
        Message {
            subject: crate::prompts::fill(&self.commit_subject, &values),
            body: format!("Story: {}", names.key),
        }
    }

    /// Fills a step's prompt. `values` adds to those that every step has.
    pub(super) fn brief(
        &self,
        step: &str,
        names: Names<'_>,
        config: &Config,
        subject: Subject,
        arguments: String,
        mut values: Value,
    ) -> Result<Brief> {
        values["story_id"] = names.id.into();
        values["story_key"] = names.key.into();
        values["story_prefix"] = names.id.replace('.', "-").into();
        values["title"] = names.title.into();
        values["label"] = step.into();
        values["story_file"] = subject.file.as_ref().map(ToString::to_string).into();
        values["project_context"] = json!(self.project_context);
        values["languages"] = languages(config).into();
        values["extra_instruction"] = self.extra_instructions.get(step).cloned().into();
        // The old tool's templates name the skill's files. The skill is loaded before the prompt.
        for line in ["skill", "workflow", "instructions", "checklist", "template"] {
            values[format!("{line}_line")] = Value::Null;
        }
        let skill = Some(self.skill_names(step)).filter(|names| !names.is_empty());
        let mut brief = Brief::new(subject, self.prompts.render(step, &values)?);
        brief.skill = skill.map(|names| SkillCall::new(names, arguments));
        Ok(brief)
    }
}

fn languages(config: &Config) -> String {
    format!(
        "Reply in {}, and write documents in {}. Keep status words, board keys and the `Status` and `Tasks` labels in English.",
        config.communication_language, config.document_output_language
    )
}
