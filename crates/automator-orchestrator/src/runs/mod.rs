//! Begins, drives, changes and ends runs.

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
pub(crate) mod presence;
pub(crate) mod rehearsal;
pub(crate) mod reload;
pub(crate) mod requests;
pub(crate) mod resume;
pub(crate) mod review;

pub(crate) mod spares;
pub(crate) mod start_over;
pub(crate) mod test_notice;
pub(crate) mod tidy;
pub(crate) mod webhook;
