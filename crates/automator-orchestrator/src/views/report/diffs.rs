//! Gives each item of a report its files, and as much of its diff as one page can carry.

use std::collections::HashMap;

use automator_text::shortened;

use super::ItemReport;
use crate::views::change::ItemChange;

/// The bytes of all diffs together, so that the page of any run opens at once.
const ALL_DIFFS: usize = 3 << 20;
const ONE_DIFF: usize = 200 << 10;
/// A longer line is made by a tool, and nobody reads it.
const LONGEST_LINE: usize = 400;

/// The changes are without secrets already, so no cut can leave half of one.
pub(super) fn add_diffs(items: &mut [ItemReport], changes: Vec<ItemChange>) {
    let room = ONE_DIFF.min(share(changes.iter().map(|it| it.patch.len()).collect(), ALL_DIFFS));
    let mut changes: HashMap<_, _> = changes.into_iter().map(|it| (it.item.clone(), it)).collect();
    for item in items {
        let Some(change) = changes.remove(&item.id) else { continue };
        item.diff = Some(cut(&change.patch, room, &item.id)).filter(|diff| !diff.is_empty());
        item.files = change.files;
    }
}

/// The most that one part may take of `room`, where small parts leave their rest to large ones.
fn share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (at, size) in sizes.iter().enumerate() {
        let each = room / (sizes.len() - at);
        if *size > each {
            return each;
        }
        room -= size;
    }
    usize::MAX
}

/// Each file gets its share, so that a lock file cannot crowd out the code.
fn cut(patch: &str, room: usize, item: &str) -> String {
    let mut files: Vec<Vec<String>> = Vec::new();
    for line in patch.lines() {
        match files.last_mut().filter(|_| !line.starts_with("diff --git ")) {
            Some(file) => file.push(shortened(line, LONGEST_LINE)),
            None => files.push(vec![line.to_owned()]),
        }
    }
    let size = |lines: &Vec<String>| lines.iter().map(|line| line.len() + 1).sum();
    // Below this, a file would show its header and nothing else.
    let each = share(files.iter().map(size).collect(), room).max(2 * LONGEST_LINE);
    let (mut text, mut is_cut) = (String::new(), false);
    for file in &files {
        // The notes on what is cut come on top, and must not take the room of a small file.
        let end = text.len().saturating_add(each).min(room + 2 * LONGEST_LINE);
        let mut lines = file.iter().peekable();
        while let Some(line) = lines.next_if(|line| text.len() + line.len() < end) {
            text.extend([line, "\n"]);
        }
        is_cut |= lines.len() > 0;
        if (1..file.len()).contains(&lines.len()) {
            text += &format!("… {} more lines\n", lines.len());
        }
    }
    if is_cut {
        text += &format!("… `story-automator diff {}` shows all\n", shell_words::quote(item));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::{cut, share};

    #[test]
    fn small_parts_stay_whole_and_a_large_one_is_cut() {
        assert_eq!(share(vec![90, 10, 90], 100), 45);
        let code = "diff --git a/z.rs b/z.rs\n+code\n";
        assert_eq!(cut(code, 1000, "1.1"), code);
        let lock = format!("diff --git a/a.lock b/a.lock\n{}", "+pinned\n".repeat(1000));
        let shown = cut(&format!("{lock}{code}"), 2000, "1.1");
        assert!(shown.len() < 2100 && shown.contains("more lines\ndiff --git a/z.rs"), "{shown}");
        assert!(shown.ends_with("`story-automator diff 1.1` shows all\n"));
    }
}
