//! The process around each agent: deadlines, readable output and the result.
