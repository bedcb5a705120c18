//! A lane's worktree: making it, reusing it and removing it.

use automator_fs::FsError;
use automator_git::{CommitId, Repo};
use automator_runs::RunFolder;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use crate::Result;

/// One of a run's worktrees, which need not exist.
pub(crate) struct Lane<'a> {
    checkout: &'a Repo,
    pub top: Utf8PathBuf,
    pub branch: String,
}

impl<'a> Lane<'a> {
    pub fn named(checkout: &'a Repo, run: &RunFolder, name: &str) -> Self {
        let (top, branch) = (run.worktrees().join(name), format!("sa-{}/{name}", run.tag()));
        Self { checkout, top, branch }
    }

    pub fn numbered(checkout: &'a Repo, run: &RunFolder, number: usize) -> Self {
        Self::named(checkout, run, &format!("lane-{number}"))
    }

    /// A worktree that a person has asked for. It lies apart from the lanes, which go with the run.
    pub fn for_a_person(checkout: &'a Repo, run: &RunFolder, name: &str) -> Self {
        Self { top: run.path().join(FOR_A_PERSON).join(name), ..Self::named(checkout, run, name) }
    }

    pub fn all_for_a_person(checkout: &'a Repo, run: &RunFolder) -> Result<Vec<Self>> {
        let names = names_in(&run.path().join(FOR_A_PERSON))?;
        Ok(names.iter().map(|name| Self::for_a_person(checkout, run, name)).collect())
    }

    /// The lane in which the project has this root.
    pub fn at(checkout: &'a Repo, run: &RunFolder, root: &Utf8Path) -> Self {
        let depth = checkout.from_top("".into()).map_or(0, |prefix| prefix.components().count());
        let top = root.ancestors().nth(depth).unwrap_or(root);
        Self::named(checkout, run, top.file_name().unwrap_or_default())
    }

    /// Every lane that the run has a folder for.
    pub fn all(checkout: &'a Repo, run: &RunFolder) -> Result<Vec<Self>> {
        let names = names_in(&run.worktrees())?;
        Ok(names.iter().map(|name| Self::named(checkout, run, name)).collect())
    }

    pub fn name(&self) -> &str {
        self.top.file_name().unwrap_or_default()
    }

    /// The worktree, if it is whole.
    pub fn open(&self) -> Result<Option<Repo>> {
        if self.is_unfinished() { Ok(None) } else { Ok(self.checkout.open_worktree(&self.top)?) }
    }

    /// Whether it was being made or removed, so that it holds nobody's work.
    pub fn is_unfinished(&self) -> bool {
        self.unfinished_mark().exists()
    }

    /// Makes the worktree anew. Until [`Lane::finish`], it counts as half made.
    ///
    /// A folder in its place that git has forgotten may hold work, so it is moved, and returned.
    pub fn make(&self, commit: &CommitId) -> Result<(Repo, Option<Utf8PathBuf>)> {
        let moved = self.move_away()?;
        self.mark_unfinished()?;
        Ok((self.checkout.add_worktree(&self.top, commit, &self.branch)?, moved))
    }

    /// Moves the folder among the run's kept files, unless it is half made, and says where it is now.
    pub fn move_away(&self) -> Result<Option<Utf8PathBuf>> {
        if !self.top.exists() || self.is_unfinished() {
            return Ok(None);
        }
        let kept = self.top.ancestors().nth(2).unwrap_or(&self.top).join("kept");
        let place = kept.join(format!("{}-{}", self.name(), Timestamp::now().as_second()));
        automator_fs::create_private_dir(&kept)?;
        std::fs::rename(&self.top, &place).map_err(FsError::on("move", &self.top))?;
        Ok(Some(place))
    }

    pub fn finish(&self) -> Result<()> {
        automator_fs::remove_if_present(&self.unfinished_mark())?;
        Ok(())
    }

    /// Call it only once the lane's work has landed or is saved.
    pub fn remove(&self) -> Result<()> {
        self.mark_unfinished()?;
        self.checkout.remove_worktree(&self.top)?;
        self.checkout.delete_branch(&self.branch)?;
        self.finish()
    }

    fn mark_unfinished(&self) -> Result<()> {
        automator_fs::create_private_dir(self.top.parent().unwrap_or(&self.top))?;
        Ok(automator_fs::write_private(&self.unfinished_mark(), b"")?)
    }

    fn unfinished_mark(&self) -> Utf8PathBuf {
        format!("{}{UNFINISHED}", self.top).into()
    }
}

/// Ends the name of an empty file beside a worktree that is being made or removed.
const UNFINISHED: &str = ".unfinished";
/// The folder of the worktrees that are no lanes.
const FOR_A_PERSON: &str = "opened";

/// The worktrees in a folder, whole or not.
fn names_in(folder: &Utf8Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for path in automator_fs::list(folder)? {
        let name = path.file_name().unwrap_or_default();
        names.push(name.strip_suffix(UNFINISHED).unwrap_or(name).to_owned());
    }
    names.dedup();
    Ok(names)
}
