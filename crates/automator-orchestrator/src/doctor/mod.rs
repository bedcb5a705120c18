//! Finds what would stop a night, while somebody is still awake to mend it. No token is spent.

pub(crate) mod agents;
pub(crate) mod backlog;
pub(crate) mod checkup;
pub(crate) mod machine;
pub(crate) mod payer;
pub(crate) mod probe;
pub(crate) mod verify;
pub(crate) mod versions;

use automator_workflows::kind::{Diagnosis, Grade};

use crate::error::Error;

/// A check that met an error.
fn failed_check(check: &'static str, error: &Error) -> Diagnosis {
    Diagnosis::of(check, Grade::Fail, error.diagnostic())
}
