//! Figures and short facts, as every form of the report gives them.

pub use automator_orchestrator::tokens;
use automator_orchestrator::{
    Changes, Condition, ItemReport, Report, Standing, StepReport, Usage, duration, spend,
};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub fn time(seconds: f64) -> String {
    if seconds < 0.5 { "<1s".to_owned() } else { duration(seconds.round() as i64) }
}

/// Unknown is never shown as zero.
pub fn cost(usage: &Usage) -> String {
    spend(usage).unwrap_or_default()
}

pub fn clock(time: Timestamp, zone: &TimeZone, format: &str) -> String {
    time.to_zoned_datetime(zone.clone()).strftime(format).to_string()
}

pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub fn lines(changes: Changes) -> String {
    format!("+{} −{}", changes.added, changes.removed)
}

pub fn step_name(step: &StepReport) -> String {
    if step.attempts > 1 { format!("{} ×{}", step.step, step.attempts) } else { step.step.clone() }
}

/// What the run's items are called.
pub fn noun(report: &Report) -> &'static str {
    match report.kind.as_str() {
        "tasks" => "tasks",
        "checklists" => "groups",
        "tickets" => "tickets",
        "flow" => "steps",
        _ => "stories",
    }
}

pub fn title(report: &Report) -> String {
    match report.title.as_str() {
        title if title.is_empty() || title == report.project => report.project.clone(),
        title => format!("{}: {title}", report.project),
    }
}

/// Such as `3 of 5 stories done, 1 set aside`.
pub fn tally(report: &Report) -> String {
    let done = report.count(Standing::Done);
    let mut text = format!("{done} of {} {} done", report.total(), noun(report));
    for (standing, word) in [(Standing::SetAside, "set aside"), (Standing::Skipped, "skipped")] {
        if let count @ 1.. = report.count(standing) {
            text += &format!(", {count} {word}");
        }
    }
    if let held @ 1.. = report.items.iter().filter(|item| item.is_held_for_a_person()).count() {
        text += &format!(", {held} more held for you");
    }
    text
}

pub fn period(report: &Report, zone: &TimeZone) -> Option<String> {
    let (from, to) = (report.started_at?, report.as_of?);
    let is_one_day = clock(from, zone, "%F") == clock(to, zone, "%F");
    let end = clock(to, zone, if is_one_day { "%H:%M %Z" } else { "%F %H:%M %Z" });
    Some(format!("{} to {end}", clock(from, zone, "%F %H:%M")))
}

/// Says so if the total is less than was spent.
pub fn cost_gap(report: &Report) -> Option<String> {
    let gap = report.launches_without_cost;
    (gap > 0 && report.usage.cost_usd.is_some())
        .then(|| format!("{} gave no cost", count(gap, "launch", "launches")))
}

/// What a reader must know before trusting the rest.
pub fn cautions(report: &Report, zone: &TimeZone) -> Vec<String> {
    let mut cautions: Vec<String> = report.reason.iter().cloned().collect();
    if !report.has_journal {
        let text = "Only the state document tells of this run, so there are no proofs or costs.";
        cautions.push(text.to_owned());
    } else if report.condition == Condition::Ownerless {
        cautions.push("The process that owned this run has gone.".to_owned());
    }
    cautions.extend(report.waits.iter().map(|wait| {
        let until = wait.until.map_or("a resume".into(), |time| clock(time, zone, "%F %H:%M %Z"));
        format!("{} waits until {until}: {}", wait.agent, wait.reason)
    }));
    cautions.extend(report.branch.iter().map(|branch| match &report.pull_request {
        Some(url) => format!("The work is on the branch {branch}, whose pull request is {url}"),
        None => format!("The work is on the branch {branch}."),
    }));
    if !report.added.is_empty() {
        let items = automator_orchestrator::listed(&report.added);
        cautions.push(format!("Added since the run began, and not in it: {items}"));
    }
    if !report.uncommitted.is_empty() {
        let paths = automator_orchestrator::listed(&report.uncommitted);
        cautions.push(format!("Your uncommitted files are in no item's commit: {paths}"));
    }
    cautions
}

/// The commit of each time that an item landed.
pub fn commits(item: &ItemReport) -> Option<String> {
    Some(item.landings().join(", ")).filter(|commits| !commits.is_empty())
}

/// A retrospective's verdict, or why it has none.
pub fn verdict(item: &ItemReport) -> String {
    match (&item.verdict, &item.reason) {
        (Some(verdict), _) => verdict.clone(),
        (None, Some(reason)) => format!("not held: {reason}"),
        (None, None) => "no verdict".to_owned(),
    }
}

/// The items, by the section that shows them.
#[derive(Default)]
pub struct Sections<'a> {
    pub questions: Vec<&'a ItemReport>,
    pub done: Vec<&'a ItemReport>,
    pub skipped: Vec<&'a ItemReport>,
    pub retrospectives: Vec<&'a ItemReport>,
    pub left: Vec<&'a ItemReport>,
}

impl<'a> Sections<'a> {
    pub fn of(report: &'a Report) -> Self {
        let mut sections = Self::default();
        for item in &report.items {
            match item.standing {
                // It is among the things that need the user.
                _ if item.is_held_for_a_person() => {}
                Standing::SetAside => sections.questions.push(item),
                Standing::Done | Standing::Skipped if item.extra => {
                    sections.retrospectives.push(item);
                }
                Standing::Done => sections.done.push(item),
                Standing::Skipped => sections.skipped.push(item),
                Standing::Waiting | Standing::Held if item.extra => {}
                _ => sections.left.push(item),
            }
        }
        sections
    }
}
