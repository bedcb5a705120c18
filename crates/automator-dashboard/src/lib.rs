//! A terminal dashboard for one run: its items, an agent's live output, limits, the forecast and
//! pending questions.
//!
//! It only reads the run, bar the changes that a person confirms. Closing it never
//! touches the run.
//!
//! This crate is promised to embedders: its public API is kept stable.

mod change;
mod feed;
mod keys;
mod screen;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, Scope};
use std::time::Duration;

use automator_orchestrator::{Error, StoredRun};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::change::Change;
use crate::feed::Feed;
use crate::keys::Request;
use crate::screen::Screen;
use crate::state::{Notice, State};

/// How long it waits for a key before it looks at the run again.
const TICK: Duration = Duration::from_millis(250);

/// Takes over the terminal until the person quits, the terminal goes, or `quit` is set, as a
/// signal handler may do. Times are shown in `zone`.
///
/// The terminal is restored on every way out. To that end this adds a panic hook.
pub fn watch(run: &StoredRun, zone: TimeZone, quit: &AtomicBool) -> io::Result<()> {
    let (mut feed, mut state) = (Feed::new(run), State::new(zone));
    // The run's log is dated as it is read.
    state.set_clock(Timestamp::now());
    feed.refresh(&mut state);
    // The scope outlasts the screen: an answer that is on its way is still delivered.
    thread::scope(|scope| {
        let mut screen = Screen::open()?;
        let (notify, notices) = mpsc::channel();
        let mut is_stale = true;
        while !quit.load(Ordering::Relaxed) {
            is_stale |= feed.refresh(&mut state) | state.set_clock(Timestamp::now());
            if let Some(notice) = notices.try_iter().last() {
                state.tell(notice);
                is_stale = true;
            }
            if is_stale {
                screen.draw(|frame| view::draw(frame, &mut state))?;
            }
            let Some(events) = screen.events(TICK)? else { break };
            is_stale = !events.is_empty() || screen.is_resized();
            for event in &events {
                match keys::handle(&mut state, event) {
                    Some(Request::Quit) => return Ok(()),
                    Some(Request::Attach) => attach(run, &mut state, &mut screen)?,
                    Some(Request::Diff(item)) => state.tell(diff(run, &item)),
                    Some(Request::Chat(item)) => chat(run, &item, &mut state, &mut screen)?,
                    Some(Request::Change(change)) => send(scope, run, change, notify.clone()),
                    None => {}
                }
            }
        }
        Ok(())
    })
}

/// On a thread, since the run's owner may take a while to answer.
fn send<'scope>(
    scope: &'scope Scope<'scope, '_>,
    run: &'scope StoredRun,
    change: Change,
    notify: Sender<Notice>,
) {
    scope.spawn(move || {
        let _ = notify.send(change.make(run).unwrap_or_else(|error| trouble(&error)));
    });
}

fn attach(run: &StoredRun, state: &mut State, screen: &mut Screen) -> io::Result<()> {
    let Some(attempt) = state.running_attempt() else { return Ok(()) };
    state.notice = match run.log_of(attempt).attach_command() {
        Ok(mut tmux) => {
            let has_attached = screen.lend(|| tmux.status().is_ok_and(|end| end.success()))?;
            (!has_attached).then(|| Notice::Trouble("tmux could not attach.".to_owned()))
        }
        Err(error) => Some(trouble(&error)),
    };
    Ok(())
}

fn diff(run: &StoredRun, item: &str) -> Notice {
    match run.change_of(item, false) {
        Ok(change) if change.files.is_empty() => {
            Notice::Trouble(format!("{item} has changed no code."))
        }
        Ok(change) => Notice::Page { title: format!("The change of {item}"), text: change.patch },
        Err(error) => trouble(&error),
    }
}

fn chat(run: &StoredRun, item: &str, state: &mut State, screen: &mut Screen) -> io::Result<()> {
    let command = run.conversation(item).and_then(|it| Ok(it.command(&run.open(item)?.path)));
    match command {
        Ok(mut agent) => {
            if let Err(cause) = screen.lend(|| agent.status())? {
                state.tell(Notice::Trouble(format!("The agent cannot start: {cause}")));
            }
        }
        Err(error) => state.tell(trouble(&error)),
    }
    Ok(())
}

/// The footer has one line, so the evidence of a check needs a page.
fn trouble(error: &Error) -> Notice {
    match error.to_string() {
        text if text.contains('\n') => Notice::Page { title: "It cannot be done".to_owned(), text },
        text => Notice::Trouble(text),
    }
}
