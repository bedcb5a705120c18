//! A branch that the user names for a run's work, so that their own stays as it is.

use automator_core::Event;
use automator_git::{CommitId, Fingerprints, Repo};

use crate::progress::UsersBranch;
use crate::{Entry, Error, Result};

/// Makes the branch `name`, or readies the one that exists here or at `on_remote`, and gives the
/// entries that have a new run land there. It is safe to repeat.
///
/// The run is planned from the checkout, so the branch takes in the checkout's commits.
pub fn land_on_branch(
    checkout: &Repo,
    name: &str,
    on_remote: Option<&CommitId>,
) -> Result<Vec<Entry>> {
    let (head, current) = (checkout.head()?.ok_or(Error::NoCommit)?, checkout.branch()?);
    if current.as_deref() == Some(name) {
        return Ok(Vec::new());
    }
    let [local] = checkout.branch_tips([name])?;
    let (mut tip, mut entries) =
        (local.as_ref().or(on_remote).unwrap_or(&head).clone(), Vec::new());
    let others =
        [(on_remote, "its remote branch"), (Some(&head), current.as_deref().unwrap_or("HEAD"))];
    for (other, whose) in others {
        let Some(other) = other else { continue };
        match joined(checkout, &tip, other, &format!("Merge {whose} into {name}"))? {
            Some(joined) => tip = joined,
            None => {
                let message =
                    format!("{name} conflicts with {whose}, and goes on without those commits");
                entries.push(Event::Noted { item: None, message }.into());
            }
        }
    }
    checkout.advance_branch(name, local.as_ref().unwrap_or(&tip), &tip)?;
    entries.push(Entry::UsersBranch(UsersBranch {
        name: Some(name.to_owned()),
        start: head,
        seen: tip,
        landed: None,
        superseded: Fingerprints::new(),
        is_apart: true,
    }));
    Ok(entries)
}

/// A commit that holds both, or `None` if they conflict.
fn joined(
    repo: &Repo,
    tip: &CommitId,
    other: &CommitId,
    message: &str,
) -> Result<Option<CommitId>> {
    Ok(match repo.merge_base(tip, other)? {
        Some(base) if base == *other => Some(tip.clone()),
        Some(base) if base == *tip => Some(other.clone()),
        Some(base) => repo.merge_commit(&base, [tip, other], message)?,
        None => None,
    })
}
