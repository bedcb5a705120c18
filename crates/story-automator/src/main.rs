//! The `story-automator` program.

use std::process::ExitCode;
use std::{env, io};

fn main() -> ExitCode {
    if let Some(code) = automator_orchestrator::supervise_if_asked() {
        return code;
    }
    old_helper_if_asked().unwrap_or_else(story_automator::main)
}

/// The archived tool's commands have a grammar of their own, and stay out of `--help`.
fn old_helper_if_asked() -> Option<ExitCode> {
    let mut process = automator_compat::Process::default();
    process.args = env::args_os().collect();
    process.env = env::vars_os().collect();
    process.cwd = env::current_dir().unwrap_or_default();
    process.executable = env::current_exe().unwrap_or_default();
    process.host_args = vec!["__supervise".into()];
    automator_compat::run(&process, &mut io::stdin(), &mut io::stdout(), &mut io::stderr())
        .map(ExitCode::from)
}
