//! Between files and git's trees, through a scratch index: the user's index is never changed.

use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use automator_fs::{FsError, remove_if_present};
use camino::{Utf8Path, Utf8PathBuf};

use crate::names::{Names, covers, parents};
use crate::resident::STORE_COMMIT;
use crate::status::{Status, stamp_of};
use crate::writer::Writer;
use crate::{CommitId, Obstacle, Result};

pub(crate) const INDEX: &str = "GIT_INDEX_FILE";

impl Writer<'_> {
    /// Fills the scratch index from a tree, and gives its path.
    pub(crate) fn load(&self, tree: &str) -> Result<String> {
        let index = self.no_index()?.into_string();
        self.scratch_git(&["read-tree", "--no-sparse-checkout", tree])?.env(INDEX, &index).run()?;
        Ok(index)
    }

    /// Removes the scratch index, and gives its path.
    fn no_index(&self) -> Result<Utf8PathBuf> {
        remove_if_present(&self.scratch("index.lock"))?;
        remove_if_present(&self.scratch("index"))?;
        Ok(self.scratch("index"))
    }

    /// Takes names out of an index, the checkout's own by default, whatever stands in their place.
    pub(crate) fn force_remove(
        &self,
        names: Vec<impl AsRef<[u8]>>,
        index: Option<&str>,
    ) -> Result<()> {
        if !names.is_empty() {
            let git = self.git_fed(&["update-index", "--force-remove", "-z", "--stdin"], names)?;
            index.into_iter().fold(git, |git, index| git.env(INDEX, index)).run()?;
        }
        Ok(())
    }

    /// The tree that is `base` with `names` as they are on disk. Submodules stay as in `base`.
    pub(crate) fn snapshot(&self, base: &str, names: &Names) -> Result<String> {
        self.snapshot_from(&self.load(base)?, names)
    }

    /// Like [`Writer::snapshot`], and spares reading all of `base` where `status` shows that the
    /// checkout's own index holds just that.
    pub(crate) fn snapshot_after(
        &self,
        status: &Status,
        base: &str,
        names: &Names,
    ) -> Result<String> {
        // Git would pass over a tracked file that it was told not to look at.
        let listed: Names = status.dirty.keys().chain(&status.ignored).cloned().collect();
        let is_base = status.head.as_ref().is_some_and(|head| head.as_str() == base)
            && status.dirty.values().all(|entry| !entry.staged)
            && names.iter().all(|name| covers(&listed, name));
        // Git replaces an index whole, so writing to a second name leaves the first as it is.
        let index = self.no_index()?;
        if is_base
            && fs::hard_link(self.repo.git_dir.join("index"), &index).is_ok()
            && stamp_of(&index) == status.index
        {
            return self.snapshot_from(index.as_str(), names);
        }
        self.snapshot(base, names)
    }

    fn snapshot_from(&self, index: &str, names: &Names) -> Result<String> {
        let files = names.iter().filter(|name| {
            !self.repo.on_disk(name).join(".git").exists() || self.repo.holds_file(name)
        });
        let (present, gone): (Names, Names) =
            files.cloned().partition(|name| self.repo.holds_file(name));
        if gone.iter().any(|name| self.repo.is_misread(name)) {
            self.force_remove(self.exact_names(index, &gone)?, Some(index))?;
        } else {
            self.force_remove(Vec::from_iter(&gone), Some(index))?;
        }
        let misread = gone.iter().flat_map(|name| self.repo.misread_files(name));
        let mut present: Vec<_> = present.into_iter().map(String::into_bytes).collect();
        present.extend(misread.map(|path| path.into_os_string().into_vec()));
        if !present.is_empty() {
            let update = ["update-index", "--add", "--replace"];
            self.scratch_git_for(&update, present)?.env(INDEX, index).run()?;
        }
        self.scratch_git(&["write-tree"])?.env(INDEX, index).line()
    }

    /// The entries of an index that `names` stand for, with any bytes that are not UTF-8.
    fn exact_names(&self, index: &str, names: &Names) -> Result<Vec<Vec<u8>>> {
        self.entries(index, |entry| names.contains(entry))
    }

    fn entries(&self, index: &str, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Vec<u8>>> {
        let listing = self.repo.git(&["ls-files", "-z"]).env(INDEX, index).output()?;
        if listing.code != Some(0) {
            return Err(listing.failure());
        }
        let entries = listing.stdout.split(|byte| *byte == 0).filter(|entry| !entry.is_empty());
        let wanted = entries.filter(|entry| is_wanted(&String::from_utf8_lossy(entry)));
        Ok(wanted.map(<[u8]>::to_vec).collect())
    }

    /// The files among `names` that are on disk as in neither tree, and so exist nowhere else.
    pub(crate) fn unsaved(&self, known: [&str; 2], names: &Names) -> Result<Names> {
        if names.is_empty() {
            return Ok(Names::new());
        }
        let now = self.snapshot(known[0], names)?;
        let mut unsaved = self.repo.differing(known[0], &now)?;
        let exists =
            |name: &str| self.repo.holds_file(name) || !self.repo.misread_files(name).is_empty();
        unsaved.retain(|name| names.contains(name) && exists(name));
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
        let mut exact = self.exact_names(&index, names)?;
        let kept: Names = exact.iter().map(|name| String::from_utf8_lossy(name).into()).collect();
        self.refuse_overwriting(&self.in_the_way(&kept, names))?;
        let twins = self.twins(&index, &(names - &kept))?;
        for name in names.difference(&kept) {
            self.remove_file(name)?;
        }
        exact.extend(twins.into_iter().filter(|twin| !self.repo.holds_file(twin)).map(Vec::from));
        let write = ["checkout-index", "--force", "-z", "--stdin"];
        self.git_fed(&write, exact)?.env(INDEX, &index).run().map(drop)
    }

    /// The files of an index that differ from one of `names` only in case. On a disk that ignores
    /// case each pair is one file, so taking out a rename would remove the old name with the new.
    fn twins(&self, index: &str, names: &Names) -> Result<Vec<String>> {
        if names.is_empty() || !self.repo.top.join(".GIT").exists() {
            return Ok(Vec::new());
        }
        let folded: Names = names.iter().map(|name| name.to_lowercase()).collect();
        let is_twin =
            |entry: &str| folded.contains(&entry.to_lowercase()) && self.repo.holds_file(entry);
        let twins = self.entries(index, is_twin)?.into_iter();
        Ok(twins.filter_map(|twin| String::from_utf8(twin).ok()).collect())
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
        let (top, prefix) = (self.repo.top.as_std_path(), self.repo.prefix.as_std_path());
        let mut files = self.repo.misread_files(name);
        files.extend(self.repo.holds_file(name).then(|| name.into()));
        for file in files {
            fs::remove_file(top.join(&file)).map_err(FsError::on("remove", Utf8Path::new(name)))?;
            // Emptied folders go too, but not the project root. Any other refuses to go.
            let is_below_root = |folder: &&Path| !prefix.starts_with(folder);
            let folders = file.ancestors().skip(1).take_while(is_below_root);
            let _ = folders.map(|folder| top.join(folder)).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// A commit for our own use, which needs no identity and runs no hook.
    pub(crate) fn commit_tree(
        &self,
        tree: &str,
        parents: &[&CommitId],
        message: &str,
    ) -> Result<CommitId> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let person = format!("story-automator <story-automator@localhost> {now} +0000");
        let parents: String = parents.iter().map(|parent| format!("parent {parent}\n")).collect();
        let text =
            format!("tree {tree}\n{parents}author {person}\ncommitter {person}\n\n{message}");
        let file = self.write("message", text.as_bytes())?;
        match self.repo.residents.store_commit(self.repo, &file) {
            Some(commit) => Ok(commit),
            None => self.scratch_git(&STORE_COMMIT)?.args([file]).line().map(CommitId),
        }
    }
}
