//! Commits an item's work through the user's hooks, and tells whose trouble a refusal is.

use automator_git::{Changes, CommitId, CommitOutcome, GitError, Repo};

use super::Refusal;
use super::message::{as_committed, commit_text};
use super::on_base::{base_to_ask, fail_alike};
use crate::Result;
use crate::company::Company;
use crate::trailers::is_by_a_run;
use crate::tree::{Inventory, Workspace};
use crate::workflow::Footprint;

/// Hooks that stop at their first complaint mend one thing in each round.
const ROUNDS: usize = 5;

/// The commit, if there was anything to commit.
type Committed = std::result::Result<Option<CommitId>, Refusal>;

/// A refused commit is tried again, alone, and then for as long as the hooks mend files.
pub(super) fn commit(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    changes: &Changes,
) -> Result<Committed> {
    let (repo, gate) = (workspace.repo()?, workspace.gate());
    let text_with = |said: &[String]| {
        let text =
            commit_text(&as_committed(&gate, &footprint.message), said, &workspace.trailer("Item"));
        gate.secrets.redact(&text).into_owned()
    };
    let (mut text, short) = (text_with(&workspace.base.messages), text_with(&[]));
    // Commits that could not be folded still get one on top that names the item.
    let has_commits = changes.head != workspace.base.git.head;
    let (mut changes, mut output) = (changes.clone(), String::new());
    for round in 1..=ROUNDS {
        let before = workspace.digest_of(changes.work.iter());
        let company = if round == 1 { Company::Any } else { Company::Alone };
        let has_hooks = !repo.commit_hooks().is_empty();
        let turn = has_hooks.then(|| workspace.context.wait_for(company)).transpose()?;
        output = match repo.commit_work(&changes, &text, has_commits) {
            Ok(CommitOutcome::Committed(commit)) => return Ok(Ok(Some(commit))),
            Ok(CommitOutcome::Refused { output }) => output,
            Ok(_) => return Ok(Ok(None)),
            Err(error @ GitError::TimedOut { .. }) if has_hooks => {
                drop(turn);
                // It may have been the prompt for a key that waited, and no hook.
                repo.try_signing()?;
                return blame(workspace, footprint, &short, error.to_string()).map(Err);
            }
            Err(error) => return Err(error.into()),
        };
        drop(turn);
        changes = Inventory::of(workspace)?.changes;
        let has_mended = before != workspace.digest_of(changes.work.iter());
        if text != short && repo.try_message(&text)?.is_some() {
            text.clone_from(&short);
            let remark =
                "a hook refused its commit's message, which goes without what its agents said";
            workspace.context.remark(remark.to_owned());
        } else if round > 1 && !has_mended {
            break;
        }
    }
    blame(workspace, footprint, &short, output).map(Err)
}

/// Puts the same question to the hooks on the item's base.
fn blame(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    text: &str,
    output: String,
) -> Result<Refusal> {
    let engine = workspace.engine();
    if workspace.context.state.item.extra || !engine.gate.try_hooks {
        return Ok(Refusal::Hook(output));
    }
    let Some(before) = base_to_ask(workspace, footprint)? else { return Ok(Refusal::Hook(output)) };
    let (repo, _turn) = (before.repo()?, workspace.context.wait_for(Company::Alone)?);
    // In place, a hook may fail in the worktree only because it is tied to the checkout.
    let counts = |on_base: &String| {
        workspace.base.lane.is_some() || fail_alike(&format!("\n{output}"), &format!("\n{on_base}"))
    };
    if repo.try_pre_commit()?.filter(counts).is_some() {
        return Ok(Refusal::HookRefusesAll(output));
    }
    Ok(match repo.try_message(text)?.filter(counts) {
        Some(output) if takes_the_last_message(repo)? => Refusal::Subject(output),
        Some(output) => Refusal::HookRefusesAll(output),
        None => Refusal::Hook(output),
    })
}

/// Whether the hook still takes what a run last wrote on this branch, so that other items may pass.
fn takes_the_last_message(repo: &Repo) -> Result<bool> {
    let (Some(head), parent) = (repo.head()?, repo.resolve("HEAD^")?) else { return Ok(false) };
    match repo.messages(&Vec::from_iter(&parent), &head)?.pop() {
        Some((_, message)) if is_by_a_run(&message) => Ok(repo.try_message(&message)?.is_none()),
        _ => Ok(false),
    }
}
