//! Runs a short command to its end, under a supervisor, which ends all that it leaves behind.

use std::time::Duration;

use automator_agents::{CommandLine, Dialect};
use automator_policy::Policy;
use automator_supervisor::{Ending, Launch, Outcome, Session};
use camino::Utf8Path;

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::project::scratch::Scratch;

/// For a program that only answers a question.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const LINES_OF_EVIDENCE: usize = 10;

pub(crate) fn run_probe(project: &ProjectDir, launch: &Launch) -> Result<Outcome> {
    run_with_log(project, launch).map(|(outcome, _)| outcome)
}

fn run_with_log(project: &ProjectDir, launch: &Launch) -> Result<(Outcome, Vec<u8>)> {
    let scratch = Scratch::new(project.host(), "sa-probe")?;
    let session = Session::at(scratch.path().join("session"));
    session.start(&project.host().supervisor(), None, "probe", launch).map_err(Error::failed)?;
    let (outcome, mut log) = (session.wait().map_err(Error::failed)?, Vec::new());
    session.write_log(&mut log).map_err(Error::failed)?;
    Ok((outcome, log))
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
    failure_with_log(project, launch, None)
}

/// Like [`failure_of`]. Where the last lines are not all, the whole output is kept in `log_file`.
pub(crate) fn failure_with_log(
    project: &ProjectDir,
    launch: &Launch,
    log_file: Option<&Utf8Path>,
) -> Option<String> {
    let (outcome, log) = match run_with_log(project, launch) {
        Ok((outcome, _)) if outcome.ending == Ending::Exited(0) => return None,
        Ok(ended) => ended,
        Err(error) => return Some(format!("could not be tried ({})", error.diagnostic())),
    };
    let lines: Vec<&str> = outcome.tail.lines().filter(|it| !it.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(LINES_OF_EVIDENCE)..].iter();
    let mut evidence: String =
        last.map(|line| format!("\n{}", automator_text::shortened(line, 300))).collect();
    if let Some(file) = log_file.filter(|_| lines.len() > LINES_OF_EVIDENCE)
        && project.claim_store().is_ok()
        && automator_fs::write_private(file, &log).is_ok()
    {
        evidence += &format!("\nIts whole output is in {file}");
    }
    Some(format!("{}{evidence}", outcome.ending))
}
