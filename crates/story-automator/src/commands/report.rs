use automator_orchestrator::{Diagnostic, Error, Report, Result};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::tz::TimeZone;

use crate::app::App;
use crate::exit::Exit;
use crate::which_run::WhichRun;

const EXAMPLES: &str = "\
Examples:
  story-automator report
  story-automator report --markdown > night.md
  story-automator report --html night.html";

/// Show what was done and its proof, what needs you, and what it cost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    which: WhichRun,
    /// Print it as markdown
    #[arg(long)]
    markdown: bool,
    /// Write it as one self-contained page, with a timeline and a cost chart
    #[arg(long, value_name = "FILE")]
    html: Option<Utf8PathBuf>,
}

impl Args {
    pub fn run(self, app: &App) -> Result<Exit> {
        let (report, zone) = (self.which.open(app)?.report()?, TimeZone::system());
        let page = self.html.map(|file| app.directory.join(file));
        page.iter().try_for_each(|file| write_page(&report, &zone, file))?;
        app.output.either(&report, |report| match &page {
            _ if self.markdown => {
                app.output.say(automator_report::markdown(report, &zone).trim_end());
            }
            Some(file) => app.output.say(format!("The report is in {file}")),
            None => show(app, report),
        });
        Ok(Exit::Done)
    }
}

pub fn show(app: &App, report: &Report) {
    for line in automator_report::terminal(report, &TimeZone::system()) {
        let parts: Vec<_> = line.iter().map(|(style, text)| (*style, &**text)).collect();
        app.output.styled(&parts);
    }
}

fn write_page(report: &Report, zone: &TimeZone, file: &Utf8Path) -> Result<()> {
    // `report --html STATE` is an easy slip, and would replace the run's record.
    if file.extension() == Some("md") {
        let problem = Diagnostic::new("this names a markdown file, not a page").in_file(file);
        return Err(problem.with_hint("name the page to write, as in `--html night.html`").into());
    }
    // Not an atomic write: the file may be `/dev/stdout`, and the page can always be made again.
    automator_report::html(report, zone).and_then(|page| std::fs::write(file, page)).map_err(
        |cause| {
            let problem = Diagnostic::new(format!("cannot write the page: {cause}")).in_file(file);
            Error::Failed(problem.with_hint("name a file in a folder that you can write to"))
        },
    )
}
