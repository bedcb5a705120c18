//! Tolerant, lossless reading and editing of YAML and markdown. Nothing here does I/O.
//!
//! A reader keeps the [`Text`] and reports each problem as a [`Diagnostic`]. An edit replaces one
//! byte range, so everything else in a user's file stays as it was.
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

pub mod json;
pub mod markdown;
pub mod yaml;

mod conflict;
mod diagnostic;
mod printable;
mod readable;
mod template;
mod text;

pub use conflict::merge_conflict;
pub use diagnostic::{Diagnostic, Position};
pub use printable::{legible, one_line, printable, shortened};
pub use readable::{check_readable, check_toml_size};
pub use template::fill;
pub use text::{Line, Text, lines};
