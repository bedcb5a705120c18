use automator_state::{Column, Decision, StateDocument};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{OLD, new_run, noon, parse, reread};

const PIECES: &[&str] = &[
    "\n",
    "\r",
    "\r\n",
    "---",
    "## Story Progress",
    "status: COMPLETE",
    "|",
    "|--|--|",
    "```",
    "~~~",
    "<!--",
    "-->",
    "\\",
    "\"",
    " ",
    "#",
    "é",
    "😀",
    "\u{1b}",
    "\u{85}",
    ">",
    "<br>",
    "**",
    "word",
    "- **[2026-01-01T00:00:00Z]** x",
    "**Epic:**",
    "<<<<<<< HEAD",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..9).prop_map(|pieces| pieces.concat())
}

fn edit(document: &mut StateDocument, kind: u8, text: &str) {
    match kind {
        0 => _ = document.set("note", text),
        1 => _ = document.set_custom_instructions(text),
        2 => document.set_cell("4.10", Column::Status, text),
        3 => document.append_log(noon(), text),
        4 => document.set_pending_decisions(&[Decision::new("4.1", text)]),
        5 => document.add_learning(text),
        6 => {
            document.add_session("sa-1", "4.1", "dev", noon());
            document.finish_session("sa-1", text, noon());
        }
        7 => document.set_pending_decisions(&[]),
        _ => _ = document.set_story_range(&["4.10", "5.1"]),
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_comes_back_and_is_never_structure(text in text(), is_old: bool) {
        let mut document = if is_old { parse(OLD) } else { new_run(&text) };
        let logged = document.log().len();
        (0..7).for_each(|kind| edit(&mut document, kind, &text));
        let document = reread(&document);
        prop_assert_eq!(document.problems(), []);
        prop_assert_eq!(&document.custom_instructions(), &text);
        prop_assert_eq!(document.pending_decisions(), [Decision::new("4.1", &text)]);
        prop_assert_eq!(document.log().len(), logged + 1);
        prop_assert_eq!(&document.log()[logged].text, text.trim_matches(|c: char| c.is_whitespace() && !"\r\n".contains(c)));
        prop_assert_eq!((document.progress().len(), document.sessions().len()), (2, 1));
        let frontmatter = document.text().as_str().split("---").nth(1).unwrap();
        prop_assert!(frontmatter.contains("\nnote: ") && frontmatter.ends_with("\"\n"));
    }

    #[test]
    fn an_edit_changes_only_its_line(text in text(), in_table: bool) {
        let mut document = parse(OLD);
        if in_table {
            document.set_cell("4.1", Column::Commit, &text);
        } else {
            document.set("currentStep", text).unwrap();
        }
        let place = if in_table { "done | done |\n<!--" } else { "step-03-execute\n" };
        let (before, after) = OLD.split_at(OLD.find(place).unwrap());
        let after = after.trim_start_matches(|next: char| !next.is_whitespace());
        let middle = document.text().as_str().strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        prop_assert!(middle.is_some_and(|middle| !middle.contains('\n')));
    }

    #[test]
    fn edits_in_a_row_equal_edits_with_a_parse_between(edits in prop::collection::vec((0..9u8, text()), 1..9), is_old: bool) {
        let mut kept = if is_old { parse(OLD) } else { new_run("") };
        let mut parsed = kept.clone();
        for (kind, text) in edits {
            edit(&mut kept, kind, &text);
            edit(&mut parsed, kind, &text);
            parsed = reread(&parsed);
            prop_assert_eq!(kept.text().as_str(), parsed.text().as_str());
        }
    }

    #[test]
    fn edits_land_in_a_document_damaged_anywhere(cut in 4..OLD.len(), length in 0..1500usize, junk in text()) {
        let (head, tail) = (&OLD[..OLD.floor_char_boundary(cut)], &OLD[OLD.floor_char_boundary(cut + length)..]);
        // A document with a CR inside a line is refused.
        let junk = junk.replace('\r', "\r\n");
        let mut document = parse(&format!("{head}{junk}{tail}"));
        document.findings(noon(), std::time::Duration::ZERO);
        (0..9).for_each(|kind| edit(&mut document, kind, "landed"));
        prop_assert!(document.log().iter().any(|entry| entry.text == "landed"), "{}", document.text().as_str());
    }
}
