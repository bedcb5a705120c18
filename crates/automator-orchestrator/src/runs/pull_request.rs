//! Pushes a run's branch, and opens or updates its one pull request through `gh`.

use std::time::Duration;

use automator_git::Repo;
use automator_supervisor::Launch;
use automator_text::{one_line, shortened};
use serde::{Deserialize, Serialize};
use shell_words::quote;

use crate::doctor::probe::failure_of;
use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::project::dir::ProjectDir;
use crate::project::scratch::Scratch;
use crate::record::files::RunFiles;
use crate::record::items::CommittingRun;
use crate::record::redact::redact_error;
use crate::runs::pull_request_body::body_with;
use crate::runs::requests::Request;
use crate::runs::send::send_request;
use crate::settings::delivery::Delivery;

const PATIENCE: Duration = Duration::from_secs(120);
/// GitHub takes 256 characters.
const LONGEST_TITLE: usize = 200;

/// A branch that is pushed. As JSON, it is what `publish --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Published {
    /// The branch.
    pub branch: String,
    /// Its pull request; `None` if the branch has no work yet, so that nothing was pushed.
    pub url: Option<String>,
}

#[derive(Deserialize)]
struct OpenRequest {
    url: String,
    #[serde(default)]
    body: String,
    #[serde(default, rename = "isCrossRepository")]
    is_from_a_fork: bool,
}

/// Finds what would otherwise be found out only at the end of the night.
pub(crate) fn check_pull_request(context: &Context) -> Result<()> {
    match (&context.delivery, &context.repo) {
        (Some(Delivery { branch, pull_request: true, .. }), Some(repo)) => {
            let checked = reach(&context.project, repo, branch).map(drop);
            checked.map_err(|error| redact_error(&crate::plan::secrets::secrets_of(context), error))
        }
        _ => Ok(()),
    }
}

/// The branch's remote, and its open pull request if it has one.
fn reach(project: &ProjectDir, repo: &Repo, branch: &str) -> Result<(String, Option<OpenRequest>)> {
    if project.host().which("gh", project.root()).is_none() {
        let cause = "a pull request needs `gh`, which is not installed, or not on PATH";
        return Err(Error::refused(cause, "install GitHub's CLI, then `gh auth login`"));
    }
    let Some(remote) = repo.remote_for(branch)? else {
        let cause = format!("there is no remote to push {branch} to");
        return Err(Error::refused(cause, "add one with `git remote add origin URL`"));
    };
    if let Err(failure) = gh(project, &["auth", "status"], "")? {
        return Err(Error::refused(
            format!("`gh` is not logged in: {failure}"),
            "run `gh auth login`, or set `GH_TOKEN`",
        ));
    }
    if let Err(error) = repo.remote_has(&remote, branch) {
        let hint = format!("make `git ls-remote {}` work without a prompt", quote(&remote));
        return Err(Error::refused(
            format!("the remote {remote} cannot be reached: {error}"),
            hint,
        ));
    }
    let list =
        ["pr", "list", "--head", branch, "--state", "open", "--json", "url,body,isCrossRepository"];
    let listed = gh(project, &list, "")?.map_err(|failure| {
        let hint = "make `gh pr list` work here, as with `gh repo set-default`";
        Error::refused(format!("`gh` cannot see this project's pull requests: {failure}"), hint)
    })?;
    // Anyone's fork may have a branch of the same name, whose pull request is not ours to write.
    let open: Vec<OpenRequest> = serde_json::from_str(&listed).unwrap_or_default();
    Ok((remote, open.into_iter().find(|request| !request.is_from_a_fork)))
}

/// Whether the run is to have a pull request, and has done something since that was last updated.
pub(crate) fn owes_pull_request(stored: &RunFiles) -> bool {
    stored.run_state().ok().flatten().is_some_and(|state| {
        state.setup.delivery.is_some_and(|delivery| delivery.pull_request)
            && state.pull_request.is_none_or(|(_, position)| position < state.position)
    })
}

