//! Finds passwords of no provider's format, by where they stand in source code.

use std::ops::Range;

use crate::{names, urls, values};

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// A longer line is minified code or data.
const LONGEST_LINE: usize = 1000;

/// Each strong password in a URL, and each strong value that a secret's name is set to.
pub(crate) fn find(text: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    for range in urls::passwords(text) {
        if is_strong(&text[range.clone()]) && !is_made_up_host(&text[range.end + 1..]) {
            found.push((range, "a password in a URL".to_owned()));
        }
    }
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let signs = line.match_indices(['=', ':']).filter(|_| line.len() <= LONGEST_LINE);
        for (at, _) in signs {
            let Some(name) = name_before(&line[..at]) else { continue };
            let Some(range) = value_after(line, at).filter(|it| is_strong(&line[it.clone()]))
            else {
                continue;
            };
            if names::is_credential(name, &line[range.clone()]) {
                found.push((start + range.start..start + range.end, format!("a value for {name}")));
            }
        }
        start += line.len();
    }
    found
}

/// The name in `name =`, `"name":`, `env["name"] =` and `name: Type =`.
fn name_before(before: &str) -> Option<&str> {
    const TYPES: &[&str] = &["str", "string", "String", "&str", "&'static str"];
    let before = match before.rsplit_once(':') {
        Some((name, kind)) if TYPES.contains(&kind.trim()) => name,
        _ => before,
    };
    let before = before.trim_end().trim_end_matches([']', '"', '\'']);
    let is_outside = |c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c);
    before.rsplit(is_outside).next().filter(|name| !name.is_empty())
}

/// What follows the sign at `at`: a quoted text, or a bare word that ends its line or its part of a
/// connection string.
fn value_after(line: &str, at: usize) -> Option<Range<usize>> {
    let rest = line[at + 1..].trim_start_matches(['=', '>']).trim_start_matches([' ', '\t']);
    let start = line.len() - rest.len();
    if let Some(quote) = rest.chars().next().filter(|first| QUOTES.contains(first)) {
        return rest[1..].find(quote).map(|length| start + 1..start + 1 + length);
    }
    let word = rest.split(|c: char| c.is_whitespace() || c == ';' || QUOTES.contains(&c)).next()?;
    // Without quotes, it may as well be an expression.
    let is_code = word.contains(['(', '[', '.', ',', '<', ':', ')'])
        || !word.contains(|c: char| c.is_ascii_digit());
    (!is_code).then(|| start..start + word.len())
}

/// Whether a value looks drawn by a machine, or chosen to be hard to guess. Names, sentences,
/// templates, hashes of passwords and what people type as a stand-in do not.
fn is_strong(value: &str) -> bool {
    let is_template = ["${", "{{", "#{", "%(", "%s", "$(", "://", "\\", "...", "***"]
        .iter()
        .any(|sign| value.contains(sign));
    if is_template
        || value.starts_with(['$', '%', '^', '@'])
        || value.starts_with("eyJ")
        || value.starts_with("pk_")
        || !value.bytes().all(|byte| byte.is_ascii_graphic())
        || values::is_commonplace(value)
        || values::is_weak(value)
        || values::is_made_up(value)
        || value.to_ascii_lowercase().contains("w0rd")
    {
        return false;
    }
    // Words change between letters and digits, or between cases, only every few characters.
    let class = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let parts = value.as_bytes().split(|byte| b"-_.".contains(byte));
    let is_turn = |pair: &&[u8]| {
        class(&pair[0]) != class(&pair[1])
            && !(pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase())
    };
    let turns: usize = parts.map(|part| part.windows(2).filter(is_turn).count()).sum();
    value.contains(|c: char| c.is_ascii_digit())
        && turns >= 4
        && turns * 5 >= value.len()
        && letters_in_words(value) * 2 < value.len()
}

/// How many letters stand in runs that could be spoken.
fn letters_in_words(value: &str) -> usize {
    let is_word = |run: &&str| {
        run.len() >= 4 && run.matches(['a', 'e', 'i', 'o', 'u']).count() * 4 >= run.len()
    };
    value.split(|c: char| !c.is_ascii_lowercase()).filter(is_word).map(str::len).sum()
}

/// Whether the address is one that is reserved for documents.
fn is_made_up_host(rest: &str) -> bool {
    let host = rest.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)).next();
    host.is_some_and(|host| host == "host" || host == "hostname" || host == "example.com")
}
