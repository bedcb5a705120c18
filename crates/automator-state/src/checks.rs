//! What can be told from the document alone. Policy, sessions and the workflow's files need I/O.

use std::collections::HashSet;
use std::time::Duration;

use automator_text::Diagnostic;
use jiff::Timestamp;
use serde::Serialize;

use crate::outline::Section;
use crate::{Column, Lifecycle, Mark, ProgressRow, StateDocument, key};

/// More findings of one kind are counted instead of listed.
const LISTED: usize = 20;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Info,
    /// Stale or inconsistent, and a run can recover.
    Warning,
    /// Malformed.
    Critical,
}

/// The group that a finding belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Check {
    /// The frontmatter and the sections.
    Structure,
    /// The progress table and the log.
    Progress,
}

/// Something wrong with a state document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Its group.
    pub check: Check,
    /// How much it matters.
    pub severity: Severity,
    /// Its place, cause and next step.
    pub diagnostic: Diagnostic,
}

type Findings = Vec<(Severity, Diagnostic)>;

impl StateDocument {
    /// Checks structure and progress. A run in progress has stalled after `patience` without news.
    pub fn findings(&self, now: Timestamp, patience: Duration) -> Vec<Finding> {
        let structure =
            [self.syntax(), self.required_keys(), self.values(), self.missing_sections()];
        let (range, rows) = (self.story_range(), self.progress());
        let progress =
            [self.rows_against_range(&range, &rows), self.order(&rows), self.stall(now, patience)];
        let of = |check| move |(severity, diagnostic)| Finding { check, severity, diagnostic };
        let structure = structure.into_iter().flatten().map(of(Check::Structure));
        structure.chain(progress.into_iter().flatten().map(of(Check::Progress))).collect()
    }

    /// The old tool wrote emoji as pairs of escapes, which we read although YAML does not allow it.
    fn syntax(&self) -> Findings {
        let severity = |problem: &Diagnostic| {
            let line = problem.excerpt().unwrap_or_default();
            let is_free_text = [key::EPIC_NAME, key::CURRENT_STEP, key::CUSTOM_INSTRUCTIONS]
                .iter()
                .any(|key| line.starts_with(key) && self.scalar(key).is_some());
            let is_escape = problem.message().contains("escape");
            if is_free_text && is_escape { Severity::Warning } else { Severity::Critical }
        };
        let problems = self.problems().into_iter().map(|problem| (severity(&problem), problem));
        problems
            .chain(self.text().undecoded().map(|problem| (Severity::Warning, problem)))
            .collect()
    }

    fn required_keys(&self) -> Findings {
        let texts = [key::EPIC, key::EPIC_NAME, key::STATUS, key::LAST_UPDATED];
        let mut missing: Vec<_> =
            texts.into_iter().filter(|key| self.scalar(key).is_none()).collect();
        missing.extend(self.story_range().is_empty().then_some(key::STORY_RANGE));
        let has_agents = self.agent_config().as_object().is_some_and(|config| !config.is_empty());
        missing.extend((!has_agents && self.ai_command().is_none()).then_some(key::AGENT_CONFIG));
        let finding = |key| {
            let problem = self.at_key(key, format!("`{key}` is missing or empty"));
            (Severity::Critical, problem.with_hint("fill it in, or restore the file from git"))
        };
        missing.into_iter().map(finding).collect()
    }

    fn values(&self) -> Findings {
        let mut findings = Findings::new();
        let mut add = |severity, key, cause: String, hint: &str| {
            findings.push((severity, self.at_key(key, cause).with_hint(hint)));
        };
        let set_status = "set it with `story-automator edit --status PAUSED`";
        match (self.status(), self.lifecycle()) {
            (Some(status), None) => {
                let known = Lifecycle::ALL.map(Lifecycle::as_str).join(", ");
                add(
                    Severity::Critical,
                    key::STATUS,
                    format!("status `{status}` is none of {known}"),
                    set_status,
                );
            }
            (Some(status), Some(meant)) if status != meant.as_str() => {
                let cause = format!("status `{status}` is read as {meant}");
                add(Severity::Info, key::STATUS, cause, "nothing needs doing");
            }
            _ => {}
        }
        if let Some(time) = self.scalar(key::LAST_UPDATED).filter(|_| self.last_updated().is_none())
        {
            let cause = format!("`lastUpdated` is `{time}`, which is not a timestamp");
            add(Severity::Critical, key::LAST_UPDATED, cause, "write it like 2026-05-01T10:00:00Z");
        }
        if self.override_value(key::SKIP_AUTOMATE).is_some() && self.skip_automate().is_none() {
            let hint = "set it with `story-automator edit --skip-automate false`";
            add(
                Severity::Warning,
                key::OVERRIDES,
                "`skipAutomate` is neither true nor false".into(),
                hint,
            );
        }
        if self.override_value(key::MAX_PARALLEL).is_some() && self.max_parallel().is_none() {
            let hint = "set it with `story-automator edit --max-parallel 1`";
            add(
                Severity::Warning,
                key::OVERRIDES,
                "`maxParallel` is not a whole number above 0".into(),
                hint,
            );
        }
        findings
    }

