//! Finds the password in `scheme://user:password@host`.

use std::ops::Range;

pub(crate) fn passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let start = at + separator.len();
        let authority =
            text[start..].split(|c: char| c.is_whitespace() || "/\"'`,".contains(c)).next()?;
        let (credentials, _host) = authority.rsplit_once('@')?;
        let (user, _password) = credentials.split_once(':')?;
        Some(start + user.len() + 1..start + credentials.len())
    })
}
