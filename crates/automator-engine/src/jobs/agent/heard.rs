//! What follows from an agent's closing lines: for the journal, the verdict and later prompts.
//! `NEEDS_INPUT` beside a failed proof is one of the causes that the parent module weighs.

use automator_core::{Answered, AttemptId, Event, ItemFinding, Outcome, Said, Step, WhenSpent};
use automator_secrets::Secrets;
use automator_text::{one_line, shortened};

use crate::item_context::ItemContext;
use crate::tree::Workspace;
use crate::words::bounded;
use crate::{Result, steps};

/// These bound a line of the journal, and a prompt.
const MOST_FINDINGS: usize = 200;
const LONGEST_FINDING: usize = 1000;
const LONGEST_QUESTION: usize = 400;

/// Journals what an agent said, and gives the attempt's outcome in the light of it.
pub(super) fn hear(
    workspace: &Workspace<'_>,
    attempt: AttemptId,
    step: &Step,
    mut said: Said,
    mut outcome: Outcome,
) -> Result<Outcome> {
    if said.already_done.is_some() && !may_be_already_done(workspace, step, &outcome)? {
        said.already_done = None;
    }
    if let Some(why) = &said.already_done {
        let reason = bounded(&format!("its agent found the work already done: {why}"));
        outcome = Outcome::Blocked { reason };
    }
    // A question that sets the item aside is told once, as the reason for that.
    if let Outcome::Blocked { reason } = &mut outcome
        && step.when_spent != WhenSpent::Skip
        && let Some(question) = said.question.take()
        && workspace.repo.is_some()
        && !reason.contains(&question)
    {
        *reason = bounded(&format!("{question}\n{reason}"));
    }
    let state = &workspace.context.state;
    let said = Box::new(state.heard.news_in(said));
    if !said.is_empty() {
        let (item, step) = (state.item.id.clone(), step.name.clone());
        workspace.context.outbox.tell(Event::AgentSaid { item, step, attempt, said }.into());
    }
    Ok(outcome)
}

/// An agent that proved its step with work of the item's own, or passed a review, means that a part
/// was there already. Work that commits nothing has nothing for a person to accept.
fn may_be_already_done(workspace: &Workspace<'_>, step: &Step, outcome: &Outcome) -> Result<bool> {
    if workspace.repo.is_none() {
        return Ok(false);
    }
    Ok(match outcome {
        Outcome::Unproven { .. } | Outcome::Blocked { .. } => true,
        Outcome::Proven(_) if step.when_spent != WhenSpent::Skip && !steps::is_review(step) => {
            let footprint = workspace.footprint()?;
            !workspace.changes()?.work.iter().any(|path| workspace.is_work(path, &footprint))
        }
        _ => false,
    })
}

/// Journals what the item's files leave for people, if that has changed.
pub(super) fn note_findings(
    context: &ItemContext,
    secrets: &Secrets,
    mut findings: Vec<ItemFinding>,
) {
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings.truncate(MOST_FINDINGS);
    for finding in &mut findings {
        // Before the cut, which could leave half a secret that nothing recognises.
        let text = secrets.redact(&finding.text);
        finding.text = shortened(&one_line(&text), LONGEST_FINDING);
    }
    if findings != context.state.heard.findings {
        let item = context.state.item.id.clone();
        context.outbox.tell(Event::FindingsLeft { item, findings }.into());
    }
}

/// What the prompt of the item's current step gets of all that was said before.
pub(super) fn facts(context: &ItemContext) -> String {
    // Work that commits nothing hands on what it chooses to, in its own way.
    if context.engine.repo.is_none() {
        return String::new();
    }
    let heard = &context.state.heard;
    let is_review = context.state.current().is_some_and(|it| steps::is_review(&it.step));
    let assumed = match is_review {
        true => "Assumed so far: hold each against the requirements, and ask if it is one",
        false => "Assumed so far: keep to these unless the requirements or the user say otherwise",
    };
    let asked = "Asked and not answered: look for the answer, and ask again if the work needs it";
    let jobs =
        "Left to a person: these block nothing and are reported already, so report only other jobs";
    let answers = "The user's notes on other items: follow them where they bear on this one. A later note replaces whatever it contradicts, also in notes from earlier runs";
    [
        section(assumed, &heard.assumed),
        section(asked, &heard.questions),
        section(jobs, &heard.jobs()),
        section(answers, &heard.other_answers.iter().map(answer).collect::<Vec<_>>()),
    ]
    .concat()
}

fn answer(Answered { item, reason, note, .. }: &Answered) -> String {
    let Some(reason) = reason else {
        return format!("{item} had landed, and the user asked for a change: {}", one_line(note));
    };
    let asked = shortened(&one_line(reason), LONGEST_QUESTION);
    format!("{item} stopped: {asked}\n  Answer: {}", one_line(note))
}

fn section(title: &str, entries: &[impl AsRef<str>]) -> String {
    let list: String = entries.iter().map(|entry| format!("\n- {}", entry.as_ref())).collect();
    if list.is_empty() { list } else { format!("\n\n## {title}{list}") }
}
