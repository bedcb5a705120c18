//! What a project tells its workers and reviewers, in `.pi/agents/`.

use automator_text::Diagnostic;
use automator_text::markdown::frontmatter;
use camino::{Utf8Path, Utf8PathBuf};

use super::read_text;

/// The text that Taskplane adds to the prompt of each agent of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Guidance {
    /// Its file, from the project's root.
    pub file: Utf8PathBuf,
    /// Its words, without frontmatter and comments.
    pub text: String,
}

impl Guidance {
    /// What the project tells its workers.
    pub fn of_workers(root: &Utf8Path) -> Result<Option<Self>, Diagnostic> {
        Self::read(root, ".pi/agents/task-worker.md".into())
    }

    /// What it tells its reviewers.
    pub fn of_reviewers(root: &Utf8Path) -> Result<Option<Self>, Diagnostic> {
        Self::read(root, ".pi/agents/task-reviewer.md".into())
    }

    /// Taskplane starts each file with a comment on how to fill it, which alone is no guidance.
    fn read(root: &Utf8Path, file: Utf8PathBuf) -> Result<Option<Self>, Diagnostic> {
        let Some(saved) = read_text(&root.join(&file))? else { return Ok(None) };
        let mut rest = &saved.as_str()[frontmatter(saved.as_str()).map_or(0, |found| found.body)..];
        let mut text = String::new();
        while let Some((before, comment)) = rest.split_once("<!--")
            && let Some((_, after)) = comment.split_once("-->")
        {
            text.push_str(before);
            rest = after;
        }
        let text = (text + rest).trim().replace("\r\n", "\n");
        Ok((!text.is_empty()).then_some(Self { file, text }))
    }
}
