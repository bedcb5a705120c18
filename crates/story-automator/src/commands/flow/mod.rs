//! `flow` and its verbs.

mod define;
mod doctor;
mod go;
mod view;

use automator_orchestrator::flows::Scope;
use automator_orchestrator::{Diagnostic, Result};

use crate::app::App;
use crate::exit::Exit;

/// Save a list of agent commands, and run it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator flow new ship '/spec new {{input}}' '/spec go' '/deploy {{env}}'\n  story-automator flow go ship rounding error --set env=stage\n  story-automator flow doctor --fix"
)]
pub struct Args {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    New(define::New),
    #[command(visible_aliases = ["run", "exec", "start"])]
    Go(Box<go::Go>),
    #[command(visible_alias = "ls")]
    List(view::List),
    #[command(visible_aliases = ["show", "review"])]
    Status(view::Status),
    #[command(visible_alias = "print")]
    Get(view::Get),
    #[command(visible_aliases = ["export", "publish"])]
    Save(define::Save),
    #[command(visible_alias = "edit")]
    Update(Box<go::Update>),
    #[command(visible_aliases = ["fix", "diagnose", "check"])]
    Doctor(doctor::Doctor),
    #[command(external_subcommand)]
    Unknown(Vec<String>),
}

/// The flow that a verb works on.
#[derive(clap::Args)]
struct Named {
    /// The flow's name
    name: String,
    /// Take the flow in your home folder, even if the project has one of that name
    #[arg(short, long)]
    global: bool,
}

impl Named {
    fn scope(&self) -> Option<Scope> {
        self.global.then_some(Scope::Global)
    }
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let flows = || app.project()?.flows();
        match self.verb {
            Some(Verb::Go(args)) => return args.run(app, &flows()?),
            Some(Verb::Update(args)) => return args.run(app, &flows()?),
            Some(Verb::Doctor(args)) => return args.run(app, &flows()?),
            Some(Verb::New(args)) => args.run(app, &flows()?)?,
            Some(Verb::Save(args)) => args.run(app, &flows()?)?,
            Some(Verb::List(args)) => args.run(app, &flows()?)?,
            Some(Verb::Status(args)) => args.run(app, &flows()?)?,
            Some(Verb::Get(args)) => args.run(app, &flows()?)?,
            Some(Verb::Unknown(words)) => {
                help(app);
                let verb = words.first().map_or("", String::as_str);
                let problem = Diagnostic::new(format!("`flow` has no command `{verb}`"));
                return Err(problem
                    .with_hint("choose one of those above; `flow go NAME` runs a flow")
                    .into());
            }
            None => help(app),
        }
        Ok(Exit::Done)
    }
}

fn help(app: &App) {
    let mut root = crate::command();
    root.build();
    if let Some(flow) = root.find_subcommand_mut("flow") {
        app.output.say(flow.render_help().to_string());
    }
}

fn joined(names: &[String]) -> String {
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
