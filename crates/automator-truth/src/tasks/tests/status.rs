use crate::tasks::StepState::{Complete, InProgress, NotStarted};
use crate::tasks::status::History;
use crate::tasks::{Field, Prompt, Review, ReviewKind, StatusFile};
use automator_text::Text;
use camino::Utf8Path;

use super::{NOW, ticks};

const PROMPT: &str = "# Task: PAY-14 - Refunds\n### Step 0: Look\n- [x] Read\n\
                      ### Step 1: Round\n- [ ] Half up\n  - [ ] a | b\n- [ ] Half up\n";

fn generated() -> StatusFile {
    StatusFile::generate(&Prompt::parse(PROMPT, ""), NOW)
}

fn text(status: &StatusFile) -> &str {
    status.text().as_str()
}

#[test]
fn a_status_line_is_read_by_its_opening() {
    for (value, state, warnings) in [
        ("✅ Done", Complete, 0),
        ("🟢 Completed", Complete, 0),
        ("done", Complete, 0),
        ("Work complete", Complete, 0),
        ("🟨 In Progress (not Complete until R002)", InProgress, 0),
        ("🟡 Working", InProgress, 0),
        ("🟠 Blocked (cannot complete)", NotStarted, 0),
        ("Incomplete", NotStarted, 1),
        ("Partially Complete", NotStarted, 1),
        ("Isn't complete", NotStarted, 1),
        ("No progress", NotStarted, 1),
    ] {
        let status = StatusFile::parse(format!("### Step 1: A\n**Status:** {value}\n"));
        assert_eq!(
            (status.steps()[0].state, status.warnings().len()),
            (state, warnings),
            "{value}"
        );
    }
}

#[test]
fn lookalikes_do_not_count() {
    let status = StatusFile::parse(
        "\u{200b}**Status:** Going\n**Iteration:** 2 (resumed)\n\
         ### Step 1: A\n- [ ] Quote **Status:** ✅\n* [x] Star\n- [x](link)\n- [~] Half\n\
         ```\n- [x] Fenced\n```\n<!--\n- [x] Hidden\n-->\n---\n### Step 1 notes\n-[X]Tight\n\
         ## Notes\n- [x] Later\n**Status:** ✅\n**Iteration:** 9\n",
    );
    assert_eq!((ticks(&status), status.steps()[0].state), (vec![(2, 4)], NotStarted));
    assert_eq!((status.field(Field::Status), status.number(Field::Iteration)), (Some("Going"), 2));
    assert_eq!(status.warnings().len(), 1);
}

#[test]
fn a_generated_file_has_every_section_and_no_tick() {
    let status = generated();
    assert_eq!(ticks(&status), [(0, 1), (0, 3)]);
    for name in ["Reviews", "Discoveries", "Execution Log", "Blockers", "Notes"] {
        assert!(text(&status).contains(&format!("\n---\n\n## {name}\n\n")), "{name}");
    }
    assert!(status.warnings().is_empty() && status.blockers().is_empty());
}

#[test]
fn edits_change_only_their_bytes_and_keep_the_form() {
    let before = "# T\n**Status:**\n**Iteration:** 9 (long)\n### Step 1: A\n- [ ] a\n  more\n\
                  ## Execution Log\n| T | A | O |\n|---|---|---|";
    let after = "# T\n**Status:** $1 & co\n**Iteration:** 10 (long)\n**Review Counter:** 1\n\
                 ### Step 1: A\n**Status:** 🟨 In Progress\n- [ ] a\n  more\n- [ ] b\n\
                 ## Execution Log\n| T | A | O |\n|---|---|---|\n| 2027-01-15 08:00 | x | y |";
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for form in forms {
        let mut status = StatusFile::parse(Text::decode(&form(before)));
        for _ in 0..2 {
            status.set_field(Field::Status, "$1\n& co");
            status.raise(Field::Iteration, 10);
            status.raise(Field::Iteration, 3);
            status.raise(Field::ReviewCounter, 1);
            status.set_state(1, InProgress).unwrap();
            status.add_box(1, "b").unwrap();
        }
        status.log(NOW, "x", "y");
        assert_eq!(status.text().encode(), form(after), "{}", text(&status));
    }
}

#[test]
fn a_missing_step_is_refused() {
    let mut status = generated();
    assert!(status.set_state(7, Complete).is_err());
    assert_eq!(status, generated());
}

