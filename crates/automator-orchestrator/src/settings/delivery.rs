//! Where a run's work goes, if not to the user's own branch. Only flags can say so, and no policy:
//! a repository's files must never make the program push.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Delivery {
    pub branch: String,
    /// Whether the branch is pushed, and has a pull request, whenever the run stops.
    pub pull_request: bool,
    /// The branch that was checked out when the run was planned.
    pub base: Option<String>,
}
