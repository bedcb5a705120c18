//! The names that Taskplane gives to files and folders.

use camino::Utf8Path;

/// The definition of a task.
pub const PROMPT_FILE: &str = "PROMPT.md";
/// Its progress.
pub const STATUS_FILE: &str = "STATUS.md";
/// The folder of its reviews.
pub const REVIEWS_FOLDER: &str = ".reviews";
/// The marker of a finished task. Only its existence matters.
pub const DONE_FILE: &str = ".DONE";
/// What the tasks of an area share.
pub(super) const CONTEXT_FILE: &str = "CONTEXT.md";

pub(super) fn is_archive(folder: &Utf8Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("archive"))
}

pub(super) fn is_archived(folder: &Utf8Path) -> bool {
    folder.parent().is_some_and(is_archive)
}
