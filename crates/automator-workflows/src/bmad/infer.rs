//! The question that has an agent draft the dependency file, and the check of its answer.

use automator_core::Item;
use automator_policy::Policy;
use automator_text::{Diagnostic, Text, one_line, printable};
use automator_truth::bmad::{self, GraphOptions};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use super::dependencies::{Dependencies, dependency_file};
use crate::kind::listed;
use crate::{Prompts, Result};

/// The stories whose dependencies an agent is to draft.
pub struct Inference {
    root: Utf8PathBuf,
    file: Utf8PathBuf,
    board: bmad::Project,
}

impl Inference {
    /// The name of the agent's step.
    pub const STEP: &str = "infer";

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

    /// The documents that the agent goes by.
    pub fn sources(&self) -> &[Utf8PathBuf] {
        &self.board.epics.files
    }

    /// What the agent is asked about these stories.
    pub fn prompt<'a>(&self, stories: impl Iterator<Item = &'a Item>) -> Result<String> {
        let stories: Vec<_> =
            stories.map(|it| format!("- {}: {}", it.id, one_line(&it.title))).collect();
        let epics: Vec<_> = self.sources().iter().map(|path| format!("- `{path}`")).collect();
        let mut prompts = Prompts::default();
        prompts.set_placeholders(Self::STEP, include_str!("prompts/infer.md"));
        prompts
            .render(Self::STEP, &json!({"stories": stories.join("\n"), "epics": epics.join("\n")}))
    }

    /// The draft in an agent's reply.
    pub fn draft_in(reply: &str) -> String {
        format!("{}\n", printable(fenced(reply)).trim_end())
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

/// The last fenced block that has a `stories` key, or else the whole reply.
fn fenced(reply: &str) -> &str {
    let fences: Vec<_> =
        automator_text::lines(reply).filter(|line| line.text.trim().starts_with("```")).collect();
    let mut blocks = fences.chunks_exact(2).map(|pair| &reply[pair[0].next..pair[1].start]);
    blocks.rfind(|block| block.contains("stories:")).unwrap_or(reply)
}
