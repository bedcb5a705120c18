//! The tests of this crate.

mod flow;
mod identity;
mod storage;
