use std::io::{self, Write};

use automator_orchestrator::{Attempt, Diagnostic, Error, Result, StoredRun, spend};
use serde_json::json;

use crate::app::App;
use crate::exit::Exit;
use crate::format;
use crate::which_run::{WhichRun, as_flag};

const EXAMPLES: &str = "\
Examples:
  story-automator logs --follow          Follow the run from step to step
  story-automator logs 2.3 --step dev    The last dev attempt of one story
  story-automator logs --list            Every attempt, with its number
  story-automator logs --attempt 2";

/// Show or follow what an agent or a check printed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("state", as_flag))]
pub struct Args {
    /// The story, task or flow step [default: any]
    item: Option<String>,
    /// Only this step, such as dev, review or verify
    #[arg(long)]
    step: Option<String>,
    /// The attempt with this number, as --list shows it [default: the latest]
    #[arg(long, value_name = "N")]
    attempt: Option<u64>,
    /// Go on printing, through later attempts too, until the run stops
    #[arg(short, long)]
    follow: bool,
    /// List the attempts instead
    #[arg(short, long, conflicts_with = "follow")]
    list: bool,
    #[command(flatten)]
    which: WhichRun,
}

impl Args {
    pub fn run(mut self, app: &App) -> Result<Exit> {
        let stored = self.which.open(app)?;
        self.item = self.item.map(|name| stored.item_named(&name)).transpose()?;
        let mut attempts = stored.attempts()?;
        let has_attempts = !attempts.is_empty();
        attempts.retain(|attempt| self.wants(attempt));
        // One that runs says more than a later one that is over, and a commit prints nothing.
        let latest = attempts.iter().max_by_key(|attempt| {
            let log = stored.log_of(attempt);
            (attempt.ended_at.is_none() && log.is_running(), log.exists())
        });
        match latest {
            _ if self.list => list(app, &attempts),
            _ if self.follow && (latest.is_some() || stored.is_live()) => {
                self.follow(app, &stored, latest.cloned())?;
            }
            Some(attempt) => show(app, &stored, attempt)?,
            None => return Err(nothing_to_show(has_attempts)),
        }
        Ok(Exit::Done)
    }

    fn wants(&self, attempt: &Attempt) -> bool {
        self.item.as_ref().is_none_or(|item| *item == attempt.item)
            && self.step.as_ref().is_none_or(|step| step.eq_ignore_ascii_case(&attempt.step))
            && self.attempt.is_none_or(|id| attempt.id == id.into())
    }

    fn follow(&self, app: &App, stored: &StoredRun, first: Option<Attempt>) -> Result<()> {
        let after = |last: Option<&Attempt>| stored.next_attempt(last, |next| self.wants(next));
        let mut next = first.map_or_else(|| after(None), |first| Ok(Some(first)))?;
        while let Some(attempt) = next {
            let Attempt { id, item, step, .. } = &attempt;
            let followed = stored.log_of(&attempt).follow(|line| {
                if app.output.is_json {
                    print(&json!({"attempt": id, "item": item, "step": step, "line": line}))
                } else {
                    print(&line)
                }
            });
            if !is_still_read(followed)? || self.attempt.is_some() {
                break;
            }
            next = after(Some(&attempt))?;
        }
        Ok(())
    }
}

fn show(app: &App, stored: &StoredRun, attempt: &Attempt) -> Result<()> {
    let log = stored.log_of(attempt);
    if app.output.is_json {
        let mut lines = Vec::new();
        is_still_read(log.read(|line| {
            lines.push(line.to_owned());
            Ok(())
        }))?;
        app.output.json(&json!({"attempt": attempt, "lines": lines}));
    } else if is_still_read(log.read(|line| print(&line)))? {
        let Attempt { id, item, step, verdict, evidence, .. } = attempt;
        let head = format!("== {item} {step}, attempt {id} of the run: {}", verdict.words());
        app.output.say(if evidence.is_empty() { head } else { format!("{head}: {evidence}") });
    }
    Ok(())
}

fn list(app: &App, attempts: &[Attempt]) {
    let row = |attempt: &Attempt| {
        [
            attempt.id.to_string(),
            attempt.item.clone(),
            attempt.step.clone(),
            attempt.agent.clone().unwrap_or_default(),
            format::local(attempt.started_at, "%a %H:%M"),
            attempt.seconds().map(|seconds| format::duration(seconds as i64)).unwrap_or_default(),
            spend(&attempt.usage).unwrap_or_default(),
            attempt.verdict.words().to_owned(),
        ]
    };
    let header = ["attempt", "item", "step", "agent", "began", "time", "cost", "verdict"];
    app.output.either(&json!({"attempts": attempts}), |_| {
        app.output.say(format::table(header, attempts.iter().map(row)));
    });
}

/// A log's lines are clean already. Unlike `Output`, this tells when the reader has gone.
fn print(line: &impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

fn is_still_read(result: io::Result<()>) -> Result<bool> {
    match result {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::Failed(Diagnostic::new(format!("cannot show the log: {error}")))),
    }
}

fn nothing_to_show(has_attempts: bool) -> Error {
    let (cause, hint) = if has_attempts {
        ("no attempt fits", "`story-automator logs --list` shows them all")
    } else {
        ("this run has made no attempt on this machine", "`resume --view` shows its action log")
    };
    Diagnostic::new(cause).with_hint(hint).into()
}
