//! The build step: one unattended skill, whose proof is the story's own spec.

use automator_core::{Outcome, Proof, Step};
use automator_text::Text;
use automator_truth::bmad::{Block, BlockKind, Config, Spec};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Settings;
use super::settings::Names;
use crate::{Brief, End, Result, Site, Subject};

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

fn step(settings: &Settings, purpose: Purpose) -> Step {
    let mut step = settings.step("build");
    step.detail = json!(purpose);
    step
}

pub(super) fn is_done(spec: &str) -> bool {
    Spec::parse(spec).is_ok_and(|spec| spec.is_done())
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
pub(super) fn put_back_ignored(
    site: &Site<'_>,
    files: &[Utf8PathBuf],
    was: Option<&(Utf8PathBuf, String)>,
) -> Result<()> {
    for path in files {
        let whole = site.tree.root().join(path);
        match was {
            _ if !site.tree.is_ignored(path)? => {}
            None => drop(automator_fs::remove_if_present(&whole)?),
            Some((old_path, old)) if old_path == path => {
                let mut text = Text::decode(&automator_fs::read(&whole)?);
                text.replace(0..text.as_str().len(), old);
                automator_fs::write_atomic(&whole, &text.encode())?;
            }
            Some(_) => {}
        }
    }
    Ok(())
}

/// One story, as the build skill knows it.
pub(super) struct Build<'a> {
    pub settings: &'a Settings,
    pub config: &'a Config,
    pub names: Names<'a>,
    pub spec: Option<Utf8PathBuf>,
    /// What the skill wrote when it stopped before it had a spec.
    pub results: Vec<Utf8PathBuf>,
    /// Changes at or under these paths are no work.
    pub paperwork: Vec<Utf8PathBuf>,
    pub needs_change: bool,
    pub spec_folder: Option<&'a Utf8Path>,
    pub invoke_with: Option<&'a str>,
}

impl Build<'_> {
    pub fn brief(&self, site: &Site<'_>, step: &Step) -> Result<Brief> {
        let (root, purpose) = (site.tree.root(), Purpose::deserialize(&step.detail)?);
        // An old result would be taken for this attempt's, and would make the tree dirty.
        for path in &self.results {
            automator_fs::remove_if_present(&root.join(path))?;
        }
        if let Some((path, spec)) =
            self.spec.as_ref().and_then(|path| Some((path, Spec::read(root, path).ok()?)))
        {
            // The skill stops at once at a blocked spec.
            if spec.block.is_some() {
                Spec::set_status(
                    root,
                    path,
                    if spec.baseline_revision.is_some() { "in-progress" } else { "draft" },
                )?;
            }
        }
        let arguments = match (&self.spec, self.spec_folder) {
            (Some(spec), _) => spec.to_string(),
            (None, Some(folder)) => format!("{folder} {}", self.names.key),
            (None, None) => self.names.key.to_owned(),
        };
        let values = json!({
            "spec_folder": self.spec_folder,
            "invoke_with": self.invoke_with,
            "plan_only": purpose == Purpose::Plan,
            "follow_up": matches!(purpose, Purpose::FollowUp(_)),
        });
        let subject = Subject { name: self.names.key.to_owned(), file: self.spec.clone() };
        let mut brief =
            self.settings.brief("build", self.names, self.config, subject, arguments, values)?;
        brief.commits = true;
        brief.before = self.spec_text(root)?.into();
        Ok(brief)
    }

    fn spec_text(&self, root: &Utf8Path) -> Result<Option<String>> {
        let bytes =
            self.spec.as_ref().map(|path| automator_fs::read(&root.join(path))).transpose()?;
        Ok(bytes.map(|bytes| Text::decode(&bytes).as_str().to_owned()))
    }

    pub fn judge(&self, site: &Site<'_>, step: &Step, end: &End<'_>) -> Result<Outcome> {
        let (root, purpose) = (site.tree.root(), Purpose::deserialize(&step.detail)?);
        let unproven = |reason: String| Ok(Outcome::Unproven { reason });
        for path in self.results.iter().chain(&self.spec) {
            if let Some(block) = Spec::read(root, path).ok().and_then(|spec| spec.block) {
                return Ok(blocked(&block, path));
            }
        }
        let Some(path) = &self.spec else {
            return unproven(format!("the skill left no spec for story {}", self.names.id));
        };
        let spec = match Spec::read(root, path) {
            Ok(spec) => spec,
            Err(problem) => return unproven(problem.to_string()),
        };
        let status = spec.status.as_deref().unwrap_or("no status");
        if purpose == Purpose::Plan && status == "ready-for-dev" {
            return Ok(Outcome::Proven(Proof::new(format!("planned in {path}"))));
        }
        if !spec.is_done() {
            return unproven(format!("{path} is at `{status}`, not `done`"));
        }
        if let Purpose::FollowUp(_) = purpose {
            // Such a review starts and ends at `done`.
            if !end.clean && self.spec_text(root)?.as_deref() == end.before.as_str() {
                return unproven(format!("nothing shows that {path} was reviewed again"));
            }
        } else if self.needs_change && !self.has_work(site)? {
            Spec::set_status(root, path, "in-progress")?;
            return unproven(format!(
                "{path} said `done`, but nothing changed beyond the paperwork"
            ));
        }
        Ok(Outcome::Proven(self.proof(path, &spec, purpose)))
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
        proof.remarks =
            spec.deferred.iter().map(|finding| format!("deferred: {finding}")).collect();
        if spec.followup_review_recommended {
            proof.remarks.push(
                "the skill recommends a further review, beyond `workflow.followupReviews`"
                    .to_owned(),
            );
        }
        proof
    }
}

fn blocked(block: &Block, path: &Utf8Path) -> Outcome {
    let reason = format!("the skill is blocked: {} (see {path})", block.condition);
    match block.kind {
        BlockKind::Environment => Outcome::Halted { reason },
        BlockKind::WorkFailed | BlockKind::BadCall => Outcome::Unproven { reason },
        _ => Outcome::Blocked { reason },
    }
}
