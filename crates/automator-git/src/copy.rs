//! Copies of what a checkout alone lacks: ignored files, hooks and uncommitted changes.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, io};

use automator_fs::{FsError, TEMPORARY_NAME, is_temporary};
use camino::{Utf8Path, Utf8PathBuf};

use crate::names::{Names, pathspec, records};
use crate::{Repo, Result};

/// The sections of the repository's configuration that shape a commit.
const COMMIT_SETTINGS: &str =
    r"^(user|author|committer|commit|gpg|filter|hooks?)\.|^core\.(autocrlf|eol|excludesfile)$";

impl Repo {
    /// Copies the ignored files at or under `paths` into another checkout, with their modes.
    /// A file that is there already is kept.
    fn copy_ignored(&self, paths: &[Utf8PathBuf], to: &Self) -> Result<()> {
        self.copy_missing(self.ignored_names(paths)?.iter().map(String::as_str), to)
    }

    /// The files and links at or under `path`, whatever git makes of them.
    pub fn files_at(&self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        self.paths_of(self.name_of(path).iter().flat_map(|name| self.files_under(name)))
    }

    /// The folders that hold nothing, and so are in no commit. The folders in `skipped` and nested
    /// repositories are not searched.
    pub fn empty_folders(&self, skipped: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>> {
        let listing =
            self.git(&["ls-files", "-z", "--others", "--directory", "--exclude-standard"]).run()?;
        let untracked = records(&listing).filter_map(|name| name.strip_suffix('/'));
        let (mut pending, mut empty) = (self.paths_of(untracked.map(str::to_owned)), Vec::new());
        while let Some(path) = pending.pop() {
            let folder = self.root().join(&path);
            if skipped.iter().any(|it| path.starts_with(it)) || folder.join(".git").exists() {
                continue;
            }
            let entries = automator_fs::list(&folder).unwrap_or_default();
            let inner = entries.iter().filter(|it| it.is_dir() && !it.is_symlink());
            pending.extend(inner.filter_map(|it| it.file_name()).map(|name| path.join(name)));
            if folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
                empty.push(path);
            }
        }
        Ok(empty)
    }

    /// A path as it is called from the top of the checkout; `None` outside it.
    pub fn from_top(&self, path: &Utf8Path) -> Option<Utf8PathBuf> {
        self.name_of(path).map(Into::into)
    }

    fn ignored_names(&self, paths: &[Utf8PathBuf]) -> Result<Names> {
        let names = self.names_of(paths);
        if names.is_empty() {
            return Ok(names);
        }
        let git =
            self.git(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"]);
        let listing = git.args(names.iter().map(pathspec)).run()?;
        let found = records(&listing).filter(|name| !is_temporary(Utf8Path::new(name)));
        Ok(found.map(|name| name.trim_end_matches('/').to_owned()).collect())
    }

    fn copy_missing<'a>(&self, names: impl Iterator<Item = &'a str>, to: &Self) -> Result<()> {
        for name in names.flat_map(|name| self.files_under(name)) {
            if to.on_disk(&name).symlink_metadata().is_err() {
                let from = self.on_disk(&name);
                match copy_file(&from, &to.on_disk(&name), &self.top) {
                    // Someone's temporary file.
                    Err(_) if from.symlink_metadata().is_err() => {}
                    other => other.map_err(FsError::on("copy", &self.top.join(&name)))?,
                }
            }
        }
        Ok(())
    }

    /// Makes a copy of the project in the new folder `destination`, and opens it.
    ///
    /// The copy has the history, the uncommitted changes, the hooks, the identity and the files
    /// at or under `ignored`, but no remote. It borrows this repository's objects.
    pub fn throwaway_copy(&self, destination: &Utf8Path, ignored: &[Utf8PathBuf]) -> Result<Self> {
        let destination = self.top.join(destination);
        let git = self.git(&["-c", "core.hooksPath=/dev/null", "clone", "--quiet", "--shared"]);
        git.args(["--origin=origin", "--", self.top.as_str(), destination.as_str()]).run()?;
        let root: Utf8PathBuf = destination.join(&self.prefix).components().collect();
        let copy = Self::open_made(&root, &self.settings)?;
        copy.git(&["remote", "remove", "origin"]).run()?;
        self.copy_settings(&copy)?;
        let dirty: Names = self.status()?.dirty.into_keys().collect();
        for name in dirty.iter().filter(|name| copy.holds_file(name)) {
            fs::remove_file(copy.on_disk(name))
                .map_err(FsError::on("remove", &copy.top.join(name)))?;
        }
        // A submodule's link to its git folder would lead back into the original.
        let files = dirty.iter().filter(|name| self.holds_file(name));
        self.copy_missing(files.map(String::as_str), &copy)?;
        self.copy_ignored(ignored, &copy)?;
        self.copy_hooks(&copy)?;
        Ok(copy)
    }

    fn copy_settings(&self, copy: &Self) -> Result<()> {
        // Every scope is read, since a conditional include may not apply where the copy lies.
        let settings = self.git(&["config", "-z", "--get-regexp", COMMIT_SETTINGS]).ask()?;
        for setting in records(&settings.unwrap_or_default()) {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            copy.set_config(key, value)?;
        }
        if let Some(bytes) = automator_fs::read_if_present(&self.common_dir.join("info/exclude"))? {
            automator_fs::write_atomic(&copy.common_dir.join("info/exclude"), &bytes)?;
        }
        Ok(())
    }

    fn copy_hooks(&self, copy: &Self) -> Result<()> {
        let hooks = self.hooks.as_path();
        if hooks.starts_with(&self.common_dir) {
            let folder = |repo: &Self, top: &Utf8Path| Self { top: top.to_owned(), ..repo.clone() };
            let target = copy.common_dir.join("hooks");
            folder(self, hooks).copy_missing([""].into_iter(), &folder(copy, &target))?;
            copy.set_config("core.hooksPath", target.as_str())
        } else if let Ok(name) = hooks.strip_prefix(&self.top) {
            self.copy_ignored(&[self.path_of(name.as_str())], copy)?;
            copy.set_config("core.hooksPath", copy.top.join(name).as_str())
        } else {
            copy.set_config("core.hooksPath", hooks.as_str())
        }
    }
}

/// Copies a file whole or not at all. A link that leads out of `top` keeps leading to that place.
fn copy_file(from: &Path, to: &Path, top: &Utf8Path) -> io::Result<()> {
    let folder = to.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    if from.is_symlink() {
        let outside = from.canonicalize().ok().filter(|target| !target.starts_with(top));
        return symlink(outside.map_or_else(|| from.read_link(), Ok)?, to);
    }
    let partial = folder.join([TEMPORARY_NAME.0, "copy", TEMPORARY_NAME.1].concat());
    // One left by a kill may be read-only.
    let _ = fs::remove_file(&partial);
    fs::copy(from, &partial)?;
    fs::rename(partial, to)
}
