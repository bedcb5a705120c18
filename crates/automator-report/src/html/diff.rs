//! A diff as runs of lines of one colour, so that a page with many diffs has few elements.

use serde_json::{Value, json};

pub(super) fn runs(diff: &str) -> Vec<Value> {
    let (mut runs, mut is_in_hunk) = (Vec::<(&str, String)>::new(), false);
    for line in diff.lines() {
        is_in_hunk = line.starts_with("@@") || is_in_hunk && !line.starts_with("diff ");
        let (class, line) = match line.as_bytes().first() {
            _ if line.starts_with("diff ") => ("file", file_name(line)),
            // These repeat the file's name.
            _ if !is_in_hunk
                && ["index ", "--- ", "+++ "].iter().any(|it| line.starts_with(it)) =>
            {
                continue;
            }
            Some(b'+') => ("plus", line),
            Some(b'-') => ("minus", line),
            Some(b' ') | None => ("same", line),
            _ => ("soft", line),
        };
        match runs.last_mut().filter(|(last, _)| *last == class) {
            Some((_, text)) => text.extend(["\n", line]),
            None => runs.push((class, line.to_owned())),
        }
    }
    runs.into_iter().map(|(class, text)| json!({"class": class, "text": text})).collect()
}

/// Git names the file twice, as in `diff --git a/x b/x`, unless it was renamed.
fn file_name(header: &str) -> &str {
    let names = header.strip_prefix("diff --git ").unwrap_or(header);
    let halves = names.split_at_checked(names.len() / 2);
    let once = halves.and_then(|(old, new)| {
        new.strip_prefix(" b/").filter(|name| old.strip_prefix("a/") == Some(name))
    });
    once.unwrap_or(names)
}
