//! Which backlog a command means, and of which kind it is.

use automator_text::Diagnostic;
use automator_workflows::kind::{BacklogList, Backlogs, Diagnosis, Fit, Grade, Selection, listed};
use camino::Utf8Path;

use crate::error::{Error, Result};
use crate::plan::draft::Proposal;
use crate::project::dir::ProjectDir;

/// A backlog, with the kind that reads it.
pub(crate) struct Backlog<'a> {
    root: &'a Utf8Path,
    kind: &'a str,
    reader: &'static dyn Backlogs,
    selection: Selection,
}

/// Why a selection names no one backlog.
pub(crate) enum NoBacklog {
    /// The project has none and uses no tool that makes one. It may still have tasks or flows.
    NoneAtAll(Diagnostic),
    /// One is missing, or there are several.
    Unclear(Diagnostic),
}

impl From<NoBacklog> for Error {
    fn from((NoBacklog::NoneAtAll(problem) | NoBacklog::Unclear(problem)): NoBacklog) -> Self {
        Self::Refused(problem)
    }
}

impl NoBacklog {
    pub fn diagnosis(&self) -> Diagnosis {
        match self {
            Self::NoneAtAll(problem) => Diagnosis::of("board", Grade::Warn, problem),
            Self::Unclear(problem) => Diagnosis::of("board", Grade::Fail, problem),
        }
    }
}

impl<'a> Backlog<'a> {
    /// The backlog that a selection names, or else the only one that the project has.
    pub fn of(
        project: &'a ProjectDir,
        selection: &Selection,
    ) -> std::result::Result<Self, NoBacklog> {
        let (root, readers) = (project.root(), project.kinds().with_backlogs());
        if let Some(path) = &selection.backlog {
            check_named(root, path).map_err(NoBacklog::Unclear)?;
        }
        let backlog = |(kind, reader), selection| Self { root, kind, reader, selection };
        let fits: Vec<Fit> = readers.iter().map(|(_, it)| it.fit(root, selection)).collect();
        // The kinds are listed from the most usual to the most particular.
        let fitting = |wanted| Some(readers[fits.iter().rposition(|fit| *fit == wanted)?]);
        if let Some(reader) = fitting(Fit::Yes) {
            return Ok(backlog(reader, selection.clone()));
        }
        let described: Vec<_> = readers.iter().map(|(_, reader)| reader.described()).collect();
        let kinds = format!(
            "a backlog is one of these, and `--backlog PATH` names it: {}",
            described.join("; ")
        );
        if let Some(path) = &selection.backlog {
            let problem = Diagnostic::new("this is no backlog").in_file(path).with_hint(kinds);
            return Err(NoBacklog::Unclear(problem));
        }

        let mut found = Vec::new();
        for reader in &readers {
            found.extend(reader.1.find(root).into_iter().map(|it| (*reader, it)));
        }
        if found.iter().any(|(_, it)| !it.is_finished) {
            found.retain(|(_, it)| !it.is_finished);
        }
        match (&found[..], fitting(Fit::Perhaps)) {
            ([(reader, only)], _) => {
                let mut selection = selection.clone();
                selection.backlog = Some(only.path.clone());
                Ok(backlog(*reader, selection))
            }
            ([], Some(reader)) => match reader.1.choose(root, &Selection::default()) {
                Ok(_) => Ok(backlog(reader, selection.clone())),
                Err(error) => {
                    let problem = Error::from(error).into_diagnostic();
                    let hint = problem
                        .hint()
                        .map_or(kinds.clone(), |hint| format!("{hint}. Otherwise, {kinds}"));
                    Err(NoBacklog::Unclear(problem.with_hint(hint)))
                }
            },
            ([], None) => Err(NoBacklog::NoneAtAll(
                Diagnostic::new("the project has no backlog in the usual places").with_hint(kinds),
            )),
            (several, _) => {
                let paths: Vec<_> = several.iter().map(|(_, it)| &it.path).collect();
                let problem = Diagnostic::new(format!(
                    "the project has several backlogs: {}",
                    listed(&paths)
                ));
                Err(NoBacklog::Unclear(problem.with_hint("name one with `--backlog PATH`")))
            }
        }
    }

    pub fn list(&self) -> Result<BacklogList> {
        Ok(self.reader.list(self.root, &self.selection)?)
    }

    pub fn propose(&self) -> Result<Proposal> {
        Ok(Proposal::new(self.kind, self.reader.choose(self.root, &self.selection)?))
    }

    /// The error says why there is nothing to plan.
    pub fn diagnose(&self) -> std::result::Result<Vec<Diagnosis>, Diagnosis> {
        self.reader.diagnose(self.root, &self.selection)
    }
}

/// Lanes could neither get nor give back a file that lies elsewhere.
fn check_named(root: &Utf8Path, path: &Utf8Path) -> std::result::Result<(), Diagnostic> {
    let (cause, hint) = if !root.join(path).exists() {
        ("there is no such file or folder", "correct `--backlog`")
    } else if path.is_absolute() || !automator_fs::is_inside(root, path) {
        ("it lies outside the project", "move it into the project, or name that with `-C`")
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(cause).in_file(path).with_hint(hint))
}
