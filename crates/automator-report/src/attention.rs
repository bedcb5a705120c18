//! What a person must do or should look at, gathered from all items into groups.

use automator_core::{FindingKind, ItemFinding};
use automator_orchestrator::{ItemReport, Report};

/// Lines of one sort.
pub struct Group {
    pub title: &'static str,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// The items that it is about, if any.
    pub id: String,
    /// A finding's severity.
    pub grade: Option<&'static str>,
    pub text: String,
}

impl Entry {
    fn new(id: &str, text: &str) -> Self {
        Self { id: id.to_owned(), grade: None, text: text.to_owned() }
    }

    /// The text after its grade.
    pub fn words(&self) -> String {
        self.grade.map(|grade| format!("{grade}: ")).unwrap_or_default() + &self.text
    }
}

/// What waits for the user, beside the items that were set aside.
pub fn needs(report: &Report) -> Vec<Group> {
    let unmerged = report.unmerged_branch.iter();
    let merge = unmerged.map(|branch| format!("The work on {branch} is not in your branch yet"));
    let installs = report.installs.iter().map(|command| format!("It needs: {command}"));
    let checkout = merge.chain(installs).map(|text| Entry::new("", &text)).collect();
    groups([
        ("Questions that the work went past", each(report, |item| item.questions.clone())),
        ("Jobs for a person", each(report, |item| item.for_a_person.clone())),
        ("Your checkout", checkout),
    ])
}

/// What may be wrong although it landed, the worst first.
pub fn looks(report: &Report) -> Vec<Group> {
    let changed = |item: &ItemReport| {
        let has_own_group = |line| item.left_out.contains(line) || item.flaky.contains(line);
        item.noticed.iter().filter(|line| !has_own_group(*line)).cloned().collect()
    };
    let rejections = |item: &ItemReport| {
        let rejected = item.verdict.iter().filter(|verdict| verdict.starts_with("reject"));
        rejected.map(|verdict| format!("its verdict is: {verdict}")).collect()
    };
    let accepted = |item: &ItemReport| {
        let reasons = item.accepted_despite.iter().map(|reason| reason.replace('\n', " "));
        reasons.map(|reason| format!("you accepted it with this left open: {reason}")).collect()
    };
    let is_unchecked = |item: &ItemReport| item.checks.as_ref().is_some_and(Vec::is_empty);
    let proves_nothing = |item: &ItemReport| item.tests_fail_without_it == Some(false);
    let weak = [
        all_where(report, proves_nothing, "its tests also pass without its other changes"),
        all_where(report, is_unchecked, "unchecked: no test command covered it"),
    ];
    groups([
        ("Accepted by you", each(report, accepted)),
        ("Assumed", each(report, |item| item.assumed.clone())),
        ("Rejected by a retrospective", each(report, rejections)),
        ("Open findings", findings(report, FindingKind::Review)),
        ("Risks", findings(report, FindingKind::Risk)),
        ("Changes to old tests and earlier work", each(report, changed)),
        (
            "Built on work that was skipped",
            each(report, |item| item.outdated_work().into_iter().collect()),
        ),
        ("Files left out", each(report, |item| item.left_out.clone())),
        ("Flaky checks", each(report, |item| item.flaky.clone())),
        ("Not proven by tests", weak.into_iter().flatten().collect()),
        ("Other remarks", each(report, ItemReport::other_remarks)),
        ("Your answers", each(report, |item| item.answers.clone())),
    ])
}

/// What a retrospective says to do.
pub fn action_items(item: &ItemReport) -> Vec<String> {
    let actions = item.findings.iter().filter(|it| it.kind == FindingKind::ActionItem);
    actions.map(ItemFinding::to_string).collect()
}

fn groups<const N: usize>(all: [(&'static str, Vec<Entry>); N]) -> Vec<Group> {
    let filled = all.into_iter().filter(|(_, entries)| !entries.is_empty());
    filled.map(|(title, entries)| Group { title, entries }).collect()
}

fn each(report: &Report, lines: impl Fn(&ItemReport) -> Vec<String>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for item in &report.items {
        entries.extend(lines(item).iter().map(|text| Entry::new(&item.id, text)));
    }
    entries
}

/// One line for all such items, since it is often every item of a run.
fn all_where(report: &Report, holds: impl Fn(&ItemReport) -> bool, text: &str) -> Option<Entry> {
    let items = report.items.iter().filter(|item| !item.extra && holds(item));
    let ids: Vec<&str> = items.map(|item| item.id.as_str()).collect();
    (!ids.is_empty()).then(|| Entry::new(&ids.join(", "), text))
}

/// By severity. One without a grade may be bad, so it stands before the low ones.
fn findings(report: &Report, kind: FindingKind) -> Vec<Entry> {
    let mut all = Vec::new();
    for item in &report.items {
        all.extend(item.findings.iter().filter(|it| it.kind == kind).map(|it| (&item.id, it)));
    }
    let rank = |it: &ItemFinding| it.severity.unwrap_or(automator_core::FindingSeverity::Medium);
    all.sort_by_key(|(_, finding)| std::cmp::Reverse((rank(finding), finding.severity)));
    let entry = |(id, finding): (&String, &ItemFinding)| Entry {
        grade: finding.severity.map(|severity| severity.as_str()),
        ..Entry::new(id, &finding.with_place())
    };
    all.into_iter().map(entry).collect()
}
