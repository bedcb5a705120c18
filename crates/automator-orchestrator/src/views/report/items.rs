//! Each item's part of a report.

use std::collections::{BTreeMap, HashMap};

use automator_core::{Answer, Event, Heard, ItemId, ItemState, Outcome, Phase, Proof, Record, Run};
use automator_state::{Column, StateDocument, key};

use super::words::finding_line;
use super::{ItemReport, Standing, StepReport};
use crate::views::attempts::{Attempt, Verdict};
use crate::views::standing::{is_phase, written_standing};

/// The rows of the progress table, taken at their word.
pub(super) fn written(document: &StateDocument) -> Vec<ItemReport> {
    let decisions = document.pending_decisions();
    let questions: HashMap<_, _> = decisions.iter().map(|one| (&*one.item, &one.text)).collect();
    let (current, step) = (document.scalar(key::CURRENT_STORY), document.scalar(key::CURRENT_STEP));
    let item = |row: &automator_state::ProgressRow| {
        let reason = questions.get(row.story()).map(ToString::to_string);
        let standing = match written_standing(row.cell(Column::Status)) {
            _ if reason.is_some() => Standing::SetAside,
            standing => standing,
        };
        let is_current = standing == Standing::Begun && current.as_deref() == Some(row.story());
        let step = step.clone().filter(|step| is_current && !is_phase(step));
        let (id, written) = (row.story().to_owned(), Some(row.cell(Column::Status).to_owned()));
        ItemReport { id, standing, written, step, reason, ..ItemReport::default() }
    };
    document.progress().iter().map(item).collect()
}

/// The items of the plan, as the journal has them.
pub(super) fn planned(run: &Run, history: &[Record], attempts: &[Attempt]) -> Vec<ItemReport> {
    let (mut events, mut tries) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for Record { event, .. } in history {
        events.entry(event.item()).or_default().push(event);
    }
    for attempt in attempts {
        tries.entry(attempt.item.as_str()).or_default().push(attempt);
    }
    let holders = holders(run);
    let item = |state: &ItemState| {
        let id = &state.item.id;
        let mut item = standing(run, state, holders.get(id).copied());
        let own = tries.get(id.as_str()).map_or(&[][..], Vec::as_slice);
        item.agent = own.iter().rev().find_map(|attempt| attempt.agent.clone());
        item.steps = by_step(own.iter().copied());
        add_overlap(&mut item, run, state, own);
        add_events(&mut item, events.get(&Some(id)).map_or(&[], Vec::as_slice));
        add_heard(&mut item, &state.heard);
        item
    };
    run.items().map(item).collect()
}

fn add_overlap(item: &mut ItemReport, run: &Run, state: &ItemState, attempts: &[&Attempt]) {
    if state.lane.is_some() {
        item.stands_on = state.stands_on.iter().map(ToString::to_string).collect();
    }
    let is_skipped =
        |id: &&String| run.item(&id.as_str().into()).is_some_and(|it| it.phase == Phase::Skipped);
    let paid = attempts.iter().copied().filter(|attempt| attempt.agent.is_some());
    let in_vain: Vec<_> = paid.filter(|it| it.stands_on.iter().any(|id| is_skipped(&id))).collect();
    let skipped = in_vain.iter().flat_map(|attempt| &attempt.stands_on).filter(is_skipped);
    item.built_on_skipped = Vec::from_iter(std::collections::BTreeSet::from_iter(skipped.cloned()));
    item.steps_on_skipped = by_step(in_vain);
}

/// For each item that cannot start before a decision, the item that was set aside.
fn holders(run: &Run) -> HashMap<&ItemId, &ItemId> {
    let aside = run.items().filter(|state| matches!(state.phase, Phase::Aside { .. }));
    let mut holders = HashMap::new();
    for holder in aside.map(|state| &state.item.id) {
        holders.extend(run.plan().held_by(holder).into_iter().map(|held| (&held.id, holder)));
    }
    holders
}

fn standing(run: &Run, state: &ItemState, holder: Option<&ItemId>) -> ItemReport {
    let mut item = ItemReport {
        id: state.item.id.to_string(),
        title: state.item.title.clone(),
        extra: state.item.extra,
        lane: state.lane,
        seconds: (state.attempts > 0).then(|| state.worked.as_secs_f64()),
        usage: state.spent,
        ..ItemReport::default()
    };
    let step = state.current().map(|current| current.step.name.to_string());
    let unmet: Vec<_> = run.unmet_needs(state).map(ToString::to_string).collect();
    match (&state.phase, holder) {
        (Phase::Waiting, Some(holder)) if !unmet.is_empty() => {
            (item.standing, item.waits_for) = (Standing::Held, vec![holder.to_string()]);
        }
        (Phase::Waiting, _) => item.waits_for = unmet,
        (Phase::Running(attempt), _) => {
            (item.standing, item.step, item.since) = (Standing::Running, step, Some(attempt.since));
        }
        (Phase::Aside { reason, saved_ref }, _) => {
            item.standing = Standing::SetAside;
            (item.reason, item.saved_ref) = (Some(reason.clone()), saved_ref.clone());
        }
        (Phase::Done, _) => item.standing = Standing::Done,
        (Phase::Skipped, _) => item.standing = Standing::Skipped,
        _ => (item.standing, item.step) = (Standing::Begun, step),
    }
    item
}

