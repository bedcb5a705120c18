//! Reads the closing lines of a reply, such as `SUMMARY: …`, in whatever markdown a model put
//! around them.

use std::sync::LazyLock;

use automator_core::Said;
use automator_text::{one_line, shortened};
use regex::Regex;

const MOST_ENTRIES: usize = 20;
const LONGEST_TEXT: usize = 2000;
const EMPHASIS: [char; 3] = ['*', '_', '`'];

/// A name at the start of a line or of a sentence. Names in ordinary case are everyday prose, so
/// only the two that steer nothing are read that way, and only at the start of a line. `HANDOFF`
/// is a flow's line, and is known here so that it ends the line before it.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?: ^ (?<lead> (?: [^\p{L}\p{N}\x22'] | \d{1,2}[.)] | \[x\] )*? ) | (?<stop>[.!?]) \s+ )
        (?<open> [*_`]* ) \[?
        (?<name> SUMMARY | ASSUMED | Summary | Assumed | HANDOFF
            | FOR (?:\\?_|\x20) A (?:\\?_|\x20) PERSON | NEEDS (?:\\?_|\x20) INPUT
            | ALREADY (?:\\?_|\x20) DONE | WAITS (?:\\?_|\x20) FOR
            | (?i: for_a_person | needs_input | already_done | waits_for ) )
        \]? (?<close> [*_`]* ) (?<colon> \s*[:：|] | \s+[-–—]\s | \s*$ )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A name and all that belongs to it.
#[derive(Default)]
struct Section {
    /// In capitals, without separators.
    name: String,
    /// The rest of its paragraph.
    words: String,
    /// The list under it, each item with its bullet.
    list: Vec<String>,
    /// If its own line is an item of a list, the indent of that item.
    list_indent: Option<usize>,
    is_ended: bool,
    /// The reply went on with other matters.
    has_prose_after: bool,
}

/// A transcript holds all that an agent printed on its way, so a line there that asks to stop
/// counts only at its end.
pub(crate) fn read(text: &str, is_transcript: bool) -> Said {
    let mut said = Said::default();
    for section in sections(text) {
        let stands = !(is_transcript && section.has_prose_after);
        match section.name.as_str() {
            "SUMMARY" => said.summary = section.whole().or(said.summary),
            "ASSUMED" => add(&mut said.assumed, section.entries()),
            "FORAPERSON" => add(&mut said.for_a_person, section.entries()),
            "NEEDSINPUT" if stands => append(&mut said.question, section.whole()),
            "ALREADYDONE" if stands => append(&mut said.already_done, section.whole()),
            "WAITSFOR" if stands => append(&mut said.waits_for, section.whole()),
            _ => {}
        }
    }
    said
}

fn add(all: &mut Vec<String>, entries: Vec<String>) {
    for entry in entries {
        if all.len() < MOST_ENTRIES && !all.contains(&entry) {
            all.push(entry);
        }
    }
}

fn append(all: &mut Option<String>, text: Option<String>) {
    match (all.as_deref(), text) {
        (None, text) => *all = text,
        (Some(earlier), Some(text)) if earlier != text => {
            *all = Some(shortened(&format!("{earlier} {text}"), LONGEST_TEXT));
        }
        _ => {}
    }
}

fn sections(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let (mut follows_a_gap, mut before_last_prose) = (false, 0);
    for line in text.lines() {
        let line = line.trim_start_matches('\u{feff}').trim_end();
        let bare = line.trim_start_matches(['>', ' ', '\t']);
        let is_fence = ["```", "~~~"].iter().any(|fence| bare.starts_with(fence));
        let begun = begun_in(line);
        if begun.is_empty() && (is_fence || !bare.contains(char::is_alphanumeric)) {
            follows_a_gap = true;
            continue;
        }
        if !begun.is_empty() {
            sections.extend(begun);
        } else if !sections.last_mut().is_some_and(|last| last.take(line, follows_a_gap)) {
            before_last_prose = sections.len();
        }
        follows_a_gap = false;
    }
    sections[..before_last_prose].iter_mut().for_each(|section| section.has_prose_after = true);
    sections
}

