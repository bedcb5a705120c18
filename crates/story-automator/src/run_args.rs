//! The flags that `plan`, `run`, `resume`, `task run` and `flow go` share.

use automator_orchestrator::{Options, Project, Result, Selection, TimeLimit};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::app::App;

/// Which backlog.
#[derive(clap::Args)]
pub struct BacklogArg {
    /// The backlog's file or folder, such as TODO.md [default: the board, or else the only one found]
    #[arg(long, value_name = "PATH")]
    backlog: Option<Utf8PathBuf>,
}

impl BacklogArg {
    /// All of it.
    pub fn selection(&self, app: &App, project: &Project) -> Selection {
        let mut selection = Selection::default();
        selection.backlog = self.backlog.as_deref().map(|path| from_root(app, project, path));
        selection
    }
}

fn from_root(app: &App, project: &Project, typed: &Utf8Path) -> Utf8PathBuf {
    let path = project.root().join(app.locate(typed));
    path.strip_prefix(project.root()).map_or(path.clone(), |inside| inside.components().collect())
}

/// Which stories, and how to run them.
#[derive(clap::Args)]
pub struct SprintArgs {
    /// Ids (1.2), keys and ranges (1.2-2.3) [default: every unfinished story]
    #[arg(value_name = "SELECTION")]
    stories: Vec<String>,
    /// Every unfinished story of this epic
    #[arg(long, value_name = "EPIC", value_delimiter = ',')]
    epic: Vec<String>,
    /// Stories by their place in the epics file, such as 1-5,8
    #[arg(long, value_name = "LIST")]
    positions: Option<String>,
    /// Take the stories from this folder's stories.yaml, not from the board
    #[arg(long, value_name = "DIR", conflicts_with = "backlog")]
    spec_folder: Option<Utf8PathBuf>,
    #[command(flatten)]
    backlog: BacklogArg,
    #[command(flatten)]
    pub run: RunArgs,
}

impl SprintArgs {
    pub fn open(&self, app: &App) -> Result<(Project, Selection, Options)> {
        let project = app.project()?;

        let mut selection = self.backlog.selection(app, &project);
        (selection.stories, selection.epics) = (self.stories.clone(), self.epic.clone());
        selection.positions.clone_from(&self.positions);
        selection.spec_folder =
            self.spec_folder.as_deref().map(|folder| from_root(app, &project, folder));
        Ok((project, selection, self.run.options()))
    }

    pub fn selects_all(&self) -> bool {
        self.stories.is_empty()
            && self.epic.is_empty()
            && self.positions.is_none()
            && self.spec_folder.is_none()
    }
}

#[derive(clap::Args, Clone, Default)]
pub struct RunArgs {
    /// Ask nothing
    #[arg(short, long)]
    pub yes: bool,
    /// Go on in the background
    #[arg(long)]
    pub detach: bool,
    /// A shell command that must pass before each commit; repeatable [default: the project's test commands]
    #[arg(long, value_name = "CMD")]
    pub verify: Vec<String>,
    /// Go without the test commands that would be found; named ones still run
    #[arg(long)]
    pub no_checks: bool,
    /// Text for every prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub instructions: Option<String>,
    /// A shell command that gets each notice as JSON on stdin
    #[arg(long, value_name = "CMD")]
    pub notify: Option<String>,

    /// claude, codex, gemini, opencode or a profile [default: the one that is installed]
    #[arg(long, value_name = "NAME", help_heading = "Agents", conflicts_with = "ai_command")]
    pub agent: Option<String>,
    /// The agent that stands in after a failure or at a limit, or none
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    pub fallback: Option<String>,
    /// The first agent's model
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    pub model: Option<String>,
    /// Agents by complexity: suggested, or a saved preset
    #[arg(long, value_name = "NAME", help_heading = "Agents")]
    pub preset: Option<String>,
    /// Any command as the agent; it runs without a shell and gets its prompt on stdin
    #[arg(long, value_name = "'PROGRAM ARGS'", help_heading = "Agents")]
    pub ai_command: Option<String>,
    /// full turns the agents' own permission checks and sandbox off
    #[arg(long, value_name = "LEVEL", help_heading = "Agents", value_parser = ["default", "full"])]
    pub permissions: Option<String>,

