//! The ways to wake the loop of a live run.

use std::sync::mpsc::Sender;

use automator_core::{Event, Job, Stop};

/// What wakes the loop.
pub(crate) enum Wake {
    Done(Job, Vec<Event>),
    Told(Event),
    Mail,
}

/// Stops a run from another thread, such as one that handles signals.
#[derive(Clone)]
pub struct Control(pub(super) Sender<Wake>);

impl Control {
    /// Asks the run to stop. [`Runner::run`](crate::Runner::run) returns once it has.
    pub fn stop(&self, stop: Stop, reason: &str) {
        self.tell(Event::StopRequested { stop, reason: reason.to_owned() });
    }

    pub(super) fn remark(&self, message: String) {
        self.tell(Event::Noted { item: None, message });
    }

    fn tell(&self, event: Event) {
        // A run that is over has nothing left to be told.
        let _ = self.0.send(Wake::Told(event));
    }
}
