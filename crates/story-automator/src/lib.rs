//! The command line of story-automator: arguments in, events and errors out.
//!
//! To embed the engine, use `automator-orchestrator`. This library exists so that the command
//! reference can be generated from [`command`].
//!
//! Internal and free to change, except for names that a promised crate re-exports or the manual shows.

mod app;
mod ask;
mod cli;
mod commands;
mod detach;
mod drive;
mod edit_menu;
mod exit;
mod flow_flags;
mod format;
mod forward;
mod output;
mod publish;
mod reporter;
mod run_args;
mod which_run;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tracing_subscriber::EnvFilter;

/// Every command and flag.
pub fn command() -> clap::Command {
    cli::Cli::command()
}

/// Runs the program with the process's own arguments.
pub fn main() -> ExitCode {
    let cli = cli::Cli::parse_from(forward::gather(std::env::args_os()));
    start_tracing(cli.verbose);
    let app = app::App::new(cli.directory, cli.json);
    let exit = cli.command.run(&app).unwrap_or_else(|error| app.output.error(&error));
    app.output.finish(exit).into()
}

fn start_tracing(verbosity: u8) {
    if verbosity == 0 && std::env::var_os(EnvFilter::DEFAULT_ENV).is_none() {
        return;
    }
    let level = if verbosity > 1 { "trace" } else { "info" };
    let ours = || EnvFilter::new(format!("automator={level},story_automator={level}"));
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| ours());
    let subscriber = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_ansi(false)
        .with_writer(std::io::stderr)
        .finish();
    let _ = tracing::subscriber::set_global_default(subscriber);
}
