//! Opening a repository, and questions that change nothing.

use std::sync::Arc;
use std::time::Duration;

use automator_fs::FsError;
use camino::{Utf8Path, Utf8PathBuf};

use crate::command::Git;
use crate::names::{Names, pathspec, records};
use crate::resident::Residents;
use crate::{CommitId, GitError, Operation, Result, Settings, Version};

/// Long enough to touch a key, and short enough that a prompt which nobody sees is found out.
const SIGNING: Duration = Duration::from_secs(30);

/// A project's checkout: the main one or a linked worktree. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Repo {
    pub(crate) settings: Settings,
    pub(crate) root: Utf8PathBuf,
    pub(crate) top: Utf8PathBuf,
    /// The way from `top` to `root`.
    pub(crate) prefix: Utf8PathBuf,
    pub(crate) git_dir: Utf8PathBuf,
    pub(crate) common_dir: Utf8PathBuf,
    pub(crate) hooks: Utf8PathBuf,
    pub(crate) residents: Arc<Residents>,
}

impl Repo {
    /// Opens the repository that holds the project at `root`, or gives `None` if there is none.
    pub fn open(root: &Utf8Path, settings: &Settings) -> Result<Option<Self>> {
        root.metadata().map_err(FsError::on("open", root))?;
        let questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"];
        let git = Git::plain(settings, root, &["rev-parse", "--path-format=absolute"]);
        let output = git.args(["--git-path", "hooks"]).args(questions).output()?;
        if output.code != Some(0) && output.stderr.contains("not a git repository") {
            return Ok(None);
        }
        let text = output.text();
        let lines: Vec<_> = text.split_terminator('\n').collect();
        let (Some(0), [hooks, top, git_dir, common_dir, prefix]) = (output.code, lines.as_slice())
        else {
            settings.require(Version::MINIMUM)?;
            return Err(output.failure());
        };
        Ok(Some(Self {
            settings: settings.clone(),
            root: root.to_owned(),
            top: top.into(),
            prefix: prefix.trim_end_matches('/').into(),
            git_dir: git_dir.into(),
            common_dir: common_dir.into(),
            hooks: hooks.into(),
            residents: Arc::default(),
        }))
    }

    /// Makes a repository in the existing folder `root`, on the branch `main`.
    pub fn init(root: &Utf8Path, settings: &Settings) -> Result<Self> {
        Git::plain(settings, root, &["init", "--quiet", "--initial-branch=main"]).run()?;
        Self::open_made(root, settings)
    }

    pub(crate) fn open_made(root: &Utf8Path, settings: &Settings) -> Result<Self> {
        std::fs::create_dir_all(root).map_err(FsError::on("create", root))?;
        Self::open(root, settings)?.ok_or_else(|| GitError::Failed {
            command: "rev-parse".to_owned(),
            output: format!("`{root}` is not in a git repository"),
        })
    }

    pub(crate) fn git(&self, args: &[&str]) -> Git {
        Git::plain(&self.settings, &self.top, args)
    }

    /// The project root, as it was given.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    /// The top folder of the checkout.
    pub fn top(&self) -> &Utf8Path {
        &self.top
    }

    /// Git's folder for this checkout.
    pub fn git_dir(&self) -> &Utf8Path {
        &self.git_dir
    }

    /// Git's folder for what all worktrees share.
    pub fn common_dir(&self) -> &Utf8Path {
        &self.common_dir
    }

    /// The folder of the hooks, if it lies among the checkout's files. Git may well ignore it.
    pub fn hooks_in_tree(&self) -> Option<Utf8PathBuf> {
        let name = self.hooks.strip_prefix(&self.top).ok();
        name.filter(|name| *name != "" && !self.hooks.starts_with(&self.common_dir))
            .map(|name| self.path_of(name.as_str()))
    }

    /// Whether git knows whom to name as the author and the committer.
    pub fn has_identity(&self) -> Result<bool> {
        let knows = |who| Ok::<_, GitError>(self.git(&["var", who]).output()?.code == Some(0));
        Ok(knows("GIT_AUTHOR_IDENT")? && knows("GIT_COMMITTER_IDENT")?)
    }

    pub(crate) fn signs_commits(&self) -> Result<bool> {
        let wanted = self.git(&["config", "--type=bool", "--get", "commit.gpgSign"]).ask()?;
        Ok(wanted.as_deref() == Some("true"))
    }

    /// Where commits are to be signed, signs one that no ref holds, to show that this works.
    pub fn try_signing(&self) -> Result<()> {
        if !self.signs_commits()? {
            return Ok(());
        }
        let settings = self.settings.clone().with_deadline(self.settings.deadline.min(SIGNING));
        let git = Git::plain(&settings, &self.top, &["commit-tree", "-S", "-m", "Try signing"]);
        git.args([self.tree_ish(None)?]).run().map(drop)
    }

