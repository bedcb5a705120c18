//! Keys go in and screens come out, without a terminal or a run.

use automator_orchestrator::{Answer, ItemReport, Report, Standing, Stop};
use jiff::tz::TimeZone;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode};

use crate::change::Change;
use crate::keys::{Request, handle};
use crate::state::{Notice, State};
use crate::view;

fn night() -> Report {
    serde_json::from_str(include_str!("../../../fixtures/report.json")).unwrap()
}

fn showing(report: Report) -> State {
    let mut state = State::new(TimeZone::UTC);
    state.set_clock(report.as_of.unwrap_or_default());
    state.set_report(report);
    state.output =
        "== 1.3 dev\nI start with a test.\n> shell: npm test\n  ! 1 failing\n".to_owned();
    state
}

fn screen(state: &mut State, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| view::draw(frame, state)).unwrap();
    let rows = terminal.backend().buffer().content().chunks(usize::from(width).max(1));
    let rows = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
    rows.map(|row| format!("{}\n", row.trim_end())).collect()
}

fn press(state: &mut State, keys: &str) -> Vec<Request> {
    let key = |key| match key {
        '\n' => KeyCode::Enter,
        '\u{1b}' => KeyCode::Esc,
        '\u{8}' => KeyCode::Backspace,
        key => KeyCode::Char(key),
    };
    keys.chars().filter_map(|next| handle(state, &Event::Key(key(next).into()))).collect()
}

#[test]
fn a_night_at_two_sizes() {
    let mut state = showing(night());
    insta::assert_snapshot!("80x24", screen(&mut state, 80, 24));
    press(&mut state, "g");
    insta::assert_snapshot!("120x40", screen(&mut state, 120, 40));
    press(&mut state, "rEuros only.");
    insta::assert_snapshot!("answer", screen(&mut state, 80, 24));
}

#[test]
fn only_confirmed_keys_reach_the_run() {
    let decide = |answer, note: Option<&str>| {
        let (item, note) = ("1.2".to_owned(), note.map(str::to_owned));
        Some(Request::Change(Change::Decide { item, answer, note }))
    };
    let cases = [
        ("rquick saps\u{8}\n", decide(Answer::Retry, Some("quick sap"))),
        ("s\n", decide(Answer::Skip, None)),
        ("s\u{1b}\n", None),
        ("p\n", Some(Request::Change(Change::Stop(Stop::Pause)))),
        ("p!", Some(Request::Change(Change::Stop(Stop::PauseNow)))),
        ("pn\n", None),
        ("a", Some(Request::Attach)),
        ("ga", None),
        ("y\n", decide(Answer::Accept, None)),
        ("gd", Some(Request::Diff("1.1".into()))),
        ("gu\n", Some(Request::Change(Change::Undo("1.1".into())))),
        ("gun\n", None),
        ("u\n", None),
        ("geup\n", Some(Request::Change(Change::Redo { item: "1.1".into(), note: "up".into() }))),
        (
            "gjTup\n",
            Some(Request::Change(Change::Tell {
                item: "1.2".into(),
                note: "up".into(),
                now: true,
            })),
        ),
        ("?qq", Some(Request::Quit)),
    ];
    for (keys, wanted) in cases {
        assert_eq!(press(&mut showing(night()), keys), Vec::from_iter(wanted), "{keys:?}");
    }
    let mut state = showing(night());
    assert_eq!(handle(&mut state, &Event::Paste("s\rq".to_owned())), None);
    press(&mut state, "r");
    assert_eq!(handle(&mut state, &Event::Paste("one\rtwo".to_owned())), None);
    assert_eq!(press(&mut state, "\n").pop(), decide(Answer::Retry, Some("one\ntwo")));
}

#[test]
fn of_400_stories_the_one_at_work_is_in_view_until_a_person_chooses() {
    let at_work = |running: usize| {
        let item = |number: usize| {
            let mut item = ItemReport::default();
            (item.id, item.title) = (format!("1.{number}"), format!("Story {number}."));
            item.standing = if number == running { Standing::Running } else { Standing::Waiting };
            item
        };
        let mut report = night();
        report.items = (1..=400).map(item).collect();
        report
    };
    let chosen = |state: &mut State| {
        screen(state, 80, 24).lines().find(|line| line.contains('›')).unwrap().to_owned()
    };
    let mut state = showing(at_work(250));
    assert!(chosen(&mut state).contains("Story 250."));
    state.set_report(at_work(251));
    assert!(chosen(&mut state).contains("Story 251."));
    press(&mut state, "Gjk");
    state.set_report(at_work(252));
    assert!(chosen(&mut state).contains("Story 399."));
    assert!(screen(&mut state, 80, 24).contains("↑ 39"));
    press(&mut state, "f");
    assert!(chosen(&mut state).contains("Story 252."));
}

#[test]
fn the_output_scrolls_back_as_far_as_it_goes() {
    let mut state = showing(night());
    state.output = (1..=100).map(|number| format!("line {number}.\n")).collect();
    for (keys, words) in [("\n", "line 100."), ("g", "line 1."), ("G", "line 100.")] {
        press(&mut state, keys);
        assert!(screen(&mut state, 80, 24).contains(words), "{keys:?}");
    }
}

#[test]
fn a_change_is_read_from_its_start_until_it_is_closed() {
    let mut state = showing(night());
    let text = (1..=100).map(|number| format!("+line {number}.\n")).collect();
    state.tell(Notice::Page { title: "The change of 1.1".to_owned(), text });
    for (keys, words) in [("", "+line 1."), ("G", "+line 100."), ("\u{1b}", "npm test")] {
        press(&mut state, keys);
        assert!(screen(&mut state, 80, 24).contains(words), "{keys:?}");
    }
}

#[test]
fn no_size_and_no_text_breaks_the_screen() {
    let text = "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}31m\u{202e}広い\t".repeat(40);
    let mut odd = night();
    (odd.title, odd.reason) = (text.clone(), Some(text.clone()));
    for item in &mut odd.items {
        (item.title, item.reason) = (text.clone(), Some(text.clone()));
    }
    for report in [odd, Report::default()] {
        for keys in ["", "g", "\n", "l", "r", "p", "?", "t", "gu"] {
            let mut state = showing(report.clone());
            state.output.clone_from(&text);
            press(&mut state, keys);
            for (width, height) in [(0, 0), (1, 1), (3, 30), (20, 5), (80, 24)] {
                let shown = screen(&mut state, width, height);
                assert_eq!(shown, automator_orchestrator::printable(&shown), "{keys:?}");
            }
        }
    }
}
