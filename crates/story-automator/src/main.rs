//! The `story-automator` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    let code = automator_orchestrator::supervise_if_asked().or_else(automator_demo::play_if_asked);
    #[cfg(feature = "compat")]
    let code = code.or_else(old_helper_if_asked);
    code.unwrap_or_else(story_automator::main)
}

/// The archived tool's commands have a grammar of their own, and stay out of `--help`.
#[cfg(feature = "compat")]
fn old_helper_if_asked() -> Option<ExitCode> {
    use std::io;

    let process = automator_compat::Process::current();
    automator_compat::run(&process, &mut io::stdin(), &mut io::stdout(), &mut io::stderr())
        .map(ExitCode::from)
}
