//! A worktree for one item, with the ignored files that its skills need.

use automator_core::{Actor, Step, Tries, WhenSpent};
use automator_git::Repo;
use automator_workflows::{Tree, steps};
use camino::Utf8PathBuf;

use super::checks::Checked;
use super::file_set::{FileSet, keep, once, recall};
use super::{Errand, Footing, Workspace};
use crate::{Error, Result};

impl Errand<'_> {
    fn lane_path(&self) -> Utf8PathBuf {
        self.context.folder.worktrees().join(self.turn_name())
    }

    fn lane_branch(&self) -> String {
        format!("story-automator/{}-{}", self.context.folder.tag(), self.turn_name())
    }

    /// Holds the shared files as the lane last got them.
    pub(super) fn shared_base(&self) -> Utf8PathBuf {
        self.turn_folder().join("shared-base.json")
    }

    pub(super) fn make_lane(&self) -> Result<Repo> {
        let (context, main) = (self.context, self.context.main_repo()?);
        let lane = {
            // Not in the middle of a landing, when the branch has moved and the board has not.
            let _landing = context.users_branch();
            let no_commit =
                || Error::refused("lanes need a first commit", "commit something, then resume");
            let lane = main.add_worktree(
                &self.lane_path(),
                &main.head()?.ok_or_else(no_commit)?,
                Some(&self.lane_branch()),
            )?;
            main.copy_ignored(&context.lane_needs(), &lane)?;
            // Where the user's copy has uncommitted changes, it is still the one of record.
            if recall::<FileSet>(&self.shared_base())?.is_none() {
                let shared = FileSet::read(main.root(), &context.workflow.shared_files())?;
                shared.write(lane.root())?;
                keep(&self.shared_base(), &shared)?;
            }
            lane
        };
        if let Some(command) = &context.policy.lanes.setup {
            let folder = self.turn_folder().join("setup");
            let set_up = || match self.run_check(command, lane.root(), &folder)? {
                Checked::Passed => Ok(()),
                Checked::Failed(output)
                | Checked::CannotStart(output)
                | Checked::Interrupted(output) => {
                    // The next turn must run it again, not read this result.
                    std::fs::remove_dir_all(&folder)
                        .map_err(automator_fs::FsError::on("remove", &folder))?;
                    Err(Error::refused(
                        format!("its lane cannot be set up. {output}"),
                        "mend `lanes.setup`, then resume",
                    ))
                }
            };
            once(&self.turn_folder().join("set-up.json"), set_up)?;
        }
        Ok(lane)
    }

    /// In a lane a commit can also meet a conflict or fail once merged. That gets a fix for each
    /// attempt and then a set-aside, so that the other lanes go on.
    pub(super) fn fit_to_lane(&self, steps: &mut [Step], footing: &Footing) -> Result<()> {
        if steps.is_empty() {
            self.remove_lane();
            return Ok(());
        }
        let workspace = Workspace::with(self.context, self.state, footing.clone())?;
        let own = self.context.workflow.files(&workspace.site())?.own;
        self.context.main_repo()?.copy_ignored(&own, workspace.repo()?)?;
        tracing::debug!(lane = %workspace.root(), "lane is ready");
        for step in steps.iter_mut().filter(|step| step.actor == Actor::Git) {
            step.when_spent = WhenSpent::SetAside;
            step.repairs = vec![steps::fix(Tries::Total(self.context.attempts()))];
        }
        Ok(())
    }

    /// Call it only once the lane's work has landed or is saved. A failure loses nothing.
    pub(super) fn remove_lane(&self) {
        let removed = self.context.main_repo().and_then(|main| {
            main.remove_worktree(&self.lane_path())?;
            Ok(main.delete_branch(&self.lane_branch())?)
        });
        if let Err(error) = removed {
            self.remark(format!(
                "its worktree stays, and `story-automator clean` removes it: {error}"
            ));
        }
    }
}
