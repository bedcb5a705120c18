use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::id::epic_id;
use super::story_file::Header;
use super::{Config, disk};

/// An epic's retrospective. The skill writes it early as a skeleton, so it proves little.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retrospective {
    /// The verdict in its frontmatter. Releases before 6.11 give none.
    pub verdict: Option<Verdict>,
}

/// What a retrospective made of its epic. The board says `done` for each of these.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// `accepted`.
    Accepted,
    /// `accepted-with-open-items`.
    AcceptedWithOpenItems,
    /// `rejected`.
    Rejected,
    /// Any other word.
    Other(String),
}

impl Retrospective {
    /// The retrospective files of one epic, in the order of the dates in their names.
    pub fn files(
        root: &Utf8Path,
        config: &Config,
        epic: &str,
    ) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let mut files = disk::list(root, &config.classic.implementation)?;
        files.retain(|file| {
            let stem = disk::lower_stem(file).unwrap_or_default();
            let named = stem.rsplit_once("-retro").filter(|(name, _)| name.starts_with("epic-"));
            named.is_some_and(|(name, _)| epic_id(name).eq_ignore_ascii_case(epic))
        });
        Ok(files)
    }

    /// Reads one.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        let text = disk::read(root, path)?;
        let word = Header::of(text.as_str()).scalar("verdict").map_err(|it| it.in_file(path))?;
        let verdict =
            word.map(|word| match word.to_lowercase().replace([' ', '_'], "-").as_str() {
                "accepted" => Verdict::Accepted,
                "accepted-with-open-items" => Verdict::AcceptedWithOpenItems,
                "rejected" => Verdict::Rejected,
                _ => Verdict::Other(word),
            });
        Ok(Self { verdict })
    }
}