    /// Which skills to use [default: those that are installed]
    #[arg(long, value_name = "NAME", help_heading = "Work", value_parser = ["classic", "build"])]
    pub pipeline: Option<String>,
    /// Leave out the step that writes end-to-end tests
    #[arg(long, help_heading = "Work")]
    pub skip_automate: bool,
    /// Work on up to N independent items at once, each in its own worktree
    #[arg(long, value_name = "N", help_heading = "Work", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_parallel: Option<u32>,
    /// Start the next item while the one before it is tested and reviewed; it needs two lanes
    #[arg(long, help_heading = "Work", conflicts_with = "in_place")]
    pub overlap: bool,
    /// Work in your checkout, not in a worktree
    #[arg(long, help_heading = "Work")]
    pub in_place: bool,
    /// Let an epic start without the one before it
    #[arg(long, help_heading = "Work")]
    pub independent_epics: bool,
    /// Keep to the assumed order, and never ask an agent for the real one
    #[arg(long, help_heading = "Work")]
    pub in_order: bool,
    /// Start although the tree has changes, and leave them alone
    #[arg(long, help_heading = "Work")]
    pub allow_dirty: bool,
    /// Count the checkout's changes, or else what an aborted run saved, as this story's partial work
    #[arg(long, value_name = "STORY", help_heading = "Work")]
    pub adopt_changes: Option<String>,

    /// Land on this branch, going on from it if it exists, and leave yours alone
    #[arg(long, value_name = "NAME", help_heading = "Work")]
    pub branch: Option<String>,
    /// Push that branch when the run stops, and open or update its pull request through gh
    #[arg(long, help_heading = "Work")]
    pub pr: bool,

    /// End an attempt after this long, such as 90m [default: 3h]
    #[arg(long, value_name = "TIME", help_heading = "Limits")]
    pub step_timeout: Option<TimeLimit>,
    /// End an agent that is silent for this long [default: 30m]
    #[arg(long, value_name = "TIME", help_heading = "Limits")]
    pub idle_timeout: Option<TimeLimit>,
    /// Pause once the run has cost this many US dollars
    #[arg(long, value_name = "USD", help_heading = "Limits", value_parser = dollars)]
    pub max_cost: Option<f64>,
    /// Start nothing that is unlikely to end by then: 07:30, 8h or a timestamp
    #[arg(long, value_name = "TIME", help_heading = "Limits", value_parser = until)]
    pub until: Option<Timestamp>,
}

impl RunArgs {
    pub fn options(&self) -> Options {
        let this = self.clone();
        let mut options = Options::default();
        (options.agent, options.fallback, options.model) = (this.agent, this.fallback, this.model);
        (options.preset, options.ai_command) = (this.preset, this.ai_command);
        options.full_permissions = this.permissions.map(|level| level == "full");
        (options.pipeline, options.instructions, options.notify) =
            (this.pipeline, this.instructions, this.notify);
        options.skip_automate = this.skip_automate.then_some(true);
        options.overlap = this.overlap.then_some(true);
        options.in_place = this.in_place.then_some(true);
        options.independent_epics = this.independent_epics.then_some(true);
        options.in_order = this.in_order.then_some(true);
        options.allow_dirty = this.allow_dirty.then_some(true);
        (options.branch, options.pull_request) = (this.branch, this.pr);
        (options.max_parallel, options.adopt_changes) = (this.max_parallel, this.adopt_changes);
        options.verify = Some(this.verify).filter(|commands| !commands.is_empty());
        options.find_checks = this.no_checks.then_some(false);
        (options.step_timeout, options.idle_timeout) = (this.step_timeout, this.idle_timeout);
        (options.max_cost, options.until) = (this.max_cost, this.until);
        options
    }
}

fn dollars(text: &str) -> std::result::Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .ok()
        .filter(|cost: &f64| cost.is_finite() && *cost > 0.0)
        .ok_or("give an amount above zero, such as 25")
}

/// A time of day means its next occurrence.
fn until(text: &str) -> std::result::Result<Timestamp, &'static str> {
    let now = Timestamp::now().to_zoned_datetime(TimeZone::system());
    let next = |time: Time| {
        let today = now.with().time(time).build().ok()?;
        Some(if today > now { today } else { today.tomorrow().ok()? }.timestamp())
    };
    let of_day = || {
        ["%H:%M", "%H:%M:%S"]
            .iter()
            .find_map(|format| Time::strptime(format, text).ok())
            .and_then(next)
    };
    let from_now = || {
        now.timestamp()
            .checked_add(SignedDuration::try_from(text.parse::<TimeLimit>().ok()?.duration()).ok()?)
            .ok()
    };
    let local = || TimeZone::system().to_timestamp(text.parse().ok()?).ok();
    of_day()
        .or_else(|| text.parse().ok())
        .or_else(from_now)
        .or_else(local)
        .ok_or("give a time such as 07:30, 8h or 2027-01-31T07:30")
}
