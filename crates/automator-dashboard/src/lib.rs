//! A terminal dashboard for one run: its items, an agent's live output, limits, the forecast and
//! pending questions.
//!
//! It only reads the run, bar the answers and pauses that a person confirms. Closing it never
//! touches the run.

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

use automator_orchestrator::{Answer, Error, Stop, StoredRun};
use jiff::Timestamp;
use jiff::tz::TimeZone;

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
                (state.notice, is_stale) = (Some(notice), true);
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
                    Some(Request::Change(change)) => send(scope, run, change, notify.clone()),
                    None => {}
                }
            }
        }
        Ok(())
    })
}

/// What a person may do to the run.
#[derive(Debug, PartialEq)]
enum Change {
    Decide { item: String, answer: Answer, note: Option<String> },
    Stop(Stop),
}

/// On a thread, since the run's owner may take a while to answer.
fn send<'scope>(
    scope: &'scope Scope<'scope, '_>,
    run: &'scope StoredRun,
    change: Change,
    notify: Sender<Notice>,
) {
    scope.spawn(move || {
        let done = match change {
            Change::Decide { item, answer, note } => {
                let word = if answer == Answer::Retry { "gets another try" } else { "is skipped" };
                run.decide(&item, answer, note.as_deref()).map(|()| format!("{item} {word}."))
            }
            Change::Stop(stop) => run.stop(stop).map(|()| "The pause is on record.".to_owned()),
        };
        let _ = notify.send(done.map_or_else(|error| trouble(&error), Notice::Done));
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

fn trouble(error: &Error) -> Notice {
    Notice::Trouble(error.diagnostic().to_string())
}
