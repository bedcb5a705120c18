//! YAML as people and agents leave it.
//!
//! [`scan`] finds keys and their places, even in a file that is not valid YAML. [`decode`] reads
//! values by the real grammar and keeps them as text. [`set`] changes one value and nothing else.

mod decode;
mod edit;
mod entry;
mod scan;
mod value;

pub use decode::{check, decode, decode_within};
pub use edit::{quote, set, set_within};
pub use entry::{Entry, find};
pub use scan::{scan, scan_items, scan_within};
pub use value::Value;
