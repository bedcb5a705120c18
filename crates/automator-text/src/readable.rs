use crate::{Diagnostic, Text};

/// Readers keep a record for each line, so this bounds their memory.
const MAX_LINES: usize = 500_000;
/// A TOML parser that keeps every position needs a few hundred times the size of its text.
const MAX_TOML_BYTES: usize = 1 << 20;

/// Refuses a text that no reader should be given, because some of what it says would be missed:
/// damaged UTF-16, UTF-16 without a byte-order mark, a line that ends in CR alone, or too many
/// lines.
pub fn check_readable(text: &Text) -> Result<(), Diagnostic> {
    // One byte too many or too few garbles all the UTF-16 after it, whereas UTF-8 recovers at once.
    if let Some(problem) = text.is_utf16().then(|| text.undecoded()).flatten() {
        return Err(problem);
    }
    let text = text.as_str();
    if text.len() > MAX_LINES && text.lines().nth(MAX_LINES).is_some() {
        let cause = format!("the file has more lines than the limit of {MAX_LINES}");
        return Err(Diagnostic::new(cause).with_hint("move what is finished to another file"));
    }
    if let Some(at) = nul_beside_each_letter(text) {
        let cause = "the text has a NUL beside each letter, like UTF-16 without a byte-order mark";
        return Err(Diagnostic::new(cause).at(text, at).with_hint("save all of it as UTF-8"));
    }
    if let Some(at) = carriage_return_in_a_line(text) {
        return Err(Diagnostic::new("this line holds a carriage return (CR) without a line feed")
            .at(text, at)
            .with_hint("remove it, or save the file with LF or CRLF line ends"));
    }
    Ok(())
}

/// Refuses TOML that is too large to be parsed.
pub fn check_toml_size(text: &str) -> Result<(), Diagnostic> {
    if text.len() <= MAX_TOML_BYTES {
        return Ok(());
    }
    let cause = format!("the TOML is larger than the limit of {} MiB", MAX_TOML_BYTES >> 20);
    Err(Diagnostic::new(cause).with_hint("take out what is no setting"))
}

/// A NUL alone occurs in real files, and hides nothing.
fn nul_beside_each_letter(text: &str) -> Option<usize> {
    text.match_indices('\0').map(|(at, _)| at).find(|at| {
        matches!(text.as_bytes()[*at..], [0, 1..=127, 0, 1..=127, 0, 1..=127, 0, 1..=127, ..])
    })
}

/// An editor shows what follows it as a new line, and our readers would not.
fn carriage_return_in_a_line(text: &str) -> Option<usize> {
    crate::lines(text).find_map(|line| Some(line.start + line.text.find('\r')?))
}
