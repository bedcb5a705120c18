//! An invented night in each form. The page is also tried in a browser: `cargo xtask test-browser`.

use automator_orchestrator::{Report, printable};
use automator_report::{html, markdown, markdown_within, terminal};
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use pulldown_cmark::{Event, Options, Parser};

const MARKUP: &str = "<b>*a*</b> | [b](c) `d` ``` &amp; \"e\" \\ # ~~f~~";

fn night() -> Report {
    serde_json::from_str(include_str!("../../../../fixtures/report.json")).expect("a report")
}

/// The night, with `text` wherever users and agents have a say.
fn night_with(text: &str) -> Report {
    let mut report = night();
    report.title = text.to_owned();
    report.delays[0].reason = text.to_owned();
    report.attempts.iter_mut().for_each(|attempt| attempt.evidence = text.to_owned());
    for item in &mut report.items {
        item.title = text.to_owned();
        let proofs = item.steps.iter_mut().filter_map(|step| step.proof.as_mut());
        let others = item.reason.iter_mut().chain(&mut item.verdict).chain(&mut item.remarks);
        let said = item.summary.iter_mut().chain(&mut item.assumed).chain(&mut item.for_a_person);
        let found = item.findings.iter_mut().map(|finding| &mut finding.text);
        item.files.iter_mut().for_each(|file| file.path = text.into());
        let all = proofs.chain(others).chain(said).chain(found);
        all.for_each(|own| *own = text.to_owned());
        item.diff = Some(format!("diff --git a/x b/x\n@@ -1 +1 @@\n-{text}\n+{text}\n"));
    }
    report
}

fn plain(report: &Report) -> String {
    let lines = terminal(report, &TimeZone::UTC).into_iter();
    lines.map(|line| line.into_iter().map(|(_, text)| text).collect::<String>() + "\n").collect()
}

fn page(report: &Report) -> String {
    html(report, &TimeZone::UTC).expect("a page")
}

#[test]
fn a_night_for_a_terminal_and_as_markdown() {
    insta::assert_snapshot!("terminal", plain(&night()));
    insta::assert_snapshot!("markdown", markdown(&night(), &TimeZone::UTC));
}

#[test]
fn markup_in_a_text_adds_no_structure() {
    let parsed = |text: &str| {
        let source = markdown(&night_with(text), &TimeZone::UTC);
        let (mut words, mut structure) = (String::new(), Vec::new());
        for event in
            Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        {
            match event {
                Event::Text(text) => words += &text,
                other => structure.push(other.into_static()),
            }
        }
        (words, structure)
    };
    let (words, structure) = parsed("WORD");
    for text in [MARKUP, "1. one", "- one", "```"] {
        assert_eq!(parsed(text), (words.replace("WORD", text), structure.clone()), "{text}");
    }
    let marks = |text: &str| page(&night_with(text)).matches(['<', '>', '"']).count();
    assert_eq!(marks(MARKUP), marks("WORD"));
}

#[test]
fn markdown_for_a_pull_request_keeps_its_start_within_any_size_and_notifies_nobody() {
    let mut report = night_with("Ask @sam");
    report.items.extend(vec![report.items[0].clone(); 400]);
    let whole = markdown(&report, &TimeZone::UTC);
    assert!(!whole.contains("- Ask @sam") && whole.contains("- Ask @<!-- -->sam"));
    assert_eq!(markdown_within(&report, &TimeZone::UTC, whole.len()), whole);
    for bytes in [0, 500, 600, 700, 65_536] {
        let text = markdown_within(&report, &TimeZone::UTC, bytes);
        assert!(text.len() <= bytes && text.matches("```").count().is_multiple_of(2), "{text}");
        assert_eq!(text.contains("## Needs you") && text.ends_with("all of it.\n"), bytes > 0);
    }
}

#[test]
fn no_form_carries_a_control_character() {
    let odd = night_with("\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}31m\r\u{202e}\0");
    for report in [odd, Report::default()] {
        for text in [plain(&report), markdown(&report, &TimeZone::UTC), page(&report)] {
            assert_eq!(text, printable(&text));
        }
    }
}

#[test]
fn the_timeline_leaves_out_a_long_pause() {
    let (mut report, days) = (night(), SignedDuration::from_hours(72));
    assert!(!page(&report).contains("class=\"break\""));
    report.as_of = report.as_of.map(|time| time + days);
    report.attempts.last_mut().unwrap().started_at += days;
    assert_eq!(page(&report).matches("class=\"break\"").count(), 1);
}

#[test]
fn the_chart_shows_the_best_that_was_reported() {
    let mut report = night();
    assert!(page(&report).contains("Cost by item"));
    report.usage.cost_usd = None;
    assert!(page(&report).contains("Tokens by item"));
    report.usage = Default::default();
    assert!(page(&report).contains("Time by item"));
    assert!(plain(&report).contains("Spent: not reported"));
}
