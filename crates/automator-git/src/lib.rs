//! Baselines, commits, saved work, worktrees and merges.
