//! Makes other people's text safe to show.

/// Turns into U+FFFD the private characters by which release 0.1.0 stood in for bytes that did not
/// decode. The journals and snapshots of its runs still hold them.
pub fn legible(text: &str) -> String {
    text.chars().map(letter).collect()
}

fn letter(stored: char) -> char {
    if ('\u{10fe80}'..='\u{10feff}').contains(&stored) {
        char::REPLACEMENT_CHARACTER
    } else {
        stored
    }
}

/// Removes what a terminal would obey: escape sequences, control characters other than line feed
/// and tab, and marks that reverse the direction of writing. The rest is made [`legible`].
pub fn printable(text: &str) -> String {
    // strip-ansi-escapes and anstream parse as a terminal does: after `ESC ]` or `ESC P` they drop
    // all text up to a terminator, which may never come. Two stray bytes in an agent's output would
    // then hide the rest of it. Without its `ESC`, such a sequence is harmless and can be shown.
    let mut shown = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(next) = chars.next() {
        match next {
            '\u{1b}' if chars.next_if_eq(&'[').is_some() => {
                while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
                chars.next_if(|c| ('@'..='~').contains(c));
            }
            '\n' | '\t' => shown.push(next),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if next.is_control() => {}
            _ => shown.push(letter(next)),
        }
    }
    shown
}

/// Like [`printable`], with each run of white space turned into one space.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cuts a text to at most `limit` characters, with `…` where it was cut.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        None => text.to_owned(),
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
    }
}
