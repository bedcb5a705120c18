//! Keeps a list's boxes true: after an attempt, across lanes, and as an item is proven or not.

use automator_text::Text;
use automator_truth::checklists::{BoxRole, BoxState, Checklist, Group, TaskBox};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::wanted::Wanted;
use crate::{Copies, End, Mark, Result};

/// A group's boxes when it opened, which the journal keeps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Opened(Vec<OpenedBox>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OpenedBox {
    words: String,
    state: BoxState,
    is_deferred: bool,
    is_left: bool,
}

impl Opened {
    pub fn of(group: &Group) -> Self {
        let opened = |task: &TaskBox| OpenedBox {
            words: task.words().to_owned(),
            state: task.state,
            is_deferred: task.is_deferred(),
            is_left: task.is_left(),
        };
        Self(group.boxes.iter().map(opened).collect())
    }

    /// The words of each box that was left to do.
    pub fn left(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|it| it.is_left).map(|it| it.words.as_str())
    }

    pub fn wanted(&self) -> Wanted {
        Wanted::by(self.left())
    }

    /// Whether a box of the group, as that is now, was not this turn's to do.
    pub fn was_settled(&self, group: &Group, task: &TaskBox) -> bool {
        self.twin(group, task).is_some_and(|it| it.state == BoxState::Ticked || it.is_deferred)
    }

    /// The tasks that an agent has yet to do. A `[~]` that was not there at the opening is the
    /// run's mark for a tick that awaits its checks.
    pub fn owed<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a TaskBox> {
        group
            .boxes
            .iter()
            .filter(move |task| task.is_left() && !self.is_newly_unconfirmed(group, task))
    }

    fn is_newly_unconfirmed(&self, group: &Group, task: &TaskBox) -> bool {
        task.state == BoxState::Unconfirmed
            && self.twin(group, task).is_none_or(|it| it.state != BoxState::Unconfirmed)
    }

    /// Boxes with the same words are told apart by their order.
    fn twin(&self, group: &Group, task: &TaskBox) -> Option<&OpenedBox> {
        let before = group.boxes.iter().take_while(|other| *other != task);
        let alike = before.filter(|other| other.words() == task.words()).count();
        self.0.iter().filter(|it| it.words == task.words()).nth(alike)
    }
}

/// Carries a lane's marks into a list that has changed since the lane got it. A copy that cannot be
/// read is left for the gate to name.
pub(super) fn join(path: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
    let joined = || {
        let landed = Checklist::parse(path, Text::decode(copies.landed)).ok()?;
        let (base, lane) =
            (landed.parse_copy(copies.base).ok()?, landed.parse_copy(copies.lane).ok()?);
        Some(landed.with_changes(&base, &lane, None).encode())
    };
    joined().unwrap_or_else(|| copies.landed.to_vec())
}

/// An agent may mark its own boxes, and add notes and open boxes. If it did more, only what it did
/// to its own boxes is kept.
pub(super) fn guard(root: &Utf8Path, before: &Checklist, id: &str, end: &End<'_>) -> Result<()> {
    let (path, file) = (&before.path, root.join(&before.path));
    let found = automator_fs::read_if_present(&file)?;
    let after = found.as_deref().and_then(|bytes| before.parse_copy(bytes).ok());
    let allowed = match &after {
        Some(after) if after.keeps_all_but_the_marks_of(id, before) => return Ok(()),
        Some(after) => before.with_changes(before, after, Some(id)),
        None => before.text.clone(),
    };
    let mut remark = format!(
        "{path} lost or changed boxes that were not this step's to change, and they are back"
    );
    if let Some(bytes) = found {
        let kept = end.folder.join("list.md");
        automator_fs::write_private(&kept, &bytes)?;
        remark += &format!("; the changed text is in {kept}");
    }
    automator_fs::write_atomic(&file, &allowed.encode())?;
    end.remark(remark);
    Ok(())
}

/// The list without the `[~]` marks that an agent wrote since `before`. It means "partly done" by
/// them, and later steps would take them for the run's own.
pub(super) fn without_half_ticks(list: &Checklist, before: &Group) -> Text {
    let Some(group) = list.group(&before.id) else { return list.text.clone() };
    let earlier = Opened::of(before);
    list.with_boxes(&group.id, |task| {
        let was_open = earlier.twin(group, task).is_none_or(|it| it.state == BoxState::Open);
        (was_open && task.state == BoxState::Unconfirmed)
            .then_some((BoxState::Open, task.label.len()))
    })
}

/// The list once a person has accepted a group of which agents did only a part: nobody has done
/// the rest. Where they neither ticked a box nor `wrote_code`, they found the whole group done.
pub(super) fn with_rest_deferred(
    list: &Checklist,
    id: &str,
    opened: &Opened,
    wrote_code: bool,
) -> Text {
    let is_begun = list.group(id).is_some_and(|group| {
        group.tasks().any(|task| {
            task.state == BoxState::Ticked && !opened.was_settled(group, task)
                || opened.is_newly_unconfirmed(group, task)
        })
    });
    match is_begun || wrote_code {
        true => list.with_open_tasks_deferred(id, "its group was accepted without it"),
        false => list.text.clone(),
    }
}

/// The list once a group has this mark. A tick that is not committed after all becomes `[~]`,
/// which every tool reads as open, and by which a later step knows that its work was proven.
pub(super) fn marked(list: &Checklist, id: &str, mark: Mark<'_>, opened: &Opened) -> Text {
    let Some(group) = list.group(id) else { return list.text.clone() };
    let has_deferred = group.tasks().any(TaskBox::is_deferred);
    list.with_boxes(id, |task| {
        let whole = task.label.len();
        match mark {
            Mark::Done => {
                let is_done = match task.role {
                    BoxRole::Task => !task.is_deferred(),
                    BoxRole::Parent => !has_deferred || task.state != BoxState::Open,
                    BoxRole::Optional => task.state == BoxState::Unconfirmed && !task.is_deferred(),
                };
                is_done.then_some((BoxState::Ticked, whole))
            }
            Mark::Redo(_) | Mark::Undone => {
                // A change is no reason to do again what a person did, or what was optional.
                let stays = mark != Mark::Undone && task.role == BoxRole::Optional;
                (!stays && !task.is_deferred()).then_some((BoxState::Open, whole))
            }
            _ if opened.was_settled(group, task) => None,
            Mark::Unproven => {
                (task.state == BoxState::Ticked).then_some((BoxState::Unconfirmed, whole))
            }
            // Git's rollback leaves a list that it ignores, or that holds the user's own edits.
            Mark::SetAside(_) => {
                let state = opened.twin(group, task).map_or(BoxState::Open, |it| it.state);
                Some((state, task.words().len()))
            }
            Mark::Restored | Mark::Skipped => None,
        }
    })
}
