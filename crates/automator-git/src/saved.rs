//! Work kept under a ref: a commit on top of the agent's own, whose message says what it holds.
//! Every checkpoint is such a commit.

mod redacted;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::names::{Names, records};
use crate::repo::range;
use crate::writer::Writer;
use crate::{Baseline, Changes, CommitId, GitError, InnerWork, Repo, Result};

/// Where saved work lives.
const SAVED_REFS: &str = "refs/story-automator/";

const FORMAT: u32 = 2;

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
    /// What was done in submodules and nested repositories.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inner: Vec<InnerWork>,
    /// The files that lack their secrets, and the folder that has the true ones.
    #[serde(skip_serializing_if = "Names::is_empty")]
    pub(crate) redacted: Names,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) originals: Option<Utf8PathBuf>,
    /// `head` is no parent of the commit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lacks_commits: bool,
}

impl Saved {
    /// The commit on which the work began.
    pub fn base(&self) -> Option<&CommitId> {
        self.contents.base.as_ref()
    }

    /// The last of the agent's own commits, or else the base.
    pub fn head(&self) -> Option<&CommitId> {
        self.contents.head.as_ref()
    }

    /// What was done in submodules and nested repositories.
    pub fn inner(&self) -> &[InnerWork] {
        &self.contents.inner
    }

    /// The files in it that git ignores.
    pub fn ignored(&self, repo: &Repo) -> Vec<Utf8PathBuf> {
        repo.paths_of(&self.contents.ignored)
    }
}

/// What [`Repo::save`] is to hold.
pub struct Saving<'a> {
    /// Where the work began.
    pub baseline: &'a Baseline,
    /// The work, which has only just been listed.
    pub changes: &'a Changes,
    /// Files that git ignores and that belong to the work.
    pub ignored: &'a [Utf8PathBuf],
    /// What was saved of submodules and nested repositories.
    pub inner: Vec<InnerWork>,
    /// An earlier save, which stays reachable through this one.
    pub earlier: Option<&'a CommitId>,
    /// Whether a path must be under no ref. If one of the agent's commits has such a path, those
    /// commits are left out too.
    pub is_private: &'a dyn Fn(&Utf8Path) -> bool,
}

impl Repo {
    /// Saves work as a commit, and points the ref `name` at it. It runs no hook, and changes
    /// nothing in the checkout. `name` is made safe and put under `refs/story-automator/`.
    pub fn save(&self, name: &str, saving: Saving<'_>) -> Result<Saved> {
        self.save_redacted(name, saving, None, false)
    }

    /// Like [`Repo::save`], for work that holds secrets. `redacted` gives the texts that the ref
    /// gets in the place of some files, and a folder that has the true ones by their paths from the
    /// top. With `drops_commits`, the ref does not reach the agent's commits.
    pub fn save_redacted(
        &self,
        name: &str,
        saving: Saving<'_>,
        redacted: Option<(&[(Utf8PathBuf, String)], &Utf8Path)>,
        drops_commits: bool,
    ) -> Result<Saved> {
        let texts = redacted.map_or(&[][..], |(texts, _)| texts);
        let Saving { baseline, changes, ignored, inner, earlier, is_private } = saving;
        let committed = self.ever_committed(baseline.head.as_ref(), changes.head.as_ref())?;
        let leaks = drops_commits || self.paths_of(&committed).iter().any(|path| is_private(path));
        let contents = Contents {
            version: FORMAT,
            base: baseline.head.clone(),
            head: changes.head.clone(),
            uncommitted: self.names_of(&changes.work),
            ignored: self.names_of(ignored),
            users: Names::new(),
            inner,
            redacted: self.names_of(texts.iter().map(|(path, _)| path)),
            originals: redacted.map(|(_, folder)| folder.to_owned()),
            lacks_commits: leaks,
        };
        let first = if leaks { baseline.head.as_ref() } else { changes.head.as_ref() };
        let earlier = self.unless_pruned(earlier, name)?;
        let parents: Vec<&CommitId> = first.into_iter().chain(earlier).collect();
        let writer = self.writer()?;
        let names = &(&contents.uncommitted | &contents.ignored) - &contents.redacted;
        let base = self.tree_ish(baseline.head.as_ref())?;
        let mut tree = writer.snapshot_after(&changes.status, &base, &names)?;
        if !texts.is_empty() {
            tree = writer.with_texts(&tree, texts)?;
        }
        writer.store(reference(name), contents, &parents, &tree)
    }

