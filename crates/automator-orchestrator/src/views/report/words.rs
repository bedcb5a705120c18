//! The words for a report's facts, the same in every display.

use automator_core::{ItemFinding, Usage};

use super::{Condition, ItemReport, Release, Report, Standing};
use crate::record::describe::dollars;
use crate::views::status::Forecast;

/// A length of time, such as `45s`, `3m 05s` or `2h 10m`.
pub fn duration(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ 0..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {:02}m", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Each count of tokens that is known, such as `tokens: 900 in, 40 out`.
pub fn tokens(usage: &Usage) -> Option<String> {
    let cached = usage.cached_tokens.filter(|count| *count > 0);
    let kinds = [(usage.input_tokens, "in"), (usage.output_tokens, "out"), (cached, "cached")];
    let known: Vec<_> =
        kinds.iter().filter_map(|(count, kind)| Some(format!("{} {kind}", (*count)?))).collect();
    (!known.is_empty()).then(|| format!("tokens: {}", known.join(", ")))
}

/// The cost, or else the tokens, such as `12k tok`. `None` if the agent reported neither.
pub fn spend(usage: &Usage) -> Option<String> {
    let tokens = |count: u64| match count {
        0..10_000 => format!("{count} tok"),
        10_000..1_000_000 => format!("{}k tok", count / 1000),
        _ => format!("{:.1}M tok", count as f64 / 1e6),
    };
    usage.cost_usd.map(dollars).or_else(|| usage.tokens().map(tokens))
}

/// A finding among an item's remarks.
pub(crate) fn finding_line(finding: &ItemFinding) -> String {
    format!("{}: {finding}", finding.kind.words())
}

impl Condition {
    /// For people.
    pub fn words(self) -> &'static str {
        match self {
            Self::Running => "Running",
            Self::Stopping => "Stopping",
            Self::Paused => "Paused",
            Self::Ownerless => "Interrupted",
            Self::Complete => "Complete",
            Self::Aborted => "Aborted",
        }
    }

    /// Whether a process owns the run.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Stopping)
    }
}

impl Forecast {
    /// Such as `4 left, about 1h 10m and $6.20`.
    pub fn words(&self) -> String {
        let cost = self.cost_usd.map(|cost| format!(" and {}", dollars(cost))).unwrap_or_default();
        format!("{} left, about {}{cost}", self.items, duration(self.seconds))
    }
}

impl Release {
    /// Such as `was released from 1.2, and needs only 1.1: it only reads the cart`.
    pub fn words(&self) -> String {
        let needs = match &self.needs[..] {
            [] => "no other item".to_owned(),
            needs => format!("only {}", needs.join(", ")),
        };
        let why = self.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        format!("was released from {}, and needs {needs}{why}", self.from.join(", "))
    }
}

impl Report {
    /// How many items stand so, retrospectives aside.
    pub fn count(&self, standing: Standing) -> usize {
        self.items.iter().filter(|item| !item.extra && item.standing == standing).count()
    }

    /// How many items there are, retrospectives aside.
    pub fn total(&self) -> usize {
        self.items.iter().filter(|item| !item.extra).count()
    }

    /// The seconds from its start to [`Report::as_of`], pauses included.
    pub fn seconds(&self) -> Option<i64> {
        Some(self.as_of?.duration_since(self.started_at?).as_secs())
    }
}

impl ItemReport {
    /// Where it stands, such as `dev`, `dev on 1.1`, `after 1.2` or `set aside`.
    pub fn words(&self) -> String {
        match self.stands_on.last() {
            Some(below) => format!("{} on {below}", self.own_words()),
            None => self.own_words(),
        }
    }

    /// What a skip has made of the work that was built on the skipped item, if there was any.
    pub fn outdated_work(&self) -> Option<String> {
        let steps = Some(&self.steps_on_skipped).filter(|steps| !steps.is_empty())?;
        let names: Vec<_> = steps.iter().map(|step| step.step.as_str()).collect();
        let time = duration(steps.iter().map(|step| step.seconds).sum::<f64>().round() as i64);
        let mut usage = Usage::default();
        steps.iter().for_each(|step| usage += step.usage);
        let cost = spend(&usage).map(|cost| format!(", {cost}")).unwrap_or_default();
        Some(format!(
            "its {} ({time}{cost}) built on the code of {}, which was skipped; that work needs a new review without it",
            names.join(", "),
            self.built_on_skipped.join(", ")
        ))
    }

    fn own_words(&self) -> String {
        match (self.standing, &self.step, self.waits_for.first()) {
            (Standing::Running, Some(step), _) => step.clone(),
            (Standing::Begun, Some(step), _) => format!("at {step}"),
            (Standing::Running | Standing::Begun, None, _) => {
                self.written.as_deref().unwrap_or("begun").to_owned()
            }
            (Standing::Held, _, Some(item)) => format!("held by {item}"),
            (Standing::Waiting, _, Some(item)) => format!("after {item}"),
            (Standing::Held | Standing::Waiting, _, None) => "waiting".to_owned(),
            (Standing::SetAside, ..) => "set aside".to_owned(),
            (Standing::Skipped, ..) => "skipped".to_owned(),
            (Standing::Done, ..) => "done".to_owned(),
        }
    }

    /// Whether its backlog holds it until a person acts, so that its reason is that person's job.
    pub fn is_held_for_a_person(&self) -> bool {
        self.extra && self.reason.as_ref().is_some_and(|reason| self.for_a_person.contains(reason))
    }

    /// Whether it is neither done nor skipped.
    pub fn is_open(&self) -> bool {
        !matches!(self.standing, Standing::Done | Standing::Skipped)
    }

    /// The start of the id of its last commit.
    pub fn commit(&self) -> Option<&str> {
        short_end(self.commits.as_deref()?)
    }

    /// The same for each time that it landed, in order.
    pub fn landings(&self) -> Vec<&str> {
        self.ranges().filter_map(short_end).collect()
    }

    pub(crate) fn ranges(&self) -> impl Iterator<Item = &str> {
        self.earlier_commits.iter().chain(&self.commits).map(String::as_str)
    }

    /// The remarks that do not repeat one of its findings.
    pub fn other_remarks(&self) -> Vec<String> {
        let findings: Vec<String> = self.findings.iter().map(finding_line).collect();
        self.remarks.iter().filter(|remark| !findings.contains(remark)).cloned().collect()
    }
}

fn short_end(range: &str) -> Option<&str> {
    range.split_once("..")?.1.get(..8)
}
