//! Splits a story's section into its description and its acceptance criteria.

use camino::Utf8Path;

use super::headings::{Kind, Section, criteria_label, level_of, plain};
use super::{Declared, EpicStory, declared};

pub(super) fn read(file: &Utf8Path, section: &Section) -> EpicStory {
    let mut story = EpicStory {
        title: section.title.clone(),
        dependencies: declared::text_in(&section.body),
        file: file.to_owned(),
        line: section.line,
        ..EpicStory::default()
    };
    if let Kind::Story { id, key_prefix } = &section.kind {
        (story.id, story.key_prefix) = (id.clone(), key_prefix.clone());
    }
    story.declared = story.dependencies.as_deref().map(Declared::read);
    let (mut description, mut criteria, mut in_criteria) = (Vec::new(), Vec::new(), false);
    for line in section.body.iter().copied().filter(|line| line.contains(char::is_alphanumeric)) {
        let label = criteria_label(line);
        in_criteria = label.is_some() || in_criteria && !starts_other_part(line);
        match label {
            Some(rest) => criteria.extend(Some(rest).filter(|rest| !rest.is_empty())),
            None if in_criteria => criteria.push(line),
            None if declared::after_label(line).is_some() => {}
            None => description.push(line.trim()),
        }
    }
    EpicStory { description: description.join("\n"), criteria: group(&criteria), ..story }
}

fn first_word(line: &str) -> String {
    plain(line).chars().take_while(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

fn is_clause(line: &str) -> bool {
    matches!(first_word(line).as_str(), "when" | "then" | "and" | "but")
}

/// A heading or a label such as `**Technical Notes:**` ends the criteria.
fn starts_other_part(line: &str) -> bool {
    let is_label = line.starts_with("**") && (line.contains(":**") || line.contains("**:"));
    let is_criterion = is_clause(line) || ["given", "ac", "scenario"].contains(&&*first_word(line));
    declared::after_label(line).is_some() || (is_label || level_of(line) > 0) && !is_criterion
}

/// Each `Given` and each outer list item starts a criterion. Without either, each line does.
fn group(lines: &[&str]) -> Vec<String> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| {
        let marker = line.split_whitespace().next().unwrap_or_default();
        matches!(
            marker.trim_start_matches(|c: char| c.is_ascii_digit()),
            "-" | "*" | "+" | "." | ")"
        )
    };
    let outer = lines.iter().filter(|line| is_item(line)).map(|line| indent(line)).min();
    let (mut criteria, mut in_scenario, mut is_titled) = (Vec::<String>::new(), false, false);
    for line in lines {
        let word = first_word(line);
        let is_title = word == "ac" || word == "scenario";
        let starts = match outer {
            _ if word == "given" => !is_titled,
            _ if is_title => true,
            _ if in_scenario || is_clause(line) => false,
            Some(outer) => is_item(line) && indent(line) == outer,
            None => true,
        };
        in_scenario |= word == "given" && !is_item(line);
        is_titled = is_title;
        match criteria.last_mut().filter(|_| !starts) {
            Some(criterion) => criterion.extend([" ", line.trim()]),
            None => criteria.push(line.trim().to_owned()),
        }
    }
    criteria
}
