//! An epic's own file.

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::breakdown::Row;
use super::folder::Page;
use super::{Fields, Status};

/// An epic that has a folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Epic {
    /// Its id, if the initiative lists it.
    pub id: Option<String>,
    /// The name of its folder.
    pub slug: String,
    /// Its title.
    pub title: String,
    /// Its own file.
    pub file: Utf8PathBuf,
    /// Where its retrospective goes.
    pub retrospective: Utf8PathBuf,
    pub(super) fields: Fields,
    pub(super) is_refined: bool,
}

impl Epic {
    pub(super) fn read(
        root: &Utf8Path,
        folder: &Utf8Path,
        row: Option<&Row>,
    ) -> Result<Self, Diagnostic> {
        let slug = folder.file_name().unwrap_or_default();
        let page = Page::read(root, &folder.join(format!("{slug}.md")))?;
        if page.fields.text("type").as_deref() != Some("epic") {
            let problem = Diagnostic::new("an epic's own file must have `type: epic`");
            return Err(problem.in_file(page.path).with_hint("add that to its frontmatter"));
        }
        page.refuse_block_list()?;
        let title = page.fields.text("title").or(row.and_then(|row| row.title.clone()));
        Ok(Self {
            id: row.map(|row| row.id.clone()),
            slug: slug.to_owned(),
            title: title.unwrap_or_else(|| slug.to_owned()),
            retrospective: folder.join(format!("{slug}-retrospective.md")),
            is_refined: page.fields.flag("refined").or(row.and_then(|row| row.refined))
                != Some(false),
            file: page.path,
            fields: page.fields,
        })
    }

    pub(super) fn status(&self) -> Status {
        Status::of(self.fields.text("status").as_deref())
    }
}
