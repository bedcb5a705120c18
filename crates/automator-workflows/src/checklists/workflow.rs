//! The groups of one run. No progress is kept here: each answer comes from the list in the tree
//! that it is asked about.

mod brief;

use std::collections::BTreeMap;

use automator_core::{Actor, Item, Outcome, Plan, Proof, Step, Tries, WhenSpent};
use automator_policy::Policy;
use automator_text::{Diagnostic, Text};
use automator_truth::checklists::{BoxState, Checklist, Dialect, Group, TaskBox};
use automator_truth::findings;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;

use super::marks::{self, Opened};
use super::wanted::Wanted;
use crate::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Message, Opening, Prompts, Result, Site,
    Standing, State, Subject, Workflow, others,
};

pub(super) const IMPLEMENT: &str = "implement";
const WHAT_TO_DO: &str =
    "Finish and tick each. If only a person can do one, append `(deferred: reason)` to its line.";

pub(super) struct Groups {
    pub path: Utf8PathBuf,
    pub dialect: Dialect,
    /// Of the change, the feature or the file.
    pub name: String,
    pub items: Vec<Item>,
    /// Why each held group is not run.
    pub held: BTreeMap<String, String>,
    /// What the list was made from.
    pub documents: Vec<Utf8PathBuf>,
    pub other_lists: Vec<Utf8PathBuf>,
    /// The user's own tree.
    pub checkout: Utf8PathBuf,
    pub policy: Policy,
    pub prompts: Prompts,
}

impl Groups {
    fn read(&self, root: &Utf8Path) -> Result<Checklist> {
        Ok(Checklist::read(root, &self.path)?)
    }

    fn rewrite(&self, root: &Utf8Path, change: impl FnOnce(&Checklist) -> Text) -> Result<()> {
        let list = self.read(root)?;
        let text = change(&list);
        if text != list.text {
            automator_fs::write_atomic(&root.join(&self.path), &text.encode())?;
        }
        Ok(())
    }

    fn group(&self, site: &Site<'_>) -> Result<Option<Group>> {
        Ok(self.read(site.tree.root())?.group(site.item.id.as_str()).cloned())
    }

    /// The guard puts back a group that an agent removes, so only a person can have done that.
    fn existing_group(&self, site: &Site<'_>) -> Result<Group> {
        let gone = || Diagnostic::new(format!("the group {} is gone", site.item.id));
        let group = self.group(site)?;
        Ok(group.ok_or_else(|| gone().in_file(&self.path).with_hint("put it back, and resume"))?)
    }

    fn implement(&self, feedback: Option<String>) -> Step {
        let tries = Tries::PerAgent(self.policy.workflow.crash.attempts());
        let mut step = Step::new(IMPLEMENT, Actor::Agent, tries, WhenSpent::SetAside);
        step.feedback = feedback;
        step
    }

    fn paperwork(&self, opened: &Opened) -> Vec<Utf8PathBuf> {
        let mut paths = self.other_lists.clone();
        if opened.wanted() == Wanted::Code {
            paths.extend(self.dialect.folders(&self.path));
        }
        paths
    }

    /// Why the work is not acceptable, if an agent has archived the change.
    fn archived(&self, site: &Site<'_>) -> Result<Option<String>> {
        if self.dialect != Dialect::OpenSpec {
            return Ok(None);
        }
        let folder = self.dialect.project_of(&self.path).join("openspec");
        let is_archived = |path: &Utf8PathBuf| {
            let inside = path.strip_prefix(folder.join("changes/archive"));
            inside.is_ok_and(|it| it.iter().next().is_some_and(|name| name.ends_with(&self.name)))
        };
        Ok(site.tree.changed()?.iter().any(is_archived).then(|| {
            format!("the change was archived, which is for its owner to do. Put everything under {folder} back as it was, except for your ticks")
        }))
    }
}

fn opened(site: &Site<'_>) -> Result<Opened> {
    Ok(Option::deserialize(site.notes)?.unwrap_or_default())
}

fn as_lines<'a>(tasks: impl Iterator<Item = &'a TaskBox>) -> String {
    tasks.map(|task| format!("\n- [ ] {}", task.label)).collect()
}

/// The tasks that were this turn's to do.
fn own_tasks<'a>(group: &'a Group, opened: &'a Opened) -> impl Iterator<Item = &'a TaskBox> {
    group.tasks().filter(move |task| !opened.was_settled(group, task))
}

fn all_deferred(group: &Group, opened: &Opened) -> Option<String> {
    let boxes = as_lines(own_tasks(group, opened));
    (!boxes.is_empty() && own_tasks(group, opened).all(TaskBox::is_deferred))
        .then(|| format!("every task is left for a person, so none is done:{boxes}"))
}

