//! The spec, or bare result file, in which the unattended build skill reports.

use automator_text::markdown::{Document, frontmatter};
use automator_text::yaml::{self, Value};
use automator_text::{Diagnostic, Text};
use camino::Utf8Path;

use super::disk;
use super::header::{Header, set_in_frontmatter};
use super::id::strip_word;
use super::status::leading_words;
use super::story_file::is_titled;

/// Words of the skill's blocking conditions. The first kind that matches counts.
const KINDS: [(BlockKind, &[&str]); 4] = [
    (
        BlockKind::BadCall,
        &[
            "blocked spec supplied",
            "already blocked",
            "stories.yaml",
            "no epic spec",
            "ambiguous story file",
            "unrecognized status",
            "missing spec_file",
            "spec file disappeared",
            "ticket not resolved",
            "plan supplied",
            "missing plan_file",
        ],
    ),
    (
        BlockKind::NeedsDecision,
        &[
            "unclear intent",
            "intent gap",
            "matrix ambiguity",
            "handoff conflicts",
            "continuity decision",
            "ready-for-development standard",
        ],
    ),
    (
        BlockKind::WorkFailed,
        &[
            "verification failed",
            "audit failed",
            "loop exceeded",
            "non-convergence",
            "finalization left",
        ],
    ),
    (
        BlockKind::Environment,
        &["no subagents", "metadata not writable", "dirty", "uncommitted", "not clean", "branch"],
    ),
];

/// What a spec says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spec {
    /// The frontmatter's status, in lower case. The skill continues by this one.
    pub status: Option<String>,
    /// The status in the last result section, which may be left from an earlier call.
    result_status: Option<String>,
    /// The text of that section.
    pub result: Option<String>,
    /// Why the skill stopped, if either status is `blocked`.
    pub block: Option<Block>,
    /// Whether the skill asks for one more review.
    pub followup_review_recommended: bool,
    /// One line for each finding that was put off.
    pub deferred: Vec<String>,
    /// The commit at which the skill last began to implement.
    pub baseline_revision: Option<String>,
}

/// Why the build skill stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// Its own words. They are empty if it gave none.
    pub condition: String,
    /// What kind of help it needs.
    pub kind: BlockKind,
}

/// The kinds of blocking condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlockKind {
    /// The machine or repository is not fit for the skill.
    Environment,
    /// A person must answer.
    NeedsDecision,
    /// The work was tried, and failed its checks or left files behind.
    WorkFailed,
    /// The skill was called with something that it cannot use.
    BadCall,
    /// Free text.
    Unknown,
}

impl Spec {
    /// Reads a spec or a result file.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::parse(disk::read(root, path)?.as_str()).map_err(|problem| problem.in_file(path))
    }

    /// Reads the text of one.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let (document, header) = (body(text), Header::of(text));
        document.merge_conflict().map_or(Ok(()), Err)?;
        let headings = document.headings();
        let section = headings.iter().rfind(|heading| is_titled(heading, "auto run result"));
        let section = section.map(|heading| heading.section.clone());
        // A bare result file has its fields under whatever title the model chose.
        let is_bare = headings.len() <= 1;
        let lines =
            document.lines_in(section.clone().unwrap_or(0..if is_bare { text.len() } else { 0 }));
        let lines: Vec<&str> = lines.iter().map(|line| line.text).collect();
        let status = header.status()?;
        let result_status = field(&lines, "status").map(|it| it[leading_words(it)].to_lowercase());
        let is_blocked =
            [&status, &result_status].iter().any(|it| it.as_deref() == Some("blocked"));
        let condition = field(&lines, "blocking condition").map(str::to_owned);
        let condition = condition.or(header.scalar("blocking_condition")?);
        // A ticket's plan has it here, written anew at each halt.
        let condition = header.scalar("blocked_reason")?.or(condition).unwrap_or_default();
        let followup = header.scalar("followup_review_recommended")?.map(Value::Text);
        Ok(Self {
            status,
            result_status,
            result: section.map(|section| text[section].trim().replace("\r\n", "\n")),
            block: is_blocked.then(|| Block::new(condition)),
            followup_review_recommended: followup.and_then(|it| it.as_bool()).unwrap_or(false),
            deferred: deferred(text, &header)?,
            baseline_revision: header.commit("baseline_revision")?,
        })
    }

    /// Whether the spec says `done` and nothing in it says `blocked`. The result section counts
    /// only where the frontmatter has no status, since it stays at `done` during a further review.
    pub fn is_done(&self) -> bool {
        let status = self.status.as_deref().or(self.result_status.as_deref());
        status == Some("done") && self.block.is_none()
    }

    /// Sets the commit since which a review takes all changes for this story's.
    pub fn set_baseline(root: &Utf8Path, path: &Utf8Path, commit: &str) -> Result<(), Diagnostic> {
        let meant = Self { baseline_revision: Some(commit.to_owned()), ..Self::read(root, path)? };
        let change = |text: &mut Text| {
            let header = frontmatter(text.as_str()).map_or(0..0, |found| found.yaml);
            yaml::set_within(text, header, &["baseline_revision"], commit)
        };
        disk::edit(root, path, change, |text| Self::parse(text).is_ok_and(|spec| spec == meant))
    }

    /// Sets the frontmatter's status, as for a retry. The result sections get it too, so that
    /// an old outcome is not taken for the next call's.
    pub fn set_status(root: &Utf8Path, path: &Utf8Path, word: &str) -> Result<(), Diagnostic> {
        let change = |text: &mut Text| {
            Self::parse(text.as_str())?;
            for range in result_statuses(text.as_str()).into_iter().rev() {
                text.replace(range, word);
            }
            set_in_frontmatter(text, word)
        };
        disk::edit(root, path, change, |text| {
            Self::parse(text).is_ok_and(|spec| spec.status == Some(word.to_lowercase()))
        })
    }
}

