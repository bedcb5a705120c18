//! Task folders: reading, editing, discovery and scaffolding.
#![allow(clippy::unwrap_used, reason = "a failed helper fails its test")]

mod backlog;
