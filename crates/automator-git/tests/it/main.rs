//! The crate against real git, in scratch repositories.
#![allow(clippy::unwrap_used)]

mod branches;
mod checkpoints;
mod commit;
mod lanes;
mod push_guard;
mod repo;
mod scratch;
mod set_aside;
