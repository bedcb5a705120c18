//! The build step of one ticket, whose proof is that ticket's own plan at `built`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use automator_core::{Actor, Outcome, Proof, Step, Tries, WhenSpent};
use automator_policy::Policy;
use automator_truth::bmad::{Checklist, Spec};
use automator_truth::findings;
use automator_truth::tickets::{Status, Ticket, TicketPlan};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bmad::{blocks, claims};
use crate::file_copy::FileCopy;
use crate::kind::listed;
use crate::{Assignment, End, Result, Site};

pub(super) const BUILD: &str = "build";

/// What a `build` step is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    Plan,
    Implement,
    /// A further review that the skill has asked for, counted from 1.
    FollowUp(u32),
}

impl Purpose {
    pub fn step(self, policy: &Policy) -> Step {
        let tries = Tries::PerAgent(policy.workflow.crash.attempts());
        let mut step = Step::new(BUILD, Actor::Agent, tries, WhenSpent::SetAside);
        step.detail = json!(self);
        step.follows_code = matches!(self, Self::FollowUp(_));
        step
    }
}

/// A ticket when it opened, which the journal keeps.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Opened {
    pub plan: Option<(Utf8PathBuf, FileCopy)>,
    /// Code was written for it before, so finishing it may need no further change.
    pub has_older_work: bool,
}

/// The skill's files before an attempt.
#[derive(Serialize, Deserialize)]
struct Before {
    plan: String,
    results: BTreeMap<Utf8PathBuf, SystemTime>,
}

/// One ticket in its tree.
pub(super) struct Build<'a> {
    pub site: &'a Site<'a>,
    pub ticket: &'a Ticket,
    pub policy: &'a Policy,
    /// Where the skill reports if it stops before it has a plan.
    pub result_folders: Vec<Utf8PathBuf>,
    /// Changes at or under these paths are no work.
    pub paperwork: Vec<Utf8PathBuf>,
    pub opened: Opened,
    pub plans: Vec<TicketPlan>,
}

