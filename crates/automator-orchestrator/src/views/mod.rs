//! What is shown of a run. Nothing here writes.

pub(crate) mod agreement;
pub(crate) mod attempts;
pub(crate) mod change;
pub(crate) mod logs;
pub(crate) mod report;
pub(crate) mod revision;
mod standing;
pub(crate) mod status;
pub(crate) mod validate;