/// The sections that begin in a line.
fn begun_in(line: &str) -> Vec<Section> {
    let is_meant = |marker: &regex::Captures<'_>| {
        let is_everyday = matches!(&marker["name"], "Summary" | "Assumed");
        marker.name("stop").is_none() && !(is_everyday && marker["colon"].trim().is_empty())
            || !is_everyday && marker["colon"].contains(':')
    };
    let markers: Vec<_> = MARKER.captures_iter(line).filter(is_meant).collect();
    let mut begun = Vec::new();
    for (at, marker) in markers.iter().enumerate() {
        let next_stop = markers.get(at + 1).and_then(|next| next.name("stop"));
        let end = next_stop.map_or(line.len(), |stop| stop.end());
        let mut words = &line[marker.get_match().end()..end];
        if marker["colon"].contains('|') {
            words = words.trim_end_matches('|');
        }
        let unclosed = if marker["close"].is_empty() { &marker["open"] } else { "" };
        begun.push(Section {
            name: marker["name"].replace(['\\', '_', ' '], "").to_uppercase(),
            words: without_closer(words, unclosed),
            list_indent: list_item(line).map(|_| indent(line)),
            ..Section::default()
        });
    }
    begun
}

/// Emphasis that opened before the name ends right after the colon, or else with the words.
fn without_closer(words: &str, opener: &str) -> String {
    let closer: String = opener.chars().rev().collect();
    let bare = words.strip_prefix(&closer).or_else(|| words.trim_end().strip_suffix(&closer));
    let before_full_stop = || words.strip_suffix('.')?.strip_suffix(&closer);
    bare.or_else(before_full_stop).unwrap_or(words).trim().to_owned()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(['>', ' ', '\t']).len()
}

/// The words of a list's item.
fn list_item(line: &str) -> Option<&str> {
    let (mark, words) = line[indent(line)..].split_once(' ')?;
    let is_number = mark.len() <= 3 && mark.ends_with(['.', ')']);
    (is_number || matches!(mark, "-" | "*" | "+" | "•")).then_some(words)
}

impl Section {
    /// Takes the next line, if it belongs here.
    fn take(&mut self, line: &str, follows_a_gap: bool) -> bool {
        let bare = &line[indent(line)..];
        let is_bare_name = self.words.is_empty() && self.list.is_empty();
        let is_item = list_item(line).is_some();
        let is_sibling = self.list_indent.is_some_and(|own| indent(line) <= own);
        self.is_ended |= bare.starts_with(['#', '|'])
            || is_item && is_sibling && !is_bare_name
            || !is_item && follows_a_gap && !is_bare_name
            || !is_bare_name && self.list.is_empty() && says_none(&self.words);
        if self.is_ended {
            return false;
        }
        if is_item {
            self.list.push(bare.to_owned());
        } else {
            let last = self.list.last_mut().unwrap_or(&mut self.words);
            last.push(' ');
            last.push_str(bare);
        }
        true
    }

    fn whole(&self) -> Option<String> {
        match self.list.as_slice() {
            [only] if self.words.is_empty() => tidy(list_item(only)?),
            list => tidy(&format!("{} {}", self.words, list.join(" "))),
        }
    }

    /// A list that stands alone under the name has an entry in each item.
    fn entries(&self) -> Vec<String> {
        if !self.words.is_empty() {
            return self.whole().into_iter().collect();
        }
        let items = self.list.iter().filter_map(|item| list_item(item));
        items.filter_map(|words| tidy(words.trim_start_matches("[ ] "))).collect()
    }
}

fn tidy(words: &str) -> Option<String> {
    let words = one_line(words);
    let inside =
        |mark| words.strip_prefix(mark)?.strip_suffix(mark).filter(|it| !it.contains(mark));
    let words = ["**", "*", "`"].into_iter().find_map(inside).unwrap_or(&words);
    (!says_none(words)).then(|| shortened(words, LONGEST_TEXT))
}

/// Also true of a placeholder, such as `<question>`, which an agent has copied from its prompt.
fn says_none(words: &str) -> bool {
    const NONE: [&str; 13] = [
        "n/a",
        "no",
        "no assumptions",
        "no questions",
        "none",
        "none made",
        "none needed",
        "none required",
        "not applicable",
        "not needed",
        "nothing",
        "nothing needed",
        "false",
    ];
    let words = words.trim().trim_matches(EMPHASIS).to_lowercase();
    let placeholder = words.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let words = words.trim_start_matches(['(', '[']);
    let first = words.split([',', ';', ':', '(', ')', ']', '–', '—']).next().unwrap_or_default();
    let first = first.split(". ").next().and_then(|it| it.split(" - ").next()).unwrap_or_default();
    let first = first.trim_matches(|c: char| !c.is_alphanumeric());
    placeholder.is_some_and(|name| !name.contains(['<', '>', '=']))
        || !words.contains(char::is_alphanumeric)
        || NONE.contains(&first)
}