    /// People may delete the ref `name` and prune. A parent that is gone would then break `git gc`.
    fn unless_pruned<'a>(
        &self,
        save: Option<&'a CommitId>,
        name: &str,
    ) -> Result<Option<&'a CommitId>> {
        let Some(commit) = save else { return Ok(None) };
        let is_held = self.loose_ref(&reference(name)).as_ref() == save;
        Ok((is_held || self.resolve(commit.as_str())?.is_some()).then_some(commit))
    }

    /// What any commit after `base` has changed. A file that a later one removed is still in git.
    fn ever_committed(&self, base: Option<&CommitId>, head: Option<&CommitId>) -> Result<Names> {
        let Some(head) = head.filter(|head| Some(*head) != base) else { return Ok(Names::new()) };
        let git = self.git(&["log", "-z", "--format=", "--name-only", "--no-renames", "--root"]);
        let git = git.args(["--diff-merges=first-parent", "--no-show-signature", "--no-relative"]);
        let listing = git.args([range(base, head).as_str(), "--"]).run()?;
        Ok(records(&listing).map(str::to_owned).collect())
    }

    /// Gives saved work a second name.
    pub fn save_as(&self, commit: &CommitId, name: &str) -> Result<String> {
        let reference = reference(name);
        self.writer()?.update_ref(&[&reference, commit.as_str()])?;
        Ok(reference)
    }

    /// The full name of the ref for work that is saved under `name`.
    pub fn saved_ref(name: &str) -> String {
        reference(name)
    }

    /// The work saved under this name or full ref, if there is any.
    pub fn saved(&self, name: &str) -> Result<Option<Saved>> {
        let reference = reference(name);
        let Some(commit) = self.resolve(&reference)? else { return Ok(None) };
        let object = self.git(&["cat-file", "commit", commit.as_str()]).run()?;
        let cause =
            match serde_json::from_str::<Contents>(object.lines().last().unwrap_or_default()) {
                Ok(contents) if (1..=FORMAT).contains(&contents.version) => {
                    return Ok(Some(Saved { reference, commit, contents }));
                }
                Ok(Contents { version, .. }) => {
                    format!("it has format {version}, and this release reads up to {FORMAT}")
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

    /// Deletes the saved work of these names or full refs, as far as there is any.
    pub fn delete_saved(&self, names: &[String]) -> Result<()> {
        let commands =
            names.iter().flat_map(|name| [format!("delete {}", reference(name)), String::new()]);
        self.shared_writer()?.git_fed(&["update-ref", "-z", "--stdin"], commands)?.run().map(drop)
    }
}

impl Writer<'_> {
    fn store(
        &self,
        reference: String,
        contents: Contents,
        parents: &[&CommitId],
        tree: &str,
    ) -> Result<Saved> {
        let message = format!("Save unfinished work\n\n{}\n", ascii_json(&contents));
        let commit = self.commit_tree(tree, parents, &message)?;
        self.set_ref(&reference, &commit)?;
        Ok(Saved { reference, commit, contents })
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
        let reference = format!("{}-replaced-{}", saved.reference, CommitId(tree.clone()).short());
        if self.repo.resolve(&reference)?.is_none() {
            let (base, parent) = (head.clone(), head.clone());
            let contents = Contents { version: FORMAT, base, head, ignored, ..Contents::default() };
            self.store(reference, contents, &Vec::from_iter(&parent), &tree)?;
        }
        Ok(())
    }
}

/// Git rewrites some characters in a message, such as U+FFFF, and a file's name may hold them.
fn ascii_json(contents: &Contents) -> String {
    let mut json = String::new();
    for unit in serde_json::json!(contents).to_string().encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => json.push(byte.into()),
            None => json.push_str(&format!("\\u{unit:04x}")),
        }
    }
    json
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
