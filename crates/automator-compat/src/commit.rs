//! A story's commit.

use automator_git::{CommitOutcome, GitError, Repo, Settings};
use camino::{Utf8Path, Utf8PathBuf};

use crate::args::Args;
use crate::call::Call;
use crate::json::object;
use crate::reply::{Answer, Reply, error, ok};
use crate::stories::sprint::{Sprint, is_done};

pub(crate) fn story(call: &Call, args: Args) -> Answer {
    let [Some(folder), Some(id), Some(title)] =
        ["--repo", "--story", "--title"].map(|it| args.value(it))
    else {
        return Err(Reply::error("missing_args"));
    };
    let folder = Some(call.resolved(folder)).filter(|folder| folder.is_dir());
    let (repo, paths) = changes(call, &folder.ok_or_else(|| Reply::error("repo_not_found"))?)
        .map_err(|cause| Reply::explained("git_status_failed", cause))?;
    match repo.commit(&paths, &format!("feat(story-{id}): {title}"), false) {
        Ok(CommitOutcome::Committed(commit)) => ok! {"commit": commit.as_str()},
        Ok(CommitOutcome::Refused { output }) => Err(Reply::explained("commit_failed", output)),
        Ok(_) => Ok(error("no_changes").into()),
        Err(cause) => {
            let is_staging =
                matches!(&cause, GitError::Failed { command, .. } if !command.contains("commit"));
            Err(Reply::explained(
                if is_staging { "git_add_failed" } else { "commit_failed" },
                cause,
            ))
        }
    }
}

pub(crate) fn ready(call: &Call, args: Args) -> Answer {
    let refusal = |reason: &str| object! {"ready": false, "reason": reason};
    let id = args.at(0).ok_or_else(|| Reply::failure(refusal("a story is needed")))?;
    let status = Sprint::status_of(Sprint::load(call).ok().as_ref(), id);
    if !is_done(&status) {
        let answer = refusal("the story is not done").with("story", id);
        return Ok(answer.with("current_status", status).into());
    }
    let (_, paths) = changes(call, &call.root).map_err(|cause| {
        Reply::failure(refusal(&cause).with("story", id).with("error", "git_status_failed"))
    })?;
    Ok(Reply::from(if paths.is_empty() {
        refusal("there is nothing to commit").with("story", id)
    } else {
        object! {"ready": true, "story": id, "status": "done", "uncommitted_changes": true}
    }))
}

fn changes(call: &Call, folder: &Utf8Path) -> Result<(Repo, Vec<Utf8PathBuf>), String> {
    let repo = Repo::open(folder, &Settings::new(&call.env)).map_err(|cause| cause.to_string())?;
    let repo = repo.ok_or_else(|| format!("`{folder}` is not in a git repository"))?;
    let paths = repo.changed_paths().map_err(|cause| cause.to_string())?;
    Ok((repo, paths))
}
