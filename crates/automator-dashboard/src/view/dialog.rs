//! The box over the dashboard: an answer, a note, an undo, a pause, or the keys.

use automator_orchestrator::{Answer, one_line};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Paragraph};

use super::{hints, wrapped};
use crate::state::{Dialog, Purpose, State};

const WIDEST: u16 = 90;
/// The border and the padding, on both sides.
const FRAME: u16 = 4;
const NOTE_ROWS: usize = 4;
const KEYS: [(&str, &str); 16] = [
    ("↑ ↓ j k", "Choose an item, or scroll the output"),
    ("PgUp PgDn g G", "By a page, or to either end"),
    ("enter", "Fill the screen with the item's last output, and back"),
    ("f esc", "Follow the work again"),
    ("l", "Show the run's log, and back"),
    ("r", "Answer a question: try again, with a note"),
    ("s", "Answer a question: skip the item"),
    ("y", "Answer a question: accept the work as it is"),
    ("d", "Show the item's change"),
    ("o c", "Give a folder with its work, or open its conversation"),
    ("t T", "Tell its agents something; T starts its step again"),
    ("e", "Have an item that has landed changed"),
    ("u", "Take its code out by a new commit"),
    ("a", "Attach to the agent's tmux session; Ctrl-b d returns"),
    ("p", "Pause the run"),
    ("q", "Close the dashboard; the run goes on"),
];

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &State) {
    let width = area.width.min(WIDEST);
    let room = Rect::new(0, 0, width.saturating_sub(FRAME), area.height.saturating_sub(2));
    let (title, lines) = match &state.dialog {
        None => return,
        Some(Dialog::Help) => ("Keys".to_owned(), help()),
        Some(Dialog::Pause) => ("Pause the run".to_owned(), pause()),
        Some(Dialog::Answer { item, answer, note }) => {
            let (verb, label, key) = match answer {
                Answer::Retry => {
                    ("Retry", "Its saved work comes back. Your note to the agent:", "retry")
                }
                Answer::Accept => {
                    ("Accept", "It lands once the checks pass. A note for the log:", "accept")
                }
                _ => (
                    "Skip",
                    "It stays undone, and what it held may start. A note for the log:",
                    "skip",
                ),
            };
            let asked = state.report.items.iter().find(|one| one.id == *item);
            let question = asked.and_then(|one| one.reason.as_deref()).unwrap_or_default();
            (format!("{verb} {}", one_line(item)), form(question, (label, key), note, room))
        }
        Some(Dialog::Note { item, purpose, note }) => {
            let (verb, label, key) = match purpose {
                Purpose::Tell => ("Tell", "Its next agents get this note:", "tell"),
                Purpose::TellNow => {
                    ("Tell", "Its running step starts again, with this note:", "tell now")
                }
                Purpose::Redo => {
                    ("Redo", "It is changed, reviewed and landed again. What to change:", "redo")
                }
            };
            (format!("{verb} {}", one_line(item)), form("", (label, key), note, room))
        }
        Some(Dialog::Undo(item)) => (format!("Undo {}", one_line(item)), undo()),
    };
    let block =
        Block::bordered().border_type(BorderType::Rounded).border_style(Style::new().cyan());
    let block = block.title(format!(" {title} ").bold()).padding(Padding::horizontal(1));
    let place =
        area.centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, place);
    frame.render_widget(Paragraph::new(lines).block(block), place);
}

fn help() -> Vec<Line<'static>> {
    KEYS.map(|(keys, does)| Line::from(vec![format!("{keys:15}").cyan(), does.into()])).into()
}

fn undo() -> Vec<Line<'static>> {
    vec![
        "A new commit takes its code out, if the checks pass without it.".into(),
        Line::default(),
        hints([("enter", "undo"), ("esc", "cancel")]),
    ]
}

fn pause() -> Vec<Line<'static>> {
    vec![
        "All work stays, and `story-automator resume` goes on.".into(),
        Line::default(),
        hints([("enter", "once the running steps have ended"), ("!", "now"), ("esc", "cancel")]),
    ]
}

/// The question gives way, so that the note and the keys are always in view.
fn form(
    question: &str,
    (label, keys): (&'static str, &'static str),
    note: &str,
    room: Rect,
) -> Vec<Line<'static>> {
    let mut typed = wrapped(&format!("> {note}█"), room.width, |_| Style::new());
    let mut end = vec![Line::default(), label.dim().into()];
    end.extend(typed.split_off(typed.len().saturating_sub(NOTE_ROWS)));
    end.extend([Line::default(), hints([("enter", keys), ("esc", "cancel")])]);
    let mut lines = wrapped(question, room.width, |_| Style::new().yellow());
    let most = usize::from(room.height).saturating_sub(end.len());
    if lines.len() > most {
        lines.truncate(most.saturating_sub(1));
        lines.push("… `story-automator report` shows all of it".dim().into());
    }
    lines.extend(end);
    lines
}
