//! Finds a project's runs on disk.

use automator_runs::RunFolder;
use automator_state::is_state_file_name;
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::record::files::RunFiles;
use crate::record::journal::RunState;

pub(crate) fn find_runs(project: &ProjectDir) -> Result<(Vec<RunFiles>, Vec<String>)> {
    let is_document = |path: &Utf8PathBuf| path.file_name().is_some_and(is_state_file_name);
    let mut paths: Vec<_> = automator_fs::list(&project.root().join(project.records_folder()))?
        .into_iter()
        .filter(is_document)
        .collect();
    let mut warnings = Vec::new();
    // Runs whose document is private, lies elsewhere, or was deleted.
    for folder in project.store().runs()? {
        if paths.iter().all(|path| path.file_stem() != Some(folder.name())) {
            let own = folder.path().join(format!("{}.md", folder.name()));
            match own
                .exists()
                .then_some(own)
                .map_or_else(|| document_of(project, &folder), |own| Ok(Some(own)))
            {
                Ok(path) => paths.extend(path),
                Err(error) => warnings.push(error.to_string()),
            }
        }
    }
    let mut runs = Vec::new();
    for run in paths.into_iter().map(|path| RunFiles::at(project, path)) {
        match run.document() {
            Ok(document) => runs.push((
                (
                    document.last_updated(),
                    run.path.metadata().and_then(|file| file.modified()).ok(),
                ),
                run,
            )),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    runs.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
    Ok((runs.into_iter().map(|(_, run)| run).collect(), warnings))
}

fn document_of(project: &ProjectDir, folder: &RunFolder) -> Result<Option<Utf8PathBuf>> {
    let path =
        RunState::read(folder)?.map(|run_state| project.root().join(run_state.setup.document));
    // A finished run's document is the user's to delete.
    Ok(path.filter(|path| path.exists() || !RunFiles::at(project, path.clone()).is_closed()))
}

/// The document that `list` shows by this name alone.
fn listed_as(project: &ProjectDir, name: &Utf8Path) -> Option<Utf8PathBuf> {
    let mut documents = find_runs(project).ok()?.0.into_iter().map(|run| run.path);
    documents.find(|path| path.file_name() == Some(name.as_str()))
}

pub(crate) fn find_run(project: &ProjectDir, document: Option<&Utf8Path>) -> Result<RunFiles> {
    if let Some(path) = document {
        let path = Some(project.root().join(path))
            .filter(|whole| whole.exists())
            .or_else(|| listed_as(project, path))
            .unwrap_or_else(|| project.root().join(path));
        let run = RunFiles::at(project, path.canonicalize_utf8().unwrap_or(path));
        return run.document().map(|_| run);
    }
    let (runs, warnings) = find_runs(project)?;
    let chosen = runs.iter().find(|run| run.ending().is_none()).or(runs.first());
    chosen.cloned().ok_or_else(|| match warnings.into_iter().next() {
        Some(warning) => Diagnostic::new(format!("no run can be read: {warning}")).into(),
        None => Error::refused("this project has no run", "start one with `story-automator run`"),
    })
}
