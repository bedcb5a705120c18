//! The frontmatter of story files, specs and retrospectives.

use automator_text::markdown::frontmatter;
use automator_text::yaml::{self, Entry};
use automator_text::{Diagnostic, Text};

use super::status::{leading_words, styled_like};

/// A file's frontmatter, which may be absent or invalid.
pub(super) struct Header<'a> {
    text: &'a str,
    entries: Vec<Entry>,
}

impl<'a> Header<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut entries = yaml::scan_within(text, frontmatter(text).map_or(0..0, |it| it.yaml));
        entries.iter_mut().for_each(|entry| entry.key.make_ascii_lowercase());
        Self { text, entries }
    }

    pub fn entry(&self, key: &str) -> Result<Option<&Entry>, Diagnostic> {
        yaml::find(self.text, &self.entries, &[key])
    }

    pub fn scalar(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        let value = self.entry(key)?.and_then(|entry| entry.scalar(self.text));
        Ok(value.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()))
    }

    pub fn status(&self) -> Result<Option<String>, Diagnostic> {
        Ok(self.scalar("status")?.map(|value| value[leading_words(&value)].to_lowercase()))
    }

    /// Only a hash counts: not `NO_VCS`, and nothing that git could take for an option.
    pub fn commit(&self, key: &str) -> Result<Option<String>, Diagnostic> {
        Ok(self.scalar(key)?.filter(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }
}

pub(super) fn set_in_frontmatter(text: &mut Text, word: &str) -> Result<(), Diagnostic> {
    let content = text.as_str();
    let Some(found) = frontmatter(content) else {
        let value = styled_like("", word)?;
        text.replace(0..0, &format!("---\nstatus: {value}\n---\n"));
        return Ok(());
    };
    let entry = Header::of(content).entry("status")?.cloned();
    if let Some(block) = entry.as_ref().filter(|it| it.children.len() + it.items.len() > 0) {
        return Err(Diagnostic::new("`status` holds a list or further keys, which would be lost")
            .at(content, block.key_range.start)
            .with_hint("make it one word"));
    }
    let value = styled_like(entry.as_ref().map_or("", |entry| entry.raw(content)), word)?;
    let key = entry.map_or("status", |entry| content[entry.key_range].trim_matches(['"', '\'']));
    let key = key.to_owned();
    yaml::set_within(text, found.yaml, &[&key], &value)
}