    /// Sets a key in the repository's own configuration.
    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        self.shared_writer()?.git(&["config", "--local", "--", key, value])?.run().map(drop)
    }

    /// The commit that is checked out; `None` before the first.
    pub fn head(&self) -> Result<Option<CommitId>> {
        self.loose_head().map_or_else(|| self.resolve("HEAD"), |(_, commit)| Ok(Some(commit)))
    }

    /// The commit that a ref or an id names, if there is one.
    pub fn resolve(&self, name: &str) -> Result<Option<CommitId>> {
        let git = self.git(&["rev-parse", "--quiet", "--verify", "--end-of-options"]);
        Ok(git.args([format!("{name}^{{commit}}")]).ask()?.map(CommitId))
    }

    /// The branch that is checked out; `None` when HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        if let Some((name, _)) = self.loose_head() {
            return Ok(Some(name));
        }
        let reference = self.git(&["symbolic-ref", "--quiet", "HEAD"]).ask()?;
        Ok(reference.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()))
    }

    /// Whether `descendant` is `ancestor`, or builds on it.
    pub fn is_ancestor(&self, ancestor: &CommitId, descendant: &CommitId) -> Result<bool> {
        Ok(self.git(&["merge-base", "--is-ancestor", &ancestor.0, &descendant.0]).ask()?.is_some())
    }

    /// The latest commit that both build on, if there is one.
    pub fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>> {
        Ok(self.git(&["merge-base", &one.0, &other.0]).ask()?.map(CommitId))
    }

    /// The paths that differ between two commits.
    pub fn changed_between(&self, from: &CommitId, to: &CommitId) -> Result<Vec<Utf8PathBuf>> {
        Ok(self.paths_of(self.differing(&from.0, &to.0)?))
    }

    /// A commit's file as it would be checked out; `None` if the commit has no such file.
    pub fn file_at(&self, commit: &CommitId, path: &Utf8Path) -> Result<Option<Vec<u8>>> {
        let Some(name) = self.name_of(path) else { return Ok(None) };
        let output = self.git(&["cat-file", "--filters", &format!("{commit}:{name}")]).output()?;
        if output.code == Some(0) {
            return Ok(Some(output.stdout));
        }
        if self.has_path(commit, path)? { Err(output.failure()) } else { Ok(None) }
    }

    /// Whether a commit has this path.
    pub fn has_path(&self, commit: &CommitId, path: &Utf8Path) -> Result<bool> {
        let Some(name) = self.name_of(path) else { return Ok(false) };
        Ok(!self.git(&["ls-tree", &commit.0, "--", &pathspec(name)]).run()?.is_empty())
    }

    /// The operation that is half done in this checkout, if any.
    pub fn operation_in_progress(&self) -> Option<Operation> {
        let signs = [
            ("rebase-merge", Operation::Rebase),
            ("rebase-apply", Operation::Rebase),
            ("MERGE_HEAD", Operation::Merge),
            ("CHERRY_PICK_HEAD", Operation::CherryPick),
            ("REVERT_HEAD", Operation::Revert),
            ("BISECT_LOG", Operation::Bisect),
        ];
        // Where refs are kept in a reftable, two of the signs are refs and no files.
        let has_reftable = self.git_dir.join("reftable").exists();
        let is_there = |(name, operation): &(&str, Operation)| match operation {
            Operation::CherryPick | Operation::Revert if has_reftable => {
                let found = self.git(&["rev-parse", "--quiet", "--verify", name]).ask();
                found.is_ok_and(|commit| commit.is_some())
            }
            _ => self.git_dir.join(name).exists(),
        };
        signs.into_iter().find(is_there).map(|sign| sign.1)
    }

    /// Whether git ignores this path, which need not exist. A tracked file is not ignored.
    pub fn is_ignored(&self, path: &Utf8Path) -> Result<bool> {
        let Some(name) = self.name_of(path) else { return Ok(false) };
        // Git refuses to look through a link, and what lies behind one is never committed.
        if crate::names::parents(&name).any(|parent| self.on_disk(parent).is_symlink()) {
            return Ok(true);
        }
        Ok(self.git(&["check-ignore", "--quiet", "--", &format!("./{name}")]).ask()?.is_some())
    }

    /// The commit, or the empty tree in place of none.
    pub(crate) fn tree_ish(&self, commit: Option<&CommitId>) -> Result<String> {
        match commit {
            Some(commit) => Ok(commit.0.clone()),
            None => self.git(&["hash-object", "-t", "tree", "--stdin"]).line(),
        }
    }

    /// The files that differ between two trees or commits.
    pub(crate) fn differing(&self, from: &str, to: &str) -> Result<Names> {
        if from == to {
            return Ok(Names::new());
        }
        let git =
            self.git(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"]);
        Ok(records(&git.run()?).map(str::to_owned).collect())
    }

    /// The files that differ between two commits, either of which may be missing.
    pub(crate) fn committed_between(
        &self,
        from: Option<&CommitId>,
        to: Option<&CommitId>,
    ) -> Result<Names> {
        if from == to {
            return Ok(Names::new());
        }
        self.differing(&self.tree_ish(from)?, &self.tree_ish(to)?)
    }
}

/// The commits after `base` up to `head`, as `git log` takes them.
pub(crate) fn range(base: Option<&CommitId>, head: &CommitId) -> String {
    base.map_or_else(|| head.to_string(), |base| format!("{base}..{head}"))
}
