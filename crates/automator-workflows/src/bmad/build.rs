//! The build step: one unattended skill, whose proof is the story's own spec.

use std::collections::BTreeMap;
use std::time::SystemTime;

use automator_core::{FindingKind, ItemFinding, Outcome, Proof, Step};
use automator_truth::bmad::{Checklist, Config, Spec, Status};
use automator_truth::findings;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::settings::Names;
use super::{Settings, blocks, claims};
use crate::file_copy::{FileCopy, read_text};
use crate::{Assignment, Brief, Cache, End, Result, Site, Subject};

/// What a `build` step is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Purpose {
    Plan,
    #[default]
    Implement,
    /// A further review of a spec that is done, counted from 1.
    FollowUp(u32),
}

/// The skill's files before an attempt.
#[derive(Debug, Serialize, Deserialize)]
struct Before {
    spec: Option<String>,
    results: BTreeMap<Utf8PathBuf, SystemTime>,
}

fn step(settings: &Settings, purpose: Purpose) -> Step {
    let mut step = settings.step("build");
    step.detail = json!(purpose);
    step.follows_code = matches!(purpose, Purpose::FollowUp(_));
    step
}

pub(super) fn is_done(spec: &str) -> bool {
    Spec::parse(spec).is_ok_and(|spec| spec.is_done())
}

/// Whether a spec has a plan that a person could have approved.
pub(super) fn is_planned(spec: &str) -> bool {
    Spec::parse(spec)
        .is_ok_and(|spec| !matches!(spec.status.as_deref(), None | Some("draft" | "blocked")))
}

/// Whether code was written for a spec, so that finishing it may need no further change.
pub(super) fn is_under_way(spec: &str) -> bool {
    let status = Spec::parse(spec).ok().and_then(|spec| spec.status);
    matches!(status.as_deref().and_then(Status::of_spec), Some("in-progress" | "in-review"))
}

/// A spec that was finished before the run gets a review, so that this run has proof of its own.
pub(super) fn steps(
    settings: &Settings,
    id: &str,
    pause_after_plan: bool,
    is_built: bool,
) -> Vec<Step> {
    let mut plan = step(settings, Purpose::Plan);
    plan.checkpoint = Some(format!("checkpoint: the plan of story {id} is ready to be read"));
    let build = step(settings, if is_built { Purpose::FollowUp(1) } else { Purpose::Implement });
    pause_after_plan.then_some(plan).into_iter().chain([build]).collect()
}

