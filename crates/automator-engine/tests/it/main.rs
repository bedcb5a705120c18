//! The engine against real git, with a kind of work, an owner and agents that exist only here.
#![allow(clippy::unwrap_used, reason = "a failed helper fails its test")]

mod chores;
mod gate;
mod journal;
mod lanes;
mod owner;
mod project;
mod users_checkout;
