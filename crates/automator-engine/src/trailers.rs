//! The last line of each commit that a run makes, by which it knows its commits again.

use automator_git::{CommitId, Repo};
use automator_runs::RunFolder;

use crate::Result;

const TRAILER: &str = "Automator-";

/// The line by which a commit of a turn is found again. `kind` tells its commits apart.
pub(crate) fn trailer(kind: &str, run: &RunFolder, turn: &str) -> String {
    format!("{TRAILER}{kind}: {} {turn}", run.name())
}

/// The commit after `base`, up to `tip`, whose message has this line.
pub(crate) fn find_commit(
    repo: &Repo,
    base: Option<&CommitId>,
    tip: &CommitId,
    trailer: &str,
) -> Result<Option<CommitId>> {
    let mut commits = repo.messages(base.as_slice(), tip)?.into_iter();
    let found = commits.rfind(|(_, message)| message.lines().any(|line| line == trailer));
    Ok(found.map(|(commit, _)| commit))
}

/// Adds to `said` what the agent's own commits say: those up to `head` that none of `known` has.
pub(crate) fn collect_messages(
    said: &mut Vec<String>,
    repo: &Repo,
    known: &[&CommitId],
    head: &CommitId,
) -> Result<()> {
    for (_, message) in repo.messages(known, head)? {
        let is_ours = message == Repo::SCAFFOLDING || is_by_a_run(&message);
        if !is_ours && !said.contains(&message) {
            said.push(message);
        }
    }
    Ok(())
}

pub(crate) fn is_by_a_run(message: &str) -> bool {
    message.lines().any(|line| line.starts_with(TRAILER))
}

/// The run and the turn that an item's commit names.
pub(crate) fn landed_turn(message: &str) -> Option<(&str, &str)> {
    let mut trailers = message.lines().filter_map(|line| line.strip_prefix(TRAILER));
    trailers.find_map(|rest| rest.strip_prefix("Item: "))?.rsplit_once(' ')
}
