//! BMAD's ticket tree, in both of its layouts. No BMAD release has it yet.
//!
//! [`Settings`] says where a project's initiatives lie, and [`Tree::load`] reads one. In mid-run,
//! [`Ticket::plans`] reads a single ticket's status afresh. The project's `tickets.py` is never
//! run. Every path counts from the project's root.

mod breakdown;
mod epic;
mod fields;
mod folder;
mod needs;
mod plan;
mod settings;
mod ticket;
mod tree;

pub use epic::Epic;
pub use fields::Fields;
pub use plan::TicketPlan;
pub use settings::{Settings, initiative_at};
pub use ticket::{Hold, Status, Ticket};
pub use tree::Tree;
