//! What a run is told to do its work with: flags, edits, presets and agents.

pub(crate) mod agent_set;
pub(crate) mod checks;
pub(crate) mod controls;
pub(crate) mod delivery;
pub(crate) mod init;
pub(crate) mod layers;
pub(crate) mod options;
pub(crate) mod presets;
pub(crate) mod workplace;
