//! Starts, lists and ends tmux sessions.
