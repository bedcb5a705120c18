//! The parts that a host program plays in processes of their own.

use std::process::ExitCode;

use camino::Utf8PathBuf;

use crate::runs::webhook::courier;

/// Acts as an agent's supervisor if this process was started as one, and returns its exit code.
///
/// Agents must outlive the program that started them, so each runs under a copy of that program.
/// A copy also sends each notice to the webhook. Call this first in `main`:
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     if let Some(code) = automator_orchestrator::supervise_if_asked() {
///         return code;
///     }
///     // The program's own work.
///     std::process::ExitCode::SUCCESS
/// }
/// ```
pub fn supervise_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == automator_supervisor::Host::ARGUMENT)?;
    let folder = Utf8PathBuf::from(arguments.next()?.into_string().ok()?);
    let went_well = match folder.as_str() {
        courier::ROLE => courier::serve().is_ok(),
        _ => automator_supervisor::supervise(&folder).is_ok(),
    };
    Some(if went_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
