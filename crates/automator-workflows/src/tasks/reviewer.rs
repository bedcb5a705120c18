//! One review: the file to write, and what its verdict leads to.

use automator_core::Outcome;
use automator_text::{Diagnostic, one_line, shortened};
use automator_truth::tasks::{Field, REVIEWS_FOLDER, Review, ReviewKind, Verdict};
use serde_json::json;

use super::folder::begin;
use super::{REVIEW, Session};
use crate::{Brief, End, Result, Subject};

const MAX_QUOTED_CHARS: usize = 500;

impl Session<'_> {
    /// The counter moves only once there is a file, so a repeated call gives the same number.
    pub(super) fn brief_reviewer(&self, step: u32, kind: ReviewKind) -> Result<Brief> {
        self.folder.edit(self.site.now, |status| {
            begin(status, step, self.site.now);
            Ok(())
        })?;
        let reviews = self.folder.place.join(REVIEWS_FOLDER);
        std::fs::create_dir_all(&reviews).map_err(automator_fs::FsError::on("create", &reviews))?;
        let state = self.folder.read()?;
        let last = state.reviews.last().map_or(0, |review| review.number);
        let number = last.max(state.status.number(Field::ReviewCounter)).saturating_add(1);
        let review = Review::new(number, kind, step);
        let path_of = |review: Review| self.folder.entry.folder.join(review.file());
        let values = json!({
            "kind": kind,
            "step": step,
            "step_title": state.steps.iter().find(|it| it.number == step).map(|it| &it.title),
            "baseline_commit": self.site.tree.baseline_commit(),
            "earlier": state.latest(step, kind).map(path_of),
            "reworded": state.status.reworded(),
            "review_file": path_of(review),
        });
        let subject = Subject::new(self.folder.entry.id.as_str(), Some(path_of(review)));
        let mut brief = Brief::new(subject, self.prompt(REVIEW, values)?);
        brief.before = self.before(&state, Some(review), None)?;
        Ok(brief)
    }

    pub(super) fn judge_reviewer(&self, end: &End<'_>) -> Result<Outcome> {
        let before = self.take_back_claims(end)?;
        let asked = before.own_review.ok_or_else(|| Diagnostic::new("no review was asked for"))?;
        let file = self.folder.entry.folder.join(asked.file());
        if self.fingerprint()? != before.fingerprint {
            end.remark(format!("the reviewer changed other files than `{file}`"));
        }
        let reviews = Review::read_all(&self.folder.place)?;
        let Some(review) = reviews.into_iter().find(|review| review.file() == asked.file()) else {
            return Ok(Outcome::Unproven {
                reason: format!("the review `{file}` was not written"),
            });
        };
        self.folder.edit(self.site.now, |status| {
            status.record_review(&review);
            Ok(())
        })?;
        if review.verdict == Verdict::Unknown {
            let wanted = "`### Verdict:` must be followed by APPROVE, REVISE or RETHINK alone";
            return Ok(Outcome::Unproven {
                reason: format!("`{file}` has no clear verdict: {wanted}"),
            });
        }
        self.follow(&review)
    }

    fn follow(&self, review: &Review) -> Result<Outcome> {
        let Review { step, kind, verdict, .. } = *review;
        let mut ledger = self.turn.ledger.clone();
        ledger.cycles.extend((0..self.attempt.number).map(|_| (step, kind)));
        let evidence =
            format!("the {} review of step {step} says {}", kind.as_str(), verdict.as_str());
        let limit = self.tasks.list.limits().review_cycles;
        if verdict == Verdict::Approve || ledger.cycles_of(step, kind) < limit {
            return self.go_on(evidence, ledger, None);
        }
        let file = self.folder.entry.folder.join(review.file());
        let quote = shortened(&one_line(&self.copy_of(review).text()), MAX_QUOTED_CHARS);
        let reason =
            format!("{evidence}, and the limit of {limit} reviews is reached; `{file}`: {quote}");
        Ok(Outcome::Blocked { reason })
    }
}
