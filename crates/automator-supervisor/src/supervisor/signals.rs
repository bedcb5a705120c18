//! Turns signals into something that `poll` can wait for.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGUSR1};

use crate::Ending;

const STOP: usize = 1;
const HANG_UP: usize = 2;

pub(super) struct Signals {
    wake: UnixStream,
    demand: Arc<AtomicUsize>,
}

impl Signals {
    pub fn install() -> io::Result<Self> {
        let (wake, waker) = UnixStream::pair()?;
        wake.set_nonblocking(true)?;
        let demand = Arc::default();
        let demands = [
            (SIGUSR1, STOP),
            (SIGINT, STOP),
            (SIGQUIT, STOP),
            (SIGHUP, HANG_UP),
            (SIGTERM, HANG_UP),
        ];
        for (signal, meaning) in demands {
            signal_hook::flag::register_usize(signal, Arc::clone(&demand), meaning)?;
        }
        // Handling SIGTSTP keeps a Ctrl-Z in the pane from suspending the deadlines.
        for signal in demands.map(|(signal, _)| signal).into_iter().chain([SIGCHLD, SIGTSTP]) {
            signal_hook::low_level::pipe::register(signal, waker.try_clone()?)?;
        }
        Ok(Self { wake, demand })
    }

    /// Becomes readable when a signal has come.
    pub fn fd(&self) -> BorrowedFd<'_> {
        self.wake.as_fd()
    }

    /// The end that a signal has asked for, if any. It makes [`Signals::fd`] quiet again.
    pub fn take_demand(&mut self) -> Option<Ending> {
        while self.wake.read(&mut [0; 64]).is_ok_and(|count| count > 0) {}
        match self.demand.load(Ordering::SeqCst) {
            STOP => Some(Ending::Stopped),
            HANG_UP => Some(Ending::HungUp),
            _ => None,
        }
    }
}
