//! A run's files, read without owning the run.

use automator_core::{Ending, Record, Status};
use automator_engine::{learn_from_lanes, learn_remembered};
use automator_runs::RunFolder;
use automator_secrets::Secrets;
use automator_state::{Lifecycle, StateDocument};
use automator_text::Diagnostic;
use automator_workflows::kind::KindSpec;
use camino::Utf8PathBuf;

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;
use crate::record::document::{self, Found, Projection, kind_of};
use crate::record::journal::RunState;
use crate::record::secrets::project_secrets;

/// Lies in a run's folder once it is over and the project is tidied up.
const CLOSED: &str = "closed";

/// A run on disk: live, paused or finished, ours or the old tool's.
#[derive(Clone)]
pub(crate) struct RunFiles {
    pub(crate) project: ProjectDir,
    pub(crate) folder: RunFolder,
    /// The state document, as an absolute path. It may have been deleted.
    pub(crate) path: Utf8PathBuf,
}

impl RunFiles {
    /// The run whose state document has this absolute path.
    pub fn at(project: &ProjectDir, path: Utf8PathBuf) -> Self {
        Self { project: project.clone(), folder: project.run_folder(&path), path }
    }

    /// The facts of the kind that its document names.
    pub fn spec(&self, document: &StateDocument) -> KindSpec {
        self.project.kinds().spec(&kind_of(document))
    }

    /// Whether it is unfinished and commits, so that no other run may commit in the tree.
    pub fn holds_the_tree(&self) -> bool {
        self.document()
            .is_ok_and(|document| self.spec(&document).commits && self.finish(&document).is_none())
    }

    pub(crate) fn own(&self) -> Result<automator_runs::Ownership> {
        let owned = || {
            Error::refused(
                format!("another process owns {}", self.state_file()),
                "see `story-automator status`, or stop it with `story-automator pause`",
            )
        };
        self.folder.own()?.ok_or_else(owned)
    }

    /// The state document, from the project's root if it lies in the project.
    pub fn state_file(&self) -> Utf8PathBuf {
        self.project.shown(&self.path)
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
        RunState::history(&self.folder, 0)
    }

    /// How it ended for good, if it has. An agent can write `COMPLETE` too, so the journal must agree.
    pub(crate) fn finish(&self, document: &StateDocument) -> Option<Ending> {
        match document.lifecycle()? {
            Lifecycle::Aborted => Some(Ending::Aborted),
            Lifecycle::Complete if self.is_closed() => Some(Ending::Complete),
            Lifecycle::Complete => {
                let doubts = |run_state: RunState| {
                    *run_state.progress.run.status() != Status::Ready
                        && run_state.position >= document::position(document)
                };
                (!self.run_state().ok().flatten().is_some_and(doubts)).then_some(Ending::Complete)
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

    pub(crate) fn run_state(&self) -> Result<Option<RunState>> {
        RunState::read(&self.folder)
    }

    /// The secrets in its settings, and those that the user and its agents have now.
    pub(crate) fn secrets(&self, run_state: &RunState) -> Secrets {
        let mut secrets = self.current_secrets();
        secrets.merge(run_state.secrets_in_settings.clone());
        secrets
    }

    /// Those in the environment and in env files, also where only a lane has or had the file.
    pub(crate) fn current_secrets(&self) -> Secrets {
        let mut secrets = project_secrets(&self.project);
        learn_from_lanes(&mut secrets, self.project.root(), &self.folder);
        learn_remembered(&mut secrets, &self.folder);
        secrets
    }

    /// The document as it is, or as the journal would rebuild one that is gone or empty.
    pub(crate) fn document(&self) -> Result<StateDocument> {
        let is_empty = self.path.metadata().is_ok_and(|file| file.len() == 0);
        let problem = match document::read(&self.path) {
            Ok(Found::Document(document)) => return Ok(*document),
            Ok(Found::Nothing) => Diagnostic::new("there is no such state document")
                .in_file(self.state_file())
                .with_hint("`story-automator list` shows the runs")
                .into(),
            Ok(Found::Unreadable(problem)) if is_empty => problem.in_file(self.state_file()).into(),
            Ok(Found::Unreadable(problem)) => {
                return Err(problem.in_file(self.state_file()).into());
            }
            Err(error) => return Err(Error::Refused(error.diagnostic().clone())),
        };
        let Some(RunState { setup, work: Some(work), controls, progress, .. }) =
            self.run_state()?
        else {
            return Err(problem);
        };
        let spec = self.project.kinds().spec(&work.kind);
        let mut document = document::blank(&setup, &work, &spec, &controls)?;
        let history = self.history()?;
        Projection {
            project: &self.project,
            folder: &self.folder,
            run: &progress.run,
            spec: &spec,
        }
        .apply(&mut document, &history, false)?;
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

    pub(crate) fn resumable_document(&self) -> Result<StateDocument> {
        let document = self.sound_document()?;
        match self.finish(&document) {
            Some(Ending::Aborted) => Err(Error::refused(
                format!("{} was aborted", self.state_file()),
                "start a new run with `story-automator run`",
            )),
            _ => Ok(document),
        }
    }
}
