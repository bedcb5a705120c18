//! Runs a short command to its end, under a supervisor, which ends all that it leaves behind.

use std::time::Duration;

use automator_agents::{CommandLine, Dialect};
use automator_policy::Policy;
use automator_supervisor::{Ending, Launch, Outcome, Session};

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::project::scratch::Scratch;

/// For a program that only answers a question.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const LINES_OF_EVIDENCE: usize = 10;

pub(crate) fn run_probe(project: &ProjectDir, launch: &Launch) -> Result<Outcome> {
    let scratch = Scratch::new(project.host(), "sa-probe")?;
    let session = Session::at(scratch.path().join("session"));
    session.start(&project.host().supervisor(), None, "probe", launch).map_err(Error::failed)?;
    session.wait().map_err(Error::failed)
}

/// Puts a question to an agent's program. Behind a launcher, the one that counts is elsewhere.
pub(crate) fn ask_program(
    project: &ProjectDir,
    policy: &Policy,
    mut question: CommandLine,
) -> Option<Outcome> {
    if !policy.agents.launcher.is_empty() {
        return None;
    }
    question.dialect = Dialect::Plain;
    let env = project.host().inherited(policy);
    run_probe(project, &Launch::agent(question, &env, project.root(), PATIENCE)).ok()
}

/// Runs it, and says how it failed if it did: the ending, then its last lines.
pub(crate) fn failure_of(project: &ProjectDir, launch: &Launch) -> Option<String> {
    let outcome = match run_probe(project, launch) {
        Ok(outcome) => outcome,
        Err(error) => return Some(format!("could not be tried ({})", error.diagnostic())),
    };
    let lines: Vec<&str> = outcome.tail.lines().filter(|it| !it.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(LINES_OF_EVIDENCE)..].iter();
    let evidence: String =
        last.map(|line| format!("\n{}", automator_text::shortened(line, 300))).collect();
    (outcome.ending != Ending::Exited(0)).then(|| format!("{}{evidence}", outcome.ending))
}
