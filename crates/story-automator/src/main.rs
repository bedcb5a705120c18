//! The `story-automator` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    if let Some(code) = automator_orchestrator::supervise_if_asked() {
        return code;
    }
    story_automator::main()
}
