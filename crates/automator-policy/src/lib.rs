//! Policy, its merge and hashed snapshots.
