//! One iteration of a worker: where it must stop, and whether it made progress.

use automator_core::Outcome;
use automator_truth::tasks::{Field, PromptStep, Review, ReviewKind, StepState, Verdict};
use serde_json::{Value, json};

use super::folder::{AttemptRow, begin};
use super::schedule::{Duty, State};
use super::{Session, WORK, quoted};
use crate::{Brief, End, Result};

impl Session<'_> {
    pub(super) fn brief_worker(&self, step: u32, rejection: Option<Review>) -> Result<Brief> {
        let now = self.site.now;
        self.folder.edit(now, |status| {
            begin(status, step, now);
            status.set_state(step, StepState::InProgress)?;
            if let Some(review) = rejection {
                status.add_box(step, &answer_box(&review))?;
            }
            let iteration = status.number(Field::Iteration).saturating_add(1);
            let row = AttemptRow { kind: "Worker iter", key: self.attempt.key };
            if row.add(
                status,
                now,
                &format!("Worker iter {iteration}"),
                &format!("From step {step}"),
            ) {
                status.raise(Field::Iteration, iteration);
            }
            Ok(())
        })?;
        let state = self.folder.read()?;
        let prompt = self.prompt(WORK, self.worker_values(&state, step, rejection))?;
        let mut brief = Brief::new(self.folder.entry.subject(), prompt);
        let planned = match rejection {
            Some(review) if review.kind == ReviewKind::Plan => Some(review.step),
            _ => self.stretch(&state, step).then_plan,
        };
        brief.before = self.before(&state, None, planned)?;
        Ok(brief)
    }

    fn worker_values(&self, state: &State<'_>, first: u32, rejection: Option<Review>) -> Value {
        let named = |finished: bool| {
            let steps = state.steps.iter().filter(|it| state.is_finished(it.number) == finished);
            steps.map(|step| format!("step {} ({})", step.number, step.title)).collect::<Vec<_>>()
        };
        let stretch = self.stretch(state, first);
        json!({
            "finished": named(true),
            "remaining": named(false),
            "first_step": first,
            "last_step": stretch.last,
            "plan_step": stretch.then_plan,
            "stops_for_review": stretch.ends_in_review,
            "criteria": self.folder.prompt.criteria,
            // The templates in older runs' snapshots still list them.
            "checks": self.tasks.list.checks(),
            "advice": self.advice(state, first),
            "rejection": rejection.map(|review| json!({
                "kind": review.kind,
                "step": review.step,
                "verdict": review.verdict,
                "file": self.folder.entry.folder.join(review.file()),
                "text": quoted(&self.copy_of(&review).text()),
            })),
        })
    }

    /// What the approvals of this step's plan, and of the work before it, suggest.
    fn advice(&self, state: &State<'_>, step: u32) -> Vec<Value> {
        let earlier = state.steps.iter().map(|it| it.number).take_while(|number| *number != step);
        let of_work = [ReviewKind::Code, ReviewKind::Test];
        let reviews = earlier.last().into_iter().flat_map(|last| of_work.map(|kind| (last, kind)));
        let reviews = reviews.chain(ReviewKind::ALL.iter().map(|kind| (step, *kind)));
        let reviews = reviews.filter_map(|(step, kind)| state.latest(step, kind));
        let advice = |review: Review| {
            let text = Review::advice_in(&self.copy_of(&review).text())?;
            let file = self.folder.entry.folder.join(review.file());
            Some(json!({ "file": file, "text": quoted(&text) }))
        };
        reviews.filter(|review| review.verdict == Verdict::Approve).filter_map(advice).collect()
    }

    /// The steps from `first` up to the next review.
    fn stretch(&self, state: &State<'_>, first: u32) -> Stretch {
        let ledger = &self.turn.ledger;
        let needs_plan = |step: &&PromptStep| state.owes(step, ReviewKind::Plan, ledger);
        let mut steps = state.steps.iter().skip_while(|step| step.number != first).peekable();
        let mut last = first;
        while let Some(step) = steps.next() {
            last = step.number;
            let then_plan = steps.peek().copied().filter(needs_plan).map(|next| next.number);
            if then_plan.is_some() || state.owes_any(step, ledger) {
                let then_plan = then_plan.filter(|next| !state.is_finished(*next));
                return Stretch { last, then_plan, ends_in_review: true };
            }
        }
        Stretch { last, then_plan: None, ends_in_review: false }
    }

    pub(super) fn judge_worker(
        &self,
        end: &End<'_>,
        step: u32,
        rejection: Option<Review>,
    ) -> Result<Outcome> {
        let before = self.take_back_claims(end)?;
        let has_changes = self.fingerprint()? != before.fingerprint;
        if !has_changes {
            self.take_back_bare_marks(&before.finished)?;
        }
        let state = self.folder.read()?;
        let mut ledger = self.turn.ledger.clone();
        ledger.workers = ledger.workers.saturating_add(self.attempt.number);
        // A worker that was cut off half-way through an answer must not cost a review cycle.
        let answered = rejection.filter(|it| end.clean || !has_open_answer(&state, it));
        let answered = answered.map(|review| review.number);
        let open_step = match state.duty(&ledger, answered) {
            Some(Duty::Work { step, .. }) => Some(step),
            _ => None,
        };
        let evidence = match state.ticks().saturating_sub(before.ticks) {
            0 if has_changes => "files changed".to_owned(),
            0 if open_step.is_none() && rejection.is_none() => "the steps are finished".to_owned(),
            0 => return self.no_progress(&state, open_step.unwrap_or(step)),
            1 => "1 new tick".to_owned(),
            ticks => format!("{ticks} new ticks"),
        };
        if let Some(question) = end.question.filter(|_| open_step.is_some()) {
            return Ok(Outcome::Blocked { reason: question.to_owned() });
        }
        let mut outcome = self.go_on(evidence, ledger, answered)?;
        // Some steps rightly change nothing, so this refuses nothing.
        let (mut ticked, open) = (before.open, super::claims::open_boxes(&state.status));
        ticked.retain(|label| !has_changes && !open.contains(label));
        if let (Outcome::Proven(proof), false) = (&mut outcome, ticked.is_empty()) {
            proof.remarks.push(format!(
                "ticked with no file changed: {}",
                automator_engine::listed(&ticked)
            ));
        }
        Ok(outcome)
    }

    /// A `Complete` with no tick under it and no changed file behind it is only a claim.
    fn take_back_bare_marks(&self, finished_before: &[u32]) -> Result<()> {
        self.folder.edit(self.site.now, |status| {
            let bare = status
                .steps()
                .iter()
                .filter(|it| it.is_finished() && it.checked() == 0 && it.total() > 0);
            let bare: Vec<u32> =
                bare.map(|it| it.number).filter(|it| !finished_before.contains(it)).collect();
            bare.into_iter().try_for_each(|number| status.set_state(number, StepState::InProgress))
        })
    }

    fn no_progress(&self, state: &State<'_>, step: u32) -> Result<Outcome> {
        let (now, action) = (self.site.now, "No progress");
        self.folder.edit(now, |status| {
            let row = AttemptRow { kind: action, key: self.attempt.key };
            row.add(status, now, action, "No new tick and no changed file");
            Ok(())
        })?;
        let reason = format!("no box was ticked and no file changed; {}", state.what_is_open(step));
        Ok(Outcome::Unproven { reason })
    }
}

/// How far one worker may go.
struct Stretch {
    last: u32,
    /// The step after it, if that needs a plan to be written.
    then_plan: Option<u32>,
    ends_in_review: bool,
}

/// The box that keeps a rejected step open, also for Taskplane.
fn answer_box(review: &Review) -> String {
    format!("Answer the issues in `{}`", review.file())
}

fn has_open_answer(state: &State<'_>, review: &Review) -> bool {
    let label = answer_box(review);
    state.status.step(review.step).is_some_and(|step| step.open_boxes().any(|open| open == label))
}
