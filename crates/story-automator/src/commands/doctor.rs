use anstyle::Style;
use automator_orchestrator::{Checkup, Diagnosis, Grade, Result};

use crate::app::App;
use crate::exit::Exit;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW};
use crate::run_args::SprintArgs;

/// The width of the grade and the check's name.
const MARGIN: usize = 17;

/// Check the set-up before the night; it spends nothing, and takes the options of `run`
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  story-automator doctor\n  story-automator doctor --agent codex --verify 'npm test' --notify ./ping --test-notice"
)]
pub struct Args {
    /// Send a test notice to each channel
    #[arg(long)]
    test_notice: bool,
    #[command(flatten)]
    sprint: SprintArgs,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (project, selection, options) = self.sprint.open(app)?;
        let waiting = indicatif::ProgressBar::new_spinner()
            .with_message("Asking the agents, and running the project's checks");
        waiting.enable_steady_tick(std::time::Duration::from_millis(200));
        let mut checkup = project.doctor(&selection, &options);
        if self.test_notice {
            // A policy that cannot be read is among the findings already.
            checkup.extend(project.send_test_notice(&options).unwrap_or_default());
        }
        waiting.finish_and_clear();
        Ok(show(app, &checkup))
    }
}

/// Every check, and the exit code that follows from them.
pub fn show(app: &App, checkup: &Checkup) -> Exit {
    app.output.either(checkup, |checkup| {
        checkup.checks.iter().for_each(|diagnosis| show_one(app, diagnosis));
        let verdict = match checkup.result {
            Grade::Pass => "Nothing was found that would stop a run.",
            Grade::Warn => "A run can start; read the warnings first.",
            _ => "A run would not get through. Mend what failed, and try again.",
        };
        app.output.styled(&[(BOLD, &format!("\n{verdict}"))]);
    });
    if checkup.result == Grade::Fail { Exit::Failed } else { Exit::Done }
}

fn show_one(app: &App, diagnosis: &Diagnosis) {
    let grade = match diagnosis.result {
        Grade::Pass => (GREEN, "PASS"),
        Grade::Warn => (YELLOW, "WARN"),
        _ => (RED.bold(), "FAIL"),
    };
    let margin = " ".repeat(MARGIN);
    let message = diagnosis.message.trim_end().replace('\n', &format!("\n{margin}"));
    let check = format!("  {:11}", diagnosis.check);
    app.output.styled(&[grade, (DIM, &check), (Style::new(), &message)]);
    if let Some(fix) = &diagnosis.fix {
        app.output.styled(&[(BOLD, &format!("{margin}fix: ")), (Style::new(), fix)]);
    }
}
