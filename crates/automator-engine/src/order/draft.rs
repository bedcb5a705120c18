//! Reads the order that an agent has drafted. A line that cannot be trusted is left out, so its
//! item keeps what was assumed.

use std::collections::BTreeMap;

use automator_core::{Inferred, ItemId, Plan};
use automator_text::yaml::{self, Entry, Value};
use automator_text::{one_line, printable, shortened};

use super::names::Names;

/// The section that lists what each item will probably change.
const FILES: &str = "files";
const MOST_FILES: usize = 40;
const LONGEST_TEXT: usize = 300;

/// The draft in an agent's reply: its last fenced block that has a section, or else all of it.
pub fn draft_in(reply: &str) -> String {
    let fences: Vec<_> =
        automator_text::lines(reply).filter(|line| line.text.trim().starts_with("```")).collect();
    let mut blocks = fences.chunks_exact(2).map(|pair| &reply[pair[0].next..pair[1].start]);
    let has_lines = |block: &&str| {
        let is_section = |it: &Entry| !it.children.is_empty() || it.raw(block).starts_with('{');
        yaml::scan(block).iter().any(|entry| is_section(entry) && entry.key != FILES)
    };
    format!("{}\n", printable(blocks.rfind(has_lines).unwrap_or(reply)).trim_end())
}

/// The usable lines of a reply, in the plan's order.
pub(crate) fn read_draft(reply: &str, plan: &Plan) -> Vec<Inferred> {
    let (text, names) = (draft_in(reply), Names::of(plan));
    let (mut lines, mut files) = (BTreeMap::<&ItemId, Option<Inferred>>::new(), BTreeMap::new());
    for section in yaml::scan(&text) {
        for (name, values, why) in pairs(&text, &section) {
            let Some(&item) = names.listed_in(&name).first() else { continue };
            if section.key.eq_ignore_ascii_case(FILES) {
                files.insert(item, values.unwrap_or_default());
                continue;
            }
            let line = values.and_then(|values| needs_of(&values, &names)).map(|needs| {
                let mut line = Inferred::new(item.clone(), needs);
                line.why = why;
                line
            });
            // Of two lines for one item, neither can be trusted.
            lines.entry(item).and_modify(|twice| *twice = None).or_insert(line);
        }
    }
    let usable = plan.items().iter().filter_map(|item| lines.remove(&item.id).flatten());
    let with_files = |mut line: Inferred| {
        let paths = files.remove(&line.item).unwrap_or_default();
        line.files = paths.iter().filter_map(|path| place(path)).take(MOST_FILES).collect();
        line
    };
    usable.map(with_files).collect()
}

/// A need that names no item may be a slip for one that matters, so it spoils its line.
fn needs_of(values: &[String], names: &Names<'_>) -> Option<Vec<ItemId>> {
    let mut needs = Vec::new();
    for value in values.iter().filter(|value| !value.eq_ignore_ascii_case("none")) {
        let named = Some(names.listed_in(value)).filter(|named| !named.is_empty())?;
        needs.extend(named.into_iter().cloned());
    }
    Some(needs)
}

/// Each key of a section, with its list if it has one, and the comment on its line.
fn pairs(text: &str, section: &Entry) -> Vec<(String, Option<Vec<String>>, String)> {
    if section.children.is_empty() {
        let Ok(Some(Value::Map(pairs))) = section.value(text) else { return Vec::new() };
        return pairs.into_iter().map(|(key, it)| (key, list(Some(it)), String::new())).collect();
    }
    let pair = |entry: &Entry| {
        let line = text.get(entry.key_range.end..).and_then(|rest| rest.lines().next());
        let why = line.and_then(|line| line.split_once(" #")).map_or("", |(_, why)| why.trim());
        let values = entry.value(text).ok().and_then(list);
        (entry.key.clone(), values, shortened(&one_line(why), LONGEST_TEXT))
    };
    section.children.iter().map(pair).collect()
}

fn list(value: Option<Value>) -> Option<Vec<String>> {
    match value {
        None => Some(Vec::new()),
        Some(Value::Text(text)) => Some(vec![text]),
        Some(value) => value.as_list()?.iter().map(|it| Some(it.as_str()?.to_owned())).collect(),
    }
}

/// A pattern stands for the folder before its first wildcard.
fn place(path: &str) -> Option<String> {
    let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
    let place = parts.take_while(|part| !part.contains('*')).collect::<Vec<_>>().join("/");
    (!place.is_empty() && place.len() <= LONGEST_TEXT).then_some(place)
}

#[cfg(test)]
mod tests {
    use automator_core::Item;

    use super::*;

    fn read(reply: &str) -> Vec<String> {
        let ids = ["1.1", "1.2", "1.3", "1.10", "2.1"];
        let plan = Plan::new(ids.map(|id| Item::new(id, id)).into()).unwrap();
        let shown = |line: &Inferred| {
            let needs: Vec<_> = line.needs.iter().map(ItemId::as_str).collect();
            format!("{}<{}|{}|{}", line.item, needs.join("+"), line.files.join("+"), line.why)
        };
        read_draft(reply, &plan).iter().map(shown).collect()
    }

    #[test]
    fn only_lines_that_can_be_trusted_are_kept() {
        let reply = "An example:\n```\nitems:\n  1.1: [2.1]\n```\nMine:\n```yaml\nversion: 1\n\
            items:\n  1.10: [1-1-cart, 1.2]  # the totals\n  \"1.1\": []\n  1.2: [9.9]\n  \
            1.3: []\n  1.3: [1.1]\n  8.8: []\n  2.1:\n    - 1.10\n\
            files:\n  1.1: [./src/cart/*.rs, \"**\", Cargo.toml]\n```\nDone.";
        assert_eq!(
            read(reply),
            ["1.1<|src/cart+Cargo.toml|", "1.10<1.1+1.2||the totals", "2.1<1.10||"]
        );
    }

    #[test]
    fn prose_is_no_draft() {
        for reply in ["", "I cannot tell.", "1.2: it depends", "```\nitems:\n  1.2: {\n```"] {
            assert_eq!(read(reply), [""; 0], "{reply}");
        }
    }
}
