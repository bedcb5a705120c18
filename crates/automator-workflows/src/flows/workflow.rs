//! A flow's run as the engine sees it: one item for each open step.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use automator_core::{Actor, Item, Outcome, Plan, Proof, Step, Tries, WhenSpent};
use automator_runs::flow::{Arguments, Closing, LiveRun, Saved};
use automator_text::{Diagnostic, one_line};
use automator_truth::flows::{self as definition, Definition, Parameters, StepFile, resolve};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Description, STEP, Status, joined};
use crate::flows::error::Result;
use crate::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Message, Opening, Prompts, Site, Standing,
    State, Subject, Workflow,
};

/// A further question fails the step.
const MAX_QUESTIONS: usize = 3;

/// So many characters at a prompt's end tell an echo of it from the agent's own words.
const ECHO_CHARS: usize = 200;

/// A locked run of a flow.
#[derive(Debug)]
pub struct FlowRun {
    description: Description,
    run: Mutex<LiveRun>,
    prompts: Prompts,
    notices: Vec<String>,
}

/// What held when an attempt was briefed.
#[derive(Serialize, Deserialize)]
struct Before {
    command: String,
    open: Vec<u32>,
    prompt_end: String,
}

impl FlowRun {
    pub(super) fn new(
        description: Description,
        run: LiveRun,
        prompts: Prompts,
        notices: Vec<String>,
    ) -> Self {
        Self { description, run: Mutex::new(run), prompts, notices }
    }

    /// What finds this run again.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// What happened on opening the run, for the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Call this when the engine stops. If every step is ticked, the run becomes `Complete` and
    /// its context goes; otherwise nothing changes. It says how the run stands.
    pub fn close(&self) -> Result<Status> {
        let run = self.run();
        if run.instance().progress()?.is_all_ticked() {
            run.close()?;
        }
        Status::of_run(&self.description.store, &self.description.location, run.instance())
    }

    fn run(&self) -> MutexGuard<'_, LiveRun> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The step's own file, unless the definition now has another step under that number.
    fn step_file(&self, step: &definition::Step, total: usize) -> Result<StepFile> {
        let location = &self.description.location;
        let files = location.step_files()?;
        if let Some((_, path)) = files.iter().find(|(number, _)| *number == step.number) {
            let file = StepFile::read(path)?;
            file.problem().map_or(Ok(()), Err)?;
            let is_same =
                |now: &definition::Step| now.number == step.number && now.command == step.command;
            if file.command() == Some(&step.command)
                || Definition::read(location.clone())?.steps().iter().any(is_same)
            {
                return Ok(file);
            }
        }
        Ok(StepFile::template(location.slug(), step, total))
    }
    fn plan_steps(&self) -> Result<Plan> {
        let run = self.run();
        let (progress, arguments) = (run.instance().progress()?, run.saved()?.arguments);
        let planned: BTreeSet<_> = self.description.steps.iter().collect();
        let steps =
            progress.steps().iter().filter(|step| !step.done || planned.contains(&step.number));
        plan_of(steps.map(|step| (step.number, step.command.as_str())), &arguments)
    }

    fn open_step(&self, item: &Item) -> Result<Opening> {
        let mut run = self.run();
        // A kill may have left a finished step half recorded.
        let arguments = run.saved()?.arguments;
        run.resume(arguments)?;
        Ok(match step_of(&run, item)?.done {
            true => Opening::Done(Some(format!("step {} is already ticked", item.id))),
            false => Opening::with_steps(vec![agent_step()]),
        })
    }

