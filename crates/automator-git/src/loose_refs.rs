//! Reads refs without a process, where they have files of their own. A branch that has moved lately
//! has one, and it outranks a packed ref. Of any other, only git can tell.

use std::fs;

use crate::{CommitId, Repo};

impl Repo {
    pub(crate) fn loose_tip(&self, branch: &str) -> Option<CommitId> {
        self.loose_ref(&format!("refs/heads/{branch}"))
    }

    pub(crate) fn loose_ref(&self, reference: &str) -> Option<CommitId> {
        let text = fs::read_to_string(self.common_dir.join(reference)).ok()?;
        CommitId::try_from(text.trim_end_matches('\n').to_owned()).ok()
    }

    /// The branch that is checked out, with its tip.
    pub(crate) fn loose_head(&self) -> Option<(String, CommitId)> {
        let text = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        let branch = text.trim_end_matches('\n').strip_prefix("ref: refs/heads/")?;
        Some((branch.to_owned(), self.loose_tip(branch)?))
    }
}
