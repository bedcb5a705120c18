//! Markdown files of grouped boxes: those of OpenSpec, Spec Kit and Kiro, and any other.
//!
//! [`find`] gives a project's lists, and [`Checklist::read`] one of them. Every path counts from
//! the project's root. An edit gives the new text, in the form in which the old one was saved.

mod dialect;
mod edit;
mod group;
mod grouping;
mod kiro;
mod list;
mod order;

pub use dialect::{Dialect, find, list_at};
pub use group::{BoxRole, BoxState, Group, TaskBox};
pub use kiro::check_approval;
pub use list::Checklist;