/// Git's rollback leaves ignored files, so the story's are put back as they were at its opening.
pub(crate) fn put_back_ignored(
    site: &Site<'_>,
    files: &[Utf8PathBuf],
    was: Option<&(Utf8PathBuf, FileCopy)>,
) -> Result<()> {
    for path in files {
        let whole = site.tree.root().join(path);
        match was {
            _ if !site.tree.is_ignored(path)? => {}
            None => drop(automator_fs::remove_if_present(&whole)?),
            Some((old_path, old)) if old_path == path => {
                automator_fs::write_atomic(&whole, old.bytes())?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// What the build skill derives for a story of this epic.
pub(super) fn caches(config: &Config, epic: Option<&str>) -> Vec<Cache> {
    let context = epic.map(|epic| Cache {
        path: config.build.implementation.join(format!("epic-{epic}-context.md")),
        sources: vec![config.build.planning.clone()],
    });
    context
        .into_iter()
        .chain([Cache { path: "_bmad/render".into(), sources: Vec::new() }])
        .collect()
}

/// One story, as the build skill knows it.
pub(super) struct Build<'a> {
    pub settings: &'a Settings,
    pub config: &'a Config,
    pub names: Names<'a>,
    pub spec: Option<Utf8PathBuf>,
    /// What the skill wrote when it stopped before it had a spec, and may name no story.
    pub results: Vec<Utf8PathBuf>,
    /// Changes at or under these paths are no work.
    pub paperwork: Vec<Utf8PathBuf>,
    pub needs_change: bool,
    /// The text of its spec when it opened.
    pub opened_with: Option<String>,
    /// What the classic create skill wrote for it.
    pub story_file: Option<&'a Utf8PathBuf>,
    pub spec_folder: Option<&'a Utf8Path>,
    pub invoke_with: Option<&'a str>,
    /// What the story's epic asks of it.
    pub requirements: Option<String>,
}

impl Build<'_> {
    pub fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        let (root, purpose) = (site.tree.root(), Purpose::deserialize(&attempt.step.detail)?);
        self.clear_leftovers(site)?;
        if let Some(path) = &self.spec {
            blocks::lift(root, path)?;
            self.prepare(site, path)?;
        }
        let arguments = match (&self.spec, self.spec_folder) {
            (Some(spec), _) => spec.to_string(),
            (None, Some(folder)) => format!("{folder} {}", self.names.key),
            (None, None) => self.names.key.to_owned(),
        };
        let values = json!({
            "spec_folder": self.spec_folder,
            "invoke_with": self.invoke_with,
            "requirements": self.requirements,
            "reworded": self.checklist(root)?.reworded,
            "reopened": self.is_reopened() && !matches!(purpose, Purpose::FollowUp(_)),
            "older_work": !self.needs_change,
            "earlier_file": self.story_file,
            "plan_only": purpose == Purpose::Plan,
            "follow_up": matches!(purpose, Purpose::FollowUp(_)),
            "answered": attempt.note.is_some(),
            "has_changes": !site.tree.changed()?.is_empty(),
        });
        let subject = Subject::new(self.names.key.to_owned(), self.spec.clone());
        let mut brief =
            self.settings.brief("build", self.names, self.config, subject, arguments, values)?;
        brief.commits = true;
        let before = Before { spec: self.spec_text(root)?, results: self.result_times(root) };
        brief.before = serde_json::to_value(before)?;
        Ok(brief)
    }

    /// Whether the story has work left although its spec was done before its turn.
    fn is_reopened(&self) -> bool {
        self.needs_change && self.opened_with.as_deref().is_some_and(is_done)
    }

    /// The skill goes by the spec's status, and reviews or reverts all since the spec's baseline.
    fn prepare(&self, site: &Site<'_>, path: &Utf8Path) -> Result<()> {
        let root = site.tree.root();
        let Ok(spec) = Spec::read(root, path) else { return Ok(()) };
        if self.is_reopened() && self.spec_text(root)? == self.opened_with {
            return Ok(Spec::set_status(root, path, "draft")?);
        }
        let Some(status) = spec.status.as_deref().and_then(Status::of_spec) else { return Ok(()) };
        if spec.status.as_deref() != Some(status) {
            Spec::set_status(root, path, status)?;
        }
        // Work that is older than the turn lies before the turn's first commit. All other work has
        // been moved on top of that one, past any story that has landed meanwhile.
        let opening = self.opened_with.as_deref().and_then(|text| Spec::parse(text).ok());
        let is_older = !self.needs_change
            && opening.is_some_and(|it| it.baseline_revision == spec.baseline_revision);
        let is_coded = Status::from_word(status).has_reached(Status::InProgress);
        match site.tree.baseline_commit() {
            Some(commit) if is_coded && !is_older => Ok(Spec::set_baseline(root, path, commit)?),
            _ => Ok(()),
        }
    }

    /// New work needs a clean tree, so what an early halt left goes: its result, and the epic's
    /// context, which the skill compiles again. A committed file stays, for the same reason.
    fn clear_leftovers(&self, site: &Site<'_>) -> Result<()> {
        let is_context = |path: &Utf8Path| {
            path.parent() == Some(&self.config.build.implementation)
                && path
                    .file_name()
                    .is_some_and(|it| it.starts_with("epic-") && it.ends_with("-context.md"))
        };
        let mut leftovers = site.tree.changed()?;
        leftovers.retain(|path| {
            self.results.contains(path) || (self.spec.is_none() && is_context(path))
        });
        // In a spec folder the skill would take any old result for the story's spec.
        leftovers.extend(self.spec_folder.iter().flat_map(|_| self.results.clone()));
        for path in leftovers {
            automator_fs::remove_if_present(&site.tree.root().join(path))?;
        }
        Ok(())
    }

    fn checklist(&self, root: &Utf8Path) -> Result<Checklist> {
        Ok(Checklist::parse(&self.spec_text(root)?.unwrap_or_default()))
    }

    /// The steps that are `left`, or one more build if there are none and a task is open again.
    pub fn with_undone_step(&self, root: &Utf8Path, left: Vec<Step>) -> Result<Vec<Step>> {
        let Some(path) = self.spec.as_ref().filter(|_| left.is_empty()) else { return Ok(left) };
        let open = claims::work_left(path, &self.checklist(root)?);
        if open.is_empty() {
            return Ok(left);
        }
        let mut again = step(self.settings, Purpose::Implement);
        again.feedback = Some(format!("a task is open again since its build.{open}"));
        Ok(vec![again])
    }

    fn spec_text(&self, root: &Utf8Path) -> Result<Option<String>> {
        self.spec.as_ref().map(|path| read_text(root, path)).transpose()
    }

    /// When each result was written: a second halt may well repeat the first to the letter.
    fn result_times(&self, root: &Utf8Path) -> BTreeMap<Utf8PathBuf, SystemTime> {
        let time =
            |path: &Utf8PathBuf| root.join(path).metadata().and_then(|it| it.modified()).ok();
        self.results.iter().filter_map(|path| Some((path.clone(), time(path)?))).collect()
    }

    pub fn judge(
        &self,
        site: &Site<'_>,
        attempt: &Assignment<'_>,
        end: &End<'_>,
    ) -> Result<Outcome> {
        let (root, purpose) = (site.tree.root(), Purpose::deserialize(&attempt.step.detail)?);
        let (before, mut results) = (Before::deserialize(end.before)?, self.result_times(root));
        results.retain(|path, time| before.results.get(path) != Some(time));
        let mut files = results.keys().chain(&self.spec);
        if let Some(outcome) = files.find_map(|path| blocks::respond(root, path, attempt.number)) {
            return Ok(outcome);
        }
        let unproven = |reason: String| Ok(Outcome::Unproven { reason });
        let Some(path) = &self.spec else {
            return unproven(format!("the skill left no spec for story {}", self.names.id));
        };
        let spec = match Spec::read(root, path) {
            Ok(spec) => spec,
            Err(problem) => return unproven(problem.to_string()),
        };
        end.leave(self.findings(site, path)?);
        let status = spec.status.as_deref().unwrap_or("no status");
        if purpose == Purpose::Plan && status == "ready-for-dev" {
            return Ok(Outcome::Proven(Proof::new(format!("planned in {path}"))));
        }
        if !spec.is_done() {
            return unproven(format!("{path} is at `{status}`, not `done`"));
        }
        if let Purpose::FollowUp(_) = purpose {
            // Such a review starts and ends at `done`.
            let has_finished = end.clean && end.question.is_none();
            if !has_finished && self.spec_text(root)? == before.spec {
                return unproven(format!("nothing shows that {path} was reviewed again"));
            }
        } else if self.needs_change && !self.has_work(site)? {
            Spec::set_status(root, path, "in-progress")?;
            return unproven(format!(
                "{path} said `done`, but nothing changed beyond the paperwork"
            ));
        }
        let checklist = self.checklist(root)?;
        let open = claims::work_left(path, &checklist);
        if !open.is_empty() {
            Spec::set_status(root, path, "in-progress")?;
            return unproven(format!("the spec said `done` with work left.{open}"));
        }
        let mut proof = self.proof(path, &spec, purpose);
        if proof.next.is_empty() {
            proof.remarks.extend(claims::remarks(&checklist));
        }
        Ok(Outcome::Proven(proof))
    }

    fn findings(&self, site: &Site<'_>, spec: &Utf8Path) -> Result<Vec<ItemFinding>> {
        let root = site.tree.root();
        let mut found = findings::in_story(&read_text(root, spec)?);
        // BMAD 6.10 keeps the findings that it puts off apart from the spec.
        let list = self.config.build.implementation.join("deferred-work.md");
        let text = read_text(root, &list).unwrap_or_default();
        let mut apart = findings::in_deferred_work(&text, spec.file_name().unwrap_or_default());
        if apart.is_empty() && !text.is_empty() && site.tree.changed()?.contains(&list) {
            apart.push(ItemFinding::new(FindingKind::Review, format!("see {list}")));
        }
        apart.retain(|finding| !found.contains(finding));
        found.append(&mut apart);
        Ok(found)
    }

    fn has_work(&self, site: &Site<'_>) -> Result<bool> {
        let is_paperwork =
            |path: &Utf8PathBuf| self.paperwork.iter().any(|folder| path.starts_with(folder));
        Ok(!site.tree.changed()?.iter().all(is_paperwork))
    }

    fn proof(&self, path: &Utf8Path, spec: &Spec, purpose: Purpose) -> Proof {
        let mut proof = Proof::new(format!("{path} is done"));
        let held = if let Purpose::FollowUp(held) = purpose { held } else { 0 };
        if spec.followup_review_recommended && held < self.settings.followup_reviews {
            proof.next.push(step(self.settings, Purpose::FollowUp(held + 1)));
            return proof;
        }
        if spec.followup_review_recommended {
            proof.remarks.push(
                "the skill recommends a further review, beyond `workflow.followupReviews`"
                    .to_owned(),
            );
        }
        proof
    }
}