impl Workflow for Groups {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.items.clone())?)
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        if !root.join(&self.path).exists() {
            // Its owner has archived it.
            return Ok(vec![Standing::new(State::Unknown, ""); items.len()]);
        }
        let list = self.read(root)?;
        let standing = |item: &&Item| match list.group(item.id.as_str()) {
            Some(group) if group.has_work() => {
                let left = group.boxes.iter().filter(|task| task.is_left()).count();
                Standing::new(State::Open, format!("at {left} open"))
            }
            Some(_) => Standing::new(State::Closed, "ticked"),
            None => Standing::new(State::Unknown, "out of the list"),
        };
        Ok(items.iter().map(standing).collect())
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let (Item { id, title, .. }, opened) = (site.item, opened(site)?);
        let mut subject = Subject::new(id.as_str(), Some(self.path.clone()));
        // The footprint is also asked for while an agent's damage to the list is not yet undone.
        let group = self.group(site).unwrap_or_default();
        subject.part = group.map(|group| brief::part(self, &group, &opened));
        let scope = format!("{}-{id}", self.name).to_lowercase();
        let values = json!({"id": scope, "key": id, "title": title});
        let message = Message {
            subject: crate::prompts::fill(&self.policy.git.task_commit_subject, &values),
            body: format!("List: {}", self.path),
        };
        let mut footprint = Footprint::new(subject, message);
        footprint.needs_work = opened.wanted() != Wanted::Checks;
        footprint.paperwork = self.paperwork(&opened);
        footprint.marks = [self.path.clone()].into_iter().chain(self.other_lists.clone()).collect();
        footprint.restores_marks = true;
        Ok(footprint)
    }

    fn open(&self, root: &Utf8Path, item: &Item) -> Result<Opening> {
        let (id, path) = (item.id.as_str(), &self.path);
        if let Some(reason) = self.held.get(id) {
            return Ok(Opening::Skipped(reason.clone()));
        }
        let list = self.read(root)?;
        list.doubt.clone().map_or(Ok(()), Err)?;
        let pauses = self.policy.workflow.checkpoints.story;
        Ok(match list.group(id) {
            None => Opening::Skipped(format!("it was removed from {path} after the run began")),
            Some(group) if !group.has_work() => Opening::Done(None),
            Some(group) => Opening::Work {
                steps: vec![self.implement(None)],
                notes: serde_json::to_value(Opened::of(group))?,
                pause_after: pauses.then(|| format!("checkpoint: group {id} is done")),
            },
        })
    }

    fn steps_left(&self, site: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        let left = unproven.unwrap_or_else(|| vec![self.implement(None)]);
        if !left.is_empty() {
            return Ok(left);
        }
        let group = self.group(site)?.unwrap_or_default();
        let open =
            as_lines(group.boxes.iter().filter(|it| it.is_left() && it.state == BoxState::Open));
        let reopened = (!open.is_empty())
            .then(|| format!("these are open in {}:{open}\n{WHAT_TO_DO}", self.path));
        let reason = reopened.or(all_deferred(&group, &opened(site)?)).or(self.archived(site)?);
        Ok(Vec::from_iter(reason.map(|reason| self.implement(Some(reason)))))
    }

    fn brief(&self, site: &Site<'_>, _: &Assignment<'_>) -> Result<Brief> {
        brief::implement(self, &self.existing_group(site)?, &opened(site)?)
    }

    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()> {
        let root = site.tree.root();
        if others::is_in_lane(site, Some(&self.checkout)) {
            for path in self.other_lists.iter().filter(|path| before.get(path).is_some()) {
                others::restore(root, path, before.get(path), end)?;
            }
        }
        let Some(bytes) = before.get(&self.path) else { return Ok(()) };
        let before = Checklist::parse(&self.path, Text::decode(bytes))?;
        marks::guard(root, &before, site.item.id.as_str(), end)?;
        if let Some(group) = before.group(site.item.id.as_str()) {
            self.rewrite(root, |list| marks::without_half_ticks(list, group))?;
        }
        let (group, opened) = (self.group(site)?.unwrap_or_default(), opened(site)?);
        let deferred = own_tasks(&group, &opened).filter(|task| task.is_deferred());
        end.leave(deferred.map(|task| findings::job(&task.label)).collect());
        Ok(())
    }

    fn judge(&self, site: &Site<'_>, _: &Assignment<'_>, _: &End<'_>) -> Result<Outcome> {
        let (path, opened) = (&self.path, opened(site)?);
        let paperwork = self.paperwork(&opened);
        let group = self.existing_group(site)?;
        if let Some(reason) = self.archived(site)? {
            return Ok(Outcome::Unproven { reason });
        }
        let open = as_lines(opened.owed(&group));
        if !open.is_empty() {
            return Ok(Outcome::Unproven {
                reason: format!("these are still open in {path}:{open}\n{WHAT_TO_DO}"),
            });
        }
        if let Some(reason) = all_deferred(&group, &opened) {
            // Asking again would only press the agent to tick what it cannot do.
            return Ok(Outcome::Blocked { reason });
        }
        let is_work =
            |it: &Utf8PathBuf| it != path && !paperwork.iter().any(|place| it.starts_with(place));
        if opened.wanted() != Wanted::Checks && !site.tree.changed()?.iter().any(is_work) {
            let reason = "the boxes were ticked, but nothing changed beyond the paperwork";
            // The next attempt finds the boxes as the first one did.
            self.mark(site, Mark::SetAside(reason))?;
            return Ok(Outcome::Unproven { reason: reason.to_owned() });
        }
        Ok(Outcome::Proven(Proof::new(format!("its boxes in {path} are ticked or deferred"))))
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        if matches!(mark, Mark::Restored | Mark::Skipped) {
            return Ok(());
        }
        let (root, id, opened) = (site.tree.root(), site.item.id.as_str(), opened(site)?);
        if mark == Mark::Done {
            let folders = self.dialect.folders(&self.path);
            let is_code = |path: &Utf8PathBuf| {
                *path != self.path && !folders.iter().any(|it| path.starts_with(it))
            };
            let wrote_code = site.tree.changed()?.iter().any(is_code);
            self.rewrite(root, |list| marks::with_rest_deferred(list, id, &opened, wrote_code))?;
        }
        self.rewrite(root, |list| marks::marked(list, id, mark, &opened))
    }
}
