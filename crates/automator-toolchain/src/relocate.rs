//! Replaces one folder's absolute path with another's, in paths and in text.

use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What installers escape in a `file:` URL.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The longest `#!` line that every kernel reads whole.
const SHEBANG_LIMIT: usize = 127;

/// Folders and where each has moved. The innermost folder that holds a path decides.
#[derive(Default)]
pub(crate) struct Relocation {
    moves: Vec<(Utf8PathBuf, Utf8PathBuf)>,
}

impl Relocation {
    pub(crate) fn into_lane(checkout: &Utf8Path, lane: &Utf8Path) -> Self {
        let mut relocation = Self::default();
        // A lane may lie inside the checkout.
        relocation.add(lane, lane);
        relocation.add(checkout, lane);
        relocation
    }

    pub(crate) fn add(&mut self, from: &Utf8Path, to: &Utf8Path) {
        // Some tools write the path as it was typed, and others with its links followed.
        for name in from.canonicalize_utf8().into_iter().chain([from.components().collect()]) {
            self.moves.push((name, to.components().collect()));
        }
        self.moves.sort_by_key(|(from, _)| std::cmp::Reverse(from.as_str().len()));
    }

    /// Where `path` is now, if it is in one of the folders.
    pub(crate) fn path(&self, path: &Path) -> Option<PathBuf> {
        self.moves.iter().find_map(|(from, to)| {
            let rest = path.strip_prefix(from).ok()?;
            Some(to.as_std_path().components().chain(rest.components()).collect())
        })
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.replace(text, |before, from, to| {
            if before.ends_with("file://") {
                (in_url(from), in_url(to))
            } else {
                (from.into(), to.into())
            }
        })
    }

    /// Like [`Self::text`], for a program, which must still start if the new path has a space.
    pub(crate) fn script(&self, text: &str) -> String {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let body = |text| {
            self.replace(text, |before, from, to| {
                let line = before.rsplit('\n').next().unwrap_or_default();
                let is_bare = line.ends_with(['=', ' ']) && line.matches('"').count() % 2 == 0;
                (from.into(), if is_bare { shell_words::quote(to).into() } else { to.into() })
            })
        };
        match first.strip_prefix("#!") {
            Some(interpreter) => format!("{}\n{}", self.shebang(interpreter), body(rest)),
            None => body(text),
        }
    }

    fn shebang(&self, line: &str) -> String {
        let (program, flags) = line.split_at(
            line.rfind(" -").filter(|at| !line[*at..].contains('/')).unwrap_or(line.len()),
        );
        let moved = self.text(program);
        let fits = !moved.contains(' ') && moved.len() + flags.len() + 2 <= SHEBANG_LIMIT;
        if moved == program || fits || !program.contains("python") {
            return format!("#!{moved}{flags}");
        }
        // As pip does: the shell runs the second line, which Python takes for a string.
        format!("#!/bin/sh\n'''exec' {}{flags} \"$0\" \"$@\"\n' '''", shell_words::quote(&moved))
    }

    /// `spell` gets the text so far and a move, and gives the move as it is written at that place.
    fn replace(&self, text: &str, spell: impl Fn(&str, &str, &str) -> (String, String)) -> String {
        let (mut result, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices('/') {
            let (before, rest) = text.split_at(at);
            if at < copied || !can_precede_path(before) {
                continue;
            }
            for (from, to) in &self.moves {
                let (from, to) = spell(before, from.as_str(), to.as_str());
                if rest.strip_prefix(&from).is_some_and(can_follow_folder) {
                    result.extend([&text[copied..at], &to]);
                    copied = at + from.len();
                    break;
                }
            }
        }
        result + &text[copied..]
    }
}

/// Whether `text` names `folder`, or something in it.
pub(crate) fn mentions(text: &str, folder: &Utf8Path) -> bool {
    let folder = folder.as_str().trim_end_matches('/');
    text.match_indices(folder).any(|(at, _)| {
        can_precede_path(&text[..at]) && can_follow_folder(&text[at + folder.len()..])
    })
}

/// Tells `/x/shop` from the end of `/backup/x/shop`.
fn can_precede_path(before: &str) -> bool {
    let word = before.rsplit([' ', '\t', '\n', '"', '\'', '=', ':', ';', ',', '(', '!']).next();
    matches!(word, Some("" | "-I" | "-L")) || before.ends_with("://")
}

/// Tells `/x/shop` from the start of `/x/shop2` and of `/x/shop copy`.
fn can_follow_folder(after: &str) -> bool {
    after.is_empty()
        || after.starts_with(['/', '"', '\'', ':', ';', ',', ')', '\n', '\r'])
        || after.starts_with(" -") && !after.starts_with(" - ")
}

fn in_url(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}
