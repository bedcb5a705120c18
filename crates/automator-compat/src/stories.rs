//! Commands on the board, the epics and story files.

pub(crate) mod epic_members;
pub(crate) mod epics;
pub(crate) mod keys;
mod name;
pub(crate) mod range;
pub(crate) mod sprint;
