//! Begins, drives, changes and ends runs.

pub(crate) mod added;
pub(crate) mod adoption;
pub(crate) mod awake;
pub(crate) mod begin;
pub(crate) mod clean;
pub(crate) mod companions;

pub(crate) mod edit;
pub(crate) mod left_lanes;
pub(crate) mod live_run;
pub(crate) mod load;
pub(crate) mod notices;
pub(crate) mod open;
pub(crate) mod presence;
pub(crate) mod pull_request;
mod pull_request_body;
pub(crate) mod redo;
pub(crate) mod rehearsal;
pub(crate) mod reload;
pub(crate) mod requests;
pub(crate) mod resume;
pub(crate) mod review;

pub(crate) mod spares;
pub(crate) mod start_over;
pub(crate) mod tell;
pub(crate) mod test_notice;
pub(crate) mod tidy;
pub(crate) mod undo;
pub(crate) mod webhook;
