//! What a run keeps of its stories, in its journal and in its state document.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::Pipeline;

/// The state document's key for the folder that the stories come from.
pub(super) const SPEC_FOLDER: &str = "specFolder";

/// The range itself is in the state document, where people may edit it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stories {
    /// Unset in an adopted run until it is first resumed.
    pub pipeline: Option<Pipeline>,
    /// The keys of the stories that take the other pipeline.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub on_other_pipeline: BTreeSet<String>,
    pub spec_folder: Option<Utf8PathBuf>,
    pub finished: BTreeSet<String>,
    pub uncommitted: BTreeSet<String>,
}
