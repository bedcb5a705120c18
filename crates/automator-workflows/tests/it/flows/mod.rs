//! Flows, driven as the engine drives them.
#![allow(clippy::unwrap_used)]

mod doctor;
mod go;
mod interruptions;
mod lab;
