//! The engine under simulated time.

mod nights;
mod order;
mod plans;
mod scenarios;
mod sim;
