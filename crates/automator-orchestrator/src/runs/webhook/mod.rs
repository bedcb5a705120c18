//! Brings a notice to a webhook. The URL is a secret, so no error and no command line repeats it.

mod body;
pub(crate) mod courier;
mod post;

use std::time::Duration;

pub(super) use body::body;
pub(super) use post::post;

/// How long one receiver may take.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// Why a post did not arrive.
#[derive(Debug)]
pub(crate) struct Failure {
    pub cause: String,
    /// The least wait before another try. `None` if the same post would fail again.
    pub retry_after: Option<Duration>,
}
