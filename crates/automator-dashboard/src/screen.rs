//! The terminal: taken over, lent to tmux, and given back.

use std::io;
use std::time::Duration;

use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::layout::Size;
use ratatui::prelude::CrosstermBackend;
use ratatui::{DefaultTerminal, Frame};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// Long enough to read what has arrived.
const MOMENT: Duration = Duration::from_millis(2);

pub struct Screen {
    /// Never dropped: ratatui would then print, and panic if the terminal has gone.
    terminal: std::mem::ManuallyDrop<DefaultTerminal>,
    drawn: Size,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        // Before the message is printed, or it would vanish with the alternate screen.
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            earlier(panic);
        }));
        let terminal = DefaultTerminal::new(CrosstermBackend::new(io::stdout()))?;
        let screen = Self { terminal: std::mem::ManuallyDrop::new(terminal), drawn: Size::ZERO };
        enter().map(|()| screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame<'_>)) -> io::Result<()> {
        self.drawn = self.terminal.draw(draw)?.area.as_size();
        Ok(())
    }

    pub fn is_resized(&self) -> bool {
        self.terminal.size().is_ok_and(|size| size != self.drawn)
    }

    /// What has been typed, after waiting up to `patience`. `None` once the terminal has gone.
    pub fn events(&self, patience: Duration) -> io::Result<Option<Vec<Event>>> {
        // The wait is ours, since crossterm's would spin for ever on a terminal that has hung up.
        let (stdin, patience) = (io::stdin(), Timespec::try_from(patience).ok());
        let mut input = [PollFd::new(&stdin, PollFlags::IN)];
        if poll(&mut input, patience.as_ref()).unwrap_or(0) == 0 {
            return Ok(Some(Vec::new()));
        }
        if input[0].revents().intersects(PollFlags::HUP | PollFlags::ERR) {
            return Ok(None);
        }
        let mut events = Vec::new();
        while event::poll(MOMENT)? {
            events.push(event::read()?);
        }
        Ok(Some(events))
    }

    /// Lets another program have the terminal for a while.
    pub fn lend<T>(&mut self, borrow: impl FnOnce() -> T) -> io::Result<T> {
        leave();
        let result = borrow();
        enter()?;
        // The new screen is blank, so the last frame must be forgotten.
        self.terminal.swap_buffers();
        Ok(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    let clear = terminal::Clear(terminal::ClearType::All);
    execute!(io::stdout(), EnterAlternateScreen, clear, EnableBracketedPaste)
}

/// Does nothing unless the terminal is taken over.
fn leave() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    }
}
