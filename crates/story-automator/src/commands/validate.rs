use anstyle::Style;
use automator_orchestrator::{Result, Severity};

use crate::app::App;
use crate::exit::Exit;
use crate::output::{BOLD, DIM, GREEN, RED, YELLOW};
use crate::which_run::WhichRun;

/// Check a run against its policy, tmux and the workflow's files
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub which: WhichRun,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let validation = app.project()?.validate(self.which.path(app).as_deref())?;
        app.output.either(&validation, |validation| {
            for finding in &validation.findings {
                let (style, word) = label(finding.severity);
                app.output.styled(&[
                    (style, word),
                    (Style::new(), &format!(" [{}] {}", finding.check, finding.message)),
                ]);
                finding
                    .hint
                    .iter()
                    .for_each(|hint| app.output.styled(&[(DIM, &format!("  {hint}"))]));
            }
            app.output.styled(&[(BOLD, "Result: "), label(validation.severity)]);
        });
        Ok(if validation.severity == Severity::Critical { Exit::Failed } else { Exit::Done })
    }
}

fn label(severity: Severity) -> (Style, &'static str) {
    match severity {
        Severity::Ok => (GREEN, "ok"),
        Severity::Info => (GREEN, "info"),
        Severity::Warning => (YELLOW, "warning"),
        _ => (RED.bold(), "critical"),
    }
}
