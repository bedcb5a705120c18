//! A rough score of how hard a story is. It only chooses agents.

mod builtin;

use automator_text::{Diagnostic, json};
use camino::Utf8Path;
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::limits::{self, MAX_PATTERN_BYTES, MAX_PATTERN_DEPTH, MAX_PATTERNS};
use super::{Project, Story, disk};

const NEWEST_VERSION: u32 = 2;

/// How hard a story looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Level {
    /// By default, a score of up to 3.
    Low,
    /// By default, up to 7.
    Medium,
    /// Above that.
    High,
}

impl Level {
    /// The level as people read it, such as `Low`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "Low",
            Self::Medium => "Medium",
            Self::High => "High",
        }
    }
}

/// A story's score.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Complexity {
    /// The sum of the rules that apply. It may be negative.
    pub score: i64,
    /// The band that the score falls in.
    pub level: Level,
    /// The labels of those rules.
    pub reasons: Vec<String>,
}

/// The rules that give a score. The default is the built-in set, which matches whole words.
#[derive(Clone, Debug)]
pub struct ComplexityRules {
    thresholds: Thresholds,
    structure: Structure,
    /// A user's patterns replace the built-in themes and points for size.
    patterns: Option<Vec<(Rule, Regex)>>,
}

#[derive(Deserialize)]
struct RulesFile {
    #[serde(default)]
    version: serde_json::Value,
    #[serde(default)]
    thresholds: Thresholds,
    #[serde(default)]
    structural_rules: Structure,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
struct Thresholds {
    low_max: i64,
    medium_max: i64,
}

/// A zero turns its rule off.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Structure {
    ac_count_medium: usize,
    ac_count_medium_score: i32,
    ac_count_high: usize,
    ac_count_high_score: i32,
    dependency_score: i32,
    large_story_word_threshold: usize,
    large_story_score: i32,
}

#[derive(Clone, Debug, Deserialize)]
struct Rule {
    label: Option<String>,
    pattern: String,
    score: i32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { low_max: 3, medium_max: 7 }
    }
}

impl Default for ComplexityRules {
    fn default() -> Self {
        let structure = Structure { dependency_score: 1, ..Structure::default() };
        Self { thresholds: Thresholds::default(), structure, patterns: None }
    }
}

