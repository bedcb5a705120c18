//! How much a project may hold. The manual's page on limits gives the same figures.

use automator_text::Diagnostic;

/// The rows of a board, or the entries of a `stories.yaml`.
pub(super) const MAX_ROWS: usize = 25_000;
/// A key becomes a file name, so a real one is a quarter of this at most.
pub(super) const MAX_KEY_BYTES: usize = 1000;
/// The declared dependencies of a run, with ranges and epics counted story by story.
pub(super) const MAX_DEPENDENCIES: usize = 1_000_000;
/// The patterns in a file of complexity rules.
pub(super) const MAX_PATTERNS: usize = 200;
/// The memory of one such pattern, once compiled.
pub(super) const MAX_PATTERN_BYTES: usize = 2 << 20;
/// The nesting of one such pattern. Compiling recurses, and the library's 250 can overflow a stack.
pub(super) const MAX_PATTERN_DEPTH: u32 = 64;

/// Refuses a `count` of `things` that is over `limit`.
pub(super) fn within(
    count: usize,
    limit: usize,
    things: &str,
    hint: &str,
) -> Result<(), Diagnostic> {
    if count <= limit {
        return Ok(());
    }
    Err(Diagnostic::new(format!("there are more {things} than the limit of {limit}"))
        .with_hint(hint))
}
