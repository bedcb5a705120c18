//! Shows the [`Report`](automator_orchestrator::Report) of a run for a terminal, as markdown and
//! as one self-contained web page.
//!
//! In each form, what users and agents wrote stays text and carries no control characters. Times
//! are given in the zone that the caller names. Nothing here reads or writes a file.
//!
//! This crate is promised to embedders: its public API is kept stable.

mod attention;
mod figures;
mod html;
mod markdown;
mod outline;
mod terminal;

pub use html::html;
pub use markdown::{markdown, markdown_within};
pub use terminal::{StyledLine, terminal};
