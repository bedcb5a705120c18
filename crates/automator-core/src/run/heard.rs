//! The sum of what agents and people have said about one item.

use crate::{FindingKind, ItemFinding, ItemId, Said};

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

/// A person's note on an item that is tried again, or that is to be changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answered {
    /// The item.
    pub item: ItemId,
    /// Why it was set aside; `None` if it had landed.
    pub reason: Option<String>,
    /// What they said.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Summary {
    text: String,
    has_landed: bool,
}

impl Heard {
    /// What its agents say that they did, in order.
    pub fn summaries(&self) -> impl Iterator<Item = &str> {
        self.summaries.iter().map(|summary| summary.text.as_str())
    }

    /// Those of the [summaries](Self::summaries) that are about work which has not landed.
    pub fn new_summaries(&self) -> impl Iterator<Item = &str> {
        let new = self.summaries.iter().filter(|summary| !summary.has_landed);
        new.map(|summary| summary.text.as_str())
    }

    /// The jobs that its agents named, and those that only its files do.
    pub fn jobs(&self) -> Vec<&str> {
        let written = self.findings.iter().filter(|it| it.kind == FindingKind::ForAPerson);
        let is_one_of_each = self.for_a_person.len() == 1 && written.clone().count() == 1;
        let is_named = |job: &str| {
            self.for_a_person.iter().any(|named| is_one_job(named, job, is_one_of_each))
        };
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

    pub(super) fn note_landing(&mut self) {
        self.summaries.iter_mut().for_each(|summary| summary.has_landed = true);
    }

    pub(super) fn take(&mut self, said: &Said) {
        let news = self.news_in(said.clone());
        // A retry goes on from the work so far, so the earlier summaries still describe that work.
        if let Some(text) = news.summary
            && self.new_summaries().all(|old| old != text)
        {
            self.summaries.push(Summary { text, has_landed: false });
        }
        self.assumed.extend(news.assumed);
        self.for_a_person.extend(news.for_a_person);
        self.questions.extend(news.question);
        self.already_done = news.already_done;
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
/// Where an item has one of each, a word in common is enough; without one, they are two jobs.
fn is_one_job(named: &str, written: &str, is_one_of_each: bool) -> bool {
    if let (Some(one), Some(other)) = (task_id(named), task_id(written)) {
        return one == other;
    }
    let label = written.rsplit_once(" (").map_or(written, |(label, _)| label);
    let is_within = |part: &str, whole: &str| {
        let whole = words(whole);
        words(part).iter().all(|word| whole.contains(word))
    };
    let is_shared = |word: &String| word.chars().count() > 3 && is_within(word, written);
    is_within(named, written)
        || is_within(label, named)
        || (is_one_of_each && words(named).iter().any(is_shared))
}

/// A job's first word, if it is an id such as `T002` or `2.3`.
fn task_id(job: &str) -> Option<String> {
    let is_id = |word: &String| {
        word.ends_with(|c: char| c.is_ascii_digit()) && word.contains(|c: char| !c.is_ascii_digit())
    };
    words(job).into_iter().next().filter(is_id)
}

#[cfg(test)]
mod tests {
    use super::{FindingKind, Heard, ItemFinding, Said};

    #[test]
    fn a_job_in_a_box_and_in_a_closing_line_is_listed_once() {
        let count = |named: &[&str], written: &str| {
            let for_a_person = named.iter().map(ToString::to_string).collect();
            let findings = vec![ItemFinding::new(FindingKind::ForAPerson, written)];
            Heard { for_a_person, findings, ..Heard::default() }.jobs().len()
        };
        assert_eq!(count(&["T002: have it signed.", "Buy a domain."], "T002 Get approval"), 2);
        assert_eq!(count(&["Have the director sign off."], "T002 Ask the finance director"), 1);
        assert_eq!(count(&["T001 Ask the director"], "T002 Ask the director"), 2);
        assert_eq!(count(&["Buy the domain."], "Ask the director"), 2);
    }

    #[test]
    fn a_retry_adds_its_summary() {
        let mut heard = Heard::default();
        for text in ["Built the cart.", "Ticked the task.", "Ticked the task."] {
            heard.take(&Said { summary: Some(text.to_owned()), ..Said::default() });
        }
        assert_eq!(Vec::from_iter(heard.summaries()), ["Built the cart.", "Ticked the task."]);
    }
}
