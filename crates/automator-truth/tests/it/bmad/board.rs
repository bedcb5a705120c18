use automator_truth::bmad::{Board, Status, StoryId};

use super::{BOARD, Sample};

#[test]
fn keys_give_ids_and_epics() {
    for (key, id, epic) in [
        ("1-10-logout", Some("1.10"), Some("1")),
        ("2-6a-totals", Some("2.6a"), Some("2")),
        ("3-5-1-store", Some("3.5.1"), Some("3.5")),
        ("3.5-1-store", Some("3.5.1"), Some("3.5")),
        ("1-2·1-smoke", Some("1.2.1"), Some("1")),
        ("4-2-30-day-trial", Some("4.2"), Some("4")),
        ("s-1-tooling", Some("S.1"), Some("S")),
        ("7B-S1-spike", Some("7B.S1"), Some("7B")),
        ("e2-s3-grid", Some("2.3"), Some("2")),
        ("0-1-장바구니", Some("0.1"), Some("0")),
        ("gift-cards-2-redeem", None, Some("gift-cards")),
        ("AUTH-004", None, None),
        ("ux2-1-grid", None, None),
        ("6-UX-cart", None, None),
    ] {
        let text =
            format!("development_status:\n epic-3-5: done\n epic-gift-cards: done\n {key}: done");
        let board = Board::parse(BOARD.into(), &text).unwrap();
        let row = board.story(key).unwrap();
        assert_eq!(
            (row.id.as_ref().map(StoryId::as_str), row.epic.as_deref()),
            (id, epic),
            "{key}"
        );
    }
}

#[test]
fn ids_sort_by_value() {
    let ids =
        ["1-9", "1.10", "5.2", "5.2a", "5-2B", "5.3", "10.1"].map(|id| StoryId::parse(id).unwrap());
    assert!(ids.is_sorted_by(|a, b| a < b));
}

const UNTIDY: &str = "\u{feff}updated: today (note: \0)\r
development_status:\r
  epic-1: contexted\r
  \"1-1-a\": 'Drafted'  # seen: twice\r
  1-2-b: superseded-by-1.1\r
  1-3-c:done\r
  1-2-b: done\r
  epic-1-retrospective: completed\r
2-1-d: blocked\r
action_items:\r
  - status: open";

#[test]
fn an_untidy_board_is_read_and_its_faults_are_named() {
    let sample = Sample::new(&[(BOARD, UNTIDY)]);
    let board = Board::read(sample.root(), BOARD.into()).unwrap();
    let statuses: Vec<_> = board.stories().iter().map(|row| row.status).collect();
    assert_eq!(statuses, [Status::ReadyForDev, Status::Retired, Status::Other]);
    assert_eq!(board.epic("1").unwrap().status, Status::InProgress);
    assert_eq!(board.retrospective("1").unwrap().status, Status::Done);
    let lines: Vec<_> = board.warnings().iter().map(|it| it.position().unwrap().line).collect();
    assert_eq!(lines, [7, 6]);
}

#[test]
fn setting_a_status_changes_nothing_else() {
    let sample = Sample::new(&[(BOARD, UNTIDY)]);
    let set = |key, word| Board::set_status(sample.root(), BOARD.into(), key, word);
    set("1-1-a", "done").unwrap();
    assert!(set("9-9-z", "done").is_err() && set("1-1-a", "x\ny: z").is_err());
    assert_eq!(sample.read(BOARD), UNTIDY.replace("Drafted", "done"));
    assert!(Board::read(sample.root(), BOARD.into()).unwrap().is_epic_complete("1"));
}

#[test]
fn a_board_that_cannot_be_trusted_is_an_error() {
    for (text, cause) in [
        ("", "no stories"),
        ("epics:\n  - id: 1\n", "no stories"),
        ("development_status:\n  epic-1: done\n", "no stories"),
        ("development_status:\n<<<<<<< ours\n  1-1-a: done\n", "merge conflict"),
        ("development_status:\n  1-1-a: done\ndevelopment_status:\n", "given twice"),
        ("development_status:\n  1-1-a: done\nDevelopment_Status:\n", "given twice"),
    ] {
        let problem = Board::parse(BOARD.into(), text).unwrap_err();
        assert!(problem.message().contains(cause) && problem.path().is_some(), "{problem}");
    }
}

#[test]
fn a_remark_at_the_margin_loses_no_rows() {
    let text =
        "development_status:\n  1-1-a: done\nnote: by hand\n  1-2-b: backlog\n2030-01-02: x\n";
    let board = Board::parse(BOARD.into(), text).unwrap();
    assert_eq!(board.stories().iter().map(|row| &row.key).collect::<Vec<_>>(), ["1-1-a", "1-2-b"]);
}

#[test]
fn a_comment_in_place_of_a_status_stays_a_comment() {
    let mut text = "development_status:\n  \"1-1-a\":#why\n".into();
    Board::set_status_in(&mut text, "1-1-a", "done").unwrap();
    assert_eq!(text.as_str(), "development_status:\n  \"1-1-a\": done #why\n");
}

#[test]
fn a_status_may_follow_a_quoted_key_at_once() {
    let mut text: automator_text::Text = "development_status:\n  \"1-1-a\":\"review\"\n".into();
    assert_eq!(Board::parse(BOARD.into(), text.as_str()).unwrap().stories()[0].written, "review");
    Board::set_status_in(&mut text, "1-1-a", "done").unwrap();
    assert_eq!(text.as_str(), "development_status:\n  \"1-1-a\": \"done\"\n");
}

#[test]
fn a_status_that_would_not_read_back_is_refused() {
    let before = "development_status:\n  1-1-a: !backlog\n";
    let mut text = before.into();
    let problem = Board::set_status_in(&mut text, "1-1-a", "done").unwrap_err();
    assert_eq!((problem.hint(), text.as_str()), (Some("set the status by hand"), before));
}

#[test]
fn a_comment_has_no_say_in_a_quoted_status() {
    let text = "development_status:\n  1-1-a: 'review' # why\u{85}size: [1]\n";
    assert_eq!(Board::parse(BOARD.into(), text).unwrap().stories()[0].written, "review");
}

#[test]
fn an_epic_with_a_prefix_is_no_story_and_a_list_is_no_status() {
    let text = "development_status:\n  extra-epic-1: backlog\n  labels-epic: backlog\n  \
        labels-epic-retrospective: optional\n  x1-1-prices-retrospective: optional\n  \
        x1-1-prices: backlog\n  1-1-plan-epic-2: {owner: Ann}\n";
    let board = Board::parse(BOARD.into(), text).unwrap();
    let keys: Vec<_> = board.stories().iter().map(|row| row.key.as_str()).collect();
    assert_eq!(keys, ["x1-1-prices", "1-1-plan-epic-2"]);
    let refusal = Board::set_status_in(&mut text.into(), "1-1-plan-epic-2", "done").unwrap_err();
    assert!(refusal.message().contains("would be lost"), "{refusal}");
}
