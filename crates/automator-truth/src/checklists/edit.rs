//! Compares copies of a list box by box, and changes single boxes.

use std::ops::Range;

use automator_text::{Text, lines};

use super::{BoxRole, BoxState, Checklist, Group, TaskBox};

/// Replacements that do not overlap.
type Edits = Vec<(Range<usize>, String)>;

impl Checklist {
    /// The text with some boxes of one group in another state. `change` gives a box's new state
    /// and how many bytes of its label stay, or `None` to leave it alone.
    pub fn with_boxes(
        &self,
        id: &str,
        change: impl Fn(&TaskBox) -> Option<(BoxState, usize)>,
    ) -> Text {
        let mut edits = Edits::new();
        for task in self.group(id).into_iter().flat_map(|group| &group.boxes) {
            let Some((state, kept)) = change(task) else { continue };
            if state != task.state {
                let mark = match state {
                    BoxState::Open => "[ ]",
                    BoxState::Unconfirmed => "[~]",
                    BoxState::Ticked => "[x]",
                };
                edits.push((task.mark.clone(), mark.to_owned()));
            }
            let label = self.label_range(task);
            edits.push((label.start + kept.min(label.len())..label.end, String::new()));
        }
        self.edited(edits)
    }

    /// The text with each open task of one group marked as deferred for this reason.
    pub fn with_open_tasks_deferred(&self, id: &str, reason: &str) -> Text {
        let tasks = self.group(id).into_iter().flat_map(Group::tasks);
        let open = tasks.filter(|task| task.is_left() && task.state == BoxState::Open);
        let ends = open.map(|task| self.label_range(task).end);
        self.edited(ends.map(|end| (end..end, format!(" (deferred: {reason})"))).collect())
    }

    /// Whether this copy has every box of `earlier` in its own words, and claims nothing new
    /// outside the group `id`. Notes and new open boxes may have been added anywhere.
    pub fn keeps_all_but_the_marks_of(&self, id: &str, earlier: &Self) -> bool {
        let is_kept = |old: &Group| {
            // Kiro's heading is the label of a box, and may gain a note like any other.
            let new = self.group(&old.id).filter(|new| new.heading.starts_with(&old.heading));
            let Some(new) = new else { return false };
            old.boxes.iter().zip(pairs(&old.boxes, &new.boxes)).all(|(was, now)| {
                now.map(|at| &new.boxes[at]).is_some_and(|now| {
                    let is_as_needed =
                        (now.role == BoxRole::Optional) == (was.role == BoxRole::Optional);
                    let is_untouched = now.state == was.state && now.label == was.label;
                    is_as_needed && extends(now, was) && (old.id == id || is_untouched)
                })
            })
        };
        let claims = |list: &Self| {
            let boxes = list.groups.iter().filter(|it| it.id != id).flat_map(|it| &it.boxes);
            boxes.filter(|it| it.state == BoxState::Ticked || it.is_deferred()).count()
        };
        self.doubt.is_none()
            && earlier.groups.iter().all(is_kept)
            && claims(self) == claims(earlier)
    }

    /// This text with what became of the boxes between `base` and `later`: their marks, the notes
    /// at their ends, and new ones. No box is removed or reworded. `only` limits it to one group.
    pub fn with_changes(&self, base: &Self, later: &Self, only: Option<&str>) -> Text {
        let mut edits = Edits::new();
        for group in later.groups.iter().filter(|it| only.is_none_or(|id| it.id == id)) {
            let old = base.group(&group.id).map_or(&[][..], |it| &it.boxes);
            let mut origins = vec![None; group.boxes.len()];
            for (was, now) in old.iter().zip(pairs(old, &group.boxes)) {
                now.into_iter().for_each(|now| origins[now] = Some(was));
            }
            let is_changed = |(now, was): (&TaskBox, &Option<&TaskBox>)| {
                was.is_none_or(|was| (was.state, &was.label) != (now.state, &now.label))
            };
            if !group.boxes.iter().zip(&origins).any(is_changed) {
                continue;
            }
            let Some(target) = self.group(&group.id) else {
                edits.push(self.inserted(self.text.as_str().len(), &later.whole(group)));
                continue;
            };
            let as_they_were: Vec<TaskBox> = group
                .boxes
                .iter()
                .zip(&origins)
                .map(|(now, was)| was.unwrap_or(now).clone())
                .collect();
            let places = pairs(&as_they_were, &target.boxes);
            for ((now, was), place) in group.boxes.iter().zip(&origins).zip(places) {
                match place.map(|at| &target.boxes[at]) {
                    _ if !is_changed((now, was)) => {}
                    // With no base to go by, a tick here may be the newer one.
                    Some(here) if was.is_none() && here.state == BoxState::Ticked => {}
                    Some(here) => edits.extend(self.carried(here, later, now)),
                    None if is_struck(now) => {}
                    None => edits.push(self.inserted(self.end_of(target), later.line_of(now))),
                }
            }
        }
        self.edited(edits)
    }

