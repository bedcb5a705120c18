//! The machine, and where a project and its runs have their files.

pub(crate) mod dir;
pub(crate) mod host;
pub(crate) mod records;
pub(crate) mod scratch;
