//! Knows tests by the usual conventions, and tells what an edit did to them.
//!
//! It compares lines and counts words, and parses no language. What it says is a reason to look.

mod change;
mod discovery;
mod inline;
mod lines;
mod names;

pub use change::{TestChange, adds_tests, test_change};
pub use discovery::{leaves_discovery, narrows_discovery};
pub(crate) use inline::items_from;
pub(crate) use lines::code_lines;
pub(crate) use names::is_test_data;
pub use names::{is_code, is_test_file};
