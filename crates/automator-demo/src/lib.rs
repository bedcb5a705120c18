//! A sample project, and a scripted agent that shows what a run does without a model. No real run
//! needs either.
//!
//! This crate is promised to embedders: its public API is kept stable.

mod sample;
mod sample_files;
mod scenes;
mod scripted;

pub use sample::{create, plan};
pub use scenes::ANSWER;
pub use scripted::{play_if_asked, stand_in};
