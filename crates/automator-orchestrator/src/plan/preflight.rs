//! What is checked before anything is written or spent. It refuses only what cannot work.

use automator_engine::Unmerged;
use automator_git::{Repo, Version};
use automator_text::Diagnostic;
use automator_workflows::kind::listed;
use camino::Utf8Path;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::delivery::earlier_branches;
use crate::settings::checks::{INSTEAD_OF_FOUND, PlannedCheck};

pub(crate) fn not_installed(program: &str) -> Error {
    Error::refused(
        format!("the agent's program `{program}` is not installed, or not on PATH"),
        "install it, or choose another with `--agent` or `--ai-command`",
    )
}

pub(crate) fn check_identity(repo: &Repo) -> Result<()> {
    let hint = "set `git config user.name` and `git config user.email`";
    repo.has_identity()?
        .then_some(())
        .ok_or_else(|| Error::refused("git has no identity to commit with", hint))
}

/// A key that cannot sign would otherwise be found out only once an item has been paid for.
pub(crate) fn check_signing(repo: &Repo) -> Result<()> {
    repo.try_signing().map_err(|error| {
        Error::refused(
            format!("git is set to sign commits, and cannot: {error}"),
            "unlock the key so that it needs no prompt, or set `git config commit.gpgSign false`",
        )
    })
}

/// Whether the agents and their skills are there.
pub(crate) fn check_agents(context: &Context) -> Result<()> {
    let (host, root) = (context.project.host(), context.project.root());
    let launcher = context.policy.agents.launcher.first();
    for name in
        context.working_agents().iter().filter(|name| !host.agents.contains_key(name.as_str()))
    {
        // Behind a launcher, the agent may well be installed somewhere else.
        let program = launcher.map_or(context.agent_set.agent(name)?.program(), String::as_str);
        if host.which(program, root).is_none() {
            return Err(not_installed(program));
        }
    }
    context.duties().iter().try_for_each(|(step, agent)| context.check_skill(agent, step))?;
    let missing =
        context.loaded.programs.iter().find(|(program, _)| host.which(program, root).is_none());
    missing.map_or(Ok(()), |(_, refusal)| Err(refusal.clone().into()))
}

/// Whether git can commit here.
pub(crate) fn check_git(context: &Context) -> Result<()> {
    let Some(repo) = &context.repo else { return Ok(()) };
    context.git.require(Version::MINIMUM)?;
    check_identity(repo)?;
    match repo.operation_in_progress() {
        Some(operation) => Err(Error::refused(
            format!("git is in the middle of a {operation}"),
            "finish or abort it first",
        )),
        None if context.lanes() > 1 && repo.head()?.is_none() => {
            Err(Error::refused("lanes need a first commit", "commit what is there"))
        }
        None => Ok(()),
    }
}

/// Why the tree may not be taken over as it is. `adopter` is the item that its changes go to.
pub(crate) fn dirty_tree(context: &Context, adopter: Option<&str>) -> Result<Option<Diagnostic>> {
    let dirty = context.dirty_paths()?;
    let needs_clean = context.loaded.files.needs_clean_tree && context.is_in_place();
    if dirty.is_empty()
        || adopter.is_some()
        || (context.policy.workflow.allow_dirty && !needs_clean)
    {
        return Ok(None);
    }
    let first = context
        .plan
        .items()
        .iter()
        .find(|item| !item.expected.is_empty())
        .map_or("STORY", |item| item.id.as_str());
    let leave = if needs_clean {
        "the build skill needs a clean tree"
    } else {
        "`--allow-dirty` leaves them alone"
    };
    let dirty = Diagnostic::new(format!("the tree has uncommitted changes: {}", listed(&dirty)));
    Ok(Some(dirty.with_hint(format!(
        "commit or stash them; {leave}, and `--adopt-changes {first}` counts them as its work"
    ))))
}

/// The item that `--adopt-changes` names, by id or by key.
pub(crate) fn find_adopter(
    context: &Context,
    name: Option<&str>,
) -> Result<Option<automator_core::ItemId>> {
    name.map(|name| planned_item(context, name)).transpose()
}

fn planned_item(context: &Context, name: &str) -> Result<automator_core::ItemId> {
    let by_key = context
        .loaded
        .scores
        .iter()
        .find(|story| story.key == name)
        .map_or(name, |story| &story.item);
    let found = context.spec.find_item(context.plan.items().iter().map(|item| &item.id), by_key);
    found.cloned().ok_or_else(|| {
        Error::refused(
            format!("`{name}` is not in this run"),
            "give `--adopt-changes` one of the run's stories",
        )
    })
}

/// A check that tests the checkout would pass whatever a lane holds.
pub(crate) fn check_reach(root: &Utf8Path, checks: &[PlannedCheck]) -> Result<()> {
    for check in checks {
        let command = &check.command;
        if let Some(reason) = automator_toolchain::reaches_checkout(command, root) {
            let mut hint =
                "make it test the folder that it is started in, or add `--in-place`".to_owned();
            if !check.is_named() {
                hint = format!("{hint}; or {INSTEAD_OF_FOUND}");
            }
            return Err(Error::refused(
                format!(
                    "`{command}` would test your checkout, and not the lane with the work: {reason}"
                ),
                hint,
            ));
        }
    }
    Ok(())
}

pub(crate) fn check_nothing_unmerged(context: &Context) -> Result<()> {
    let Some(repo) = &context.repo else { return Ok(()) };
    for branch in earlier_branches(context)? {
        let [Some(tip)] = repo.branch_tips([&branch])? else { continue };
        let items = automator_engine::items_done_on(repo, &tip, &context.plan)?;
        let items: Vec<&str> = items.iter().map(|item| item.as_str()).collect();
        if !items.is_empty() {
            return Err(Error::refused(
                format!(
                    "an earlier run finished {} on {branch}, which is not merged",
                    listed(&items)
                ),
                format!(
                    "`git merge {branch}` takes that work, `--branch {branch}` goes on from it, and `git branch -D {branch}` drops it"
                ),
            ));
        }
    }
    match automator_engine::unmerged_items(repo, &context.folder, &context.plan)?.pop() {
        None => Ok(()),
        Some(Unmerged { branch, items, .. }) => {
            let items: Vec<&str> = items.iter().map(|item| item.as_str()).collect();
            Err(Error::refused(
                format!(
                    "an earlier run finished {} on {branch}, which is not merged",
                    listed(&items)
                ),
                format!(
                    "`git merge {branch}` takes that work, and `git branch -D {branch}` drops it, but no mark in a file that git ignores"
                ),
            ))
        }
    }
}
