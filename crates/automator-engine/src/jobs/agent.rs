//! One attempt by an agent: brief it, launch or adopt it, try the proof, and take a checkpoint.

mod heard;

use std::cell::RefCell;

use automator_agents::Report;
use automator_core::{Attempt, Outcome, Step, StepState, Usage};
use automator_secrets::Secrets;
use automator_supervisor::{Ending, Session, State};
use serde::{Deserialize, Serialize};

use super::launch::run_agent;
use super::{audit, find_tree, fix, follow_up, repeats};
use crate::file_set::FileSet;
use crate::gate;
use crate::item_context::ItemContext;
use crate::landing::{take_in, what_came_in};
use crate::order::{Waits, what_is_missing};
use crate::steps::{self, AUDIT, FIX};
use crate::tree::{Workspace, checkpoint, mend};
use crate::words::bounded;
use crate::workflow::{Assignment, Brief, End, Tree};
use crate::{Error, Order, Result};

/// The name of the file in an attempt's folder that only an unfinished run needs.
pub const BRIEF_FILE: &str = "brief.json";
const BRIEF_VERSION: u32 = 2;

/// What is kept before a launch. Afterwards nobody could tell what this attempt did, and briefing
/// again could undo the agent's first edits.
#[derive(Serialize, Deserialize)]
struct StoredBrief {
    /// Version 1 has neither this nor the marks.
    #[serde(default)]
    version: u32,
    #[serde(flatten)]
    brief: Brief,
    marks: Option<FileSet>,
}

/// `usage` is set once the agent's process has ended.
pub(super) fn run(
    context: &ItemContext,
    attempt: &Attempt,
    current: &StepState,
    usage: &mut Option<Usage>,
) -> Result<Outcome> {
    let (engine, folder) = (&*context.engine, context.folder());
    let session = Session::at(&folder);
    if !matches!(session.state(), State::Nothing | State::Requested) {
        // It is paid for, whatever goes wrong from here on.
        *usage = Some(Usage::default());
    }
    let mut workspace = find_tree(context)?;
    // Once the attempt is briefed, its agent may be at work in the tree.
    if steps::is_workflows(&current.step) && !folder.join(BRIEF_FILE).exists() && usage.is_none() {
        take_in(&mut workspace)?;
    }
    let key = format!("{}-{}", engine.folder.tag(), attempt.id);
    let mut assignment = Assignment::new(&current.step, attempt.number, &key);
    assignment.note = context.state.retry.as_ref().and_then(|retry| retry.note.as_deref());
    assignment.note = assignment.note.or(context.record.last_note());
    let worker = attempt.worker.as_ref().ok_or(Error::Bug("the attempt has no agent"))?;
    let order = |brief| Order {
        item: &context.state.item,
        step: &current.step.name,
        number: attempt.number,
        worker,
        allowance: context.allowance,
        brief,
        feedback: current.feedback.as_deref(),
        retry: context.state.retry.as_ref(),
        root: workspace.root(),
        repo: workspace.repo.as_ref(),
        env: workspace.env(),
        folder: &folder,
    };
    let order = || brief_once(&workspace, &assignment).map(|stored| order(stored.brief));
    let (ending, mut report) = run_agent(context, worker, usage.is_some(), order)?;
    if !engine.agents.is_in_process(worker) || usage.is_some() {
        *usage = Some(report.usage);
    }
    // Its words may be quoted in the work's files, and shortened.
    let secrets = workspace.gate().secrets;
    report.text = secrets.redact(&report.text).into_owned();
    let mut said = report.said();
    let waits = said.waits_for.as_ref().map(|words| Waits::read(&workspace, words)).transpose()?;
    if let Some(Waits::Question(question)) = &waits {
        said.question.get_or_insert_with(|| question.clone());
    }
    report.question.clone_from(&said.question);
    let verdict = judge(&workspace, &assignment, &report, &secrets)
        .map(|verdict| explained(verdict, &current.step, &ending, &report));
    let mut verdict = match waits {
        Some(waits) => verdict.map(|outcome| waits.heed(context, outcome)),
        None => verdict,
    };
    if let Ok(Outcome::Proven(proof)) = &mut verdict
        && !context.state.item.extra
    {
        steps::add_offers(engine, &mut proof.next);
    }
    if workspace.repo.is_some() {
        let footprint = workspace.footprint()?;
        // Any step may have settled a conflict that its lane took in.
        gate::remember_dropped(&workspace)?;
        let (mut last, mut inventory) = checkpoint(&workspace, &footprint)?;
        if mend(&mut workspace, &inventory, attempt.since)? {
            (last, inventory) = checkpoint(&workspace, &footprint)?;
        }
        if let Ok(outcome) = &verdict {
            repeats::note(&workspace, (&footprint, &inventory.changes), outcome, report.ended_well);
        }
        // The next attempt would otherwise be paid to write it again.
        if let Ok(Outcome::Unproven { reason }) = &mut verdict
            && let Some(stashed) = gate::unproven_in_stash(&workspace, &inventory.changes)?
        {
            *reason = bounded(&format!("{reason}\n{stashed}"));
        }
        if let Ok(Outcome::Proven(proof)) = &mut verdict {
            if current.step.name != FIX {
                context.remember(|seen| seen.before_fixes = None);
                gate::cut_work::after_step(&workspace, &current.step);
                gate::old_tests::remember_weakened_own(&workspace)?;
            }
            gate::remember_proven(&workspace, &footprint, &inventory.changes, &last.commit)?;
            follow_up::add_steps(&workspace, &inventory.changes, proof)?;
        }
    }
    let outcome = heard::hear(&workspace, attempt.id, &current.step, said, verdict?)?;
    Ok(repeats::unless_repeated(context, current.step.name.as_str(), outcome))
}

