//! Between files and git's trees, through a scratch index: the user's index is never involved.

use std::fs;

use automator_fs::{FsError, remove_if_present};
use camino::Utf8Path;

use crate::gate::Gate;
use crate::paths::{Names, parents, records};
use crate::{Obstacle, Result};

const INDEX: &str = "GIT_INDEX_FILE";

impl Gate<'_> {
    /// Fills the scratch index from a tree, and gives its path.
    fn load(&self, tree: &str) -> Result<String> {
        remove_if_present(&self.scratch("index.lock"))?;
        remove_if_present(&self.scratch("index"))?;
        let index = self.scratch("index").into_string();
        self.git(&["read-tree", "--no-sparse-checkout", tree])?.env(INDEX, &index).run()?;
        Ok(index)
    }

    /// Takes names out of an index, the checkout's own by default, whatever stands in their place.
    pub(crate) fn force_remove(&self, names: Vec<String>, index: Option<&str>) -> Result<()> {
        if !names.is_empty() {
            let git = self.git_fed(&["update-index", "--force-remove", "-z", "--stdin"], names)?;
            index.into_iter().fold(git, |git, index| git.env(INDEX, index)).run()?;
        }
        Ok(())
    }

    /// The tree that is `base` with `names` as they are on disk. Submodules stay as in `base`.
    pub(crate) fn snapshot(&self, base: &str, names: &Names) -> Result<String> {
        let index = self.load(base)?;
        let files = names.iter().filter(|name| {
            !self.repo.on_disk(name).join(".git").exists() || self.repo.holds_file(name)
        });
        let (present, gone): (Vec<_>, Vec<_>) =
            files.cloned().partition(|name| self.repo.holds_file(name));
        self.force_remove(gone, Some(&index))?;
        if !present.is_empty() {
            // Line ends that the user's settings frown on must not keep work from being saved.
            let update = [
                "-c",
                "core.safecrlf=false",
                "update-index",
                "--add",
                "--replace",
                "-z",
                "--stdin",
            ];
            self.git_fed(&update, present)?.env(INDEX, &index).run()?;
        }
        self.git(&["write-tree"])?.env(INDEX, &index).line()
    }

    /// The files among `names` that are on disk as in neither tree, and so exist nowhere else.
    pub(crate) fn unsaved(&self, known: [&str; 2], names: &Names) -> Result<Names> {
        if names.is_empty() {
            return Ok(Names::new());
        }
        let now = self.snapshot(known[0], names)?;
        let mut unsaved = self.repo.differing(known[0], &now)?;
        unsaved.retain(|name| names.contains(name) && self.repo.holds_file(name));
        if !unsaved.is_empty() {
            unsaved = &unsaved & &self.repo.differing(known[1], &now)?;
        }
        Ok(unsaved)
    }

    /// Makes `names` on disk what they are in `tree`, removing those that it lacks.
    pub(crate) fn check_out(&self, tree: &str, names: &Names) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let index = self.load(tree)?;
        let listing = self.repo.git(&["ls-files", "-z"]).env(INDEX, &index).run()?;
        let kept: Names =
            records(&listing).filter(|name| names.contains(*name)).map(str::to_owned).collect();
        self.refuse_overwriting(&self.in_the_way(&kept, names))?;
        for name in names.difference(&kept) {
            self.remove_file(name)?;
        }
        let write = ["checkout-index", "--force", "-z", "--stdin"];
        self.git_fed(&write, kept)?.env(INDEX, &index).run().map(drop)
    }

    /// Other files that git would delete to turn a folder into a file, or a file into a folder.
    fn in_the_way(&self, written: &Names, replaced: &Names) -> Names {
        let repo = self.repo;
        let above =
            written.iter().flat_map(|name| parents(name)).filter(|parent| repo.holds_file(parent));
        let below = (written.iter())
            .filter(|name| !repo.on_disk(name).join(".git").exists())
            .flat_map(|name| repo.files_under(name));
        above.map(str::to_owned).chain(below).filter(|name| !replaced.contains(name)).collect()
    }

    pub(crate) fn refuse_overwriting(&self, names: &Names) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        Err(Obstacle::WouldOverwrite(self.repo.paths_of(names)).into())
    }

    fn remove_file(&self, name: &str) -> Result<()> {
        if self.repo.holds_file(name) {
            fs::remove_file(self.repo.on_disk(name))
                .map_err(FsError::on("remove", Utf8Path::new(name)))?;
            // Emptied folders go too, but not the project root. Any other refuses to go.
            let folders = parents(name).take_while(|parent| !self.repo.prefix.starts_with(parent));
            let _ = folders.map(|parent| self.repo.on_disk(parent)).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// A commit for our own use, which needs no identity and runs no hook. Unless it is
    /// `dated`, a repeat gives the same id, and with it the same conflict markers.
    pub(crate) fn commit_tree(
        &self,
        tree: &str,
        parent: Option<&str>,
        message: &str,
        dated: bool,
    ) -> Result<String> {
        let file = self.write("message", message.as_bytes())?;
        let mut git = self.git(&["commit-tree", "--no-gpg-sign", "-F", file.as_str(), tree])?;
        for role in ["AUTHOR", "COMMITTER"] {
            git = git.env(&format!("GIT_{role}_NAME"), "story-automator");
            git = git.env(&format!("GIT_{role}_EMAIL"), "story-automator@localhost");
            if !dated {
                git = git.env(&format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
            }
        }
        git.args(parent.into_iter().flat_map(|parent| ["-p", parent])).line()
    }
}
