//! Reduces a file to the lines that have an effect.

use camino::Utf8Path;

use super::names::{SHELL, is_code, is_one_of};

const HASH_COMMENTS: &[&str] = &["cfg", "ex", "exs", "feature", "ini", "py", "rb", "toml"];

/// The lines of `text` without comments, indentation, or the comma that an added line brings.
pub(crate) fn code_lines(path: &Utf8Path, text: &str) -> Vec<String> {
    let (line_comment, block) = if is_one_of(path, HASH_COMMENTS) || is_one_of(path, SHELL) {
        (Some("#"), (path.extension() == Some("py")).then_some(("\"\"\"", "\"\"\"")))
    } else if is_code(path) || is_one_of(path, &["gradle", "kts"]) {
        (Some("//"), Some(("/*", "*/")))
    } else {
        (None, None)
    };
    let (mut lines, mut comment_end, mut is_in_string) = (Vec::new(), None, false);
    for line in text.trim_start_matches('\u{feff}').lines() {
        let mut line = line.trim();
        // Only at a line's start, since `/*` is also part of many a glob.
        if let Some((start, end)) = block.filter(|_| comment_end.is_none()) {
            match line.strip_prefix(start) {
                Some(rest) if !is_in_string => (line, comment_end) = (rest, Some(end)),
                _ => is_in_string ^= start == end && line.matches(start).count() % 2 == 1,
            }
        }
        if let Some(end) = comment_end {
            let Some((_, rest)) = line.split_once(end) else { continue };
            (line, comment_end) = (rest.trim(), None);
        }
        let is_comment = line_comment.is_some_and(|start| line.starts_with(start));
        if !line.is_empty() && (!is_comment || line.starts_with("//go:build")) {
            lines.push(line.trim_end_matches(',').to_owned());
        }
    }
    lines
}
