//! The tickets of one run. Each status is read from the tree that it is asked about.

use std::collections::BTreeMap;

use automator_core::{Item, Outcome, Plan, Step};
use automator_policy::Policy;
use automator_text::Diagnostic;
use automator_truth::bmad::Checklist;
use automator_truth::tickets::{Epic, Settings, Status, Ticket, TicketPlan, Tree};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};

use super::backlogs::hold;
use super::build::{BUILD, Build, Opened, Purpose};
use super::guard::{guard_others, guard_own};
use super::retro::{self, RETRO};
use crate::bmad::put_back_ignored;
use crate::file_copy::FileCopy;
use crate::kind::KindSpec;
use crate::{
    Assignment, Brief, Cache, End, FileSet, Footprint, Mark, Message, Opening, Prompts, Result,
    Site, SkillCall, Standing, State, Subject, Workflow, others,
};

pub(super) struct Tickets {
    /// As it was when the run was loaded.
    pub tree: Tree,
    pub settings: Settings,
    pub items: Vec<Item>,
    /// Why each held ticket is not run.
    pub held: BTreeMap<String, String>,
    pub project_context: Option<Utf8PathBuf>,
    /// The user's own tree.
    pub checkout: Utf8PathBuf,
    pub policy: Policy,
    pub prompts: Prompts,
    /// Knows the names of each step's skill.
    pub skills: KindSpec,
}

impl Tickets {
    /// The epic that an item looks back on.
    fn epic(&self, item: &Item) -> Option<&Epic> {
        let slug = retro::epic_of(&item.id).filter(|_| item.extra)?;
        self.tree.epics.iter().find(|epic| epic.slug == slug)
    }

    fn ticket(&self, item: &Item) -> Option<&Ticket> {
        self.tree.ticket(item.id.as_str())
    }

    fn build<'a>(&'a self, site: &'a Site<'a>) -> Result<Build<'a>> {
        let ticket = self.ticket(site.item).ok_or_else(|| {
            Diagnostic::new(format!("the ticket {} is gone", site.item.id))
                .in_file(&self.tree.folder)
                .with_hint("put it back, and resume")
        })?;
        let plans = ticket.plans(site.tree.root());
        let result_folders =
            vec![self.tree.folder.clone(), self.settings.output.join("implementation-artifacts")];
        // What a spike finds out is a document, and may well be kept in the tree.
        let paperwork = match ticket.kind.as_str() {
            "spike" => own_files(ticket, &plans),
            _ => result_folders.clone(),
        };
        let opened = Option::deserialize(site.notes)?.unwrap_or_default();
        Ok(Build { site, ticket, policy: &self.policy, result_folders, paperwork, opened, plans })
    }

    /// Fills a step's prompt. `values` adds to those that both steps have.
    fn brief_of(
        &self,
        step: &str,
        site: &Site<'_>,
        subject: Subject,
        arguments: String,
        mut values: Value,
    ) -> Result<Brief> {
        let role = self.skills.role(step);
        for name in ["story_id", "story_key"] {
            values[name] = json!(subject.name);
        }
        values["story_file"] = json!(subject.file);
        values["title"] = json!(site.item.title);
        values["initiative"] = json!(self.tree.folder);
        values["is_active"] = json!(self.settings.active.as_ref() == Some(&self.tree.folder));
        values["project_context"] = json!(self.project_context);
        values["extra_instruction"] =
            json!(role.and_then(|role| self.policy.extra_instruction(role)));
        let mut brief = Brief::new(subject, self.prompts.render(step, &values)?);
        brief.skill = Some(SkillCall::new(self.skills.skill_names(step, &self.policy), arguments));
        Ok(brief)
    }

    fn open_ticket(&self, root: &Utf8Path, ticket: &Ticket) -> Result<Opening> {
        let (status, id) = (ticket.status(), &ticket.item);
        match (status, hold(ticket)) {
            (Status::Done, _) => return Ok(Opening::Done(None)),
            (Status::Dropped, _) => return Ok(Opening::Skipped("it was dropped".to_owned())),
            (_, Some(hold)) => return Ok(Opening::Skipped(format!("{id} is held: it {hold}"))),
            _ => {}
        }
        let (checkpoints, mut steps) = (&self.policy.workflow.checkpoints, Vec::new());
        if status == Status::Unplanned && (ticket.plan_checkpoint || checkpoints.plan) {
            let mut plan = Purpose::Plan.step(&self.policy);
            plan.checkpoint =
                Some(format!("checkpoint: the plan of ticket {id} is ready to be read"));
            steps.push(plan);
        }
        steps.extend((status != Status::Built).then(|| Purpose::Implement.step(&self.policy)));
        let copy = |path: &Utf8PathBuf| FileCopy::read(root, path).map(|copy| (path.clone(), copy));
        let opened = Opened {
            plan: ticket.plan.as_ref().map(|plan| copy(&plan.path)).transpose()?,
            has_older_work: matches!(status, Status::UnderWay | Status::Built),
        };
        let pauses = ticket.done_checkpoint || checkpoints.story;
        Ok(Opening::Work {
            steps,
            notes: serde_json::to_value(opened)?,
            pause_after: pauses.then(|| format!("checkpoint: ticket {id} is done")),
        })
    }
}

