//! Takes in a run that has a state document and no journal: the old tool's, or one from another clone.

use automator_git::{Repo, Worktree};
use automator_secrets::REDACTED;
use automator_state::{StateDocument, key};
use automator_text::Diagnostic;
use camino::Utf8Path;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::record::files::RunFiles;
use crate::record::run_policy::RunPolicy;
use crate::settings::controls::Controls;

/// A run's private files are found by these two.
const AS_IT_BEGAN: &str = "resume it with the project's path and XDG_STATE_HOME as they were";

/// Only the journal knows what a lane holds, so adoption would pay for its steps again.
pub(crate) fn check_no_lane_elsewhere(stored: &RunFiles, repo: &Repo) -> Result<()> {
    let own = stored.folder.worktrees().canonicalize_utf8().ok();
    let lanes = Utf8Path::new(stored.folder.name()).join("worktrees");
    let is_elsewhere = |lane: &Worktree| {
        let folder = lane.path.parent().filter(|folder| Some(*folder) != own.as_deref());
        folder.is_some_and(|folder| folder.ends_with(&lanes)) && lane.path.exists()
    };

    let Some(lane) = repo.worktrees()?.into_iter().find(is_elsewhere) else {
        return Ok(());
    };
    Err(Error::refused(
        format!("this run's journal is not here, and it has unfinished work in {}", lane.path),
        format!("{AS_IT_BEGAN}, or remove that folder to go on from its last checkpoint"),
    ))
}

/// The document and the snapshot have `[secret]` for a secret, which only the journal can put back.
pub(crate) fn check_no_secret_is_lost(context: &Context) -> Result<()> {
    let agent = [(&context.controls.ai_command, "--ai-command")];
    let checks = context.policy.verify.commands.iter().map(|command| (command, "--verify"));
    match agent.into_iter().chain(checks).find(|(command, _)| command.contains(REDACTED)) {
        Some((command, flag)) => Err(Error::refused(
            format!("`{command}` lacks a secret, which the run's committed files do not keep"),
            format!("give the whole command again with `{flag}`"),
        )),
        None => Ok(()),
    }
}

/// The old tool's agents run on the user's own tmux server, and cannot be adopted.
pub(crate) fn old_sessions(stored: &RunFiles, document: &StateDocument) -> Vec<String> {
    let (host, prefix) = (stored.project.host(), format!("sa-{}-", stored.project.store().slug()));
    let tmux = host
        .which("tmux", stored.project.root())
        .filter(|_| document.scalar(key::FORMAT_VERSION).is_none());
    let sessions = tmux
        .and_then(|tmux| {
            automator_tmux::Server::users_default(tmux.as_str(), &host.env).list().ok()
        })
        .unwrap_or_default();
    let names =
        sessions.into_iter().map(|session| session.name).filter(|name| name.starts_with(&prefix));
    names.map(|name| format!("the old tool's session {name} is still in tmux; let its agent finish, or end it, before two work on one story")).collect()
}

/// The old tool often stopped with a story's work uncommitted, even after its review.
pub(crate) fn offer_to_current(dirty: Diagnostic, document: &StateDocument) -> Diagnostic {
    let Some(story) = document.scalar(key::CURRENT_STORY) else { return dirty };
    dirty.with_hint(format!("`--adopt-changes {story}` counts them as the current story's work, and `--allow-dirty` leaves them alone"))
}

/// What a run of ours goes without, once it is adopted.
pub(crate) fn lost_journal(document: &StateDocument) -> Option<String> {
    document.scalar(key::FORMAT_VERSION).map(|_| {
        format!("this run's journal is not here, so its spend, its attempts and answers that were not yet used are forgotten; if it began on this machine, {AS_IT_BEGAN}")
    })
}

/// A document and its snapshot come with the repository, so their commands are shown before they run.
pub(crate) fn foreign_commands(run_policy: &RunPolicy, controls: &Controls) -> Vec<String> {
    let is_own = controls.ai_command.is_empty()
        || automator_agents::Agent::from_stock_command(&controls.ai_command).is_some();
    let agent = (!is_own).then(|| {
        format!("the state document has this run use `{}` as an agent", controls.ai_command)
    });
    let supplied = run_policy.policy.commands().into_iter().map(|supplied| {
        format!("the policy snapshot has this run use `{}` ({})", supplied.command, supplied.key)
    });
    agent.into_iter().chain(supplied).collect()
}
