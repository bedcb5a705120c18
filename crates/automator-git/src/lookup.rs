//! Questions about what a change replaces, each answered by a few processes for any number of files.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use crate::names::{BATCH, Names, pathspec, records};
use crate::{CommitId, Repo, Result};

/// An entry of the stash, which all worktrees share.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Stash {
    /// Its commit.
    pub commit: CommitId,
    /// When it was made, as Unix time.
    pub seconds: i64,
    /// The branch on which it was made.
    pub branch: Option<String>,
}

impl Repo {
    /// The files and folders among `paths` that a commit has.
    pub fn paths_in(&self, commit: &CommitId, paths: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>> {
        Ok(self.entries(commit, paths)?.into_iter().map(|entry| entry.path).collect())
    }

    /// The files among `paths` that a commit has, as git stores them. One that is larger than
    /// `largest` bytes is given as empty.
    pub fn files_in(
        &self,
        commit: &CommitId,
        paths: &[Utf8PathBuf],
        largest: u64,
    ) -> Result<BTreeMap<Utf8PathBuf, Vec<u8>>> {
        let (mut files, mut wanted) = (BTreeMap::new(), Vec::new());
        for Entry { path, object, size } in self.entries(commit, paths)? {
            match size {
                Some(size) if size as u64 <= largest => wanted.push((path, object, size)),
                Some(_) => _ = files.insert(path, Vec::new()),
                None => {}
            }
        }
        for batch in wanted.chunks(BATCH) {
            // `show` prints a blob once however often it is named.
            let objects: BTreeMap<&String, usize> =
                batch.iter().map(|(_, object, size)| (object, *size)).collect();
            let output = self.git(&["show"]).args(objects.keys()).output()?;
            if output.code != Some(0) {
                return Err(output.failure());
            }
            let (mut rest, mut contents) = (&output.stdout[..], BTreeMap::new());
            for (object, size) in objects {
                let (bytes, after) = rest.split_at(size.min(rest.len()));
                contents.insert(object, bytes);
                rest = after;
            }
            files.extend(
                batch.iter().map(|(path, object, _)| (path.clone(), contents[object].to_vec())),
            );
        }
        Ok(files)
    }

    fn entries(&self, commit: &CommitId, paths: &[Utf8PathBuf]) -> Result<Vec<Entry>> {
        let (names, mut entries) = (self.names_of(paths), Vec::new());
        for batch in Vec::from_iter(&names).chunks(BATCH) {
            let git = self.git(&["ls-tree", "-z", "-t", "--long", commit.as_str(), "--"]);
            for record in records(&git.args(batch.iter().map(pathspec)).run()?) {
                let Some((facts, name)) = record.split_once('\t') else { continue };
                if let [_, _, object, size] = facts.split_whitespace().collect::<Vec<_>>()[..]
                    && names.contains(name)
                {
                    entries.push(Entry {
                        path: self.path_of(name),
                        object: object.to_owned(),
                        size: size.parse().ok(),
                    });
                }
            }
        }
        Ok(entries)
    }

    /// The messages of the commits after `from`, up to `to`, that change one of `paths`.
    pub fn messages_touching(
        &self,
        from: &CommitId,
        to: &CommitId,
        paths: &[Utf8PathBuf],
    ) -> Result<Vec<String>> {
        let git = self.git(&[
            "log",
            "-z",
            "--reverse",
            "--no-merges",
            "--format=%B",
            &format!("{from}..{to}"),
            "--",
        ]);
        let log = git.args(self.names_of(paths).iter().take(BATCH).map(pathspec)).run()?;
        Ok(records(&log).map(|message| message.trim().to_owned()).collect())
    }

    /// Whether any file of a commit has this line of text. It reads the whole commit.
    pub fn has_text(&self, commit: &CommitId, text: &str) -> Result<bool> {
        // Any user of the machine could read an argument.
        let writer = self.writer()?;
        let file = writer.write("sought", text.as_bytes())?;
        let found = self
            .git(&[
                "grep",
                "--quiet",
                "--fixed-strings",
                "-f",
                file.as_str(),
                commit.as_str(),
                "--",
            ])
            .ask();
        automator_fs::remove_if_present(&file)?;
        Ok(found?.is_some())
    }

    /// The stash's entries, the newest first.
    pub fn stash(&self) -> Result<Vec<Stash>> {
        if !self.common_dir.join("logs/refs/stash").exists()
            && !self.common_dir.join("reftable").exists()
        {
            return Ok(Vec::new());
        }
        let listing = self.git(&["stash", "list", "--format=%ct %H %s"]).run()?;
        let entry = |line: &str| {
            let [seconds, commit, subject] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let on = subject.strip_prefix("WIP on ").or(subject.strip_prefix("On "));
            let branch =
                on.and_then(|rest| rest.split_once(':')).map(|(branch, _)| branch.to_owned());
            Some(Stash {
                commit: CommitId(commit.to_owned()),
                seconds: seconds.parse().ok()?,
                branch,
            })
        };
        Ok(listing.lines().filter_map(entry).collect())
    }

    /// Each path that a stash entry changes, with the commit that has its stashed content.
    pub fn stashed_files(&self, stash: &CommitId) -> Result<Vec<(Utf8PathBuf, CommitId)>> {
        let mut files = Vec::new();
        let mut add = |names: Names, commit: &CommitId| {
            files.extend(names.iter().map(|name| (self.path_of(name), commit.clone())))
        };
        add(self.differing(&format!("{stash}^"), stash.as_str())?, stash);
        if let Some(untracked) = self.resolve(&format!("{stash}^3"))? {
            add(self.differing(&self.tree_ish(None)?, untracked.as_str())?, &untracked);
        }
        Ok(files)
    }

    /// Puts an entry that was popped back on the stash.
    pub fn put_back_on_stash(&self, stash: &CommitId) -> Result<()> {
        let subject = self.git(&["log", "-1", "--format=%s", stash.as_str()]).line()?;
        self.shared_writer()?
            .git(&["stash", "store", "--quiet", "--message", &subject, stash.as_str()])?
            .run()
            .map(drop)
    }

    /// The names of the hooks that can refuse a commit.
    pub fn commit_hooks(&self) -> Vec<&'static str> {
        ["pre-commit", "commit-msg"].into_iter().filter(|name| self.has_hook(name)).collect()
    }

    /// Whether git stores a pointer in the place of this file, as Git LFS has it do.
    pub fn stores_pointer(&self, path: &Utf8Path) -> bool {
        let Some(name) = self.name_of(path) else { return false };
        let answer =
            self.git(&["check-attr", "-z", "filter", "--", &name]).run().unwrap_or_default();
        let is_set_up =
            || self.git(&["config", "--get-regexp", r"^filter\.lfs\.(clean|process)$"]).ask();
        records(&answer).nth(2) == Some("lfs") && is_set_up().is_ok_and(|found| found.is_some())
    }

    /// Whether git stores this file in another form, such as a pointer.
    pub(crate) fn is_filtered(&self, name: &str) -> bool {
        let answer =
            self.git(&["check-attr", "-z", "filter", "--", name]).run().unwrap_or_default();
        records(&answer).nth(2).is_some_and(|value| !matches!(value, "unspecified" | "unset"))
    }
}

struct Entry {
    path: Utf8PathBuf,
    object: String,
    /// `None` for a folder or a submodule.
    size: Option<usize>,
}