fn own_files(ticket: &Ticket, plans: &[TicketPlan]) -> Vec<Utf8PathBuf> {
    let mut files: Vec<_> = plans.iter().map(|plan| plan.path.clone()).collect();
    files.extend((!files.contains(&ticket.new_plan)).then(|| ticket.new_plan.clone()));
    files
}

impl Workflow for Tickets {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.items.clone())?)
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        let standing = |item: &&Item| {
            let Some(ticket) = self.ticket(item) else { return Standing::new(State::Unknown, "") };
            let plan = ticket.plans(root).into_iter().next();
            let is_closed =
                matches!(ticket.status_with(plan.as_ref()), Status::Done | Status::Dropped);
            let position = plan.and_then(|plan| plan.written).unwrap_or_else(|| "unplanned".into());
            Standing::new(if is_closed { State::Closed } else { State::Open }, position)
        };
        Ok(items.iter().map(standing).collect())
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let Item { id, title, .. } = site.item;
        let values = json!({"id": id, "key": id, "title": title});
        let subject = crate::prompts::fill(&self.policy.git.commit_subject, &values);
        let message = Message { subject, body: format!("Ticket: {id}") };
        let mut footprint = match self.epic(site.item) {
            Some(epic) => retro::footprint(epic),
            None => Footprint::new(Subject::new(id.as_str(), None), message),
        };
        footprint.paperwork = vec![self.tree.folder.clone()];
        if self.ticket(site.item).is_some() {
            let build = self.build(site)?;
            footprint.subject.file = Some(build.file().to_owned());
            footprint.own = own_files(build.ticket, &build.plans);
            footprint.own.extend(build.ticket.leaf.clone());
            (footprint.needs_work, footprint.paperwork) =
                (!build.opened.has_older_work, build.paperwork);
        }
        footprint.marks = self.tree.files(site.tree.root());
        footprint.caches = vec![Cache { path: "_bmad/render".into(), sources: Vec::new() }];
        Ok(footprint)
    }

    fn open(&self, root: &Utf8Path, item: &Item) -> Result<Opening> {
        if let Some(reason) = self.held.get(item.id.as_str()) {
            return Ok(Opening::Skipped(reason.clone()));
        }
        // People may have edited the tree since the run began.
        let tree = Tree::load(root, &self.tree.folder)?;
        if let Some(epic) = self.epic(item) {
            return Ok(retro::open(root, &tree, epic, self.policy.workflow.checkpoints.epic));
        }
        let Some(ticket) = tree.ticket(item.id.as_str()) else {
            return Ok(Opening::Skipped(format!(
                "it was removed from {} after the run began",
                tree.folder
            )));
        };
        // A ticket that has just been skipped for a hold would otherwise release those behind it.
        if let Some(held) = held_before(&tree, ticket).filter(|_| !ticket.is_finished()) {
            return Ok(Opening::Skipped(format!("it waits for {}, which is held", held.item)));
        }
        self.open_ticket(root, ticket)
    }

    fn steps_left(&self, site: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        let mut build = Purpose::Implement.step(&self.policy);
        match unproven {
            Some(left) if !left.is_empty() || site.item.extra => return Ok(left),
            None if site.item.extra => return Ok(Vec::new()),
            None if self.build(site)?.status() != Status::Built => return Ok(vec![build]),
            _ => build.feedback = self.build(site)?.shortfall(),
        }
        Ok(Vec::from_iter(build.feedback.is_some().then_some(build)))
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        if let Some(epic) = self.epic(site.item) {
            let subject = retro::footprint(epic).subject;
            return self.brief_of(RETRO, site, subject, format!("-H {}", epic.slug), json!({}));
        }
        let mut build = self.build(site)?;
        build.prepare()?;
        let (ticket, (values, before)) = (build.ticket, build.describe(attempt)?);
        // The skill takes a file's name for a ref only with its folder.
        let arguments = match ticket.leaf.as_ref().filter(|_| ticket.item.ends_with(".md")) {
            Some(leaf) => leaf.to_string(),
            None => format!("ticket {}", ticket.item),
        };
        let subject = Subject::new(&ticket.item, Some(build.file().to_owned()));
        let mut brief = self.brief_of(BUILD, site, subject, arguments, values)?;
        (brief.commits, brief.before) = (true, before);
        Ok(brief)
    }

    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()> {
        let (root, own) = (site.tree.root(), self.ticket(site.item));
        guard_others(
            root,
            (&self.tree, own),
            others::is_in_lane(site, Some(&self.checkout)),
            before,
            end,
        )?;
        own.map_or(Ok(()), |ticket| guard_own(root, ticket, before, end))
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        match self.epic(site.item) {
            Some(epic) => Ok(retro::judge(site.tree.root(), epic, end)),
            None => self.build(site)?.judge(attempt, end),
        }
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        if self.ticket(site.item).is_none() {
            return Ok(());
        }
        let (root, build) = (site.tree.root(), self.build(site)?);
        let says_done = build.plans.iter().any(|plan| plan.written.as_deref() == Some("done"));
        match mark {
            Mark::Done => Ok(build.ticket.mark(root, "done")?),
            Mark::Unproven if says_done => Ok(build.ticket.mark(root, "built")?),
            Mark::SetAside(_) => put_back_ignored(
                site,
                &own_files(build.ticket, &build.plans),
                build.opened.plan.as_ref(),
            ),
            // The skill only reviews a plan that is built. A draft it plans and builds again.
            Mark::Redo(_) => Ok(build.ticket.mark(root, "draft")?),
            Mark::Undone => {
                build.plans.iter().try_for_each(|plan| Checklist::untick_all(root, &plan.path))?;
                Ok(build.ticket.mark(root, "draft")?)
            }
            Mark::Unproven | Mark::Restored | Mark::Skipped => Ok(()),
        }
    }
}

/// A held ticket among those that this one waits for, directly or not.
fn held_before<'a>(tree: &'a Tree, ticket: &'a Ticket) -> Option<&'a Ticket> {
    let (mut open, mut seen) = (vec![ticket], std::collections::BTreeSet::new());
    while let Some(next) = open.pop() {
        let needed =
            next.after.iter().filter(|id| seen.insert(*id)).filter_map(|id| tree.ticket(id));
        for other in needed.filter(|other| !other.is_finished()) {
            if !other.holds.is_empty() {
                return Some(other);
            }
            open.push(other);
        }
    }
    None
}