impl ComplexityRules {
    /// Reads a user's rules file.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::parse(disk::read(root, path)?.as_str()).map_err(|problem| problem.in_file(path))
    }

    /// Reads the text of a rules file. Its patterns match anywhere, whatever the letter case.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let file: RulesFile = json::parse(text)?;
        let at = |problem: Diagnostic, path: &[&str]| {
            problem.at(text, json::offset_of(text, path).unwrap_or(0))
        };
        let version = file.version.to_string();
        let major = version.trim_matches('"').split('.').next().and_then(|it| it.parse().ok());
        if major.is_some_and(|major: u32| major > NEWEST_VERSION) {
            let problem = Diagnostic::new(format!("version {version} of the rules is too new"));
            return Err(at(problem.with_hint("upgrade story-automator"), &["version"]));
        }
        limits::within(file.rules.len(), MAX_PATTERNS, "rules", "join patterns with `|`")?;
        let mut patterns = Vec::new();
        for (index, rule) in file.rules.into_iter().enumerate() {
            let path = ["rules", &index.to_string(), "pattern"];
            let regex = compile(&rule.pattern).map_err(|problem| at(problem, &path))?;
            patterns.push((rule, regex));
        }
        Ok(Self {
            thresholds: file.thresholds,
            structure: file.structural_rules,
            patterns: Some(patterns),
        })
    }

    /// Scores a story by what the epics say of it, or by its title alone.
    pub fn score_story(&self, project: &Project, story: &Story) -> Complexity {
        match project.described(story) {
            Some(described) => self.score_described(described),
            None => self.score_text(&story.title),
        }
    }

    /// Scores a story of an epics document.
    pub fn score_described(&self, story: &super::EpicStory) -> Complexity {
        let text = format!("{} {} {}", story.title, story.description, story.criteria.join(" "));
        let declared = story.declared.as_ref();
        let depends = declared.is_some_and(|it| !it.says_none || !it.stories.is_empty());
        self.score(&text, story.criteria.len(), depends)
    }

    /// Scores free text, which has no criteria or dependencies.
    pub fn score_text(&self, text: &str) -> Complexity {
        self.score(text, 0, false)
    }

    fn score(&self, text: &str, criteria: usize, depends: bool) -> Complexity {
        let words: Vec<&str> = text.split_whitespace().collect();
        let text = words.join(" ");
        let mut hits: Vec<(String, i32)> = match &self.patterns {
            None => {
                let themes =
                    builtin::matches(&text).map(|(label, score)| (label.to_owned(), score));
                themes.chain(builtin::size(&text, criteria)).collect()
            }
            Some(patterns) => {
                let matching = patterns.iter().filter(|(_, regex)| regex.is_match(&text));
                let label = |rule: &Rule| rule.label.as_ref().unwrap_or(&rule.pattern).clone();
                matching.map(|(rule, _)| (label(rule), rule.score)).collect()
            }
        };
        hits.extend(self.structure.matches(criteria, depends, words.len()));
        let score = hits.iter().map(|(_, score)| i64::from(*score)).sum();
        let level = match score {
            _ if score <= self.thresholds.low_max => Level::Low,
            _ if score <= self.thresholds.medium_max => Level::Medium,
            _ => Level::High,
        };
        Complexity { score, level, reasons: hits.into_iter().map(|(label, _)| label).collect() }
    }
}

impl Structure {
    fn matches(&self, criteria: usize, depends: bool, words: usize) -> Vec<(String, i32)> {
        let over = |count, limit, score| if limit > 0 && count > limit { score } else { 0 };
        let for_criteria = match over(criteria, self.ac_count_high, self.ac_count_high_score) {
            0 => over(criteria, self.ac_count_medium, self.ac_count_medium_score),
            high => high,
        };
        let for_length = over(words, self.large_story_word_threshold, self.large_story_score);
        let hits = [
            (format!("{criteria} acceptance criteria"), for_criteria),
            ("Has dependencies".to_owned(), if depends { self.dependency_score } else { 0 }),
            (format!("{words} words"), for_length),
        ];
        hits.into_iter().filter(|(_, score)| *score != 0).collect()
    }
}

fn compile(pattern: &str) -> Result<Regex, Diagnostic> {
    // Python writes the end of the text as `\Z`.
    let translated =
        pattern.split(r"\\").map(|part| part.replace(r"\Z", r"\z")).collect::<Vec<_>>();
    let mut builder = RegexBuilder::new(&translated.join(r"\\"));
    builder.case_insensitive(true).size_limit(MAX_PATTERN_BYTES).nest_limit(MAX_PATTERN_DEPTH);
    builder.build().map_err(|error| {
        let pattern = automator_text::shortened(pattern, 200);
        if matches!(error, regex::Error::CompiledTooBig(_)) {
            let limit = MAX_PATTERN_BYTES >> 20;
            let cause = format!("the pattern `{pattern}` needs more than the limit of {limit} MiB");
            return Diagnostic::new(cause).with_hint("use `+` or `*` in place of a large count");
        }
        let words = error.to_string();
        let cause = words.lines().last().unwrap_or_default().trim_start_matches("error: ");
        if cause.contains("number of nested") {
            let limit = format!("the limit of {MAX_PATTERN_DEPTH} levels");
            return Diagnostic::new(format!("the pattern `{pattern}` is nested beyond {limit}"))
                .with_hint("use fewer groups and repeats inside one another");
        }
        Diagnostic::new(format!("the pattern `{pattern}` cannot be used: {cause}"))
            .with_hint("write a regular expression without look-around or back-references")
    })
}
