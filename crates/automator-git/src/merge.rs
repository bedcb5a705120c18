//! Three-way merges. They happen in a scratch index and folder, so the real index never holds a
//! conflict and no merge is ever in progress.

use automator_fs::FsError;
use camino::Utf8PathBuf;

use crate::names::{Names, covers, records};
use crate::tree::INDEX;
use crate::writer::Writer;
use crate::{CommitId, Repo, Result, Saved};

/// A file that both sides changed in ways that do not fit together.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Conflict {
    /// The file.
    pub path: Utf8PathBuf,
    /// Whether it holds both sides between markers. If not (it is binary or filtered, or one side deleted it),
    /// it holds one side, and nothing in it shows whether anyone has settled the conflict.
    pub marked: bool,
}

impl Repo {
    /// Brings saved work back as uncommitted changes, merged with whatever was committed since.
    ///
    /// Paths at or under `leave_out` stay as they are. If a file with uncommitted changes is in
    /// the way, nothing is done. Ignored files are replaced, after one that differs has been saved
    /// under a ref of its own.
    pub fn restore(&self, saved: &Saved, leave_out: &[Utf8PathBuf]) -> Result<Vec<Conflict>> {
        let writer = self.writer()?;
        let (saved, head) = (&writer.whole(saved)?, self.head()?);
        let ours = self.tree_ish(head.as_ref())?;
        let left_out = &self.names_of(leave_out) | &saved.contents.users;
        let (merged, conflicts) = writer.merge(saved, head.as_ref())?;
        let mut incoming = self.differing(&ours, &merged)?;
        incoming.retain(|name| !covers(&left_out, name));
        let unsaved = writer.unsaved([&ours, &merged], &incoming)?;
        writer.refuse_overwriting(&(&unsaved - &saved.contents.ignored))?;
        writer.keep_replaced(saved, head, unsaved)?;
        writer.check_out(&merged, &incoming)?;
        Ok(self.conflicts(&conflicts, &left_out))
    }

    /// Those of `paths` that hold conflict markers.
    pub fn with_conflict_markers(&self, paths: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        self.paths_of(self.names_of(paths).iter().filter(|name| self.is_marked(name)))
    }

    fn is_marked(&self, name: &str) -> bool {
        // A row of `=` alone proves nothing: markdown underlines headings with it.
        let is_marker = |line: &[u8]| {
            let width = line.iter().take_while(|byte| Some(*byte) == line.first()).count();
            matches!(line.first(), Some(b'<' | b'>'))
                && width >= 7
                && line.get(width) == Some(&b' ')
        };
        let path = self.on_disk(name);
        path.is_file()
            && std::fs::read(path)
                .is_ok_and(|bytes| bytes.split(|byte| *byte == b'\n').any(is_marker))
    }

    pub(crate) fn conflicts(&self, names: &Names, left_out: &Names) -> Vec<Conflict> {
        let names = names.iter().filter(|name| !covers(left_out, name));
        names
            .map(|name| Conflict {
                path: self.path_of(name),
                marked: self.is_marked(name) && !self.is_filtered(name),
            })
            .collect()
    }
}

impl Writer<'_> {
    /// The tree of the saved work on top of `onto`, and the files in conflict.
    pub(crate) fn merge(&self, saved: &Saved, onto: Option<&CommitId>) -> Result<(String, Names)> {
        if onto == saved.contents.base.as_ref() {
            return Ok((saved.commit.to_string(), Names::new()));
        }
        let base = self.repo.tree_ish(saved.contents.base.as_ref())?;
        self.merge_trees(&base, &self.repo.tree_ish(onto)?, saved.commit.as_str())
    }

    /// Merges with exactly this base, whatever the history says. A file in conflict holds both
    /// sides between markers where it can, and otherwise one side.
    ///
    /// `merge-tree --write-tree` would need no folder, but came only with git 2.38.
    pub(crate) fn merge_trees(
        &self,
        base: &str,
        ours: &str,
        theirs: &str,
    ) -> Result<(String, Names)> {
        let (index, folder) = (self.load(ours)?, self.scratch("merge"));
        automator_fs::remove_folder(&folder)?;
        std::fs::create_dir(&folder).map_err(FsError::on("create", &folder))?;
        let in_folder = |git: crate::command::Git| {
            let git = git.env("GIT_DIR", self.repo.git_dir.as_str());
            git.env("GIT_WORK_TREE", folder.as_str()).env(INDEX, &index)
        };
        let settings = ["-c", "core.sparseCheckout=false", "-c", "merge.directoryRenames=false"];
        let merge =
            self.git(&[&settings[..], &["merge-recursive", base, "--", ours, theirs]].concat())?;
        let merge = merge.env(&format!("GITHEAD_{ours}"), "landed");
        let output = in_folder(merge.env(&format!("GITHEAD_{theirs}"), "this work")).output()?;
        let mut conflicts = Names::new();
        if output.code != Some(0) {
            let unmerged = in_folder(self.git(&["ls-files", "--unmerged", "-z"])?).run()?;
            let names = records(&unmerged).filter_map(|record| record.split_once('\t'));
            conflicts.extend(names.map(|(_, name)| name.to_owned()));
            if output.code != Some(1) || conflicts.is_empty() {
                return Err(output.failure());
            }
            // Git takes our side to be in the folder already. It writes over no file that is.
            let ours = ["checkout-index", "--quiet", "--stage=2", "-z", "--stdin"];
            in_folder(self.git_fed(&ours, &conflicts)?).output()?;
            self.force_remove(Vec::from_iter(&conflicts), Some(&index))?;
            let is_file =
                |name: &&String| folder.join(name).symlink_metadata().is_ok_and(|it| !it.is_dir());
            let add = ["update-index", "--add", "--replace", "-z", "--stdin"];
            in_folder(self.git_fed(&add, conflicts.iter().filter(is_file))?).run()?;
        }
        let tree = self.scratch_git(&["write-tree"])?.env(INDEX, &index).line()?;
        automator_fs::remove_folder(&folder)?;
        Ok((tree, conflicts))
    }
}
