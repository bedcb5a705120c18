//! What each key does. Nothing reaches the run without a second key to confirm it.

use automator_orchestrator::{Answer, Standing, Stop, printable};
use ratatui::crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};

use crate::change::Change;
use crate::state::{Dialog, Notice, Purpose, State};

/// What a key asks of the world outside the screen.
#[derive(Debug, PartialEq)]
pub enum Request {
    Quit,
    Attach,
    Diff(String),
    Chat(String),
    Change(Change),
}

pub fn handle(state: &mut State, event: &Event) -> Option<Request> {
    match (event, &mut state.dialog) {
        // Pasted text is never taken for keys, and its line ends confirm nothing.
        (Event::Paste(text), Some(Dialog::Answer { note, .. } | Dialog::Note { note, .. })) => {
            note.push_str(&printable(&text.replace("\r\n", "\n").replace('\r', "\n")));
            None
        }
        (Event::Key(key), _) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            (key.code == KeyCode::Char('c')).then_some(Request::Quit)
        }
        (Event::Key(key), _) if key.kind != KeyEventKind::Release => {
            state.notice = None;
            match state.dialog.take() {
                Some(dialog) => in_dialog(state, dialog, key.code).map(Request::Change),
                None => command(state, key.code),
            }
        }
        _ => None,
    }
}

fn command(state: &mut State, key: KeyCode) -> Option<Request> {
    match key {
        KeyCode::Char('q') => return Some(Request::Quit),
        KeyCode::Char('a') if state.running_attempt().is_some() => return Some(Request::Attach),
        KeyCode::Char('a') => refuse(state, "Nothing runs for this item now."),
        KeyCode::Char('r') => ask(state, Answer::Retry),
        KeyCode::Char('s') => ask(state, Answer::Skip),
        KeyCode::Char('y') => ask(state, Answer::Accept),
        KeyCode::Char(key @ ('d' | 'o' | 'c' | 't' | 'T' | 'e' | 'u')) => {
            return on_item(state, key);
        }
        KeyCode::Char('p') if state.report.condition.is_live() => {
            state.dialog = Some(Dialog::Pause)
        }
        KeyCode::Char('p') => refuse(state, "No process runs this run, so none can be paused."),
        KeyCode::Char('l') => state.shows_run_log = !state.shows_run_log,
        KeyCode::Char('?') => state.dialog = Some(Dialog::Help),
        KeyCode::Enter | KeyCode::Esc if state.zoom.is_some() => {
            (state.zoom, state.page_shown) = (None, None)
        }
        KeyCode::Enter => state.zoom = Some(0),
        KeyCode::Esc | KeyCode::Char('f') => {
            state.shows_run_log = false;
            state.follow();
        }
        key => scroll(state, key),
    }
    None
}

/// The keys that act on the chosen item.
fn on_item(state: &mut State, key: char) -> Option<Request> {
    let (item, is_done) =
        state.item().map(|item| (item.id.clone(), item.standing == Standing::Done))?;
    let note = |purpose| Dialog::Note { item: item.clone(), purpose, note: String::new() };
    match key {
        'd' => return Some(Request::Diff(item)),
        'c' => return Some(Request::Chat(item)),
        'o' => {
            state.notice = Some(Notice::Done("Making its folder…".to_owned()));
            return Some(Request::Change(Change::Open(item)));
        }
        't' | 'T' if is_done => refuse(state, "It is done; `e` has it changed."),
        't' => state.dialog = Some(note(Purpose::Tell)),
        'T' => state.dialog = Some(note(Purpose::TellNow)),
        _ if !is_done => refuse(state, "It has not landed."),
        'e' => state.dialog = Some(note(Purpose::Redo)),
        _ => state.dialog = Some(Dialog::Undo(item)),
    }
    None
}

fn scroll(state: &mut State, key: KeyCode) {
    let page = state.page.cast_signed();
    let down = match key {
        KeyCode::Up | KeyCode::Char('k') => -1,
        KeyCode::Down | KeyCode::Char('j') => 1,
        KeyCode::PageUp => -page,
        KeyCode::PageDown | KeyCode::Char(' ') => page,
        KeyCode::Home | KeyCode::Char('g') => -isize::MAX,
        KeyCode::End | KeyCode::Char('G') => isize::MAX,
        _ => return,
    };
    match &mut state.zoom {
        Some(back) => *back = back.saturating_add_signed(-down),
        None => state.select(state.selected.saturating_add_signed(down)),
    }
}

fn refuse(state: &mut State, why: &str) {
    state.notice = Some(Notice::Trouble(why.to_owned()));
}

/// About the chosen item if it has a question, and else about the first that has one.
fn ask(state: &mut State, answer: Answer) {
    let chosen = state.item().filter(|item| item.standing == Standing::SetAside);
    match chosen.or_else(|| state.report.items.get(state.first(Standing::SetAside)?)) {
        Some(item) => {
            let (item, note) = (item.id.clone(), String::new());
            state.dialog = Some(Dialog::Answer { item, answer, note });
        }
        None => refuse(state, "No question is pending."),
    }
}

fn in_dialog(state: &mut State, dialog: Dialog, key: KeyCode) -> Option<Change> {
    let change = match (dialog, key) {
        (Dialog::Help, _) | (_, KeyCode::Esc) => return None,
        (Dialog::Pause, KeyCode::Enter) => Change::Stop(Stop::Pause),
        (Dialog::Pause, KeyCode::Char('!')) => Change::Stop(Stop::PauseNow),
        (Dialog::Pause, _) => return None,
        (Dialog::Answer { item, answer, note }, KeyCode::Enter) => {
            let note = Some(note.trim().to_owned()).filter(|note| !note.is_empty());
            Change::Decide { item, answer, note }
        }
        (Dialog::Undo(item), KeyCode::Enter) => Change::Undo(item),
        (Dialog::Undo(_), _) => return None,
        (Dialog::Note { item, purpose, note }, KeyCode::Enter) => match purpose {
            Purpose::Redo => Change::Redo { item, note },
            _ => Change::Tell { item, note, now: purpose == Purpose::TellNow },
        },
        (mut dialog, key) => {
            if let Dialog::Answer { note, .. } | Dialog::Note { note, .. } = &mut dialog {
                match key {
                    KeyCode::Char(typed) => note.push(typed),
                    KeyCode::Backspace => _ = note.pop(),
                    _ => {}
                }
            }
            state.dialog = Some(dialog);
            return None;
        }
    };
    state.notice = Some(Notice::Done("Telling the run…".to_owned()));
    Some(change)
}
