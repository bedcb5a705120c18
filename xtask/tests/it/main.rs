//! Rules that hold for the workspace as a whole.
#![allow(clippy::unwrap_used)]

mod layers;
