//! The old helper commands.
