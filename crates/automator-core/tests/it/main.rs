//! The engine under simulated time.

mod nights;
mod plans;
mod scenarios;
mod sim;
