//! What agents leave for people in the files that they write: findings, risks, action items and
//! jobs. None of it decides anything, so any text can be read, and a doubtful line is taken.

mod entries;
mod grade;

use automator_core::{FindingKind, FindingSeverity, ItemFinding};
use automator_text::markdown::{Document, frontmatter};
use automator_text::one_line;
use automator_text::yaml::{self, Entry};

use self::entries::{bullet, indent, is_titled, under, with_wrapped};
use self::grade::graded;
use crate::boxes::deferral;

const REVIEW_TITLES: [&str; 3] = ["senior developer review", "review", "code review"];
const RISK_TITLES: [&str; 3] = ["residual risk", "remaining risk", "known risk"];

/// In a story's file, a spec or a ticket's plan: the findings in its frontmatter's `deferred`, the
/// boxes that a review left open or that are left to a person, and the residual risks.
pub fn in_story(text: &str) -> Vec<ItemFinding> {
    let header = yaml::scan_within(text, frontmatter(text).map_or(0..0, |it| it.yaml));
    let lists = header.iter().filter(|entry| entry.key.eq_ignore_ascii_case("deferred"));
    let mut found: Vec<_> = lists.flat_map(|list| listed(text, list)).collect();
    let document = document(text);
    found.extend(in_lines(&document));
    found.extend(graded_under(&document, &RISK_TITLES, FindingKind::Risk));
    distinct(found)
}

/// The open boxes that are marked `(deferred: reason)`, in any list of work.
pub fn jobs_in(text: &str) -> Vec<ItemFinding> {
    let mut found = in_lines(&document(text));
    found.retain(|finding| finding.kind == FindingKind::ForAPerson);
    distinct(found)
}

/// The job in the label of a box that is marked `(deferred: reason)`.
pub fn job(label: &str) -> ItemFinding {
    graded(FindingKind::ForAPerson, label)
}

/// The issues that a review lists under `Issues Found`.
pub fn in_review(text: &str) -> Vec<ItemFinding> {
    distinct(graded_under(&document(text), &["issues"], FindingKind::Review))
}

/// A retrospective's action items, and its open questions, which only a person can answer.
pub fn in_retrospective(text: &str) -> Vec<ItemFinding> {
    let document = document(text);
    let mut found = graded_under(&document, &["action item"], FindingKind::ActionItem);
    let question = |words: &String| job(&format!("Answer this open question: {words}"));
    found.extend(under(&document, &["open question"]).iter().map(question));
    distinct(found)
}

/// The entries of `deferred-work.md` whose `source_spec` is the file of this name.
pub fn in_deferred_work(text: &str, spec_name: &str) -> Vec<ItemFinding> {
    let mut found = Vec::new();
    for block in text.split("- source_spec:").skip(1) {
        let source = block.lines().next().unwrap_or_default().trim().trim_matches(['`', '"', '\'']);
        if source.rsplit('/').next() == Some(spec_name) {
            let lines = || block.lines().skip(1).take_while(|line| indent(line) > 0);
            found.extend(from_fields(|key| {
                let value =
                    lines().find_map(|line| line.trim().strip_prefix(key)?.strip_prefix(':'));
                value.map(str::to_owned)
            }));
        }
    }
    distinct(found)
}

/// A fence that is never closed must not hide what follows it.
fn document(text: &str) -> Document<'_> {
    let document = Document::parse(text);
    if document.stray_mark().is_some() { Document::with_nothing_hidden(text) } else { document }
}

fn graded_under(document: &Document<'_>, titles: &[&str], kind: FindingKind) -> Vec<ItemFinding> {
    under(document, titles).iter().map(|words| graded(kind, words)).collect()
}

fn distinct(found: Vec<ItemFinding>) -> Vec<ItemFinding> {
    let mut seen = std::collections::HashSet::new();
    found.into_iter().filter(|it| !it.text.is_empty() && seen.insert(it.text.clone())).collect()
}

/// Models write these items, so invalid YAML falls back to the scanner's reading.
fn listed(text: &str, list: &Entry) -> Vec<ItemFinding> {
    let plain = |words: &str| Some(graded(FindingKind::Review, words));
    if let Ok(Some(yaml::Value::List(items))) = list.value(text) {
        let finding = |item: &yaml::Value| {
            let first = || item.as_map()?.first()?.1.as_str();
            from_fields(|key| Some(item.get(key)?.as_str()?.to_owned()))
                .or_else(|| plain(item.as_str().or_else(first)?))
        };
        return items.iter().filter_map(finding).collect();
    }
    let finding = |item: &Entry| {
        from_fields(|key| item.children.iter().find(|child| child.key == key)?.scalar(text))
            .or_else(|| plain(item.raw(text)))
    };
    list.items.iter().filter_map(finding).collect()
}

fn from_fields(field: impl Fn(&str) -> Option<String>) -> Option<ItemFinding> {
    let mut finding = graded(FindingKind::Review, &field("summary")?);
    let grade = field("severity").unwrap_or_default();
    let severity = grade.split(|c: char| !c.is_alphabetic()).find_map(FindingSeverity::from_word);
    finding.severity = severity.or(finding.severity);
    let place = field("location").map(|place| one_line(&place)).filter(|place| !place.is_empty());
    finding.place = place.or(finding.place);
    Some(finding)
}

/// A review's tag counts wherever it stands, and an open box counts anywhere in a review's section.
fn in_lines(document: &Document<'_>) -> Vec<ItemFinding> {
    let mut reviews = document.headings();
    reviews.retain(|heading| heading.level > 1 && is_titled(heading.title, &REVIEW_TITLES));
    reviews.dedup_by(|inner, outer| inner.section.end <= outer.section.end);
    let (lines, boxes) = (document.lines(), document.checkboxes());
    let (mut found, mut parent) = (Vec::new(), None);
    for (at, line) in lines.iter().enumerate() {
        let Some(words) = bullet(line.text) else { continue };
        // What is nested under a finding is a part of it.
        parent = parent.filter(|parent| indent(line.text) > *parent);
        let checkbox = boxes.binary_search_by_key(&line.start, |it| it.range.start).ok();
        let checkbox = checkbox.map(|index| &boxes[index]);
        let label = with_wrapped(checkbox.map_or(words, |it| it.label), &lines[at + 1..]);
        let tags = label.trim_start_matches(['*', '_', '`']).to_ascii_lowercase();
        let is_tagged = tags.starts_with("[review]") || tags.starts_with("[ai-review]");
        let review = reviews.get(reviews.partition_point(|it| it.section.end <= line.start));
        let is_in_review = review.is_some_and(|it| it.section.contains(&line.start));
        let kind = match checkbox.map(|it| it.checked) {
            _ if parent.is_some() => continue,
            // BMAD's own review ticks a finding that it puts off.
            Some(true) if tags.starts_with("[review][defer]") => FindingKind::Review,
            None if is_tagged => FindingKind::Review,
            Some(false) if is_tagged || tags.contains("[ai-review]") => FindingKind::Review,
            Some(false) if deferral(&label).is_some() => FindingKind::ForAPerson,
            Some(false) if is_in_review => FindingKind::Review,
            _ => continue,
        };
        parent = Some(indent(line.text));
        found.push(graded(kind, &label));
    }
    found
}
