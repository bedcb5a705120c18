//! The tests of this crate.

mod flow;
