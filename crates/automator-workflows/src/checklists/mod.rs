//! Checklists: a change of OpenSpec, a feature of Spec Kit, a spec of Kiro, or any file of boxes.
//! An item is a group of boxes. An agent implements it, and the engine's audit reviews it.

mod backlogs;
mod kind;
mod marks;
mod wanted;
mod workflow;

pub use backlogs::{GroupList, ListedGroup};
pub use kind::ChecklistKind;
