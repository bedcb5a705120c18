//! Command lines, event streams, usage and faults of coding agents.