impl Build<'_> {
    fn root(&self) -> &Utf8Path {
        self.site.tree.root()
    }

    /// Its plan, which may not exist yet.
    pub fn file(&self) -> &Utf8Path {
        self.plans.first().map_or(&self.ticket.new_plan, |plan| &plan.path)
    }

    pub fn status(&self) -> Status {
        self.ticket.status_with(self.plans.first())
    }

    fn text(&self) -> String {
        FileCopy::read(self.root(), self.file()).map(|copy| copy.text()).unwrap_or_default()
    }

    /// When each result was written: a second halt may well repeat the first to the letter.
    fn results(&self) -> Result<BTreeMap<Utf8PathBuf, SystemTime>> {
        let mut results = BTreeMap::new();
        for folder in &self.result_folders {
            for file in automator_fs::list(&self.root().join(folder))? {
                let name =
                    file.file_name().filter(|name| name.starts_with("bmad-build-auto-result-"));
                let time = file.metadata().and_then(|it| it.modified()).ok();
                results.extend(name.map(|name| folder.join(name)).zip(time));
            }
        }
        Ok(results)
    }

    /// The skill stops at once at a blocked plan, and at new work in a tree that is not clean.
    pub fn prepare(&mut self) -> Result<()> {
        let (root, results) = (self.site.tree.root(), self.results()?);
        for path in self.site.tree.changed()?.iter().filter(|path| results.contains_key(*path)) {
            automator_fs::remove_if_present(&root.join(path))?;
        }
        let Some(plan) = self.plans.first() else { return Ok(()) };
        blocks::lift(root, &plan.path)?;
        self.plans = self.ticket.plans(root);
        if let Some(TicketPlan { path, written, .. }) = self.plans.first() {
            let status = match Status::of(written.as_deref()) {
                Status::Blocked | Status::Unknown | Status::Dropped => "draft",
                _ => written.as_deref().unwrap_or("draft"),
            };
            TicketPlan::set_status(root, path, status)?;
            self.move_baseline(path, Status::of(Some(status)))?;
        }
        Ok(())
    }

    /// The skill reviews or reverts all since the plan's baseline. This turn's work has been moved
    /// on top of the turn's first commit, past any ticket that has landed meanwhile.
    fn move_baseline(&self, path: &Utf8Path, status: Status) -> Result<()> {
        let is_coded = matches!(status, Status::UnderWay | Status::Built);
        let is_this_turns = is_coded && !self.opened.has_older_work;
        match self.site.tree.baseline_commit().filter(|_| is_this_turns) {
            Some(commit) => Ok(TicketPlan::set_baseline(self.root(), path, commit)?),
            None => Ok(()),
        }
    }

    /// The values of the prompt, and what the proof must know of this moment.
    pub fn describe(&self, attempt: &Assignment<'_>) -> Result<(Value, Value)> {
        let (purpose, plan) = (Purpose::deserialize(&attempt.step.detail)?, self.text());
        let values = json!({
            "has_plan": !self.plans.is_empty(),
            "plan_key": self.ticket.plan_key(),
            "plan_only": purpose == Purpose::Plan,
            "follow_up": matches!(purpose, Purpose::FollowUp(_)),
            "reworded": Checklist::parse(&plan).reworded,
            "answered": attempt.note.is_some(),
            "has_changes": !self.site.tree.changed()?.is_empty(),
        });
        Ok((values, serde_json::to_value(Before { plan, results: self.results()? })?))
    }

    /// Why the files do not show a built ticket, if they do not.
    pub fn shortfall(&self) -> Option<String> {
        let (path, item) = (self.file(), &self.ticket.item);
        let written = self.plans.first().map(|plan| plan.written.as_deref().unwrap_or("no status"));
        if self.plans.len() > 1 {
            let paths: Vec<_> = self.plans.iter().map(|plan| &plan.path).collect();
            return Some(format!(
                "{item} has several plans, and must have one: {}",
                listed(&paths)
            ));
        }
        if !matches!(self.status(), Status::Built | Status::Done) {
            return Some(match written {
                Some(status) => format!("{path} is at `{status}`, not `built`"),
                None => format!(
                    "{item} has no plan, such as {path} with `ticket: {}`",
                    self.ticket.plan_key()
                ),
            });
        }
        if self.plans.iter().any(|plan| plan.blocked.is_some()) {
            return Some(format!("{path} still says that it is blocked"));
        }
        let open = claims::work_left(path, &Checklist::parse(&self.text()));
        (!open.is_empty()).then(|| format!("the plan says `built` with work left.{open}"))
    }

    pub fn judge(&self, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        let (root, path) = (self.root(), self.file());
        let (purpose, before) =
            (Purpose::deserialize(&attempt.step.detail)?, Before::deserialize(end.before)?);
        end.leave(findings::in_story(&self.text()));
        let mut results = self.results()?;
        results.retain(|path, time| before.results.get(path) != Some(time));
        let mut files = results.keys().map(Utf8PathBuf::as_path).chain([path]);
        if let Some(outcome) = files.find_map(|path| blocks::respond(root, path, attempt.number)) {
            return Ok(outcome);
        }
        if purpose == Purpose::Plan && self.status() == Status::Planned {
            return Ok(Outcome::Proven(Proof::new(format!("planned in {path}"))));
        }
        let is_paperwork =
            |it: &Utf8PathBuf| self.paperwork.iter().any(|place| it.starts_with(place));
        let has_work =
            self.opened.has_older_work || !self.site.tree.changed()?.iter().all(is_paperwork);
        let no_work = || format!("{path} said `built`, but nothing changed beyond the paperwork");
        if let Some(reason) = self.shortfall().or((!has_work).then(no_work)) {
            if self.status() == Status::Built && self.plans.len() == 1 {
                // At `built`, the skill would only review again.
                TicketPlan::set_status(root, path, "in-progress")?;
            }
            return Ok(Outcome::Unproven { reason });
        }
        let has_finished = end.clean && end.question.is_none();
        if matches!(purpose, Purpose::FollowUp(_)) && !has_finished && self.text() == before.plan {
            return Ok(Outcome::Unproven {
                reason: format!("nothing shows that {path} was reviewed again"),
            });
        }
        Ok(Outcome::Proven(self.proof(purpose)))
    }

    fn proof(&self, purpose: Purpose) -> Proof {
        let (mut proof, text) = (Proof::new(format!("{} is built", self.file())), self.text());
        let Ok(spec) = Spec::parse(&text) else { return proof };
        let held = if let Purpose::FollowUp(held) = purpose { held } else { 0 };
        if spec.followup_review_recommended && held < self.policy.workflow.followup_reviews {
            proof.next.push(Purpose::FollowUp(held + 1).step(self.policy));
            return proof;
        }

        proof.remarks.extend(claims::remarks(&Checklist::parse(&text)));
        if spec.followup_review_recommended {
            proof.remarks.push(
                "the skill recommends a further review, beyond `workflow.followupReviews`"
                    .to_owned(),
            );
        }
        proof
    }
}
