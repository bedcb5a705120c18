//! The `## Dependencies` section of a prompt.

use std::collections::HashSet;
use std::sync::LazyLock;

use automator_text::{Diagnostic, Line};
use regex::Regex;

use super::outline::{Outline, from_first_word, list_item, strip_words};
use super::{Reference, TaskId, pattern};

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}0-9](?:[\w/-]*[\p{L}0-9])?"));
static REMARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\([^()]*\)"));

const LABELS: [&str; 5] = ["task", "tasks", "requires", "depends on", "after"];

/// How an entry starts that says that there is no dependency.
const NONE: [&str; 4] = ["none", "no", "nothing", "n/a"];

/// The references in order, and a warning if they had to be taken from prose or an entry has none.
pub(super) fn read(
    outline: &Outline,
    own: Option<&TaskId>,
) -> (Vec<Reference>, Option<Diagnostic>) {
    let lines = outline.section_lines("Dependencies");
    let entries: Vec<&Line> = lines.iter().filter(|line| !entry(line).is_empty()).collect();
    let is_remark = |line: &&&Line| line.text.trim_start().starts_with('>');
    let first = entries.iter().find(|line| !is_remark(line));
    if first.is_some_and(|line| strip_words(unlabelled(entry(line)), "none").is_some()) {
        return (Vec::new(), None);
    }
    let internal = || entries.iter().filter(|line| strip_words(entry(line), "external").is_none());
    let listed = distinct(internal().flat_map(|line| leading_references(entry(line))));
    let is_in_words = |line: &Line| {
        let says_none =
            NONE.iter().any(|word| strip_words(unlabelled(entry(line)), word).is_some());
        let mut words = WORD.find_iter(line.text).map(|word| word.as_str());
        let has_id = words.any(|it| upper_case_reference(it).or(folder_reference(it)).is_some());
        !says_none && !has_id && leading_references(entry(line)).is_empty()
    };
    let in_words = |line: &Line| {
        Diagnostic::new("this dependency names no task, so nothing waits for it")
            .at(outline.text, line.start)
            .with_hint(
                "write `- **Task:** AB-1`, or `- **External:**` before a condition for people",
            )
    };
    if !listed.is_empty() {
        // Beside ids, only an entry of the list itself is a dependency. The rest explains them.
        let is_item =
            |line: &Line| !line.text.starts_with([' ', '\t']) && list_item(line.text).is_some();
        let unread = internal().find(|line| is_item(line) && is_in_words(line));
        return (listed, unread.map(|line| in_words(line)));
    }
    let words = internal().flat_map(|line| WORD.find_iter(line.text));
    let mentioned = words.filter_map(|word| upper_case_reference(word.as_str()));
    let mentioned = distinct(mentioned.filter(|reference| Some(&reference.id) != own));
    let warning = mentioned.first().zip(entries.first()).map(|(reference, line)| {
        Diagnostic::new(format!("`{reference}` is named in prose, and is taken as a dependency"))
            .at(outline.text, line.start)
            .with_hint(format!("write `- **Task:** {reference}`, or start with `- **None**`"))
    });
    let unread = internal().find(|line| !is_remark(line)).filter(|line| is_in_words(line));
    (mentioned, warning.or_else(|| unread.map(|line| in_words(line))))
}

fn entry<'a>(line: &Line<'a>) -> &'a str {
    let item = list_item(line.text).unwrap_or(line.text);
    from_first_word(["[x]", "[X]"].iter().find_map(|mark| item.strip_prefix(mark)).unwrap_or(item))
}

fn unlabelled(entry: &str) -> &str {
    let rest = LABELS.iter().find_map(|label| strip_words(entry, label));
    // `TASK-7` is an id, not the label `Task`.
    rest.filter(|_| TaskId::leading(entry).is_none()).map_or(entry, from_first_word)
}

/// The reference that opens an entry, and those joined to it by commas or "and".
fn leading_references(entry: &str) -> Vec<Reference> {
    let list = REMARK.replace_all(unlabelled(entry), "");
    let (mut found, mut end, mut is_joined) = (Vec::new(), 0, true);
    for word in WORD.find_iter(&list) {
        is_joined |= list[end..word.start()].contains([',', '&', '+']);
        end = word.end();
        match Reference::parse(word.as_str()).or_else(|| folder_reference(word.as_str())) {
            Some(reference) if is_joined => found.push(reference),
            None if !found.is_empty() && word.as_str().eq_ignore_ascii_case("and") => {
                is_joined = true;
                continue;
            }
            _ => break,
        }
        is_joined = false;
    }
    found
}

/// A task named by its folder, as in `PAY-012-ledger`.
fn folder_reference(word: &str) -> Option<Reference> {
    let id = TaskId::leading(word).filter(|id| word.starts_with(id.as_str()))?;
    Some(Reference { area: None, id })
}

fn upper_case_reference(word: &str) -> Option<Reference> {
    Reference::parse(word).filter(|reference| word.ends_with(reference.id.as_str()))
}

fn distinct(references: impl Iterator<Item = Reference>) -> Vec<Reference> {
    let mut seen = HashSet::new();
    references.filter(|reference| seen.insert(reference.clone())).collect()
}
