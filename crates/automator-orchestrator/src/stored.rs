//! Finding runs on disk, and reading one without owning it.

use automator_core::{Ending, Record, Status};
use automator_runs::RunFolder;
use automator_state::{Lifecycle, StateDocument, is_state_file_name};
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use crate::document::{self, Projection, WORK_KIND};
use crate::ledger::Ledger;
use crate::{Error, Project, Result};

/// Lies in a run's folder once it is over and its files are put away.
const CLOSED: &str = "closed";

/// A run on disk: live, paused or finished, ours or the old tool's.
#[derive(Clone)]
pub struct StoredRun {
    pub(crate) project: Project,
    pub(crate) folder: RunFolder,
    /// The state document, as an absolute path. It may have been deleted.
    pub(crate) path: Utf8PathBuf,
}

impl Project {
    /// Every run, the latest first, and a warning for each document that cannot be read.
    pub fn runs(&self) -> Result<(Vec<StoredRun>, Vec<String>)> {
        let is_document = |path: &Utf8PathBuf| path.file_name().is_some_and(is_state_file_name);
        let mut paths: Vec<_> = automator_fs::list(&self.root().join(self.records_folder()))?
            .into_iter()
            .filter(is_document)
            .collect();
        let mut warnings = Vec::new();
        // Runs whose document is private, lies elsewhere, or was deleted.
        for folder in self.store().runs()? {
            if paths.iter().all(|path| path.file_stem() != Some(folder.name())) {
                let own = folder.path().join(format!("{}.md", folder.name()));
                match own
                    .exists()
                    .then_some(own)
                    .map_or_else(|| self.document_of(&folder), |own| Ok(Some(own)))
                {
                    Ok(path) => paths.extend(path),
                    Err(error) => warnings.push(error.to_string()),
                }
            }
        }
        let mut runs = Vec::new();
        for run in paths.into_iter().map(|path| self.stored(path)) {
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

    fn document_of(&self, folder: &RunFolder) -> Result<Option<Utf8PathBuf>> {
        let path = Ledger::read(folder)?.map(|ledger| self.root().join(ledger.setup.document));
        // A finished run's document is the user's to delete.
        Ok(path.filter(|path| path.exists() || !folder.path().join(CLOSED).exists()))
    }

    /// The run of a state document; without one, the latest that is unfinished, else the latest.
    /// A relative path starts at the project's root.
    pub fn run(&self, document: Option<&Utf8Path>) -> Result<StoredRun> {
        if let Some(path) = document {
            let path = self.root().join(path);
            let run = self.stored(path.canonicalize_utf8().unwrap_or(path));
            return run.document().map(|_| run);
        }
        let (runs, warnings) = self.runs()?;
        let chosen = runs.iter().find(|run| run.ending().is_none()).or(runs.first());
        chosen.cloned().ok_or_else(|| match warnings.into_iter().next() {
            Some(warning) => Diagnostic::new(format!("no run can be read: {warning}")).into(),
            None => {
                Error::refused("this project has no run", "start one with `story-automator run`")
            }
        })
    }

    pub(crate) fn stored(&self, path: Utf8PathBuf) -> StoredRun {
        StoredRun { project: self.clone(), folder: self.run_folder(&path), path }
    }
}

impl StoredRun {
    /// The state document, from the project's root if it lies in the project.
    pub fn state_file(&self) -> Utf8PathBuf {
        self.project.shown(&self.path)
    }

    /// The folder of the run's private files: its journal, prompts and logs.
    pub fn private_folder(&self) -> &Utf8Path {
        self.folder.path()
    }

    /// Whether a process owns the run now.
    pub fn is_live(&self) -> bool {
        self.folder.is_owned()
    }

    /// How it ended for good: complete or aborted. `None` while something is left to resume.
    pub fn ending(&self) -> Option<Ending> {
        self.finish(&self.document().ok()?)
    }

    /// Every event so far. A run of the old tool has none.
    pub fn history(&self) -> Result<Vec<Record>> {
        Ledger::history(&self.folder, 0)
    }

    /// How it ended for good, if it has. An agent can write `COMPLETE` too, so the journal must agree.
    pub(crate) fn finish(&self, document: &StateDocument) -> Option<Ending> {
        match document.lifecycle()? {
            Lifecycle::Aborted => Some(Ending::Aborted),
            Lifecycle::Complete if self.is_closed() => Some(Ending::Complete),
            Lifecycle::Complete => {
                let doubts = |ledger: Ledger| {
                    *ledger.run.status() != Status::Ready
                        && ledger.position >= document::position(document)
                };
                (!self.ledger().ok().flatten().is_some_and(doubts)).then_some(Ending::Complete)
            }
            _ => None,
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.folder.path().join(CLOSED).exists()
    }

    pub(crate) fn set_closed(&self, closed: bool) -> Result<()> {
        let path = self.folder.path().join(CLOSED);
        Ok(if closed {
            automator_fs::write_private(&path, b"")
        } else {
            automator_fs::remove_if_present(&path).map(drop)
        }?)
    }

    pub(crate) fn ledger(&self) -> Result<Option<Ledger>> {
        Ledger::read(&self.folder)
    }

    /// The ledger, or for a document without a journal the one that a resume would begin with.
    pub(crate) fn ledger_or_adopted(&self) -> Result<Ledger> {
        if let Some(ledger) = self.ledger()? {
            return Ok(ledger);
        }
        let mut ledger = Ledger::default();
        ledger.apply(&self.adoption()?);
        Ok(ledger)
    }

    /// The document as it is, or as the journal would rebuild one that is gone or empty.
    pub(crate) fn document(&self) -> Result<StateDocument> {
        let is_empty = self.path.metadata().is_ok_and(|file| file.len() == 0);
        let problem = match document::read(&self.path, &self.state_file()) {
            Ok(Some(document)) => return Ok(document),
            Ok(None) => Diagnostic::new("there is no such state document")
                .in_file(self.state_file())
                .with_hint("`story-automator list` shows the runs")
                .into(),
            Err(error) if is_empty => error,
            Err(error) => return Err(Error::Refused(error.diagnostic().clone())),
        };
        let Some(Ledger { setup, work: Some(work), controls, run, .. }) = self.ledger()? else {
            return Err(problem);
        };
        let mut document = document::blank(&setup, &work, &controls)?;
        let history = self.history()?;
        Projection { project: &self.project, folder: &self.folder, run: &run }.apply(
            &mut document,
            &history,
            false,
        )?;
        document.touch(history.last().map_or(setup.created_at, |record| record.time))?;
        Ok(document)
    }

    /// A document that a run may act on.
    pub(crate) fn sound_document(&self) -> Result<StateDocument> {
        let document = self.document()?;
        let Some(damage) = document.damage() else { return Ok(document) };
        let damage = damage.in_file(self.state_file());
        Err(if self.folder.journal().exists() {
            damage.with_hint("mend it, or delete it to have it rebuilt from the journal")
        } else {
            damage
        }
        .into())
    }

    pub(crate) fn kind(document: &StateDocument) -> String {
        document.scalar(WORK_KIND).unwrap_or_else(|| "stories".to_owned())
    }
}
