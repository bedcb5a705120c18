//! Saved work whose files hold secrets. The ref gets such a file without them, and the caller keeps
//! the true one outside git. Whatever puts saved work into a tree takes the true one from there.

use std::fs;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};

use crate::names::Names;
use crate::repo::range;
use crate::tree::INDEX;
use crate::writer::Writer;
use crate::{CommitId, Repo, Result, Saved};

impl Saved {
    /// The folder with the true form of the files that it holds without their secrets, if any.
    pub fn originals(&self) -> Option<&Utf8Path> {
        self.contents.originals.as_deref()
    }

    /// Whether the agent's commits are left out, because they hold something private.
    pub fn lacks_commits(&self) -> bool {
        self.contents.lacks_commits
    }
}

impl Repo {
    /// The lines that each commit after `base` has added, by file.
    pub fn added_by_commits(
        &self,
        base: Option<&CommitId>,
        head: &CommitId,
    ) -> Result<Vec<(Utf8PathBuf, String)>> {
        self.added_by(&[&range(base, head)])
    }

    pub(crate) fn added_by(&self, revisions: &[&str]) -> Result<Vec<(Utf8PathBuf, String)>> {
        let settings = ["-c", "core.quotePath=false", "-c", "core.bigFileThreshold=50m"];
        let log = ["log", "--format=", "--patch", "--unified=0", "--root", "--no-renames"];
        let git = self.git(&[&settings[..], &log].concat());
        let git = git.args(["--diff-merges=first-parent", "--no-show-signature", "--no-relative"]);
        let git = git.args(["--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix"]);
        let git = git.args(["--output-indicator-new=>"]).args(revisions).args(["--"]);
        let mut added: Vec<(Utf8PathBuf, String)> = Vec::new();
        for line in git.run()?.lines() {
            if let Some(name) = line.strip_prefix("+++ ") {
                added.push((self.path_of(name.trim_matches(['"', '\t'])), String::new()));
            } else if let (Some(line), Some((_, text))) = (line.strip_prefix('>'), added.last_mut())
            {
                text.extend([line, "\n"]);
            }
        }
        Ok(added)
    }
}

impl Writer<'_> {
    /// The same work with the true files, as far as they are still kept. No ref reaches its commit.
    pub(crate) fn whole(&self, saved: &Saved) -> Result<Saved> {
        let Some(folder) = &saved.contents.originals else { return Ok(saved.clone()) };
        let mut kept = saved.contents.redacted.clone();
        kept.retain(|name| folder.join(name).is_file());
        if kept.is_empty() {
            return Ok(saved.clone());
        }
        let tree = self.overlay(saved.commit.as_str(), folder, &kept)?;
        let commit = self.commit_tree(&tree, &[], "Unfinished work, whole\n")?;
        Ok(Saved { commit, ..saved.clone() })
    }

    /// `tree` with these texts, each in the mode that its file has on disk.
    pub(crate) fn with_texts(&self, tree: &str, files: &[(Utf8PathBuf, String)]) -> Result<String> {
        let (folder, mut names) = (self.scratch("redacted"), Names::new());
        automator_fs::remove_folder(&folder)?;
        for (path, text) in files {
            let Some(name) = self.repo.name_of(path) else { continue };
            let copy = folder.join(&name);
            automator_fs::write_atomic(&copy, text.as_bytes())?;
            if let Ok(file) = self.repo.on_disk(&name).metadata() {
                fs::set_permissions(&copy, file.permissions())
                    .map_err(FsError::on("write", &copy))?;
            }
            names.insert(name);
        }
        let tree = self.overlay(tree, &folder, &names)?;
        automator_fs::remove_folder(&folder)?;
        Ok(tree)
    }

    /// `tree` with `names` as they are in `folder`.
    fn overlay(&self, tree: &str, folder: &Utf8Path, names: &Names) -> Result<String> {
        let index = self.load(tree)?;
        let add =
            ["-c", "core.safecrlf=false", "update-index", "--add", "--replace", "-z", "--stdin"];
        let git = self.git_fed(&add, names)?.env("GIT_DIR", self.repo.git_dir.as_str());
        git.env("GIT_WORK_TREE", folder.as_str()).env(INDEX, &index).run()?;
        self.scratch_git(&["write-tree"])?.env(INDEX, &index).line()
    }
}
