//! One list, as it was when it was read.

use automator_text::markdown::Document;
use automator_text::{Diagnostic, Text, check_readable};
use camino::{Utf8Path, Utf8PathBuf};

use super::{BoxRole, BoxState, Dialect, Group, grouping, kiro, order};
use crate::bmad::disk;

/// A file of boxes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checklist {
    /// The file.
    pub path: Utf8PathBuf,
    /// The rules by which it was read.
    pub dialect: Dialect,
    /// In the file's order.
    pub groups: Vec<Group>,
    /// What the user should know.
    pub warnings: Vec<Diagnostic>,
    /// Why boxes may have been missed, so that it must not be run.
    pub doubt: Option<Diagnostic>,
    /// All of it.
    pub text: Text,
}

impl Checklist {
    /// Reads the list at `path`.
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        Self::parse(path, disk::read(root, path)?)
    }

    /// Reads a text by the rules of the tool in whose place it lies. If those find no group and the
    /// file is no change of OpenSpec, it is not that tool's after all.
    pub fn parse(path: &Utf8Path, text: Text) -> Result<Self, Diagnostic> {
        let list = Self::parse_as(Dialect::of_place(path), path, text)?;
        match list.dialect {
            Dialect::SpecKit | Dialect::Kiro if list.groups.is_empty() => {
                Self::parse_as(Dialect::Plain, path, list.text)
            }
            _ => Ok(list),
        }
    }

    /// Reads another copy of this file by the same rules.
    pub fn parse_copy(&self, bytes: &[u8]) -> Result<Self, Diagnostic> {
        Self::parse_as(self.dialect, &self.path, Text::decode(bytes))
    }

    fn parse_as(dialect: Dialect, path: &Utf8Path, saved: Text) -> Result<Self, Diagnostic> {
        let in_file = |problem: Diagnostic| problem.in_file(path);
        check_readable(&saved).map_err(in_file)?;
        let text = saved.as_str();
        let document = Document::parse(text);
        document.merge_conflict().map(in_file).map_or(Ok(()), Err)?;
        let sorted = match dialect {
            Dialect::OpenSpec => grouping::openspec(text, &document),
            Dialect::SpecKit => grouping::spec_kit(text, &document),
            Dialect::Kiro => kiro::groups(text, &document),
            Dialect::Plain => grouping::plain(text, &document),
        };
        let mut warnings = Vec::from_iter(saved.undecoded());
        let mut uncounted = sorted.uncounted.iter().filter(|it| it.is_left());
        warnings.extend(uncounted.next().map(|first| {
            let count = 1 + uncounted.count();
            Diagnostic::new(format!("open boxes with no phase and no id are not run ({count})"))
                .at(text, first.line.start)
                .with_hint("move any that is a task into a phase")
        }));
        let mut groups = sorted.into_groups();
        warnings.extend(order::settle(dialect, text, &mut groups));
        warnings.extend(groups.iter().filter_map(|group| disagreement(text, group)));
        let doubt = document.stray_mark_over_boxes().filter(|_| dialect != Dialect::OpenSpec);
        Ok(Self {
            path: path.to_owned(),
            dialect,
            groups,
            warnings: warnings.into_iter().map(in_file).collect(),
            doubt: doubt.map(in_file),
            text: saved,
        })
    }

    /// The group with this id.
    pub fn group(&self, id: &str) -> Option<&Group> {
        self.groups.iter().find(|group| group.id == id)
    }

    /// The name of its change, feature or spec, or else of its file.
    pub fn name(&self) -> &str {
        let folder = self.path.parent().filter(|_| self.dialect != Dialect::Plain);
        folder.and_then(Utf8Path::file_name).or(self.path.file_stem()).unwrap_or_default()
    }
}

/// A top-level task whose own mark says the opposite of its children's.
fn disagreement(text: &str, group: &Group) -> Option<Diagnostic> {
    let parent = group.boxes.first().filter(|it| it.role == BoxRole::Parent)?;
    let (cause, hint) = match (parent.state == BoxState::Ticked, group.has_work()) {
        (true, true) => {
            ("is ticked and has open tasks, so it is run", "tick them if they are done")
        }
        (false, false) if group.open() == 0 => (
            "is open and has no open task, so it is not run",
            "tick it, or add a task for what is left",
        ),
        _ => return None,
    };
    Some(
        Diagnostic::new(format!("{} {cause}", group.id))
            .at(text, parent.line.start)
            .with_hint(hint),
    )
}
