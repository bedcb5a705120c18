//! The check of an agent's draft of the dependency file.

use automator_policy::Policy;
use automator_text::{Diagnostic, Text};
use automator_truth::bmad::{self, GraphOptions};
use camino::{Utf8Path, Utf8PathBuf};

use super::dependencies::{Dependencies, dependency_file};
use crate::Result;
use crate::kind::listed;

/// The stories whose dependencies an agent is to draft.
pub struct Inference {
    root: Utf8PathBuf,
    file: Utf8PathBuf,
    board: bmad::Project,
}

impl Inference {
    /// Reads the board. `records` is the folder of the project's state documents.
    pub fn new(root: &Utf8Path, records: &Utf8Path) -> Result<Self> {
        let (board, file) = (bmad::Project::load(root)?, dependency_file(records));
        if board.epics.files.is_empty() {
            let problem = Diagnostic::new("there is no epics file to draft dependencies from");
            return Err(problem.with_hint(format!("write {file} by hand")).into());
        }
        Ok(Self { root: root.to_owned(), file, board })
    }

    /// The dependency file, from the project's root.
    pub fn file(&self) -> &Utf8Path {
        &self.file
    }

    /// The whole file as it would be with the draft that is kept at `path`, and warnings.
    pub fn check(
        &self,
        path: &Utf8Path,
        text: String,
        range: &[String],
        policy: &Policy,
    ) -> Result<(Text, Vec<String>)> {
        let board = &self.board;
        let (run, mut options) = (board.resolve_range(range)?, GraphOptions::default());
        options.independent_epics = policy.workflow.independent_epics;
        let draft = Dependencies::parse(path, text.into())?;
        if draft.is_empty() {
            return Err(Diagnostic::new("it names no story").in_file(path).into());
        }
        draft.impose(board, &run, &mut options)?;
        let left_out = run.iter().filter(|story| !options.overrides.contains_key(&story.key));
        let left_out: Vec<_> = left_out.map(|story| &story.item).collect();
        let warning = format!("the draft leaves these as they were: {}", listed(&left_out));
        let merged = draft.over(Dependencies::read(&self.root, &self.file)?, board)?;
        merged.impose(board, &run, &mut options)?;
        Ok((merged.into_text(), (!left_out.is_empty()).then_some(warning).into_iter().collect()))
    }
}
