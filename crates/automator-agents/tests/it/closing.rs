use automator_agents::{Dialect, Exit};
use automator_core::Said;
use serde_json::json;

use crate::{lines, read};

fn said(text: &str) -> Said {
    read(Dialect::Plain, text, "", Exit::Code(0)).said()
}

#[test]
fn all_six_lines_are_read() {
    let said = said(
        "Done.\n\nSUMMARY: Buyers can\nfill a cart.\nASSUMED: Euros.\nASSUMED: Net prices.\n\
         FOR_A_PERSON: Buy the domain.\nNEEDS_INPUT: Which bank?\nALREADY_DONE: 1.1 built it.\n\
         WAITS_FOR: `1.2`\nHANDOFF: slug=cart\n",
    );
    let expected = json!({
        "summary": "Buyers can fill a cart.",
        "assumed": ["Euros.", "Net prices."],
        "for_a_person": ["Buy the domain."],
        "question": "Which bank?",
        "already_done": "1.1 built it.",
        "waits_for": "1.2",
    });
    assert_eq!(json!(said), expected);
}

#[test]
fn markdown_around_a_line_makes_no_difference() {
    for text in [
        "**FOR_A_PERSON:** Buy `it`",
        "**FOR_A_PERSON**: Buy `it`",
        "**FOR_A_PERSON: Buy `it`**",
        "__FOR_A_PERSON:__ Buy `it`",
        "`FOR_A_PERSON:` Buy `it`",
        "- FOR_A_PERSON: Buy `it`\n- The tests pass.",
        "* **`FOR_A_PERSON:`** Buy `it`\r\n",
        "2. FOR_A_PERSON: Buy `it`",
        "- [ ] FOR_A_PERSON: Buy `it`",
        "> FOR\\_A\\_PERSON: Buy\n> `it`",
        "⚠️ FOR A PERSON — Buy `it`",
        "### FOR_A_PERSON\n\nBuy `it`\n\nThat is all.",
        "FOR_A_PERSON:\n- Buy `it`\n## Files",
        "| Line | Text |\n|---|---|\n| FOR_A_PERSON | Buy `it` |\n| Tests | 4 |",
        "```text\nFOR_A_PERSON: Buy `it`\n```",
        "\u{feff}for_a_person: Buy `it`",
        "SUMMARY: It works. FOR_A_PERSON: Buy `it`",
    ] {
        assert_eq!(said(text).for_a_person, ["Buy `it`"], "{text}");
    }
}

#[test]
fn a_list_under_a_name_has_an_entry_in_each_item() {
    let said = said("**Assumed:**\n\n1. Euros\n2. Prices are\n   net\n\nASSUMED: Euros");
    assert_eq!(said.assumed, ["Euros", "Prices are net"]);
}

#[test]
fn none_a_placeholder_and_prose_say_nothing() {
    for text in [
        "ASSUMED: none\nAll went well.",
        "**ASSUMED:** _None._\nFOR_A_PERSON: N/A\nWAITS_FOR: -\nALREADY_DONE: no",
        "ASSUMED: None — the story was clear\nNEEDS_INPUT: (none)",
        "ASSUMED:\n- nothing\nSUMMARY: <what works now>",
        "Already done: the first two tasks.\nNeeds input: the form.",
        "I had no use for `ASSUMED:` lines.\n## Summary\nIt works.",
    ] {
        assert_eq!(said(text), Said::default(), "{text}");
    }
    for words in ["None of the prices has tax", "No tax is due", "<b>Net</b>"] {
        assert_eq!(said(&format!("ASSUMED: {words}")).assumed, [words]);
    }
}

#[test]
fn later_prose_withdraws_a_question_only_in_a_transcript() {
    let text = "NEEDS_INPUT: Which bank?\n\nI will go on once I know.";
    assert_eq!(said(text).question, None);
    let result = json!({"type": "result", "subtype": "success", "is_error": false, "result": text});
    let report = read(Dialect::Claude, &lines(&[result]), "", Exit::Code(0));
    assert_eq!(report.question.as_deref(), Some("Which bank?"));
}