fn brief_once(workspace: &Workspace<'_>, assignment: &Assignment<'_>) -> Result<StoredBrief> {
    let file = workspace.context.folder().join(BRIEF_FILE);
    match std::fs::read(&file).map_err(automator_fs::FsError::on("read", &file)) {
        Ok(bytes) => return Ok(serde_json::from_slice(&bytes)?),
        Err(error) if error.is_not_found() => {}
        Err(error) => return Err(error.into()),
    }
    let footprint = workspace.footprint()?;
    let mut brief = match assignment.step.name.as_str() {
        FIX => fix::brief(workspace, footprint.subject)?,
        AUDIT => audit::brief(workspace, footprint.subject)?,
        _ => workspace.engine().workflow.brief(&workspace.site(), assignment)?,
    };
    brief.facts += &workspace.gate().secrets.redact(&gate::facts(workspace)?);
    brief.facts += &heard::facts(workspace.context);
    brief.facts += &workspace.context.record.asked_of_agents();
    brief.facts += &(what_came_in(workspace)? + &what_is_missing(workspace)?);
    let marks = Some(FileSet::read(workspace.root(), &footprint.marks)?);
    let stored = StoredBrief { version: BRIEF_VERSION, brief, marks };
    automator_fs::write_private(&file, &serde_json::to_vec(&stored)?)?;
    Ok(stored)
}

fn judge(
    workspace: &Workspace<'_>,
    assignment: &Assignment<'_>,
    report: &Report,
    secrets: &Secrets,
) -> Result<Outcome> {
    let (context, workflow) = (workspace.context, &workspace.engine().workflow);
    let StoredBrief { brief, marks, .. } = brief_once(workspace, assignment)?;
    let marks = marks.map_or_else(|| marks_at_base(workspace), Ok)?;
    let (folder, remarks) = (context.folder(), RefCell::default());
    let mut end = End::new(&brief.before, report.ended_well, &report.text, &folder, &remarks);
    end.question = report.question.as_deref();
    let site = workspace.site();
    let guard = || workflow.guard(&site, &marks, &end).map_err(Error::from);
    let verdict = match assignment.step.name.as_str() {
        FIX => fix::judge(workspace, &marks, &end, report),
        AUDIT => guard().and_then(|()| audit::judge(workspace, assignment.step, &end)),
        _ => guard().and_then(|()| {
            let taken_back = remarks.borrow().clone();
            Ok(with_taken_back(workflow.judge(&site, assignment, &end)?, &taken_back))
        }),
    };
    end.findings()
        .into_iter()
        .for_each(|findings| heard::note_findings(context, secrets, findings));
    remarks.take().into_iter().for_each(|remark| context.remark(remark));
    verdict
}

/// A proof reads the files as the guard left them, so its reason alone may puzzle the next agent.
fn with_taken_back(mut verdict: Outcome, taken_back: &[String]) -> Outcome {
    if let Outcome::Unproven { reason } = &mut verdict
        && !taken_back.is_empty()
    {
        *reason +=
            &format!("\nThe run checked the attempt's edits:\n- {}", taken_back.join("\n- "));
    }
    verdict
}

/// For a brief of version 1: the marks as the item's commit has them, where it has them.
fn marks_at_base(workspace: &Workspace<'_>) -> Result<FileSet> {
    let mut marks = FileSet::read(workspace.root(), &workspace.footprint()?.marks)?;
    let (Some(repo), Some(base)) = (&workspace.repo, &workspace.base.git.head) else {
        return Ok(marks);
    };
    let changed = workspace.changes()?.work;
    for path in changed.iter().filter(|path| marks.get(path).is_some()).cloned().collect::<Vec<_>>()
    {
        match repo.file_at(base, &path)? {
            Some(bytes) => marks.insert(path, bytes),
            None => marks.remove(&path),
        }
    }
    Ok(marks)
}

/// Finished work is accepted however the agent ended. A failed proof is put down to its cause.
fn explained(verdict: Outcome, step: &Step, ending: &Ending, report: &Report) -> Outcome {
    let denials = (!report.denials.is_empty())
        .then(|| format!("It was denied: {}", report.denials.join("; ")));
    let reason = match verdict {
        Outcome::Unproven { reason } => reason,
        Outcome::Blocked { reason } => return Outcome::Blocked { reason: bounded(&reason) },
        Outcome::Proven(mut proof) => {
            proof.remarks.extend(denials.as_deref().map(bounded));
            if !report.ended_well {
                proof.remarks.push(bounded(&format!(
                    "`{}` counts as finished, but its agent did not end well: {ending}",
                    step.name
                )));
            }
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
