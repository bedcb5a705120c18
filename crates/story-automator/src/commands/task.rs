//! `task list`, `task status`, `task run` and `task new`.

use automator_orchestrator::Result;
use automator_orchestrator::tasks::{Listing, NewTask, Reference, Size, Summary, TaskId};
use camino::Utf8PathBuf;
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;
use crate::format;
use crate::output::BOLD;
use crate::run_args::RunArgs;

/// List, run and create Taskplane tasks
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator task new 'Round refunds' --depends-on PAY-012\n  story-automator task status PAY-014\n  story-automator task run all --verify 'npm test'"
)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List tasks, finished ones included
    #[command(visible_alias = "ls")]
    List(Targets),
    /// Show a task's steps and reviews, and where its files disagree
    Status(Targets),
    Run(Box<Run>),
    New(New),
}

#[derive(clap::Args)]
struct Targets {
    /// A task's id or folder, a folder of tasks, an area, or all [default: all]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
}

/// Take pending tasks to verified commits
#[derive(clap::Args)]
#[command(
    mut_arg("pipeline", |arg| arg.hide(true)),
    mut_arg("skip_automate", |arg| arg.hide(true)),
    mut_arg("independent_epics", |arg| arg.hide(true)),
    mut_arg("adopt_changes", |arg| arg.value_name("TASK").help("Count the tree's changes as this task's partial work"))
)]
struct Run {
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    run: RunArgs,
}

/// Write a new task's PROMPT.md, for you to fill in
#[derive(clap::Args)]
struct New {
    /// What it is to do, in a line
    #[arg(required = true)]
    name: Vec<String>,
    /// An area or a folder; needed if there are several areas
    #[arg(long)]
    area: Option<String>,
    /// Its id [default: the area's next one]
    #[arg(long, value_parser = |text: &str| TaskId::parse(text).ok_or(NO_ID))]
    id: Option<TaskId>,
    /// S, M or L
    #[arg(long, default_value = "M", value_parser = |text: &str| Size::parse(text).ok_or("give S, M or L"))]
    size: Size,
    /// 0 for no reviews; 1 reviews each plan, 2 also the code, 3 also the tests
    #[arg(long, value_name = "LEVEL", default_value_t = 2)]
    review_level: u32,
    /// A task that must be done first; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',', value_parser = |text: &str| Reference::parse(text).ok_or(NO_ID))]
    depends_on: Vec<Reference>,
    /// A path that it will change; repeatable
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
}

const NO_ID: &str = "give an id such as PAY-014";

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        match self.verb {
            Verb::List(targets) => list(app, &targets.read(app)?),
            Verb::Status(targets) => status(app, &targets.read(app)?),
            Verb::New(new) => new.create(app)?,
            Verb::Run(args) => {
                let (targets, options) = (&args.targets.targets, args.run.options());
                let project = app.project()?;
                let preview = super::outlook::plan_in_time(app, &args.run, options, |options| {
                    project.plan_tasks(&here(app), targets, options)
                })?;
                return super::run::start(app, preview, &args.run);
            }
        }
        Ok(Exit::Done)
    }
}

fn here(app: &App) -> Utf8PathBuf {
    app.locate(".".into())
}

impl Targets {
    fn read(&self, app: &App) -> Result<Listing> {
        let listing = app.project()?.tasks(&here(app), &self.targets)?;
        listing.warnings.iter().for_each(|warning| app.output.warn(warning));
        Ok(listing)
    }
}

impl New {
    fn create(self, app: &App) -> Result<()> {
        let mut task = NewTask::new(self.name.join(" "));
        (task.area, task.id, task.size) = (self.area, self.id, self.size);
        task.review_level = self.review_level;
        (task.dependencies, task.file_scope) = (self.depends_on, self.scope);
        let folder = app.project()?.create_task(&task)?;
        app.output.either(&json!({"folder": folder}), |_| {
            app.output.say(format!("Wrote {folder}/PROMPT.md"));
            let folder = shell_words::quote(folder.as_str());
            app.output
                .next(&format!("fill it in, commit it, then story-automator task run {folder}"));
        });
        Ok(())
    }
}

fn id(task: &Summary) -> String {
    task.id.as_ref().map_or_else(|| "-".to_owned(), ToString::to_string)
}

fn list(app: &App, listing: &Listing) {
    let row = |task: &Summary| {
        let finished = task.steps.iter().filter(|step| step.finished).count();
        let after =
            if task.dependencies.is_empty() { "-".to_owned() } else { task.dependencies.join(" ") };
        [
            id(task),
            task.state().to_owned(),
            format!("{finished}/{}", task.steps.len()),
            after,
            task.name.clone(),
        ]
    };
    app.output.either(listing, |Listing { tasks, .. }| {
        app.output
            .say(format::table(["task", "state", "steps", "after", "name"], tasks.iter().map(row)));
        let done = tasks.iter().filter(|task| task.done).count();
        app.output.say(format!("\n{done} of {} done", tasks.len()));
    });
}

fn status(app: &App, listing: &Listing) {
    match listing.tasks.as_slice() {
        [task] => app.output.either(task, |task| show(app, task)),
        [] => app.output.either(listing, |_| app.output.say("There are no tasks.")),
        tasks => app.output.either(listing, |_| {
            for task in tasks {
                show(app, task);
                app.output.say("");
            }
        }),
    }
}

fn show(app: &App, task: &Summary) {
    let output = &app.output;
    output.styled(&[(BOLD, &format!("{} {}: {}", id(task), task.name, task.state()))]);
    output.say(format!(
        "{}; size {}, review level {}, iteration {}",
        task.folder,
        task.size.as_str(),
        task.review_level,
        task.iteration
    ));
    if !task.dependencies.is_empty() {
        output.say(format!("After {}", task.dependencies.join(", ")));
    }
    let steps = task.steps.iter().map(|step| {
        let boxes = format!("{}/{}", step.checked, step.total);
        [step.number.to_string(), step.status.as_str().to_owned(), boxes, step.title.clone()]
    });
    output.say(format!("\n{}", format::table(["step", "status", "boxes", "title"], steps)));
    let reviews =
        task.reviews.iter().map(|review| format!("{}: {}", review.file(), review.verdict.as_str()));
    for (heading, lines) in [
        ("Reviews", &reviews.collect::<Vec<_>>()),
        ("Blockers", &task.blockers),
        ("Its files disagree", &task.disagreements),
        ("It cannot run", &task.errors),
    ] {
        if !lines.is_empty() {
            output.say(format!("\n{heading}:\n  {}", lines.join("\n  ")));
        }
    }
    task.warnings.iter().for_each(|warning| output.warn(warning));
}
