//! The tests of this crate.

mod flow;
mod storage;
