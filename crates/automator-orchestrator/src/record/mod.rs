//! A run's journal, snapshot and state document: reading them, and their one writer.

pub(crate) mod adopted;
pub(crate) mod describe;
pub(crate) mod document;
pub(crate) mod files;
pub(crate) mod find;
pub(crate) mod items;
pub(crate) mod journal;
pub(crate) mod redact;
pub(crate) mod run_policy;
pub(crate) mod secrets;
pub(crate) mod step_times;
pub(crate) mod work;
pub(crate) mod writer;
