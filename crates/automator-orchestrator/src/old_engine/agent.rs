//! One attempt by an agent: brief it, launch or adopt it, then try the proof.

use std::cell::RefCell;

use automator_agents::{Exit, Reader, Report};
use automator_core::{Attempt, Outcome, Proof, StepState, Usage};
use automator_supervisor::{Ending, Session, State};
use automator_workflows::{Assignment, Brief, End, Tree, steps};
use serde_json::{Value, json};

use super::agent_start::Order;
use super::file_set::once;
use super::session::wait;
use super::{Errand, Workspace, bounded};
use crate::error::{Error, Result};
use crate::plan::launch::agent_launch;
use crate::project::sessions::BRIEF;

impl Errand<'_> {
    pub(super) fn run_agent(
        &self,
        attempt: &Attempt,
        current: &StepState,
        usage: &mut Usage,
    ) -> Result<Outcome> {
        let workspace = Workspace::of(self.context, self.state)?;
        let (session, key) =
            (Session::at(self.folder()), format!("{}-{}", self.context.folder.tag(), attempt.id));
        let mut assignment = Assignment::new(&current.step, attempt.number, &key);
        assignment.note =
            self.state.comeback.as_ref().and_then(|comeback| comeback.note.as_deref());
        // Kept before the launch: afterwards nobody could tell what this attempt did, and briefing
        // again could undo the agent's first edits.
        let brief = || once(&self.folder().join(BRIEF), || self.brief(&workspace, &assignment));
        let worker =
            attempt.worker.as_ref().ok_or_else(|| Error::failed("the attempt has no agent"))?;
        let order = Order {
            state: self.state,
            current,
            worker,
            number: attempt.number,
            allowance: self.allowance,
        };
        let agent_start = || self.context.agent_start(&order, brief()?, &workspace);
        let (ending, report) = match self.context.own_agent(worker) {
            Some(own) if session.state() == State::Nothing => {
                let call = agent_start()?.call;
                self.wait_for_go_ahead()?;
                own_report(own(&call))
            }
            _ => {
                self.start(&session, "", || {
                    agent_launch(self.context, agent_start()?, &self.folder())
                })?;
                wait(&session).map(|end| (end.ending, end.report))?
            }
        };
        *usage = report.usage;
        let verdict = self.judge(&workspace, &assignment, &brief()?.before, &report)?;
        Ok(explained(verdict, &ending, &report))
    }

    fn brief(&self, workspace: &Workspace<'_>, assignment: &Assignment<'_>) -> Result<Brief> {
        if assignment.step.name != steps::FIX {
            return Ok(self.context.workflow().brief(&workspace.site(), assignment)?);
        }
        let mut brief = Brief::default();
        brief.subject = self.context.workflow().subject(&workspace.site())?;
        let values = json!({"item": self.state.item.id, "story_id": self.state.item.id, "title": self.state.item.title, "file": brief.subject.file});
        brief.prompt = self.context.prompts.render(steps::FIX, &values)?;
        brief.prompt.extend(
            self.context
                .policy
                .extra_instruction(automator_policy::Step::Fix)
                .map(|extra| format!("\n\n{extra}")),
        );
        brief.before = json!({"tree": workspace.fingerprint(&|_| false)?, "watched": self.context.workflow().watch(&workspace.site())?});
        Ok(brief)
    }

    fn judge(
        &self,
        workspace: &Workspace<'_>,
        assignment: &Assignment<'_>,
        before: &Value,
        report: &Report,
    ) -> Result<Outcome> {
        let (folder, remarks) = (self.folder(), RefCell::default());
        let mut end = End::new(before, report.ended_well, &report.text, &folder, &remarks);
        end.question = report.question.as_deref();
        let verdict = if assignment.step.name == steps::FIX {
            self.judge_fix(workspace, end, report)
        } else {
            self.context.workflow().judge(&workspace.site(), assignment, &end).map_err(Error::from)
        };
        remarks.take().into_iter().for_each(|remark| self.remark(remark));
        verdict
    }

    /// A fix is proven by the check that follows. Only one that was cut short is not.
    fn judge_fix(
        &self,
        workspace: &Workspace<'_>,
        mut end: End<'_>,
        report: &Report,
    ) -> Result<Outcome> {
        let is_idle = end.before["tree"] == workspace.fingerprint(&|_| false)?;
        end.before = &end.before["watched"];
        self.context.workflow().guard(&workspace.site(), &end)?;
        let was_cut_short =
            report.fault.is_some() || report.question.is_some() || self.was_stopped();
        Ok(match is_idle {
            _ if was_cut_short => Outcome::Unproven { reason: "the fix is unfinished".to_owned() },
            true => Outcome::Proven(Proof::new("it changed nothing; the checks decide")),
            false => Outcome::Proven(Proof::new("it made changes; the checks decide")),
        })
    }
}

/// Reads the words of an agent in this process as those of a command.
fn own_report(answer: std::result::Result<String, String>) -> (Ending, Report) {
    let code = i32::from(answer.is_err());
    let mut reader = Reader::default();
    let (Ok(words) | Err(words)) = answer;
    reader.feed(automator_agents::Channel::Stdout, words.as_bytes());
    (
        Ending::Exited(code),
        reader.finish(Exit::Code(code), jiff::Timestamp::now(), jiff::tz::TimeZone::system),
    )
}

/// Finished work is accepted however the agent ended. A failed proof is put down to its cause.
fn explained(verdict: Outcome, ending: &Ending, report: &Report) -> Outcome {
    let denials = (!report.denials.is_empty())
        .then(|| format!("It was denied: {}", report.denials.join("; ")));
    let reason = match verdict {
        Outcome::Unproven { reason } => reason,
        Outcome::Blocked { reason } => return Outcome::Blocked { reason: bounded(&reason) },
        Outcome::Proven(mut proof) => {
            proof.remarks.extend(
                report
                    .question
                    .as_ref()
                    .map(|question| bounded(&format!("the agent also asked: {question}"))),
            );
            proof.remarks.extend(denials.as_deref().map(bounded));
            return Outcome::Proven(proof);
        }
        other => return other,
    };
    if let Some(fault) = &report.fault {
        return Outcome::Faulted { fault: fault.clone() };
    }
    if report.over_budget
        || matches!(ending, Ending::Stopped | Ending::HungUp | Ending::Lost | Ending::OverBudget)
    {
        return Outcome::Interrupted {
            reason: bounded(&format!("the last attempt was cut off ({ending}): {reason}")),
        };
    }
    if let Some(question) = &report.question {
        return Outcome::Blocked { reason: bounded(question) };
    }
    let mut lines = vec![reason];
    if !report.ended_well {
        lines.push(format!(
            "The agent did not end well: {ending}. {}",
            report.error.as_deref().unwrap_or_default()
        ));
    }
    lines.extend(denials);
    let last_words = report.text.lines().rfind(|line| !line.trim().is_empty());
    lines.extend(
        last_words.map(|line| format!("Its last words: {}", automator_text::shortened(line, 300))),
    );
    Outcome::Unproven { reason: bounded(&lines.join("\n")) }
}