    fn brief_step(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        let subject = self.footprint(site)?.subject;
        let run = self.run();
        let step = step_of(&run, site.item)?;
        let answer = latest_answer(attempt.note.unwrap_or_default(), &run.saved()?, step.number);
        if !answer.trim().is_empty() {
            run.answer(step.number, answer)?;
        }
        let (saved, context) = (run.saved()?, run.instance().context()?);
        let parameters = with_answers(&saved);
        let command = resolve(&step.command, &parameters, &saved.arguments.flags).command;
        let file = self.step_file(&step, run.instance().progress()?.steps().len())?;
        let log = context.as_ref().map_or("", |context| context.as_str());
        let values = json!({
            "flow": self.description.location.slug(),
            "number": step.number,
            "command": command,
            "step_file": file.fill(&step, &command, &parameters, log).trim_end(),
            "run_folder": run.instance().folder(),
        });
        let prompt = self.prompts.render(STEP, &values)?;
        let end = prompt.char_indices().rev().nth(ECHO_CHARS).map_or(0, |(at, _)| at);
        let before =
            Before { command, open: open_steps(&run)?, prompt_end: prompt[end..].to_owned() };
        let mut brief = Brief::new(subject, prompt);
        // A flow's steps make branches and commits of their own.
        (brief.commits, brief.before) = (true, serde_json::to_value(before)?);
        Ok(brief)
    }

    fn judge_step(
        &self,
        site: &Site<'_>,
        attempt: &Assignment<'_>,
        end: &End<'_>,
    ) -> Result<Outcome> {
        let mut run = self.run();
        let number = step_of(&run, site.item)?.number;
        let before = Before::deserialize(end.before)?;
        let saved = run.saved()?;
        if saved.finished_by.get(&number).is_some_and(|key| key == attempt.key) {
            run.resume(saved.arguments)?;
            return Ok(Outcome::Proven(Proof::new("its handoff is recorded")));
        }
        let unearned = run.reopen(&before.open)?;
        if unearned.iter().any(|step| *step != number) {
            end.remark(format!(
                "took back the tick of step {}: only a handoff ticks a step",
                joined(unearned)
            ));
        }
        match closing(end, &before) {
            Some(Closing::Handoff(handoff)) => {
                let notices = run.finish_step(number, attempt.key, &before.command, &handoff)?;
                notices.into_iter().for_each(|notice| end.remark(notice));
                Ok(Outcome::Proven(Proof::new(format!("handoff: {}", one_line(&handoff)))))
            }
            Some(Closing::NeedsInput(question)) => {
                let question = Some(one_line(&question)).filter(|words| !words.is_empty());
                let reason =
                    question.unwrap_or_else(|| "the agent did not say what it needs".into());
                // After a failure the count starts again, so that the next `flow go` can ask.
                Ok(match run.ask(number, attempt.key, &reason)? % (MAX_QUESTIONS + 1) {
                    0 => Outcome::Unproven {
                        reason: format!("it asked more than {MAX_QUESTIONS} questions: {reason}"),
                    },
                    _ => Outcome::Blocked { reason },
                })
            }
            _ => Ok(Outcome::Unproven {
                reason: "the report does not end with a `HANDOFF:` line".into(),
            }),
        }
    }
}

impl Workflow for FlowRun {
    fn plan(&self) -> crate::Result<Plan> {
        Ok(self.plan_steps()?)
    }

