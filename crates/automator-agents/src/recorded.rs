//! What a CLI's own records add to its stream.

use automator_core::{Fault, Usage};

/// The records of one conversation. Any change in them is a sign of life.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recorded {
    /// Of the agent itself, whose stream tells it late or not at all.
    pub(crate) own: Usage,
    /// Of its subagents, which its stream leaves out.
    pub(crate) subagents: Usage,
    /// The bytes that its subagents have written, where their usage is in the stream.
    pub(crate) size: u64,
    pub(crate) paid_past: Option<Fault>,
}