impl Block {
    fn new(condition: String) -> Self {
        let lower = condition.to_lowercase();
        // The fixed wording comes first, and an explanation after it may hold any other words.
        let first_hit = |(kind, phrases): &(BlockKind, &[&str])| {
            phrases.iter().filter_map(|phrase| lower.find(phrase)).min().map(|at| (at, *kind))
        };
        let hit = KINDS.iter().filter_map(first_hit).min_by_key(|(at, _)| *at);
        Self { kind: hit.map_or(BlockKind::Unknown, |(_, kind)| kind), condition }
    }
}

/// A stray fence must not hide that the skill was blocked.
fn body(text: &str) -> Document<'_> {
    let document = Document::parse(text);
    let is_titled_so = text.to_ascii_lowercase().contains("auto run result");
    let is_hidden = is_titled_so && document.stray_mark().is_some();
    if is_hidden { Document::with_nothing_hidden(text) } else { document }
}

/// The rest of a line that starts with `label:`.
fn after<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let rest = strip_word(line.trim_start_matches(|c: char| !c.is_alphanumeric()), label)?;
    rest.trim_start_matches(['*', '_', ' ', '\t']).strip_prefix([':', '：'])
}

/// A field's value, which may stand on the line below its label.
fn field<'a>(lines: &[&'a str], label: &str) -> Option<&'a str> {
    let (at, rest) = lines.iter().enumerate().find_map(|(at, it)| Some((at, after(it, label)?)))?;
    let values = std::iter::once(rest).chain(lines[at + 1..].iter().copied());
    values.map(|value| value.trim_matches(['*', '`', ' ', '\t'])).find(|value| !value.is_empty())
}

fn result_statuses(text: &str) -> Vec<std::ops::Range<usize>> {
    let document = body(text);
    let status_in = |section| {
        document.lines_in(section).iter().find_map(|line| {
            let rest = after(line.text, "status")?;
            let (start, words) = (line.end() - rest.len(), leading_words(rest));
            (!words.is_empty()).then_some(start + words.start..start + words.end)
        })
    };
    let results = document.headings().into_iter().filter(|it| is_titled(it, "auto run result"));
    let mut ranges: Vec<_> = results.filter_map(|heading| status_in(heading.section)).collect();
    ranges.dedup();
    ranges
}

/// Models write these items, so invalid YAML falls back to the scanner's reading.
fn deferred(text: &str, header: &Header) -> Result<Vec<String>, Diagnostic> {
    let Some(entry) = header.entry("deferred")? else { return Ok(Vec::new()) };
    let summaries: Vec<String> = match entry.value(text) {
        Ok(Some(Value::List(items))) => {
            let summary = |item: &Value| match item.get("summary").unwrap_or(item) {
                Value::Map(pairs) => {
                    pairs.first().and_then(|(_, it)| it.as_str()).map(str::to_owned)
                }
                other => other.as_str().map(str::to_owned),
            };
            items.iter().filter_map(summary).collect()
        }
        _ => {
            let summaries = entry.items.iter().map(|item| {
                let summary = item.children.iter().find(|child| child.key == "summary");
                summary.and_then(|it| it.scalar(text)).unwrap_or_else(|| item.raw(text).to_owned())
            });
            summaries.collect()
        }
    };
    Ok(summaries.iter().map(|summary| automator_text::one_line(summary)).collect())
}
