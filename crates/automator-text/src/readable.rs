use crate::Diagnostic;

/// Readers keep a record for each line, so this bounds their memory.
const MAX_LINES: usize = 500_000;

/// Refuses a text that no reader should be given: one with too many lines, or one whose encoding
/// changes part-way, so that some of what it says would be missed.
pub fn check_readable(text: &str) -> Result<(), Diagnostic> {
    if text.len() > MAX_LINES && text.lines().nth(MAX_LINES).is_some() {
        return Err(Diagnostic::new(format!(
            "the file has more lines than the limit of {MAX_LINES}"
        ))
        .with_hint("move what is finished to another file"));
    }
    // A NUL alone occurs in real files. One beside each character is UTF-16 read as bytes.
    let is_wide = |at: &usize| {
        matches!(text.as_bytes()[*at..], [0, 1..=127, 0, 1..=127, 0, 1..=127, 0, 1..=127, ..])
    };
    match text.match_indices('\0').map(|(at, _)| at).find(is_wide) {
        Some(at) => Err(Diagnostic::new("the file is neither UTF-8 nor UTF-16 throughout")
            .at(text, at)
            .with_hint("save all of it as UTF-8")),
        None => Ok(()),
    }
}