    fn missing_sections(&self) -> Findings {
        let missing = Section::ALL.into_iter().filter(|section| self.section(*section).is_none());
        let finding = |section: Section| {
            let problem = Diagnostic::new(format!("the section `{}` is missing", section.title()));
            (
                Severity::Info,
                problem.at(self.as_str(), self.yaml.end).with_hint("it is added when needed"),
            )
        };
        missing.map(finding).collect()
    }

    fn rows_against_range(&self, range: &[String], rows: &[ProgressRow]) -> Findings {
        let offset_of = |key| self.entry(&[key]).map_or(0, |entry| entry.key_range.start);
        let (at_range, at_current) = (offset_of(key::STORY_RANGE), offset_of(key::CURRENT_STORY));
        let (mut in_range, mut in_table) = (HashSet::new(), HashSet::new());
        let mut faults = Vec::new();
        for story in range.iter().filter(|story| !in_range.insert(story.as_str())) {
            faults.push((at_range, format!("story {story} is in the range twice")));
        }
        for (story, offset) in rows.iter().map(|row| (row.story(), row.offset)) {
            if !in_table.insert(story) {
                faults.push((offset, format!("story {story} has two rows")));
            } else if !in_range.contains(story) {
                faults.push((offset, format!("story {story} has a row and is not in the range")));
            }
        }
        for story in range.iter().filter(|story| !in_table.contains(story.as_str())) {
            faults.push((at_range, format!("story {story} is in the range and has no row")));
        }
        if let Some(story) = self.current_story().filter(|story| !in_range.contains(story.as_str()))
        {
            faults.push((at_current, format!("the current story, {story}, is not in the range")));
        }
        self.warnings(faults, "set the range again with `story-automator edit --range`")
    }

    fn order(&self, rows: &[ProgressRow]) -> Findings {
        let is_complete = self.lifecycle() == Some(Lifecycle::Complete);
        let fault = |row: &ProgressRow| Some((row.offset, disorder(row, is_complete)?));
        let hint =
            "`story-automator resume` goes by the board and the story files, not by this row";
        self.warnings(rows.iter().filter_map(fault).collect(), hint)
    }

    fn stall(&self, now: Timestamp, patience: Duration) -> Findings {
        if self.lifecycle() != Some(Lifecycle::InProgress) {
            return Findings::new();
        }
        let latest = self.log().last().map(|entry| entry.time).max(self.last_updated());
        let is_stale = |time: &Timestamp| {
            Duration::try_from(now.duration_since(*time)).is_ok_and(|silence| silence > patience)
        };
        let finding = |time| {
            let cause = format!(
                "the run is in progress and has recorded nothing since {}",
                crate::timestamp(time)
            );
            let hint = "look with `story-automator status`, then `story-automator resume`";
            (Severity::Warning, self.at_key(key::LAST_UPDATED, cause).with_hint(hint))
        };
        latest.filter(is_stale).map(finding).into_iter().collect()
    }

    fn warnings(&self, mut faults: Vec<(usize, String)>, hint: &str) -> Findings {
        if let Some((offset, _)) = faults.get(LISTED + 1) {
            let rest = (*offset, format!("{} more findings like these", faults.len() - LISTED));
            faults.truncate(LISTED);
            faults.push(rest);
        }
        let warning = |(offset, cause): (usize, String)| {
            (Severity::Warning, Diagnostic::new(cause).at(self.as_str(), offset).with_hint(hint))
        };
        faults.into_iter().map(warning).collect()
    }
}

/// What is impossible about a row, if anything.
fn disorder(row: &ProgressRow, run_is_complete: bool) -> Option<String> {
    let (story, status) = (row.story(), row.cell(Column::Status));
    let mut columns = Column::STEPS.iter().copied().chain([Column::Status]);
    let open = columns.find(|column| row.mark(*column) == Mark::Open)?;
    if let Some(done) = columns.find(|column| row.mark(*column) == Mark::Done) {
        return Some(format!(
            "story {story}: `{}` is done, and `{}` is not",
            done.title(),
            open.title()
        ));
    }
    let is_unfinished =
        ["pending", "in-progress"].iter().any(|word| status.eq_ignore_ascii_case(word));
    (run_is_complete && is_unfinished)
        .then(|| format!("the run is complete, and story {story} is {status}"))
}
