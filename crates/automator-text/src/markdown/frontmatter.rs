use std::ops::Range;

use crate::lines;

/// Where a file's frontmatter is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frontmatter {
    /// The lines between the delimiters.
    pub yaml: Range<usize>,
    /// The offset after the closing delimiter's line.
    pub body: usize,
}

/// Finds frontmatter between two lines of `---`. Only blank lines may come before it.
pub fn frontmatter(text: &str) -> Option<Frontmatter> {
    let mut filled = lines(text).filter(|line| !line.text.trim().is_empty());
    let is_delimiter = |line: &str| line.trim_start_matches('\u{feff}').trim_end() == "---";
    let opening = filled.next().filter(|line| is_delimiter(line.text))?;
    let closing = filled.find(|line| is_delimiter(line.text))?;
    Some(Frontmatter { yaml: opening.next..closing.start, body: closing.next })
}
