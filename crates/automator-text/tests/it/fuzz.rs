//! No input makes a reader panic, and an edit reads back and changes only its own entry.

use automator_testkit::{changed_span, fuzz};
use automator_text::markdown::{Document, escape_cell, unescape_cell};
use automator_text::{Text, check_readable, json, printable, yaml};

const YAML: &str = "# A comment
name: \"a \\\" b\" # why
list: [1, 'two', {three: 3}]
nested:
  key: 1.10
  empty:
  text: |
    one
    two
items:
- id: &a 1
  more: *a
- - deep
";
const JSON: &str = "{\"a\": [1, {\"b\": \"\\u00e9\\n\"}],\n \"c\": {\"d\": null, \"e\": -1.5e3}}\n";

#[test]
fn text_comes_back_and_changes_only_in_its_range() {
    fuzz(&[YAML, crate::markdown::PAGE], |bytes| {
        let mut text = Text::decode(bytes);
        assert_eq!(text.encode(), bytes);
        _ = (check_readable(&text), text.undecoded(), printable(text.as_str()));
        assert_eq!(unescape_cell(&escape_cell(text.as_str())), text.as_str());
        let at = text.as_str().floor_char_boundary(text.as_str().len() / 2);
        let length = text.as_str().len();
        text.replace(at..at, "new\nlines");
        assert!(changed_span(bytes, &text.encode()).is_empty());
        text.replace(at..at + text.as_str().len() - length, "");
        assert_eq!(text.encode(), bytes);
    });
}

fn read_all(text: &str, entries: &[yaml::Entry]) {
    for entry in entries {
        assert!(text.get(entry.range.clone()).and(text.get(entry.value_range.clone())).is_some());
        _ = (entry.scalar(text), entry.value(text));
        read_all(text, &entry.children);
        read_all(text, &entry.items);
    }
}

/// Each other top-level key, with its value as written.
fn others(text: &str, key: &str) -> Vec<(String, String)> {
    let entries = yaml::scan(text).into_iter().filter(|entry| entry.key != key);
    entries.map(|entry| (entry.key.clone(), entry.raw(text).trim_end().to_owned())).collect()
}

#[test]
fn a_yaml_value_is_set_or_nothing_changes() {
    fuzz(&[YAML], |bytes| {
        let before = Text::decode(bytes);
        read_all(before.as_str(), &yaml::scan(before.as_str()));
        _ = yaml::decode(before.as_str());
        for path in [&["name"][..], &["nested", "key"], &["nested", "empty", "new"], &["new"]] {
            let mut after = before.clone();
            if yaml::set(&mut after, path, &yaml::quote("a: #b")).is_err() {
                assert_eq!(after, before);
                continue;
            }
            let saved = Text::decode(&after.encode());
            let (text, entries) = (saved.as_str(), yaml::scan(saved.as_str()));
            let value = yaml::find(text, &entries, path).unwrap().unwrap().scalar(text);
            assert_eq!(value.as_deref(), Some("a: #b"), "{path:?} in {text:?}");
            assert_eq!(
                others(after.as_str(), path[0]),
                others(before.as_str(), path[0]),
                "{path:?}"
            );
        }
    });
}

#[test]
fn markdown_ranges_lie_in_the_text() {
    fuzz(&[crate::markdown::PAGE], |bytes| {
        let text = Text::decode(bytes);
        let (text, document) = (text.as_str(), Document::parse(text.as_str()));
        _ = (document.merge_conflict(), document.stray_mark());
        assert!(document.headings().iter().all(|it| text.get(it.section.clone()).is_some()));
        assert!(document.checkboxes().iter().all(|it| text[it.mark.clone()].starts_with('[')));
        for cell in document.tables().iter().flat_map(|it| &it.rows).flat_map(|it| &it.cells) {
            assert_eq!(unescape_cell(&text[cell.range.clone()]), cell.text);
        }
    });
}

#[test]
fn json_is_read_or_refused_with_a_place() {
    fuzz(&[JSON], |bytes| {
        let text = Text::decode(bytes);
        _ = json::offset_of(text.as_str(), &["a", "1", "b"]);
        let problem = json::parse::<serde_json::Value>(text.as_str()).err();
        assert!(problem.is_none_or(|it| it.position().is_some() && it.hint().is_some()));
    });
}
