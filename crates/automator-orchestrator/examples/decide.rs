//! Runs the current project's stories with the command that you name as the agent. Whenever a story
//! is set aside, it asks you, passes your answer on, and resumes.
//!
//! `cargo run -p automator-orchestrator --example decide -- 'AGENT_COMMAND'`

use std::process::ExitCode;
use std::{env, io};

use automator_orchestrator::{
    Answer, Ending, Host, Options, Project, Record, Resumed, Selection, describe, printable,
    supervise_if_asked,
};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    // Each agent runs under a copy of this program, so that it outlives this one.
    if let Some(code) = supervise_if_asked() {
        return Ok(code);
    }
    let mut options = Options::default();
    options.ai_command = Some(env::args().nth(1).ok_or("name the agent's command")?);
    let project = Project::open(".".into(), Host::from_process()?)?;
    let mut runner = project.plan(&Selection::default(), &options)?.start()?;
    let run = runner.stored();
    let mut show = |record: &Record| describe(record).iter().for_each(|text| println!("{text}"));

    while runner.run(&mut show)?.0 != Ending::Complete {
        let Some(question) = run.status()?.decisions.pop() else { return Ok(ExitCode::FAILURE) };
        println!("{}\nYour answer, or Enter to skip it:", printable(&question.reason));
        let line = io::stdin().lines().next().ok_or("there is no answer")??;
        match line.trim() {
            "" => run.decide(&question.item, Answer::Skip, None)?,
            note => run.decide(&question.item, Answer::Retry, Some(note))?,
        }
        let Resumed::Running(next) = run.resume(&Options::default())? else { break };
        runner = *next;
    }
    Ok(ExitCode::SUCCESS)
}
