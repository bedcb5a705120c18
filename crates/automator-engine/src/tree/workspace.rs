//! An open item in its tree.

mod as_listed;
mod stray_marks;

use std::collections::BTreeMap;
use std::time::SystemTime;

use automator_core::{Event, Step};
use automator_git::{Changes, CommitId, Repo};
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use self::as_listed::AsListed;
use super::base::Base;
use super::lane::Lane;
use crate::file_set::is_under;
use crate::item_context::ItemContext;
use crate::trailers::trailer;
use crate::words::digest;
use crate::workflow::{self, Footprint, Mark, Site, Tree};
use crate::{Engine, Entry, Error, GateSettings, Result};

pub(crate) struct Workspace<'a> {
    pub context: &'a ItemContext,
    pub base: Base,
    /// `None` for work that commits nothing.
    pub repo: Option<Repo>,
}

impl<'a> Workspace<'a> {
    /// The item in the user's checkout, whether or not it works there.
    pub fn in_checkout(context: &'a ItemContext, base: Base) -> Self {
        Self { context, base, repo: context.engine.repo.clone() }
    }

    /// The same, on the base that the journal has for it.
    pub fn on_its_base(context: &'a ItemContext) -> Result<Self> {
        Ok(Self::in_checkout(context, Base::deserialize(&*context.baseline.borrow())?))
    }

    pub fn engine(&self) -> &'a Engine {
        &self.context.engine
    }

    /// The gate's settings, with the secrets that are known in this tree now.
    pub fn gate(&self) -> GateSettings {
        self.engine().gate.in_tree(self.root(), &self.engine().folder)
    }

    pub fn site(&self) -> Site<'_> {
        Site::new(self, &self.context.state.item, &self.base.notes, Timestamp::now())
    }

    pub fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().ok_or(Error::NoCommit)
    }

    pub fn lane(&self) -> Option<Lane<'a>> {
        let (engine, root) = (self.engine(), self.base.lane.as_ref()?);
        Some(Lane::at(engine.repo.as_ref()?, &engine.folder, root))
    }

    pub fn env(&self) -> BTreeMap<String, String> {
        self.engine().env_in(self.repo.as_ref())
    }

    pub fn env_for_checks(&self) -> BTreeMap<String, String> {
        let mut env = self.env();
        automator_toolchain::forbid_replays(&mut env);
        env
    }

    /// The workflow's, with the agents' summaries at the start of the commit's body.
    pub fn footprint(&self) -> Result<Footprint> {
        let mut footprint = self.engine().workflow.footprint(&self.site())?;
        let summaries = self.context.state.heard.new_summaries();
        let paragraphs: Vec<&str> = summaries.chain([footprint.message.body.as_str()]).collect();
        footprint.message.body = paragraphs.join("\n\n");
        if let Some(note) = &self.context.record.redo {
            // Its earlier work has landed, so that is no work of this turn, and no history.
            (footprint.needs_work, footprint.history) = (true, Vec::new());
            footprint.message.body += &format!("\n\nChange asked for: {note}");
        }
        Ok(footprint)
    }

    pub fn mark(&self, mark: Mark<'_>) -> Result<()> {
        // A change that is set aside leaves the item as it had landed.
        if matches!(mark, Mark::SetAside(_)) && self.context.record.redo.is_some() {
            return Ok(());
        }
        Ok(self.engine().workflow.mark(&self.site(), mark)?)
    }

    /// The first step whose proof no longer holds, for a tree with these changes.
    pub fn undone_step(&self, changes: &Changes) -> Result<Option<Step>> {
        let tree = AsListed { workspace: self, work: &changes.work };
        let site = Site { tree: &tree, ..self.site() };
        Ok(self.engine().workflow.steps_left(&site, Some(Vec::new()))?.into_iter().next())
    }

    pub fn changes(&self) -> Result<Changes> {
        let Some(repo) = &self.repo else { return Ok(Changes::default()) };
        Ok(repo.changes_since(&self.base.git, &*self.engine().is_record)?)
    }

    /// Whether a change to this path is more than paperwork.
    pub fn is_work(&self, path: &Utf8Path, footprint: &Footprint) -> bool {
        !is_under(path, &footprint.paperwork) && !self.is_shared_or_cache(path, footprint)
    }

    /// The paths at or under which a change is no work.
    pub fn paperwork(&self, footprint: &Footprint) -> Vec<Utf8PathBuf> {
        let mut paths = [footprint.paperwork.clone(), self.engine().files.shared_paths()].concat();
        paths.extend(footprint.caches.iter().map(|cache| cache.path.clone()));
        paths
    }

    /// Such a file may change whoever else has changed it.
    pub fn is_shared_or_cache(&self, path: &Utf8Path, footprint: &Footprint) -> bool {
        self.engine().files.shared.iter().any(|file| file.path == path)
            || footprint.caches.iter().any(|cache| path.starts_with(&cache.path))
    }

    /// A value that moves whenever the content of one of these paths does.
    pub fn digest_of<'p>(&self, paths: impl Iterator<Item = &'p Utf8PathBuf>) -> String {
        let Some(repo) = &self.repo else { return String::new() };
        digest(&paths.map(|path| json!([path, repo.fingerprint(path)])).collect())
    }

    /// The base's commit, if `head` no longer builds on it.
    pub fn lost_base(&self, head: Option<&CommitId>) -> Result<Option<&CommitId>> {
        let Some(base) = &self.base.git.head else { return Ok(None) };
        let is_kept = match head {
            Some(head) => base == head || self.repo()?.is_ancestor(base, head)?,
            None => false,
        };
        Ok((!is_kept).then_some(base))
    }

    /// The [`trailer`] of this turn.
    pub fn trailer(&self, kind: &str) -> String {
        trailer(kind, &self.engine().folder, &self.context.turn_name())
    }

    /// Journals the base with the next save.
    pub fn tell_base(&self) -> Result<()> {
        self.context.outbox.tell(self.base_entry()?);
        Ok(())
    }

    /// Journals the base now. Call it before a change that could not be worked out a second time.
    pub fn save_base(&self) -> Result<()> {
        self.context.outbox.save(self.base_entry()?)
    }

    fn base_entry(&self) -> Result<Entry> {
        let (item, baseline) =
            (self.context.state.item.id.clone(), serde_json::to_value(&self.base)?);
        self.context.baseline.replace(baseline.clone());
        Ok(Event::BaselineMoved { item, baseline }.into())
    }
}

