//! The notes that people leave in a definition for `flow update`.

use std::collections::BTreeSet;

use automator_text::lines;
use automator_text::markdown::Document;
use camino::Utf8PathBuf;
use serde::Serialize;

use super::{Contents, File};

/// A wish for a change: `<!-- > minor -->` or `<!-- >> major -->`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// The file, within the definition's folder.
    pub path: Utf8PathBuf,
    /// The line on which it starts.
    pub line: usize,
    /// Whether it asks for a larger change.
    pub major: bool,
    /// Its words.
    pub text: String,
}

impl Contents {
    /// The notes in all files.
    pub fn notes(&self) -> Vec<Note> {
        self.files.iter().flat_map(notes).collect()
    }
}

fn notes(file: &File) -> Vec<Note> {
    // With the comments' marks blanked, the only lines still hidden are fenced examples.
    let unmarked = file.text.replace("<!--", "note");
    let unfenced: BTreeSet<_> =
        Document::parse(&unmarked).lines().iter().map(|l| l.start).collect();
    let mut notes = Vec::new();
    for (number, line) in (1..).zip(lines(&file.text)).filter(|(_, l)| unfenced.contains(&l.start))
    {
        for (at, mark) in line.text.match_indices("<!--") {
            let rest = file.text[line.start + at + mark.len()..].trim_start();
            let Some((words, _)) = rest.strip_prefix('>').and_then(|r| r.split_once("-->")) else {
                continue;
            };
            let text = automator_text::one_line(words.trim_start_matches('>'));
            notes.push(Note {
                path: file.path.clone(),
                line: number,
                major: words.starts_with('>'),
                text,
            });
        }
    }
    notes
}
