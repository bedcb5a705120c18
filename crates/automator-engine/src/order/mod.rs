//! What passes between agents and the run about the order of its items. The decisions are the
//! core's.

mod draft;
mod names;
mod waits;

pub use self::draft::draft_in;
pub(crate) use self::draft::read_draft;
pub(crate) use self::waits::{Waits, what_is_missing};
