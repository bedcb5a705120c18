//! The commands, and the flags that all of them share.

use automator_orchestrator::Result;
use camino::Utf8PathBuf;
use clap::{ArgAction, Parser, Subcommand};

use crate::app::App;
use crate::commands;
use crate::exit::Exit;

const AFTER_HELP: &str = "\
Examples:
  story-automator demo                         Watch a whole run; it needs no agent
  story-automator plan                         See what a run would do
  story-automator run --verify 'npm test'      Run every unfinished story
  story-automator status                       See how it stands

Exit codes: 0 done, 1 a check failed, 2 refused before any work, 3 stopped with work left.";

/// Drives coding agents through a backlog to verified commits, unattended.
#[derive(Parser)]
#[command(name = "story-automator", version, after_help = AFTER_HELP, max_term_width = 100)]
pub struct Cli {
    /// Act as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR", help_heading = "Global options")]
    pub directory: Option<Utf8PathBuf>,
    /// Print JSON on stdout, and all else on stderr
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    /// Say on stderr what the engine decides, and why; twice for what waits, and each git command
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Global options")]
    pub verbose: u8,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    Demo(commands::demo::Args),
    Init(commands::init::Args),
    Doctor(commands::doctor::Args),
    Policy(commands::policy::Args),
    Stories(commands::stories::Args),
    Plan(commands::plan::Args),
    Run(commands::run::Args),
    Resume(commands::resume::Args),
    Status(commands::status::Args),
    #[cfg(feature = "dashboard")]
    Watch(commands::watch::Args),
    Attach(commands::attach::Args),
    Logs(commands::logs::Args),
    Report(commands::report::Args),
    Diff(commands::diff::Args),
    Open(commands::open::Args),
    List(commands::list::Args),
    Validate(commands::validate::Args),
    Edit(commands::edit::Args),
    Pause(commands::control::PauseArgs),
    Abort(commands::control::AbortArgs),
    Decide(commands::control::DecideArgs),
    Tell(commands::amend::TellArgs),
    Redo(commands::amend::RedoArgs),
    Undo(commands::amend::UndoArgs),
    Publish(commands::publish::Args),
    Clean(commands::clean::Args),
    #[cfg(feature = "compat")]
    InstallSkill(commands::install_skill::Args),
    Task(commands::task::Args),
    Flow(commands::flow::Args),
    Completions(commands::manual::CompletionsArgs),
    Man(commands::manual::ManArgs),
}

impl Command {
    pub fn run(self, app: &App) -> Result<Exit> {
        match self {
            Self::Demo(args) => args.run(app),
            Self::Init(args) => args.run(app),
            Self::Doctor(args) => args.run(app),
            Self::Policy(args) => args.run(app),
            Self::Stories(args) => args.run(app),
            Self::Plan(args) => args.run(app),
            Self::Run(args) => args.run(app),
            Self::Resume(args) => args.run(app),
            Self::Status(args) => args.run(app),
            #[cfg(feature = "dashboard")]
            Self::Watch(args) => args.run(app),
            Self::Attach(args) => args.run(app),
            Self::Logs(args) => args.run(app),
            Self::Report(args) => args.run(app),
            Self::Diff(args) => args.run(app),
            Self::List(args) => args.run(app),
            Self::Validate(args) => args.run(app),
            Self::Edit(args) => args.run(app),
            Self::Pause(args) => args.run(app),
            Self::Abort(args) => args.run(app),
            Self::Decide(args) => args.run(app),
            Self::Open(args) => args.run(app),
            Self::Tell(args) => args.run(app),
            Self::Redo(args) => args.run(app),
            Self::Undo(args) => args.run(app),
            Self::Publish(args) => args.run(app),
            Self::Clean(args) => args.run(app),
            #[cfg(feature = "compat")]
            Self::InstallSkill(args) => args.run(app),
            Self::Task(args) => args.run(app),
            Self::Flow(args) => args.run(app),
            Self::Completions(args) => args.run(app),
            Self::Man(args) => args.run(app),
        }
    }
}
