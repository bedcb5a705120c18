//! Drives coding agents through a backlog to verified commits, unattended.
