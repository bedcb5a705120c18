use automator_orchestrator::{Answer, Host, Options, Result, Resumed, StoredRun};
use camino::Utf8PathBuf;

use crate::app::App;
use crate::drive::drive;
use crate::exit::Exit;
use crate::run_args::RunArgs;

const NEXT: [(&str, &str); 4] = [
    ("git log --stat", "one commit for each story, made after the tests passed"),
    ("story-automator report", "the report above; `--html FILE` adds each diff"),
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
             It will make two mistakes: the tests catch one, and a review the other.\n\
             It will also make an assumption, change an old test and ask a question.\n",
            project.root()
        ));
        let mut preview = automator_demo::plan(&project)?;
        // They concern real agents.
        preview.warnings.clear();
        super::plan::show(app, &preview);
        app.output.say("");
        let runner = preview.start()?;
        let run = runner.stored();
        let mut exit = drive(app, runner, &RunArgs::default())?;
        if let Some(decision) = run.status()?.decisions.first() {
            exit = answer(app, &run, &decision.item)?;
        }
        if exit == Exit::Done {
            app.output.say("\nThis is what you would read in the morning:\n");
            super::report::show(app, &run.report()?);
        }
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

/// Does what the user would do in the morning.
fn answer(app: &App, run: &StoredRun, item: &str) -> Result<Exit> {
    let note = automator_demo::ANSWER;
    app.output.say(format!(
        "\nThe demo answers for you:\n  \
         story-automator decide {item} retry --note '{note}'\n  story-automator resume\n"
    ));
    run.decide(item, Answer::Retry, Some(note))?;
    match run.resume(&Options::default())? {
        Resumed::Running(runner) => drive(app, *runner, &RunArgs::default()),
        _ => Ok(Exit::Done),
    }
}
