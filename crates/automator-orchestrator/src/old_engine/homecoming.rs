//! What no commit carries between a lane and the user's tree: shared files that are ignored or
//! have uncommitted changes, and the item's ignored paperwork.

use automator_core::Outcome;
use automator_git::CommitId;
use automator_workflows::{Copies, Tree};
use camino::{Utf8Path, Utf8PathBuf};

use super::commit::landed;
use super::file_set::{FileSet, write_if_changed};
use super::lane_record::{Edited, LaneRecord};
use super::{Errand, Workspace};
use crate::error::Result;

impl Errand<'_> {
    fn joined(&self, path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
        if copies.lane == copies.base || copies.lane == copies.landed {
            copies.landed.to_vec()
        } else if copies.landed == copies.base {
            copies.lane.to_vec()
        } else {
            self.context.workflow().join(path, copies)
        }
    }

    /// Makes the shared files in a lane those of record, with the lane's edits.
    pub(super) fn write_joined(
        &self,
        root: &Utf8Path,
        paths: &[Utf8PathBuf],
        edited: &Edited,
        of_record: &FileSet,
    ) -> Result<()> {
        for path in paths {
            let copies =
                Copies::new(edited.base.get(path), edited.lane.get(path), of_record.get(path));
            let joined = self.joined(path, &copies);
            if !joined.is_empty() {
                write_if_changed(&root.join(path), &joined)?;
            } else if !copies.lane.is_empty() {
                automator_fs::remove_if_present(&root.join(path))?;
            }
        }
        Ok(())
    }

    /// The board goes last, so that nothing is `done` there before its files have come.
    pub(super) fn bring_home(
        &self,
        workspace: &Workspace<'_>,
        record: &LaneRecord,
        commit: Option<&CommitId>,
    ) -> Result<Outcome> {
        let (home, paths) = (self.context.project.root(), self.context.workflow().shared_files());
        self.bring_paperwork(workspace, record, &paths)?;
        let (lane, of_record) =
            (FileSet::read(workspace.root(), &paths)?, FileSet::read(home, &paths)?);
        for path in paths.iter().rev() {
            let copies = Copies::new(record.shared.get(path), lane.get(path), of_record.get(path));
            let joined = self.joined(path, &copies);
            if !joined.is_empty() {
                write_if_changed(&home.join(path), &joined)?;
            }
        }
        Ok(Outcome::Proven(landed(workspace, commit)))
    }

    /// The item's own files replace those at home; any other comes only if it is new.
    fn bring_paperwork(
        &self,
        workspace: &Workspace<'_>,
        record: &LaneRecord,
        shared: &[Utf8PathBuf],
    ) -> Result<()> {
        let own = self.context.workflow().files(&workspace.site())?.own;
        let ignored = workspace.repo()?.ignored_files(&[&own[..], &record.paperwork].concat())?;
        for path in ignored {
            let (from, to) =
                (workspace.root().join(&path), self.context.project.root().join(&path));
            let is_own = own.iter().any(|own| path.starts_with(own));
            let is_wanted = (is_own || !to.exists()) && !self.context.records.holds(&path);
            if !is_wanted || shared.contains(&path) || !from.is_file() {
                continue;
            }
            let (given, made) = (record.own.get(&path), automator_fs::read(&from)?);
            match automator_fs::read_if_present(&to)? {
                Some(_) if made == given => continue,
                Some(users) if users != given && users != made => self.keep_users(&path, &users)?,
                _ => {}
            }
            write_if_changed(&to, &made)?;
        }
        Ok(())
    }

    fn keep_users(&self, path: &Utf8Path, bytes: &[u8]) -> Result<()> {
        let name = path.as_str().replace('/', "-");
        let copy = self.context.folder.path().join("replaced").join(self.turn_name()).join(name);
        automator_fs::write_private(&copy, bytes)?;
        self.remark(format!(
            "you changed {path} while its lane did too; your version is kept as {copy}"
        ));
        Ok(())
    }
}
