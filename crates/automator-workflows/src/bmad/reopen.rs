//! Gives a story that is done work again, in its own file.

use automator_text::{one_line, shortened};
use automator_truth::bmad::{Checklist, Spec, StoryFile};
use camino::Utf8Path;

use crate::Result;
use crate::file_copy::read_text;

/// The whole note is in the prompt.
const MAX_LABEL_CHARS: usize = 500;

/// The dev skill does only the tasks that are open, so the change becomes one. Without a `change`,
/// the story's code is gone and all its tasks are open again.
pub(super) fn story_file(root: &Utf8Path, path: &Utf8Path, change: Option<&str>) -> Result<()> {
    match change {
        Some(change) => {
            let label = shortened(&one_line(change), MAX_LABEL_CHARS).replace("<!--", "\\<!--");
            let label = format!("Change asked for: {label}");
            if Checklist::parse(&read_text(root, path)?).open().all(|open| open.label != label) {
                Checklist::put_back(root, path, &[&label], &[])?;
            }
        }
        None => Checklist::untick_all(root, path)?,
    }
    Ok(StoryFile::set_status(root, path, "ready-for-dev")?)
}

/// The build skill only reviews a spec that is `done`. A draft it plans and builds again.
pub(super) fn spec(root: &Utf8Path, path: &Utf8Path, change: Option<&str>) -> Result<()> {
    if change.is_none() {
        Checklist::untick_all(root, path)?;
    }
    Ok(Spec::set_status(root, path, "draft")?)
}
