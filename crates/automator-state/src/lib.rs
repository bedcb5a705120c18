//! The state document of a run.
