//! Branches that are checked out nowhere: reading and moving them, and making commits for them.

use crate::writer::Writer;
use crate::{CommitId, REFLOG_ACTION, Repo, Result};

impl Repo {
    /// Where each of these local branches stands, if it exists.
    pub fn branch_tips<const N: usize>(&self, names: [&str; N]) -> Result<[Option<CommitId>; N]> {
        let loose = names.map(|name| self.loose_tip(name));
        if loose.iter().all(Option::is_some) {
            return Ok(loose);
        }
        let references = names.map(|name| format!("refs/heads/{name}"));
        let git = self.git(&["for-each-ref", "--format=%(objectname) %(refname)"]);
        let listing = git.args(&references).run()?;
        Ok(references.map(|wanted| {
            let mut lines = listing.lines().filter_map(|line| line.split_once(' '));
            lines.find(|(_, name)| *name == wanted).map(|(id, _)| CommitId(id.to_owned()))
        }))
    }

    /// The branches whose names start with `folder` and a slash, and that `commit` does not hold.
    pub fn unmerged_branches(
        &self,
        folder: &str,
        commit: &CommitId,
    ) -> Result<Vec<(String, CommitId)>> {
        self.unmerged_under(&format!("refs/heads/{folder}/"), commit)
    }

    fn unmerged_under(&self, prefix: &str, commit: &CommitId) -> Result<Vec<(String, CommitId)>> {
        let git = self.git(&["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)"]);
        let git = git.args([format!("--no-merged={commit}"), prefix.to_owned()]);
        let listing = git.run()?;
        let branches = listing.lines().filter_map(|line| line.split_once(' '));
        Ok(branches.map(|(id, name)| (name.to_owned(), CommitId(id.to_owned()))).collect())
    }

    /// The branches that `base` does not hold, and whose last commit an agent made in this checkout,
    /// at or after the Unix time `since`. Other worktrees' commits and a person's do not count.
    pub fn branches_committed_to(
        &self,
        base: &CommitId,
        since: i64,
    ) -> Result<Vec<(String, CommitId)>> {
        let git = self.git(&["log", "--walk-reflogs", "--max-count=1000", "--no-show-signature"]);
        let reflog = git.args(["--format=%H %ct %gs", "HEAD", "--"]).run()?;
        let action = format!("{}: ", REFLOG_ACTION.1);
        let made = reflog.lines().filter_map(|line| {
            let (id, rest) = line.split_once(' ')?;
            let (time, entry) = rest.split_once(' ')?;
            (time.parse::<i64>().ok()? >= since && entry.starts_with(&action)).then_some(id)
        });
        let made: Vec<_> = made.collect();
        if made.is_empty() {
            return Ok(Vec::new());
        }
        let mut branches = self.unmerged_under("refs/heads/", base)?;
        branches.retain(|(_, tip)| made.contains(&tip.as_str()));
        Ok(branches)
    }

    /// Makes or moves a branch. It fails unless the branch stands at `from`, or is new without one.
    pub fn move_branch(&self, name: &str, from: Option<&CommitId>, to: &CommitId) -> Result<()> {
        let (reference, from) = (format!("refs/heads/{name}"), from.map_or("", CommitId::as_str));
        self.shared_writer()?.update_ref(&[&reference, to.as_str(), from])
    }

    /// Deletes a branch, if it exists.
    pub fn delete_branch(&self, name: &str) -> Result<()> {
        let reference = format!("refs/heads/{name}");
        self.shared_writer()?.git(&["update-ref", "-d", &reference])?.run().map(drop)
    }

    /// A merge of two commits that grew from `base`, or `None` if they conflict. It runs no hook.
    pub fn merge_commit(
        &self,
        base: &CommitId,
        sides: [&CommitId; 2],
        message: &str,
    ) -> Result<Option<CommitId>> {
        let writer = self.shared_writer()?;
        let (tree, conflicts) = writer.merge_trees(&base.0, &sides[0].0, &sides[1].0)?;
        conflicts.is_empty().then(|| commit_as_user(&writer, &tree, &sides, message)).transpose()
    }

    /// The change of `commit` as a new commit on `onto`, or `None` if it conflicts there.
    pub fn copy_commit(
        &self,
        commit: &CommitId,
        message: &str,
        onto: &CommitId,
    ) -> Result<Option<CommitId>> {
        let writer = self.shared_writer()?;
        let (tree, conflicts) = writer.merge_trees(&format!("{commit}^"), &onto.0, &commit.0)?;
        conflicts.is_empty().then(|| commit_as_user(&writer, &tree, &[onto], message)).transpose()
    }
}

fn commit_as_user(
    writer: &Writer<'_>,
    tree: &str,
    parents: &[&CommitId],
    message: &str,
) -> Result<CommitId> {
    let file = writer.write("message", format!("{message}\n").as_bytes())?;
    let signing = if writer.repo.signs_commits()? { "--gpg-sign" } else { "--no-gpg-sign" };
    let git = writer.git(&["commit-tree", signing, "-F", file.as_str(), tree])?;
    git.args(parents.iter().flat_map(|parent| ["-p", parent.as_str()])).line().map(CommitId)
}
