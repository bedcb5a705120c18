//! Keeps secrets out of the commits that only record something, for which no fix can be bought.

use automator_git::{CommitId, Repo};
use automator_secrets::{REDACTED, Secrets};
use automator_text::Text;
use camino::{Utf8Path, Utf8PathBuf};

use crate::file_set::put;
use crate::tree::{Workspace, new_secrets, text};
use crate::words::listed;
use crate::{GateSettings, Result};

/// Whether a commit of this file would bring a secret into the repository.
pub fn adds_secret(secrets: &Secrets, repo: &Repo, path: &Utf8Path) -> Result<bool> {
    let gate = GateSettings { secrets: secrets.clone(), ..GateSettings::default() };
    Ok(read_if_secret(&gate, (repo, repo.head()?.as_ref()), path)?.is_some())
}

/// Replaces the secrets in these files, once the true files are kept in the run's private folder.
pub(super) fn redact_files(workspace: &Workspace<'_>, paths: &[Utf8PathBuf]) -> Result<()> {
    let (engine, repo) = (workspace.engine(), workspace.repo()?);
    let name =
        format!("{}-history-{}", workspace.context.turn_name(), workspace.context.state.attempts);
    let (folder, mut redacted) = (engine.folder.kept().join(name), Vec::new());
    let gate = workspace.gate();
    for path in paths {
        let tree = (repo, workspace.base.git.head.as_ref());
        let Some(bytes) = read_if_secret(&gate, tree, path)? else { continue };
        let from_top = repo.from_top(path).unwrap_or_else(|| path.clone());
        automator_fs::write_private(&folder.join(from_top), &bytes)?;
        let whole = Text::decode(&bytes);
        put(&repo.root().join(path), Some(gate.secrets.redact(whole.as_str()).as_bytes()))?;
        redacted.push(path);
    }
    if !redacted.is_empty() {
        workspace.context.remark(format!(
            "these have {REDACTED} in the place of a secret, and are kept whole in {folder}: {}",
            listed(&redacted)
        ));
    }
    Ok(())
}

fn read_if_secret(
    gate: &GateSettings,
    (repo, base): (&Repo, Option<&CommitId>),
    path: &Utf8Path,
) -> Result<Option<Vec<u8>>> {
    let place = repo.root().join(path);
    if !place.symlink_metadata().is_ok_and(|it| it.is_file()) {
        return Ok(None);
    }
    let bytes = automator_fs::read(&place)?;
    Ok((!new_secrets(gate, (repo, base), path, &text(&bytes)).is_empty()).then_some(bytes))
}
