//! Leaves the project tidy after a run: no marker, no hidden files, and its record committed.

use automator_core::Ending;
use automator_git::{CommitOutcome, Repo};
use automator_runs::Marker;
use automator_secrets::Secrets;

use crate::error::Result;
use crate::project::records::Records;
use crate::record::files::RunFiles;
use automator_engine::{BRIEF_FILE, adds_secret, listed};

/// Removes the marker and, for a run that is over, shows its files to git again and commits
/// `record`. Returns what the user should know if that commit failed; the run is complete anyway.
pub(crate) fn tidy_up(
    stored: &RunFiles,
    repo: Option<&Repo>,
    ending: Ending,
    record: Option<(&Records, &Secrets)>,
) -> Result<Option<String>> {
    for place in Marker::places().iter().map(|place| stored.project.root().join(place)) {
        let is_this_runs = |marker: Marker| {
            marker.state_file.ends_with(stored.path.file_name().unwrap_or_default())
        };
        if Marker::read(&place).is_some_and(is_this_runs) {
            automator_fs::remove_if_present(&place)?;
        }
    }
    if ending == Ending::Paused {
        return Ok(None);
    }
    let trouble = match repo {
        Some(repo) => show_and_commit(stored, repo, record)?,
        None => None,
    };
    if ending == Ending::Complete {
        // Each holds a copy of the board, and only an unfinished run needs them.
        for attempt in automator_fs::list(&stored.folder.path().join("attempts"))? {
            automator_fs::remove_if_present(&attempt.join(BRIEF_FILE))?;
        }
    }
    stored.set_closed(true)?;
    Ok(trouble)
}

fn show_and_commit(
    stored: &RunFiles,
    repo: &Repo,
    record: Option<(&Records, &Secrets)>,
) -> Result<Option<String>> {
    repo.unhide()?;
    let mut paths = repo.changed_paths()?;
    for path in &paths {
        automator_fs::remove_if_abandoned(&repo.root().join(path))?;
    }
    let Some((records, secrets)) = record else { return Ok(None) };
    paths.retain(|path| records.is_kept(path));
    // People and agents write in some of these files too.
    let withheld: Vec<_> =
        paths.extract_if(.., |path| adds_secret(secrets, repo, path).unwrap_or(true)).collect();
    let message = format!("chore(story-automator): record {}\n", stored.folder.name());
    let trouble = match repo.commit(&paths, &message, false) {
        Ok(CommitOutcome::Refused { output }) => format!("a hook refused it: {output}"),
        Ok(_) if withheld.is_empty() => return Ok(None),
        Ok(_) => {
            let paths = listed(&withheld);
            return Ok(Some(format!(
                "these may hold a secret, so the record's commit lacks them: {paths}"
            )));
        }
        Err(error) => error.to_string(),
    };
    // It would slip into the user's next commit. What stopped ours may stop this too.
    repo.unstage(&paths).ok();
    Ok(Some(format!("the run's record is not committed: {trouble}")))
}
