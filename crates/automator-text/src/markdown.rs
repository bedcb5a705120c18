//! The parts of a markdown file that carry state: frontmatter, headings, tables and checkboxes.
//!
//! pulldown-cmark says what is fenced code or an HTML comment. The other lines are read more
//! generously than CommonMark would, so that a comment between two rows does not end a table and
//! a checkbox still counts when it is indented too far or follows an HTML tag.

mod document;
mod frontmatter;
mod hidden;
mod table;

pub use document::{Checkbox, Document, Heading};
pub use frontmatter::{Frontmatter, frontmatter};
pub use table::{Cell, Row, Table, escape_cell, unescape_cell};