    fn open(&self, _root: &Utf8Path, item: &Item) -> crate::Result<Opening> {
        Ok(self.open_step(item)?)
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> crate::Result<Brief> {
        Ok(self.brief_step(site, attempt)?)
    }

    fn judge(
        &self,
        site: &Site<'_>,
        attempt: &Assignment<'_>,
        end: &End<'_>,
    ) -> crate::Result<Outcome> {
        Ok(self.judge_step(site, attempt, end)?)
    }

    fn standings(&self, _root: &Utf8Path, items: &[&Item]) -> crate::Result<Vec<Standing>> {
        let standing = |item: &&Item| match step_of(&self.run(), item) {
            Ok(step) if step.done => Standing::new(State::Closed, "ticked"),
            Ok(_) => Standing::new(State::Open, "open"),
            Err(_) => Standing::new(State::Unknown, ""),
        };
        Ok(items.iter().map(standing).collect())
    }

    fn footprint(&self, site: &Site<'_>) -> crate::Result<Footprint> {
        let folder = self.run().instance().folder().to_owned();
        Ok(Footprint::new(Subject::new(site.item.id.as_str(), Some(folder)), Message::default()))
    }

    fn steps_left(
        &self,
        site: &Site<'_>,
        _unproven: Option<Vec<Step>>,
    ) -> crate::Result<Vec<Step>> {
        Ok(Vec::from_iter((!step_of(&self.run(), site.item)?.done).then(agent_step)))
    }

    /// A flow has no fix, and its proof takes back unearned ticks under the run's own lock.
    fn guard(&self, _site: &Site<'_>, _before: &FileSet, _end: &End<'_>) -> crate::Result<()> {
        Ok(())
    }

    /// Only a handoff ticks a step, so there is nothing to mark but a skip.
    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> crate::Result<()> {
        let run = self.run();
        if mark == Mark::Skipped {
            run.skip(step_of(&run, site.item)?.number).map_err(super::FlowError::from)?;
        }
        Ok(())
    }
}

pub(super) fn open_steps(run: &LiveRun) -> Result<Vec<u32>> {
    let progress = run.instance().progress()?;
    Ok(progress.steps().iter().filter(|step| !step.done).map(|step| step.number).collect())
}

/// One item for each step, given by its number and command, and each after the one before.
pub(super) fn plan_of<'a>(
    steps: impl Iterator<Item = (u32, &'a str)>,
    arguments: &Arguments,
) -> Result<Plan> {
    let mut items: Vec<Item> = Vec::new();
    for (number, command) in steps {
        let command = resolve(command, &arguments.parameters, &arguments.flags).command;
        let mut item = Item::new(number.to_string(), one_line(&command));
        item.after.extend(items.last().map(|previous| previous.id.clone()));
        item.expected.push(STEP.into());
        items.push(item);
    }
    Ok(Plan::new(items)?)
}

/// One attempt for each `flow go`: a step may deploy, so only a person decides to repeat it.
pub(super) fn agent_step() -> Step {
    Step::new(STEP, Actor::Agent, Tries::Total(1), WhenSpent::Pause)
}

fn step_of(run: &LiveRun, item: &Item) -> Result<definition::Step> {
    let progress = run.instance().progress()?;
    let line = progress.steps().iter().find(|step| item.id == step.number.to_string().as_str());
    let gone = || {
        Diagnostic::new(format!("step {} is no longer in the checklist", item.id))
            .in_file(progress.path())
            .with_hint("put its line back, ticked if it is not to run")
    };
    Ok(line
        .map(|line| definition::Step::new(line.number, &line.command, line.done))
        .ok_or_else(gone)?)
}

/// The engine's note starts with the answers to the step's earlier questions, one after another.
fn latest_answer<'a>(note: &'a str, saved: &Saved, step: u32) -> &'a str {
    let mut earlier = saved.questions.iter().filter(|question| question.step == step);
    earlier.next_back();
    let answers = earlier.filter_map(|question| question.answer.as_deref());
    answers.fold(note, |rest, answer| match rest.strip_prefix(answer) {
        Some("") => "",
        Some(after) => after.strip_prefix('\n').unwrap_or(rest),
        None => rest,
    })
}

fn with_answers(saved: &Saved) -> Parameters {
    let mut parameters = saved.arguments.parameters.clone();
    let answers = saved.questions.iter().filter_map(|question| question.answer.clone());
    for (number, answer) in (1..).zip(answers) {
        parameters.entry(format!("answer-{number}")).or_insert(answer);
    }
    parameters
}

/// An agent that crashed or was stopped must have got as far as its closing line.
fn closing(end: &End<'_>, before: &Before) -> Option<Closing> {
    let echo = Some(before.prompt_end.as_str()).filter(|words| !words.is_empty());
    let own =
        echo.and_then(|words| end.report.rsplit_once(words)).map_or(end.report, |(_, own)| own);
    Closing::of(if end.clean { own } else { own.trim_end().lines().next_back()? })
}