fn add_events(item: &mut ItemReport, events: &[&Event]) {
    // A step that ran again has replaced what it said before.
    let mut proofs = BTreeMap::<&str, &Proof>::new();
    let (is_skipped, mut aside) = (item.standing == Standing::Skipped, None);
    for event in events {
        match event {
            Event::AttemptEnded { step, outcome: Outcome::Proven(proof), .. } => {
                // One that called for more was a part of the step, and not an earlier try at it.
                let earlier = proofs.insert(step.as_str(), proof).filter(|it| !it.next.is_empty());
                item.remarks.extend(earlier.into_iter().flat_map(|it| it.remarks.clone()));
                if let Some(commits) = proof.commits.clone() {
                    item.earlier_commits.extend(item.commits.replace(commits));
                }
                if let Some(gate) = proof.gate.clone() {
                    item.checks = Some(gate.checks);
                    add_new(&mut item.noticed, gate.noticed);
                    add_new(&mut item.left_out, gate.left_out);
                    add_new(&mut item.flaky, gate.flaky);
                    item.tests_fail_without_it = gate.tests_fail_without_it;
                }
            }
            Event::PaidUse { worker, .. } => {
                item.remarks.push(format!("{} was billed beyond its subscription", worker.agent));
            }
            Event::ItemSetAside { reason, saved_ref, .. } => {
                (aside, item.accepted_despite) = (Some((reason, saved_ref)), None);
            }
            Event::Decided { answer: Answer::Accept, .. } => {
                item.accepted_despite = aside.map(|(reason, _)| reason.clone());
            }
            Event::Decided { answer: Answer::Retry, note: Some(note), .. } => {
                let asked = aside.and_then(|(reason, _)| reason.lines().next()).unwrap_or_default();
                item.answers.push(format!("{note} (It had stopped: {asked})"));
            }
            Event::ChangeAsked { note, .. } => {
                item.answers.push(format!("{note} (A change after it had landed.)"));
            }
            Event::Decided { answer: Answer::Skip, .. } if is_skipped => {
                item.reason = aside.map(|(reason, _)| reason.clone());
                item.saved_ref = aside.and_then(|(_, saved_ref)| saved_ref.clone());
            }
            Event::ItemSkipped { reason, .. } if is_skipped => item.reason = Some(reason.clone()),
            Event::StepSkipped { reason, .. } if item.extra => item.reason = Some(reason.clone()),
            _ => {}
        }
    }
    item.remarks.extend(proofs.values().flat_map(|proof| proof.remarks.clone()));
    item.remarks.dedup();
    if item.extra && !item.remarks.is_empty() {
        let remark = item.remarks.remove(0);
        item.verdict = Some(remark.split_once(": ").map_or(&*remark, |(_, word)| word).to_owned());
    }
}

fn add_heard(item: &mut ItemReport, heard: &Heard) {
    let summary = heard.summaries().collect::<Vec<_>>().join(" ");
    item.summary = Some(summary).filter(|summary| !summary.is_empty());
    item.for_a_person = heard.jobs().into_iter().map(str::to_owned).collect();
    (item.assumed, item.questions) = (heard.assumed.clone(), heard.questions.clone());
    item.already_done = heard.already_done.clone().filter(|_| item.standing == Standing::SetAside);
    item.findings.clone_from(&heard.findings);
    item.remarks.extend(heard.findings.iter().map(finding_line));
}

/// What the gate saw in an earlier landing still holds for that commit.
fn add_new(all: &mut Vec<String>, mut lines: Vec<String>) {
    lines.retain(|line| !all.contains(line));
    all.append(&mut lines);
}

pub(super) fn by_step<'a>(attempts: impl IntoIterator<Item = &'a Attempt>) -> Vec<StepReport> {
    let mut steps = Vec::<StepReport>::new();
    for attempt in attempts {
        let Some(seconds) = attempt.seconds() else { continue };
        let index = steps.iter().position(|step| step.step == attempt.step).unwrap_or_else(|| {
            steps.push(StepReport { step: attempt.step.clone(), ..StepReport::default() });
            steps.len() - 1
        });
        let step = &mut steps[index];
        step.attempts += 1;
        step.seconds += seconds;
        step.usage += attempt.usage;
        step.proof = (attempt.verdict == Verdict::Proven).then(|| attempt.evidence.clone());
    }
    steps
}
