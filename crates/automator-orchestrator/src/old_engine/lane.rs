//! A worktree for one item, with the ignored files that its skills need.

use automator_core::{Actor, Phase, Step, Tries, WhenSpent};
use automator_git::{Baseline, Repo};
use automator_runs::RunFolder;
use automator_workflows::{Tree, steps};
use camino::{Utf8Path, Utf8PathBuf};

use super::checks::Checked;
use super::file_set::{FileSet, keep, once, recall};
use super::lane_record::{Edited, LaneRecord};
use super::{Errand, Footing, Workspace, turn_name};
use crate::error::{Error, Result};
use crate::project::scratch::remove_folder;

/// Holds what a turn that was set aside had done to the shared files.
const SHARED_LEFT: &str = "shared-left.json";

/// The branch of the worktree with this name.
pub(crate) fn lane_branch(run: &RunFolder, name: &str) -> String {
    format!("sa-{}/{name}", run.tag())
}

impl Errand<'_> {
    fn lane_path(&self) -> Utf8PathBuf {
        self.context.folder.worktrees().join(self.turn_name())
    }

    pub(super) fn make_lane(&self) -> Result<Repo> {
        let (context, main, turn) = (self.context, self.context.main_repo()?, self.turn_folder());
        if !self.lane_path().join(".git").exists() {
            // What an opening that failed has noted is not true of a new worktree.
            remove_folder(&turn)?;
        }
        automator_fs::create_private_dir(&turn)?;
        let (tip, shared) = context.look_at_branch()?;
        let no_commit =
            || Error::refused("lanes need a first commit", "commit something, then resume");
        let branch = lane_branch(&context.folder, &self.turn_name());
        let start = tip.head.ok_or_else(no_commit)?;
        let lane = main.add_worktree(&self.lane_path(), &start, Some(&branch))?;
        if LaneRecord::find(&turn)?.is_none() {
            self.furnish(&lane, shared)?.write(&turn)?;
        }
        if let Some(command) = &context.policy.lanes.setup {
            once(&turn.join("set-up.json"), || self.set_up(command, &lane))?;
        }
        Ok(lane)
    }

    fn furnish(&self, lane: &Repo, shared: FileSet) -> Result<LaneRecord> {
        let (context, main) = (self.context, self.context.main_repo()?);
        let users_tree = Workspace::with(context, self.state, Footing::default())?;
        let own = context.workflow().files(&users_tree.site())?.own;
        let mut needs = context.lane_needs();
        needs.extend(own.iter().cloned().chain(main.hooks_in_tree()));
        main.copy_ignored(&needs, lane)?;
        // Where the user's copy has uncommitted changes, it is still the one of record.
        shared.write(lane.root())?;
        let artifacts = context.loaded.board.as_deref().and_then(Utf8Path::parent);
        let artifacts = artifacts.filter(|folder| *folder != "").map(Utf8Path::to_owned);
        Ok(LaneRecord {
            shared,
            own: FileSet::read(lane.root(), &own)?,
            paperwork: own.into_iter().chain(artifacts).collect(),
            ..LaneRecord::default()
        })
    }

    fn set_up(&self, command: &str, lane: &Repo) -> Result<()> {
        let run = |name| self.run_check(command, lane.root(), &self.turn_folder().join(name));
        let ended = match run("setup")? {
            // As by a power cut, which says nothing of the command.
            Checked::Interrupted(_) => run("setup-again")?,
            other => other,
        };
        match ended {
            Checked::Passed => Ok(()),
            Checked::Failed(output)
            | Checked::CannotStart(output)
            | Checked::Interrupted(output) => Err(Error::refused(
                format!("`lanes.setup` failed in its worktree. {}", output.trim_end()),
                "mend the cause and resume; another command needs `resume --start-over`",
            )),
        }
    }

    /// What the set-up wrote, and the user's changes to the shared files, are no work.
    pub(super) fn lane_baseline(&self, lane: &Repo) -> Result<Baseline> {
        let baseline = once(&self.turn_folder().join("baseline.json"), || {
            let mut baseline = lane.lane_baseline()?;
            for path in self.context.workflow().shared_files() {
                baseline.scaffolding.entry(path).and_modify(|print| *print = None);
            }
            Ok(baseline)
        })?;
        lane.commit_scaffolding(&baseline)?;
        Ok(baseline)
    }

    /// The shared files that [`Errand::fit_to_lane`] joins, so that git need not restore them.
    pub(super) fn joined_on_return(&self) -> Vec<Utf8PathBuf> {
        let is_joined = self.state.lane.is_some() && self.shared_left().exists();
        if is_joined { self.context.workflow().shared_files() } else { Vec::new() }
    }

    fn shared_left(&self) -> Utf8PathBuf {
        let name = turn_name(&self.state.item.id, self.state.turns);
        self.turn_folder().with_file_name(name).join(SHARED_LEFT)
    }

    /// In a lane a commit can also meet a conflict or fail once merged. That gets a fix for each
    /// attempt and then a set-aside, so that the other lanes go on.
    pub(super) fn fit_to_lane(&self, steps: &mut [Step], footing: &Footing) -> Result<()> {
        if steps.is_empty() {
            self.remove_lane();
            return Ok(());
        }
        if self.state.comeback.is_some()
            && let Some(left) = recall::<Edited>(&self.shared_left())?
        {
            let workspace = Workspace::with(self.context, self.state, footing.clone())?;
            // Statuses have been put back, and the workflow sets them anew.
            let kept = self.context.workflow().files(&workspace.site())?.kept;
            let mut paths = self.context.workflow().shared_files();
            paths.retain(|path| !kept.contains(path));
            let given = LaneRecord::read(&self.turn_folder())?.shared;
            self.write_joined(workspace.root(), &paths, &left, &given)?;
        }
        for step in steps.iter_mut().filter(|step| step.actor == Actor::Git) {
            step.when_spent = WhenSpent::SetAside;
            step.repairs = vec![steps::fix(Tries::Total(self.context.attempts()))];
        }
        Ok(())
    }

    /// Call it only while the lane holds no work, or that has landed or is saved. A failure loses
    /// nothing.
    pub(super) fn remove_lane(&self) {
        let removed = self.keep_shared().and_then(|()| {
            let main = self.context.main_repo()?;
            main.remove_worktree(&self.lane_path())?;
            Ok(main.delete_branch(&lane_branch(&self.context.folder, &self.turn_name()))?)
        });
        if let Err(error) = removed {
            self.remark(format!(
                "its worktree stays, and `story-automator clean` removes it: {error}"
            ));
        }
    }

    fn keep_shared(&self) -> Result<()> {
        let file = self.turn_folder().join(SHARED_LEFT);
        if !matches!(self.state.phase, Phase::SettingAside { .. }) || file.exists() {
            return Ok(());
        }
        let workspace = Workspace::of(self.context, self.state)?;
        let lane = FileSet::read(workspace.root(), &self.context.workflow().shared_files())?;
        keep(&file, &Edited { base: LaneRecord::read(&self.turn_folder())?.shared, lane })
    }
}
