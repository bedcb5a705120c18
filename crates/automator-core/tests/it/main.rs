//! The engine under simulated time.

mod forecasts;
mod nights;
mod order;
mod plans;
mod scenarios;
mod sim;
