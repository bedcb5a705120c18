//! Saves the work in worktrees that no run will go on with. This needs no policy, so it also works
//! for a run whose snapshot is broken.

use automator_core::{Event, ItemId, Phase, Run};
use automator_git::{Baseline, GitError, Obstacle, Repo};
use automator_policy::Digest;
use camino::{Utf8Path, Utf8PathBuf};

use super::file_set::recall;
use super::lane::lane_branch;
use super::lane_record::LaneRecord;
use super::turn_name;
use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::record::files::RunFiles;
use crate::record::writer::RunWriter;

/// A worktree with work that is in no commit of the user's branch.
pub(crate) struct LeftWork {
    lane: Repo,
    baseline: Baseline,
    work: Vec<Utf8PathBuf>,
    ignored: Vec<Utf8PathBuf>,
    /// The same for the same content, so that nothing is saved twice.
    name: String,
}

impl LeftWork {
    /// Gives the ref.
    pub fn save(&self) -> Result<String> {
        Ok(self.lane.save(&self.baseline, &self.work, &self.ignored, &self.name)?.reference)
    }
}

impl RunFiles {
    /// What the worktree at `top` holds. It is an error if a ref could not hold all of that.
    pub(crate) fn left_work(&self, main: &Repo, top: &Utf8Path) -> Result<Option<LeftWork>> {
        let name = top.file_name().unwrap_or_default();
        let turn = self.folder.path().join("turns").join(name);
        let has_arrived = ["landed.json", "taken-out.json"].iter().any(|it| turn.join(it).exists());
        // The link is the first thing to go, and only once the work is safe.
        if has_arrived && !top.join(".git").exists() {
            return Ok(None);
        }
        let lane = main.open_worktree(top);
        let lane = lane.ok_or_else(|| Error::failed("git no longer knows it as a worktree"))?;
        let record = LaneRecord::find(&turn)?.unwrap_or_default();
        let baseline = match record.footing {
            Some(footing) => Some(footing.git),
            None => recall(&turn.join("baseline.json"))?,
        };
        let baseline = baseline.map_or_else(|| lane.lane_baseline(), Ok)?;
        let work = lane.changes_since(&baseline, |_| false)?.work;
        if let Some(nested) = work.iter().find(|path| lane.root().join(path).join(".git").exists())
        {
            return Err(GitError::from(Obstacle::NestedRepository(nested.clone())).into());
        }
        let mut ignored = lane.ignored_files(&record.paperwork)?;
        ignored.retain(|path| lane.fingerprint(path) != main.fingerprint(path));
        let prints: Vec<_> =
            work.iter().chain(&ignored).map(|path| (path, lane.fingerprint(path))).collect();
        let digest = Digest::of(&serde_json::to_string(&prints)?).to_string();
        let name = format!("{}/{name}-left-{digest:.8}", self.folder.name());
        Ok((!prints.is_empty()).then_some(LeftWork { lane, baseline, work, ignored, name }))
    }
}

/// The name of an open item's worktree.
fn open_lanes(run: &Run) -> Vec<(ItemId, String)> {
    let open =
        run.open_items().filter(|state| state.lane.is_some() && state.phase != Phase::Opening);
    open.map(|state| (state.item.id.clone(), turn_name(&state.item.id, state.turns))).collect()
}

impl RunWriter {
    /// An item whose worktree someone has deleted starts anew. Its branch may hold commits, and stays.
    pub(crate) fn reopen_lost_lanes(&mut self, context: &Context) -> Result<()> {
        for (item, name) in open_lanes(&self.run_state.run) {
            let (state, top) =
                (self.run_state.run.item(&item), context.folder.worktrees().join(&name));
            let has_steps =
                state.is_some_and(|it| it.phase == Phase::Ready && it.current().is_some());
            if has_steps && !top.exists() {
                context.main_repo()?.remove_worktree(&top)?;
                let branch = lane_branch(&context.folder, &name);
                let message = format!(
                    "its worktree is gone, so it starts anew; the branch {branch} keeps any commits"
                );
                self.record(Event::Noted { item: Some(item.clone()), message });
                self.record(Event::ItemReopened { item });
            }
        }
        Ok(())
    }

    /// For an abort: saves each open lane's work under a ref, and says where. The worktrees stay.
    pub(crate) fn save_lanes(&mut self) {
        for (item, name) in open_lanes(&self.run_state.run) {
            let (project, top) = (&self.stored.project, self.stored.folder.worktrees().join(name));
            let save = || match Repo::open(project.root(), &project.git())? {
                Some(main) => {
                    self.stored.left_work(&main, &top)?.map(|work| work.save()).transpose()
                }
                None => Ok(None),
            };
            let message = match save() {
                Ok(None) => continue,
                Ok(Some(reference)) => {
                    format!("its work is saved as {reference}, and stays in {top}")
                }
                Err(error) => format!("its work stays in {top}, and cannot be saved: {error}"),
            };
            self.record(Event::Noted { item: Some(item), message });
        }
    }
}