#[test]
fn any_text_stays_in_its_cell_or_entry() {
    let nasty = "a | b\n### Step 9: x\n- [x] y <!-- \\";
    let mut status = generated();
    status.add_row(History::Discoveries, &[nasty, "", "**Iteration:** 7"]);
    status.set_field(Field::CurrentStep, "**Iteration:** 7");
    assert_eq!(status.number(Field::Iteration), 0);
    status.add_blocker(&format!("[x] {nasty}"));
    assert_eq!(status.rows(History::Discoveries), [[nasty, "", "**Iteration**: 7"]]);
    assert_eq!((ticks(&status), status.blockers().len()), (ticks(&generated()), 1));
    assert!(!text(&status).contains("\n- [x]"));
}

#[test]
fn misplaced_rows_are_read_and_missing_sections_added() {
    let mut status = StatusFile::parse(
        "### Step 1: A\n## Execution Log\n| T | A | O |\n| 2026-01-01 | above | x |\n|---|---|---|\n\
         \n## Notes\n| 2026-01-02 | Review R001 | x |\n",
    );
    status.log(NOW, "below", "x");
    let actions: Vec<_> =
        status.rows(History::ExecutionLog).into_iter().map(|row| row[1].clone()).collect();
    assert_eq!(actions, ["above", "below", "Review R001"]);
    for _ in 0..2 {
        status.record_review(&Review::new(2, ReviewKind::Code, 1));
        status.add_step(&Prompt::parse(PROMPT, "").steps[0]);
    }
    let row = ["R002", "code", "Step 1", "UNKNOWN", ".reviews/R002-code-step1.md"];
    assert_eq!(status.rows(History::Reviews), [row]);
    assert_eq!((status.number(Field::ReviewCounter), ticks(&status)), (2, vec![(0, 1), (0, 0)]));
}

#[test]
fn setting_aside_is_undone_by_bringing_back() {
    let baseline = StatusFile::parse(text(&generated()).replacen("[ ]", "[x]", 1));
    let mut status = StatusFile::parse(text(&baseline).replacen("[ ]", "[x]", 2));
    status.set_state(1, Complete).unwrap();
    status.raise(Field::Iteration, 4);
    status.set_aside(&baseline, "the tests fail", NOW);
    let once = status.clone();
    status.set_aside(&baseline, "the tests fail", NOW);
    assert_eq!(status, once);
    assert_eq!((ticks(&status), status.steps()[1].state), (vec![(1, 1), (0, 3)], NotStarted));
    assert_eq!(status.blockers(), ["- Set aside: the tests fail"]);
    status.bring_back(NOW);
    assert_eq!((ticks(&status), status.steps()[1].state), (vec![(1, 1), (2, 3)], Complete));
    assert_eq!((status.blockers().len(), status.number(Field::Iteration)), (0, 4));
}

#[test]
fn a_tick_made_during_an_update_is_kept() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8Path::from_path(scratch.path()).unwrap();
    let mut worker = Some(text(&generated()).replacen("[ ]", "[x]", 1));
    StatusFile::update(folder, generated, |status| {
        if let Some(ticked) = worker.take() {
            std::fs::write(folder.join("STATUS.md"), ticked).unwrap();
        }
        status.raise(Field::Iteration, 1);
        Ok(())
    })
    .unwrap();
    let saved = StatusFile::load(folder).unwrap().unwrap();
    assert_eq!((ticks(&saved)[0], saved.number(Field::Iteration)), ((1, 1), 1));
}

#[test]
fn a_field_leaves_the_others_on_its_line() {
    let mut status = StatusFile::parse("**Status:** Ready | **Iteration:** 3 | **Size:** M\n");
    status.set_field(Field::Status, "Begun");
    status.raise(Field::Iteration, 4);
    assert_eq!(status.text().as_str(), "**Status:** Begun | **Iteration:** 4 | **Size:** M\n");
}

#[test]
fn bytes_that_have_lost_a_box_are_not_saved() {
    let before = StatusFile::parse("### Step 1: Work\n- [ ] One\n- [ ] Two\n");
    let saved = |text: &str| StatusFile::parse(text).check_saved(text.as_bytes(), Some(&before));
    assert!(saved("### Step 1: Work\n- [x] One\n- [ ] More\n- [ ] Two\n").is_ok());
    assert!(saved("### Step 1: Work\n- [x] One\n").is_err());
}
