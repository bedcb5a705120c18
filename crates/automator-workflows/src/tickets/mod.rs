//! BMAD's ticket tree. Its build skill takes a ticket to `built`, and only a run writes `done`.

mod backlogs;
mod build;
mod guard;
mod kind;
mod retro;
mod workflow;

pub use backlogs::{ListedTicket, TicketList};
pub use kind::TicketKind;
