//! Work kept under a ref: a commit on top of the agent's own, whose message says what it holds.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::gate::Gate;
use crate::paths::{Names, covers};
use crate::{Baseline, CommitId, GitError, Repo, Result};

/// Where saved work lives.
const SAVED_REFS: &str = "refs/story-automator/";

const FORMAT: u32 = 1;

/// Work that is safe under a ref. [`Repo::saved`] finds it again by that ref.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The ref's full name.
    pub reference: String,
    /// The commit that holds the tree as it was.
    pub commit: CommitId,
    pub(crate) contents: Contents,
}

/// The last line of the commit's message, as JSON. Names are git's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Contents {
    version: u32,
    /// The baseline's commit.
    pub(crate) base: Option<CommitId>,
    /// The last of the agent's commits, or else `base`.
    pub(crate) head: Option<CommitId>,
    /// The files taken from the tree, apart from `ignored`.
    pub(crate) uncommitted: Names,
    pub(crate) ignored: Names,
    /// The user's files that the agent's commits took in. They are no part of the work.
    pub(crate) users: Names,
}

impl Repo {
    /// Saves the commits since `baseline`, the changes at or under `paths`, and the files at or
    /// under `ignored`. The user's paths stay out. Nothing in the checkout changes.
    ///
    /// `name` is made safe and put under `refs/story-automator/`. If that ref exists it is returned as it
    /// is, which makes a repeat harmless: give each new save a new name.
    pub fn save(
        &self,
        baseline: &Baseline,
        paths: &[Utf8PathBuf],
        ignored: &[Utf8PathBuf],
        name: &str,
    ) -> Result<Saved> {
        let gate = self.gate()?;
        if let Some(saved) = self.saved(name)? {
            return Ok(saved);
        }
        let status = self.status()?;
        let users = self.no_work(baseline);
        let committed = self.committed_between(baseline.head.as_ref(), status.head.as_ref())?;
        let mut wanted = self.names_of(paths.iter().chain(ignored));
        wanted.extend(committed.iter().cloned());
        let is_work = |name: &&String| covers(&wanted, name) && !users.contains(*name);
        let mut ignored: Names =
            self.names_of(ignored).iter().flat_map(|name| self.files_under(name)).collect();
        ignored.retain(|name| !status.dirty.contains_key(name) && !users.contains(name));
        if !ignored.is_empty() {
            let tracked = self.git(&["ls-files", "-z"]).run()?;
            for name in crate::paths::records(&tracked) {
                ignored.remove(name);
            }
        }
        let contents = Contents {
            version: FORMAT,
            base: baseline.head.clone(),
            uncommitted: status.dirty.keys().filter(is_work).cloned().collect(),
            head: status.head,
            ignored,
            users: &committed & &users,
        };
        gate.store(reference(name), contents)
    }

    /// The work saved under this name or full ref, if there is any.
    pub fn saved(&self, name: &str) -> Result<Option<Saved>> {
        let reference = reference(name);
        let Some(commit) = self.resolve(&reference)? else { return Ok(None) };
        let object = self.git(&["cat-file", "commit", commit.as_str()]).run()?;
        let cause =
            match serde_json::from_str::<Contents>(object.lines().last().unwrap_or_default()) {
                Ok(contents) if contents.version == FORMAT => {
                    return Ok(Some(Saved { reference, commit, contents }));
                }
                Ok(Contents { version, .. }) => {
                    format!("it has format {version}, and this release reads format {FORMAT}")
                }
                Err(_) => "its commit was not made by story-automator".to_owned(),
            };
        Err(GitError::UnreadableSave { reference, cause })
    }

    /// The full names of the saved refs whose own name starts with `folder` and a slash, sorted.
    pub fn saved_refs_under(&self, folder: &str) -> Result<Vec<String>> {
        let listing =
            self.git(&["for-each-ref", "--format=%(refname)", &reference(folder)]).run()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    /// Deletes the saved work of this name or full ref, if there is any.
    pub fn delete_saved(&self, name: &str) -> Result<()> {
        self.shared_gate()?.git(&["update-ref", "-d", &reference(name)])?.run().map(drop)
    }
}

impl Gate<'_> {
    fn store(&self, reference: String, contents: Contents) -> Result<Saved> {
        let head = self.repo.tree_ish(contents.head.as_ref())?;
        let tree = self.snapshot(&head, &(&contents.uncommitted | &contents.ignored))?;
        // Escaped, a stand-in for an odd byte is not taken for that byte on the way back.
        let mut message = "Save unfinished work\n\n".to_owned();
        for unit in serde_json::json!(contents).to_string().encode_utf16() {
            match u8::try_from(unit).ok().filter(u8::is_ascii) {
                Some(byte) => message.push(byte.into()),
                None => message.push_str(&format!("\\u{unit:04x}")),
            }
        }
        let parent = contents.head.as_ref().map(CommitId::as_str);
        let commit = self.commit_tree(&tree, parent, &(message + "\n"), true)?;
        self.git(&["update-ref", &reference, &commit, ""])?.run()?;
        Ok(Saved { reference, commit: CommitId(commit), contents })
    }

    /// Saves ignored files that restoring `saved` is about to replace, under a ref beside it.
    pub(crate) fn keep_replaced(
        &self,
        saved: &Saved,
        head: Option<CommitId>,
        ignored: Names,
    ) -> Result<()> {
        if ignored.is_empty() {
            return Ok(());
        }
        let tree = self.snapshot(&self.repo.tree_ish(head.as_ref())?, &ignored)?;
        let reference = format!("{}-replaced-{}", saved.reference, CommitId(tree).short());
        if self.repo.resolve(&reference)?.is_none() {
            let base = head.clone();
            self.store(
                reference,
                Contents { version: FORMAT, base, head, ignored, ..Contents::default() },
            )?;
        }
        Ok(())
    }
}

fn reference(name: &str) -> String {
    format!("{SAVED_REFS}{}", safe_ref_name(name.strip_prefix(SAVED_REFS).unwrap_or(name)))
}

/// Replaces what git forbids in a ref by `%XX`, so that different names stay different.
pub(crate) fn safe_ref_name(name: &str) -> String {
    let safe_part = |part: &str| {
        let mut safe = String::new();
        for (index, character) in part.char_indices() {
            let rest = &part[index + character.len_utf8()..];
            let allowed = match character {
                '.' => index > 0 && !rest.starts_with('.') && !matches!(rest, "" | "lock"),
                '-' => index > 0,
                '_' | '%' => true,
                _ => character.is_ascii_alphanumeric() || !character.is_ascii(),
            };
            if allowed {
                safe.push(character);
            } else {
                safe.push_str(&format!("%{:02X}", u32::from(character)));
            }
        }
        if safe.is_empty() { "%".to_owned() } else { safe }
    };
    name.split('/').map(safe_part).collect::<Vec<_>>().join("/")
}
