//! `flow doctor`.

use anstyle::Style;
use automator_orchestrator::Result;
use automator_orchestrator::flows::{Fixing, FlowReport, Flows, Grade, Report, Scope};

use crate::app::App;
use crate::exit::Exit;
use crate::format;
use crate::output::{BOLD, GREEN, RED, YELLOW};

/// Check flows and their runs; only --fix writes
#[derive(clap::Args)]
pub struct Doctor {
    /// A flow [default: all of them]
    name: Option<String>,
    /// Make the repairs; a context file is archived, never deleted
    #[arg(long)]
    fix: bool,
    /// Only the flows in your home folder
    #[arg(short, long)]
    global: bool,
}

impl Doctor {
    pub fn run(self, app: &App, flows: &Flows) -> Result<Exit> {
        let (name, scope) = (self.name.as_deref(), self.global.then_some(Scope::Global));
        let mut has_failed = false;
        let report = match self.fix {
            false => flows.diagnose(name, scope)?,
            true => flows.repair(name, scope, &mut |fixing| {
                has_failed |= matches!(fixing, Fixing::Failed(_));
                announce(app, &fixing);
            })?,
        };
        app.output.either(&report, |report| show(app, report, self.fix));
        Ok(if has_failed { Exit::Failed } else { verdict(&report) })
    }
}

pub fn verdict(report: &Report) -> Exit {
    if report.count(Grade::Fail) > 0 { Exit::Failed } else { Exit::Done }
}

fn announce(app: &App, fixing: &Fixing<'_>) {
    match fixing {
        Fixing::About(repair) => {
            if repair.global {
                app.output.warn(&format!(
                    "about to change {}, which all your projects share",
                    repair.path
                ));
            }
            app.output.say(format!("→ {}", repair.action));
        }
        Fixing::Done(words) => app.output.styled(&[(GREEN, "✓ "), (Style::new(), words)]),
        Fixing::Failed(words) => app.output.warn(words),
        _ => {}
    }
}

pub fn show(app: &App, report: &Report, was_fixed: bool) {
    report.flows.iter().for_each(|flow| show_flow(app, flow));
    let [pass, warn, fail] =
        [Grade::Pass, Grade::Warn, Grade::Fail].map(|grade| report.count(grade));
    let count = report.flows.len();
    app.output.say(format!(
        "Doctor summary: {count} flow(s) checked · {pass} PASS · {warn} WARN · {fail} FAIL"
    ));
    if was_fixed {
        app.output.say("Repairs applied:");
        for flow in &report.flows {
            let made =
                if flow.repairs.is_empty() { "none".to_owned() } else { flow.repairs.join("; ") };
            app.output.say(format!("  {} {}: {made}", flow.scope, flow.name));
        }
    } else if report.flows.iter().any(|flow| !flow.due.is_empty()) {
        app.output.next("add --fix to `flow doctor`, to make the repairs that are due");
    }
}

fn show_flow(app: &App, flow: &FlowReport) {
    let runs = match flow.runs.len() {
        0 => "no run".to_owned(),
        count => format!("{}: {}", format::count(count, "run", "runs"), flow.runs.join(", ")),
    };
    app.output.styled(&[
        (BOLD, &format!("{} {}", flow.scope, flow.name)),
        (Style::new(), &format!(" ({runs})")),
    ]);
    for finding in &flow.checks {
        let style = match finding.result {
            Grade::Pass => GREEN,
            Grade::Warn => YELLOW,
            _ => RED,
        };
        let reasons =
            if finding.reasons.is_empty() { "—".to_owned() } else { finding.reasons.join("; ") };
        let words = format!(" {:13} {reasons}", finding.check.label());
        app.output
            .styled(&[(style, &format!("  [{}]", finding.result.label())), (Style::new(), &words)]);
    }
    flow.notes.iter().for_each(|note| app.output.say(format!("  note: {note}")));
    flow.due.iter().for_each(|repair| app.output.say(format!("  due: {}", repair.action)));
    app.output.say("");
}
