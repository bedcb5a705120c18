//! The `story-automator` program.

use std::io;
use std::process::ExitCode;

use automator_compat::Process;

fn main() -> ExitCode {
    automator_orchestrator::supervise_if_asked()
        .or_else(old_helper_if_asked)
        .unwrap_or_else(story_automator::main)
}

/// The archived tool's commands have a grammar of their own, and stay out of `--help`.
fn old_helper_if_asked() -> Option<ExitCode> {
    let process = Process::current();
    automator_compat::run(&process, &mut io::stdin(), &mut io::stdout(), &mut io::stderr())
        .map(ExitCode::from)
}
