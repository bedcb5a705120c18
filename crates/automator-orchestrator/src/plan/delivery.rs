//! Checks that a run can land on the branch that the user has named, and readies that branch.

use automator_engine::{Entry, items_done_on, land_on_branch, listed};
use automator_git::{CommitId, Repo};

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::record::journal::RunState;
use crate::settings::delivery::Delivery;
use crate::settings::options::Options;

/// The run's own branches and those of its lanes come and go under these names.
const OUR_FOLDER: &str = "story-automator";

pub(crate) fn delivery_for(repo: Option<&Repo>, options: &Options) -> Result<Option<Delivery>> {
    let Some(branch) = &options.branch else {
        if options.pull_request {
            return Err(Error::refused("a pull request needs a branch", "add `--branch NAME`"));
        }
        return Ok(None);
    };
    let Some(repo) = repo else {
        return Err(Error::refused("this work ends in no commits", "leave out `--branch`"));
    };
    if !repo.is_branch_name(branch)? || branch.split('/').next() == Some(OUR_FOLDER) {
        let cause = format!("`{branch}` cannot be the name of the run's branch");
        return Err(Error::refused(cause, "choose one such as `night`"));
    }
    let base = repo.branch()?.filter(|current| current != branch);
    Ok(Some(Delivery { branch: branch.clone(), pull_request: options.pull_request, base }))
}

/// Work in the user's checkout is committed on the branch that is checked out there.
pub(crate) fn check_branch(context: &Context, options: &Options) -> Result<()> {
    let (Some(Delivery { branch, .. }), Some(repo)) = (&context.delivery, &context.repo) else {
        return Ok(());
    };
    if repo.branch()?.as_ref() == Some(branch) {
        return Ok(());
    }
    let switch = format!("switch to {branch} first, or leave out `--branch`");
    if context.is_in_place() {
        return Err(Error::refused(format!("work in place cannot land on {branch}"), switch));
    }
    if options.adopt_changes.is_some() && !context.dirty_paths()?.is_empty() {
        return Err(Error::refused(
            format!("changes that are adopted cannot land on {branch}"),
            switch,
        ));
    }
    if repo.head()?.is_none() {
        return Err(Error::refused("a branch needs a first commit", "commit what is there"));
    }
    match repo.worktrees()?.into_iter().find(|tree| tree.branch.as_ref() == Some(branch)) {
        Some(tree) => Err(Error::refused(
            format!("{branch} is checked out in {}", tree.path),
            "start the run there, or name another branch",
        )),
        None => Ok(()),
    }
}

/// A run keeps the branch with which it began.
pub(crate) fn check_same_branch(context: &Context, options: &Options) -> Result<()> {
    let delivery = context.delivery.as_ref();
    if options.branch.is_some() && options.branch.as_ref() != delivery.map(|it| &it.branch) {
        return Err(Error::refused(
            "this run did not begin with that `--branch`",
            "add `--start-over` to change it",
        ));
    }
    if options.pull_request && !delivery.is_some_and(|it| it.pull_request) {
        let hint = "leave it out; `story-automator publish` opens the pull request of a run with `--branch`";
        return Err(Error::refused("this run did not begin with `--pr`", hint));
    }
    if options.in_place.is_some() || options.adopt_changes.is_some() {
        check_branch(context, options)?;
    }
    Ok(())
}

/// The plan is made from the checkout, which does not show what is done on the branch.
pub(crate) fn already_on_branch(context: &Context) -> Result<Option<String>> {
    let (Some(Delivery { branch, .. }), Some(repo)) = (&context.delivery, &context.repo) else {
        return Ok(None);
    };
    let [local] = repo.branch_tips([branch])?;
    let Some(tip) = local.or(remote_tip(repo, branch)?) else { return Ok(None) };
    let done = items_done_on(repo, &tip, &context.plan)?;
    let done: Vec<&str> = done.iter().map(|item| item.as_str()).collect();
    Ok((!done.is_empty()).then(|| {
        format!(
            "{branch} has work on {} already; what is done there is not built again",
            listed(&done)
        )
    }))
}

/// The branches that the project's earlier runs landed on, other than this run's.
pub(crate) fn earlier_branches(context: &Context) -> Result<Vec<String>> {
    let runs = context.project.store().runs()?;
    let states = runs.iter().filter_map(|folder| RunState::read(folder).ok().flatten());
    let mut names: Vec<String> =
        states.filter_map(|state| Some(state.setup.delivery?.branch)).collect();
    names.retain(|name| context.delivery.as_ref().is_none_or(|own| own.branch != *name));
    names.sort();
    names.dedup();
    Ok(names)
}

/// Makes or readies the branch, and gives the entries that have the run land there.
pub(crate) fn ready_branch(context: &Context) -> Result<Vec<Entry>> {
    let (Some(delivery), Some(repo)) = (&context.delivery, &context.repo) else {
        return Ok(Vec::new());
    };
    let branch = &delivery.branch;
    let cannot = |error: &dyn std::fmt::Display| {
        Error::refused(
            format!("{branch} cannot be readied: {error}"),
            "mend that, or name another branch",
        )
    };
    if let Some(remote) = repo.remote_for(branch)?.filter(|_| delivery.pull_request) {
        // A push that lacked the remote's commits would be refused at the end of the night.
        repo.fetch_branch(&remote, branch).map_err(|error| cannot(&error))?;
    }
    land_on_branch(repo, branch, remote_tip(repo, branch)?.as_ref()).map_err(|error| cannot(&error))
}

fn remote_tip(repo: &Repo, branch: &str) -> Result<Option<CommitId>> {
    Ok(repo
        .remote_for(branch)?
        .map(|remote| repo.remote_tip(&remote, branch))
        .transpose()?
        .flatten())
}
