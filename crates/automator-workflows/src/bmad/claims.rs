//! Keeps the boxes of story files and specs whole, and says what they leave undone.

use automator_text::Text;
use automator_truth::bmad::{BoxKind, Checklist, StoryFile};
use camino::{Utf8Path, Utf8PathBuf};

use crate::boxes::{Loss, losses, reworded_remark};
use crate::file_copy::FileCopy;
use crate::{End, FileSet, Result, others};

/// A story's own file before an attempt.
pub(crate) struct Earlier<'a> {
    path: &'a Utf8Path,
    bytes: &'a [u8],
}

impl<'a> Earlier<'a> {
    /// The first of `paths` that was there.
    pub fn among(paths: &'a [Utf8PathBuf], before: &'a FileSet) -> Option<Self> {
        paths.iter().find_map(|path| Some(Self { path, bytes: before.get(path)? }))
    }

    pub fn text(&self) -> String {
        Text::decode(self.bytes).as_str().to_owned()
    }

    /// Puts each task that vanished back as an open box, so that every later proof sees it.
    /// `now` is the story's file after the attempt.
    pub fn keep_boxes(&self, root: &Utf8Path, now: Option<&Utf8Path>, end: &End<'_>) -> Result<()> {
        let before = Checklist::parse(&self.text());
        let old: Vec<&str> = before.tasks().collect();
        if old.is_empty() {
            return Ok(());
        }
        let Some(path) = now else {
            automator_fs::write_atomic(&root.join(self.path), self.bytes)?;
            end.remark(format!("{} vanished with its tasks, and is back", self.path));
            return Ok(());
        };
        // The step's proof refuses a file that cannot be read.
        let Ok(copy) = FileCopy::read(root, path) else { return Ok(()) };
        let after = Checklist::parse(&copy.text());
        let mut new: Vec<&str> = after.tasks().collect();
        // A ticked box may leave the section, but an open one would no longer be counted.
        let moved = after.ticked.iter().map(String::as_str);
        new.extend(moved.filter(|it| old.contains(it) && !new.contains(it)).collect::<Vec<_>>());

        let (mut gone, mut reworded) = (Vec::new(), Vec::new());
        for (at, loss) in losses(&old, &new) {
            match loss {
                Loss::Gone => gone.push(old[at]),
                Loss::Reworded if after.reworded.iter().any(|it| it == old[at]) => continue,
                Loss::Reworded => reworded.push(old[at]),
            }
            loss.tell(path, old[at], end);
        }
        if !gone.is_empty() || !reworded.is_empty() {
            Checklist::put_back(root, path, &gone, &reworded)?;
        }
        Ok(())
    }
}

/// Puts back another story's file if it lost its status or a task, or gained a tick. A note or a
/// new task that is left there for that story stays.
pub(super) fn guard_other(
    root: &Utf8Path,
    path: &Utf8Path,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let Some(was) = before.get(path) else { return Ok(()) };
    let now = automator_fs::read_if_present(&root.join(path))?.unwrap_or_default();
    if now == was {
        return Ok(());
    }
    let [old, new] = [was, &now].map(|bytes| StoryFile::parse(Text::decode(bytes).as_str()));
    let Ok(old) = old else { return Ok(()) };
    let claims_the_same = new.is_ok_and(|new| {
        let open: Vec<_> = new.checklist.open().collect();
        !new.is_empty
            && new.written == old.written
            && new.checklist.ticked == old.checklist.ticked
            && old.checklist.open().all(|it| open.contains(&it))
    });
    if claims_the_same { Ok(()) } else { others::restore(root, path, Some(was), end) }
}

/// The boxes that keep a story from being done, as lines to add to a reason. Empty if none does.
pub(crate) fn work_left(path: &Utf8Path, checklist: &Checklist) -> String {
    let is_all_deferred = checklist.is_all_deferred();
    let open = checklist.open().filter(|it| match it.kind {
        BoxKind::Task => true,
        BoxKind::Deferred(_) => is_all_deferred,
        _ => false,
    });
    let boxes: String = open.map(|open| format!("\n- [ ] {}", open.label)).collect();
    match is_all_deferred {
        _ if boxes.is_empty() => boxes,
        true => format!("\nEvery task in {path} is deferred, so none is done:{boxes}"),
        false => format!("\nOpen under Tasks in {path}:{boxes}"),
    }
}

/// The boxes of a story that is done which may have been dropped.
pub(crate) fn remarks(checklist: &Checklist) -> Vec<String> {
    checklist.reworded.iter().map(|label| reworded_remark(label)).collect()
}
