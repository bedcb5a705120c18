//! Has an agent work through a Markdown checklist. `kind.rs` is the part to learn from.

mod kind;
mod list;

use std::error::Error;
use std::process::ExitCode;

use automator_orchestrator::kind::{Kind, json};
use automator_orchestrator::{
    Answer, Ending, Host, Options, Project, Resumed, describe, printable, supervise_if_asked,
};

use crate::kind::ChecklistKind;

const USAGE: &str = "usage:
  checklist run LIST [--ai-command COMMAND] [--verify COMMAND] [--in-place] [--allow-dirty]
                [--max-parallel N] [--overlap]
  checklist resume
  checklist decide ID retry";

fn main() -> ExitCode {
    // Each agent runs under a copy of this program, so that it outlives this one.
    if let Some(code) = supervise_if_asked() {
        return code;
    }
    let args: Vec<String> = std::env::args().skip(1).collect();
    run(&args.iter().map(String::as_str).collect::<Vec<_>>()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(args: &[&str]) -> Result<ExitCode, Box<dyn Error>> {
    let project = Project::open(".".into(), Host::from_process()?.with_kind(ChecklistKind))?;
    let runner = match args {
        ["run", list, flags @ ..] => {
            project.plan_kind(ChecklistKind.name(), json!(list), &options(flags)?)?.start()?
        }
        ["resume", flags @ ..] => match project.run(None)?.resume(&options(flags)?)? {
            Resumed::Running(runner) => *runner,
            _ => return Ok(ExitCode::SUCCESS),
        },
        ["decide", item, "retry"] => {
            project.run(None)?.decide(item, Answer::Retry, None)?;
            return Ok(ExitCode::SUCCESS);
        }
        _ => return Err(USAGE.into()),
    };
    let (ending, reason) = runner.run(&mut |record| {
        describe(record).into_iter().for_each(|line| println!("{line}"));
    })?;
    if ending == Ending::Complete {
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("{}", printable(&reason));
    Ok(ExitCode::from(3))
}

fn options(flags: &[&str]) -> Result<Options, &'static str> {
    let (mut options, mut words) = (Options::default(), flags.iter().map(ToString::to_string));
    while let Some(flag) = words.next() {
        match flag.as_str() {
            "--ai-command" => options.ai_command = Some(words.next().ok_or(USAGE)?),
            "--verify" => options.verify.get_or_insert_default().push(words.next().ok_or(USAGE)?),
            "--in-place" => options.in_place = Some(true),
            "--overlap" => options.overlap = Some(true),
            "--max-parallel" => {
                options.max_parallel = Some(words.next().and_then(|n| n.parse().ok()).ok_or(USAGE)?)
            }
            "--allow-dirty" => options.allow_dirty = Some(true),
            // The promise tests pass it, and this program never asks.
            "--yes" => {}
            _ => return Err(USAGE),
        }
    }
    Ok(options)
}
