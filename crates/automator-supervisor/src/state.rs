//! The states of a session, which its folder's files tell.

/// How far a session has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Nothing has run, and nothing is about to.
    Nothing,
    /// A launch was asked for, and no supervisor has taken it up yet.
    Requested,
    /// Its supervisor lives.
    Running,
    /// It has an outcome.
    Ended,
    /// Its supervisor died. The agent may live until [`Session::wait`](crate::Session::wait) or
    /// [`Session::stop`](crate::Session::stop).
    Lost,
}