/// When the latest of the files at or under `paths` was written.
pub(crate) fn newest_change(repo: &Repo, paths: &[Utf8PathBuf]) -> Option<SystemTime> {
    let files = paths.iter().flat_map(|path| repo.files_at(path));
    files.filter_map(|file| repo.root().join(file).metadata().ok()?.modified().ok()).max()
}

fn for_workflow(error: impl ToString) -> workflow::WorkflowError {
    Diagnostic::new(error.to_string()).into()
}

impl Tree for Workspace<'_> {
    fn root(&self) -> &Utf8Path {
        self.base.lane.as_deref().unwrap_or(&self.engine().root)
    }

    fn baseline_commit(&self) -> Option<&str> {
        self.base.git.head.as_ref().map(CommitId::as_str)
    }

    fn changed(&self) -> workflow::Result<Vec<Utf8PathBuf>> {
        Ok(self.changes().map_err(for_workflow)?.work)
    }

    fn marked_in_checkout(&self) -> workflow::Result<Vec<Utf8PathBuf>> {
        stray_marks::in_checkout(self).map_err(for_workflow)
    }

    fn is_ignored(&self, path: &Utf8Path) -> workflow::Result<bool> {
        self.repo.as_ref().map_or(Ok(false), |repo| repo.is_ignored(path).map_err(for_workflow))
    }

    fn fingerprint(&self, ignore: &dyn Fn(&Utf8Path) -> bool) -> workflow::Result<String> {
        Ok(self.digest_of(self.changed()?.iter().filter(|path| !ignore(path))))
    }
}
