//! The sum of what agents and people have said about one item.

use super::{Phase, Run};
use crate::{Answer, Event, FindingKind, ItemFinding, ItemId, Outcome, Said, StepName};

/// So many of the latest answers fit a prompt.
const MOST_ANSWERS: usize = 30;

/// What has been said about an item in all its turns. No text is in a list twice.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Heard {
    summaries: Vec<Summary>,
    /// The choices that its agents made where it left one open.
    pub assumed: Vec<String>,
    /// The jobs that its agents left to a person.
    pub for_a_person: Vec<String>,
    /// The questions past which the work went on.
    pub questions: Vec<String>,
    /// Why its last agent thinks that there is nothing to do.
    pub already_done: Option<String>,
    /// What its files leave for people.
    pub findings: Vec<ItemFinding>,
    /// What people had answered about other items when its last attempt began.
    pub other_answers: Vec<Answered>,
}

/// A person's note on an item that was set aside and is tried again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answered {
    /// The item.
    pub item: ItemId,
    /// Why it was set aside.
    pub reason: String,
    /// What they said.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Summary {
    step: StepName,
    text: String,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// The next attempt at its step may replace it.
    Unproven,
    Proven,
    /// It is in a commit.
    Landed,
}

impl Heard {
    /// What its agents say that they did, in order.
    pub fn summaries(&self) -> impl Iterator<Item = &str> {
        self.summaries.iter().map(|summary| summary.text.as_str())
    }

    /// Those of the [summaries](Self::summaries) that are about work which has not landed.
    pub fn new_summaries(&self) -> impl Iterator<Item = &str> {
        let new = self.summaries.iter().filter(|summary| summary.stage != Stage::Landed);
        new.map(|summary| summary.text.as_str())
    }

    /// The jobs that its agents named, and those that only its files do.
    pub fn jobs(&self) -> Vec<&str> {
        let is_named = |job: &str| self.for_a_person.iter().any(|named| is_one_job(named, job));
        let written = self.findings.iter().filter(|it| it.kind == FindingKind::ForAPerson);
        let written = written.map(|finding| finding.text.as_str()).filter(|job| !is_named(job));
        self.for_a_person.iter().map(String::as_str).chain(written).collect()
    }

    /// `said` without the assumptions, jobs and question that have been heard.
    pub fn news_in(&self, mut said: Said) -> Said {
        said.assumed.retain(|text| !holds(&self.assumed, text));
        said.for_a_person.retain(|text| !holds(&self.for_a_person, text));
        said.question.take_if(|text| holds(&self.questions, text));
        said
    }

    fn advance(&mut self, stage: Stage) {
        self.summaries.iter_mut().for_each(|summary| summary.stage = summary.stage.max(stage));
    }

    fn take(&mut self, step: &StepName, said: &Said) {
        let news = self.news_in(said.clone());
        if let Some(text) = news.summary {
            self.summaries.retain(|old| old.step != *step || old.stage != Stage::Unproven);
            if self.new_summaries().all(|old| old != text) {
                self.summaries.push(Summary { step: step.clone(), text, stage: Stage::Unproven });
            }
        }
        self.assumed.extend(news.assumed);
        self.for_a_person.extend(news.for_a_person);
        self.questions.extend(news.question);
        self.already_done = news.already_done;
    }
}

impl Run {
    /// Takes in what an event says, before the event changes its item's phase.
    pub(super) fn hear(&mut self, event: &Event) {
        let Some(state) = event.item().and_then(|item| self.items.get_mut(item)) else { return };
        let heard = &mut state.heard;
        match event {
            Event::AgentSaid { step, said, .. } => heard.take(step, said),
            Event::FindingsLeft { findings, .. } => heard.findings.clone_from(findings),
            Event::AttemptEnded { outcome: Outcome::Proven(_), .. } => heard.advance(Stage::Proven),
            Event::ItemDone { .. } => heard.advance(Stage::Landed),
            Event::AttemptStarted { item, .. } => {
                let latest = &self.answers[self.answers.len().saturating_sub(MOST_ANSWERS)..];
                heard.other_answers =
                    latest.iter().filter(|it| it.item != *item).cloned().collect();
                heard.already_done = None;
            }
            Event::Decided { item, answer: Answer::Retry, note: Some(note) } => {
                let Phase::Aside { reason, .. } = &state.phase else { return };
                heard.questions.retain(|question| !reason.contains(question));
                let (item, reason, note) = (item.clone(), reason.clone(), note.clone());
                self.answers.push(Answered { item, reason, note });
            }
            _ => {}
        }
    }
}

fn words(text: &str) -> Vec<String> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c| "*`.,;:()".contains(c)));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn holds(texts: &[String], text: &str) -> bool {
    texts.iter().any(|old| words(old) == words(text))
}

/// A box and a closing line rarely agree to the letter, and a box adds its reason in brackets.
fn is_one_job(named: &str, written: &str) -> bool {
    let label = written.rsplit_once(" (").map_or(written, |(label, _)| label);
    let is_within = |part: &str, whole: &str| {
        let whole = words(whole);
        words(part).iter().all(|word| whole.contains(word))
    };
    is_within(named, written) || is_within(label, named)
}
