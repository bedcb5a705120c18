//! What an agent makes of the order of a run's items.

use serde::{Deserialize, Serialize};

use crate::ItemId;

/// The name of the step in which an agent is asked for the real order.
pub const INFER: &str = "infer";
/// That step serves the whole run, and its attempts are recorded under this name.
pub const ORDER: &str = "(order)";

/// An agent's word on one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Inferred {
    /// The item.
    pub item: ItemId,
    /// The earlier items whose work it uses.
    pub needs: Vec<ItemId>,
    /// The files and folders that it will probably change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The agent's reason, if it gave one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub why: String,
}

impl Inferred {
    /// A line without files or a reason.
    pub fn new(item: ItemId, needs: Vec<ItemId>) -> Self {
        Self { item, needs, files: Vec::new(), why: String::new() }
    }

    /// Whether both items will probably change one file.
    pub(crate) fn collides_with(&self, other: &Self) -> bool {
        let holds = |outer: &str, inner: &str| std::path::Path::new(inner).starts_with(outer);
        let meets = |own: &String| other.files.iter().any(|it| holds(own, it) || holds(it, own));
        self.files.iter().any(meets)
    }
}
