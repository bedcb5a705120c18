use crate::{Diagnostic, Line, lines};

/// Reports the first marker that an unfinished git merge left in `text`.
pub fn merge_conflict(text: &str) -> Option<Diagnostic> {
    first_marker(text, lines(text))
}

/// A row of `=` alone also underlines headings, so only the outer markers count.
pub(crate) fn first_marker<'a>(
    text: &str,
    mut candidates: impl Iterator<Item = Line<'a>>,
) -> Option<Diagnostic> {
    let marker = candidates.find(|line| {
        let rest = ["<<<<<<<", ">>>>>>>"].iter().find_map(|mark| line.text.strip_prefix(mark));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    })?;
    let problem = Diagnostic::new("the file holds merge conflict markers").at(text, marker.start);
    Some(problem.with_hint("resolve the conflict and remove the markers"))
}