pub(crate) fn publish(stored: &RunFiles, report: &str) -> Result<Published> {
    let run = CommittingRun::read(stored)?;
    let secrets = stored.secrets(&run.state);
    let title = secrets.redact(&run.state.setup.title).into_owned();
    push_and_open(&run, &title, &secrets.redact(report))
        .map_err(|error| redact_error(&secrets, error))
}

fn push_and_open(run: &CommittingRun, title: &str, report: &str) -> Result<Published> {
    let (project, repo) = (&run.files.project, &run.repo);
    let Some(Delivery { branch, base, .. }) = &run.state.setup.delivery else {
        let hint = "push your own branch; `run --branch NAME --pr` does this for the next run";
        return Err(Error::refused("this run has no branch of its own to push", hint));
    };
    let (remote, open) = reach(project, repo, branch)?;
    let [Some(tip)] = repo.branch_tips([branch])? else {
        return Err(Error::refused(
            format!("the branch {branch} is gone"),
            "`git reflog` may still have its commits",
        ));
    };
    // A base that the remote lacks is left to `gh`, which takes the default branch.
    let base_tip = base.as_ref().map(|base| repo.remote_tip(&remote, base)).transpose()?.flatten();
    let has_work = match &base_tip {
        Some(base_tip) => {
            !repo.changed_between(base_tip, &tip)?.is_empty()
                && !repo.is_ancestor(&tip, base_tip)?
        }
        None => run.state.progress.run.items().any(|item| item.is_settled()),
    };
    if open.is_none() && !has_work {
        return Ok(Published { branch: branch.clone(), url: None });
    }

    let again = format!("story-automator publish {}", quote(run.files.state_file().as_str()));
    let failed = |cause: String, hint: String| Error::refused(cause, hint).after_start();
    repo.push_branch(&remote, branch).map_err(|error| {
        let push = shell_words::join(["git", "push", &remote, branch]);
        let cause = format!("{branch} has all the work, and could not be pushed: {error}");
        failed(
            cause,
            format!("once `{push}` works, `{again}` pushes it and opens the pull request"),
        )
    })?;
    let earlier = open.as_ref().map_or("", |request| &request.body);
    let body = body_with(earlier, run.files.folder.name(), report);
    let title =
        shortened(&one_line(if title.trim().is_empty() { branch } else { title }), LONGEST_TITLE);
    let mut args = match &open {
        Some(request) => vec!["pr", "edit", &request.url],
        None => vec!["pr", "create", "--head", branch, "--title", &title],
    };
    if let Some(base) = base.as_ref().filter(|_| open.is_none() && base_tip.is_some()) {
        args.extend(["--base", base]);
    }
    let said = gh(project, &args, &body)?.map_err(|failure| {
        failed(
            format!("{branch} is pushed, and its pull request is not written: {failure}"),
            format!("`{again}` tries again"),
        )
    })?;
    let url = open.map_or_else(
        || said.lines().last().unwrap_or_default().trim().to_owned(),
        |request| request.url,
    );
    send_request(&run.files, Request::Published(url.clone()))?;
    Ok(Published { branch: branch.clone(), url: Some(url) })
}

/// Gives its stdout, or how it failed. A `body` goes with it as a file.
fn gh(
    project: &ProjectDir,
    args: &[&str],
    body: &str,
) -> Result<std::result::Result<String, String>> {
    let scratch = Scratch::new(project.host(), "sa-gh")?;
    let (input, output) = (scratch.path().join("body.md"), scratch.path().join("stdout"));
    let mut words = [&["gh"], args].concat();
    if !body.is_empty() {
        automator_fs::write_private(&input, body.as_bytes())?;
        words.extend(["--body-file", input.as_str()]);
    }
    let command = format!("{} >{}", shell_words::join(words), quote(output.as_str()));
    let mut launch = Launch::shell(&command, &project.host().env, project.root(), PATIENCE);
    launch.env.insert("GH_PROMPT_DISABLED".to_owned(), "1".to_owned());
    Ok(match failure_of(project, &launch) {
        Some(failure) => Err(format!("it {failure}")),
        None => Ok(String::from_utf8_lossy(&automator_fs::read(&output)?).into_owned()),
    })
}
