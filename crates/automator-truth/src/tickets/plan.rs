//! A ticket's plan, which holds its status. An edit is the one that BMAD's own `mark` would make.

use automator_text::markdown::frontmatter;
use automator_text::{Diagnostic, Text, lines};
use camino::{Utf8Path, Utf8PathBuf};
use unicode_normalization::UnicodeNormalization;

use super::Fields;
use super::fields::quoted;
use crate::bmad::disk;

const MAX_SLUG: usize = 60;

/// What a plan's frontmatter says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TicketPlan {
    /// The file.
    pub path: Utf8PathBuf,
    /// Its status, as written.
    pub written: Option<String>,
    /// Why it is blocked, if it has a `blocked_at` or a `blocked_reason`. That may be no words.
    pub blocked: Option<String>,
}

impl TicketPlan {
    pub(super) fn of(path: &Utf8Path, fields: &Fields) -> Self {
        let blocked =
            fields.text("blocked_reason").or(fields.text("blocked_at").map(|_| String::new()));
        Self { path: path.to_owned(), written: fields.text("status"), blocked }
    }

    /// Sets the status, and takes out the lines that say why it was blocked.
    pub fn set_status(root: &Utf8Path, path: &Utf8Path, status: &str) -> Result<(), Diagnostic> {
        let change = |text: &mut Text| {
            set_line(text, "status", Some(status));
            ["blocked_at", "blocked_reason"].iter().for_each(|key| set_line(text, key, None));
            Ok(())
        };
        disk::edit(root, path, change, |text| {
            Fields::parse(text).text("status").as_deref() == Some(status)
        })
    }

    /// Sets the commit since which a review takes all changes for this ticket's.
    pub fn set_baseline(root: &Utf8Path, path: &Utf8Path, commit: &str) -> Result<(), Diagnostic> {
        const KEY: &str = "baseline_revision";
        let change = |text: &mut Text| {
            set_line(text, KEY, Some(&quoted(commit)));
            Ok(())
        };
        disk::edit(root, path, change, |text| {
            Fields::parse(text).text(KEY).as_deref() == Some(commit)
        })
    }
}

/// Replaces or removes each unindented line of a key. A new one goes at the frontmatter's end.
pub(super) fn set_line(text: &mut Text, key: &str, value: Option<&str>) {
    let Some(found) = frontmatter(text.as_str()) else { return };
    let (start, end) = (found.yaml.start, found.yaml.end);
    let own = lines(&text.as_str()[found.yaml])
        .filter(|line| line.text.split_once(':').is_some_and(|(name, _)| name.trim_end() == key));
    let mut places: Vec<_> = own.map(|line| start + line.start..start + line.next).collect();
    if places.is_empty() {
        places.push(end..end);
    }
    let line = value.map(|value| format!("{key}: {value}\n")).unwrap_or_default();
    places.into_iter().rev().for_each(|place| text.replace(place, &line));
}

/// The part of a new plan's name that comes from a title.
pub(super) fn slug(title: &str) -> String {
    let ascii: String = title.nfkd().filter(char::is_ascii).collect();
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    slug.truncate(MAX_SLUG);
    if slug.is_empty() { "untitled".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}
