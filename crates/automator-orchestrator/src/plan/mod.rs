//! What a run will do, and with which agents and prompts. No run is written here.

pub(crate) mod backlog;
pub(crate) mod context;
pub(crate) mod delivery;
pub(crate) mod draft;
pub(crate) mod engine;
pub(crate) mod infer;
pub(crate) mod launch;
pub(crate) mod left_work;
pub(crate) mod order;
pub(crate) mod outlook;
pub(crate) mod planned_prompts;
pub(crate) mod preflight;
pub(crate) mod secrets;
pub(crate) mod start;
pub(crate) mod warnings;