    /// Gives the box `here` the mark and the closing note that its twin has in `later`.
    fn carried(&self, here: &TaskBox, later: &Self, twin: &TaskBox) -> Edits {
        if is_struck(twin) && !is_struck(here) {
            return Edits::new();
        }
        let known = if extends(twin, here) { here.words() } else { twin.words() };
        let label = self.label_range(here);
        vec![
            (here.mark.clone(), later.text.as_str()[twin.mark.clone()].to_owned()),
            (label.start + here.words().len()..label.end, twin.label[known.len()..].to_owned()),
        ]
    }

    fn line_of(&self, task: &TaskBox) -> &str {
        self.text.as_str()[task.line.clone()].trim_end()
    }

    fn label_range(&self, task: &TaskBox) -> Range<usize> {
        let end = (task.line.start + self.line_of(task).len()).max(task.mark.end);
        end - task.label.len()..end
    }

    /// A group's text, to add to a copy that lacks the group.
    fn whole(&self, group: &Group) -> String {
        let lines: Vec<&str> = match group.is_loose() {
            true => group.boxes.iter().map(|task| self.line_of(task)).collect(),
            false => self.text.as_str()[group.section.clone()].trim_end().lines().collect(),
        };
        format!("\n{}", lines.join("\n"))
    }

    /// The offset after a group's last box and the indented lines that belong to it.
    fn end_of(&self, group: &Group) -> usize {
        let start = group.boxes.last().map_or(group.section.end, |last| last.line.end);
        let details = lines(&self.text.as_str()[start..])
            .take_while(|line| line.text.starts_with([' ', '\t']) && !line.text.contains("] "));
        start + details.last().map_or(0, |line| line.next)
    }

    fn inserted(&self, at: usize, lines: &str) -> (Range<usize>, String) {
        let is_mid_line = at > 0 && !self.text.as_str()[..at].ends_with('\n');
        (at..at, if is_mid_line { format!("\n{lines}") } else { format!("{lines}\n") })
    }

    fn edited(&self, mut edits: Edits) -> Text {
        let mut text = self.text.clone();
        edits.retain(|(range, with)| self.text.as_str()[range.clone()] != *with);
        // At the end of a file without a last line end, a note goes before a new line.
        edits.sort_by_key(|(range, with)| (range.start, with.starts_with('\n')));
        for (range, with) in edits.into_iter().rev() {
            text.replace(range, &with);
        }
        text
    }
}

/// Striking a box through drops its work, whatever its mark says.
fn is_struck(task: &TaskBox) -> bool {
    ["~~", "<s>", "<del>"].iter().any(|mark| task.label.contains(mark))
}

/// Whether a box still has all its earlier words, with or without more after them.
fn extends(now: &TaskBox, was: &TaskBox) -> bool {
    now.label.starts_with(was.words())
}

/// For each of the `old` boxes, the place of the `new` one that stands for it. Several boxes may
/// say the same, so each stands for only one.
fn pairs(old: &[TaskBox], new: &[TaskBox]) -> Vec<Option<usize>> {
    let tests: [fn(&TaskBox, &TaskBox) -> bool; 3] = [
        |now, was| now.words() == was.words(),
        extends,
        |now, was| was.number().is_some() && now.number() == was.number(),
    ];
    let (mut places, mut free) = (vec![None; old.len()], Vec::from_iter(0..new.len()));
    for is_same in tests {
        for (was, place) in old.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
            *place = free.iter().position(|at| is_same(&new[*at], was)).map(|at| free.remove(at));
        }
    }
    places
}
