use automator_orchestrator::{Host, Result};
use camino::Utf8PathBuf;

use crate::app::App;
use crate::drive::drive;
use crate::exit::Exit;
use crate::run_args::RunArgs;

const NEXT: [(&str, &str); 4] = [
    ("git log --stat", "one commit for each story, made after the tests passed"),
    ("story-automator report", "what you would read in the morning"),
    ("story-automator plan", "story 2.2 is left for you"),
    ("story-automator run", "runs it, with the same scripted agent"),
];

/// Watch a whole run in a new sample project, with a scripted agent; it spends nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  story-automator demo\n  story-automator demo ~/tally")]
pub struct Args {
    /// A new or empty folder [default: a new temporary folder]
    #[arg(value_name = "DIR")]
    folder: Option<Utf8PathBuf>,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let folder = self.folder.map(|folder| app.directory.join(folder));
        let project = automator_demo::create(folder.as_deref(), Host::from_process()?)?;
        app.output.say(format!(
            "A sample project is in {}.\n\
             Its agent is scripted: no model runs, and nothing is spent. All else is real.\n\
             It will make two mistakes. The tests catch one, and a review the other.\n",
            project.root()
        ));
        let mut preview = automator_demo::plan(&project)?;
        // They concern real agents.
        preview.warnings.clear();
        super::plan::show(app, &preview);
        app.output.say("");
        let exit = drive(app, preview.start()?, &RunArgs::default())?;
        app.output
            .say(format!("\nLook around:\n  cd {}", shell_words::quote(project.root().as_str())));
        if exit == Exit::Done {
            NEXT.iter()
                .for_each(|(command, what)| app.output.say(format!("  {command:24}# {what}")));
            app.output.next("in a project of your own, `story-automator doctor`, then `story-automator run --rehearse`");
        }
        Ok(exit)
    }
}
