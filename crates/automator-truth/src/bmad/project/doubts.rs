//! Where a project's records disagree about its stories.

use std::collections::HashSet;

use automator_text::Diagnostic;

use super::headings::Headings;
use super::story::meaning;
use super::{Project, Story};
use crate::bmad::Status;

/// Up to so many warnings of one kind are given one by one.
const MAX_APART: usize = 2;
/// A joined warning names so many further stories.
const MAX_NAMED: usize = 12;

impl Project {
    /// What to know before these stories run. Alike warnings are joined.
    pub fn warnings_about(&self, stories: &[&Story]) -> Vec<Diagnostic> {
        let undescribed = joined(stories, |story| self.undescribed(story));
        [self.general_warnings.clone(), self.doubts(stories), undescribed].concat()
    }

    pub(super) fn doubts(&self, stories: &[&Story]) -> Vec<Diagnostic> {
        let mut live = stories.to_vec();
        live.retain(|story| story.status != Status::Retired);
        // A run closes the epics of its stories, and with them the stories that are done already.
        let epics: HashSet<&String> = live.iter().filter_map(|story| story.epic.as_ref()).collect();
        let is_near = |story: &&Story| story.epic.as_ref().is_some_and(|epic| epics.contains(epic));
        let near: Vec<&Story> = self.stories().iter().filter(is_near).collect();
        let headings = Headings::of(&self.epics);
        [
            joined(&live, |story| story.unreadable.clone()),
            joined(&live, |story| story.warnings.first().cloned()),
            joined(&live, |story| story.warnings.get(1).cloned()),
            joined(&live, reopened),
            joined(&live, ahead_of_board),
            joined(&near, behind_board),
            joined(&live, |story| self.begun_without_file(story)),
            joined(&live, with_stranger),
            joined(&live, with_second_file),
            joined(&live, |story| repeated_heading(story, &headings)),
            joined(&live, |story| self.without_id(story)),
            joined(&live, |story| self.with_shared_id(story)),
            self.closed_too_early(&live),
        ]
        .concat()
    }

    fn undescribed(&self, story: &Story) -> Option<Diagnostic> {
        let has_text = story.heading.is_some() || story.spec.is_some() || !story.files.is_empty();
        (story.status.is_runnable() && !has_text).then(|| {
            let cause = format!("story {} is not in the epics, and has no file", story.item);
            Diagnostic::new(cause).with_hint("describe it there, or an agent has little to go by")
        })
    }

    fn begun_without_file(&self, story: &Story) -> Option<Diagnostic> {
        let is_begun = matches!(story.status, Status::InProgress | Status::Review);
        (is_begun && story.files.is_empty() && story.spec.is_none()).then(|| {
            let Story { item, written, .. } = story;
            let cause =
                format!("story {item} is at `{written}` with no file, so it is planned anew");
            self.about_board(cause, "put its file back, or set it to `done` if it is finished")
        })
    }

    fn without_id(&self, story: &Story) -> Option<Diagnostic> {
        (story.id.is_none() && story.status.is_runnable()).then(|| {
            self.about_board(format!("`{}` has no story id", story.key), "it goes by its key")
        })
    }

    fn with_shared_id(&self, story: &Story) -> Option<Diagnostic> {
        let id = story.id.as_ref().filter(|id| id.as_str() != story.item)?;
        let cause = format!("`{}` shares the id {id} with another story", story.key);
        Some(self.about_board(cause, "it goes by its key"))
    }

    fn closed_too_early(&self, stories: &[&Story]) -> Vec<Diagnostic> {
        let unfinished = stories.iter().filter(|story| story.status.is_runnable());
        let unfinished: HashSet<&String> = unfinished.filter_map(|it| it.epic.as_ref()).collect();
        let done = self.board.epics().iter().filter(|row| row.status == Status::Done);
        let open = done.filter(|row| row.epic.as_ref().is_some_and(|it| unfinished.contains(it)));
        let warnings = open.map(|row| {
            let cause = format!("`{}` is marked done, but has unfinished stories", row.key);
            (row.key.as_str(), self.about_board(cause, "they still run unless you retire them"))
        });
        join(warnings.collect())
    }
}

fn is_reopened(story: &Story) -> bool {
    matches!(story.status, Status::Backlog | Status::ReadyForDev)
        && story.goes_by_spec()
        && meaning(story.spec_status.as_deref()) == Status::Done
}

fn reopened(story: &Story) -> Option<Diagnostic> {
    let (spec, Story { item, written, .. }) = (story.spec.as_ref()?, story);
    is_reopened(story).then(|| {
        let cause = format!(
            "story {item} is done here and `{written}` on the board, so it is planned anew"
        );
        Diagnostic::new(cause).in_file(spec).with_hint("if it is finished, set it to `done` there")
    })
}

fn ahead_of_board(story: &Story) -> Option<Diagnostic> {
    let ((path, word), Story { item, written, .. }) = (story.own_status()?, story);
    let own = meaning(Some(word));
    // The attended build skill ends with its spec at `done` and the board at `review`.
    let is_usual = story.goes_by_spec() && story.status == Status::Review;
    let is_ahead = story.status.is_runnable()
        && own.has_reached(Status::Review)
        && !story.status.has_reached(own);
    (is_ahead && !is_usual && !is_reopened(story)).then(|| {
        Diagnostic::new(format!("story {item} is `{word}` here and `{written}` on the board"))
            .in_file(path)
            .with_hint("the run goes by the board; correct that if it is behind")
    })
}

fn behind_board(story: &Story) -> Option<Diagnostic> {
    let (path, word) = story.own_status().filter(|_| story.status == Status::Done)?;
    (meaning(Some(word)).is_runnable() || ["draft", "blocked"].contains(&word)).then(|| {
        Diagnostic::new(format!("story {} is `{word}` here and done on the board", story.item))
            .in_file(path)
            .with_hint("it counts as done; correct whichever is wrong")
    })
}

fn with_stranger(story: &Story) -> Option<Diagnostic> {
    let path = story.strangers.first()?;
    let cause = format!("`{}` shares only its number with {path}, which is left alone", story.key);
    Some(Diagnostic::new(cause).with_hint("if that is its file, name it by the story's key"))
}

fn with_second_file(story: &Story) -> Option<Diagnostic> {
    let (first, others) = story.files.split_first().filter(|(_, others)| !others.is_empty())?;
    let others = others.iter().map(|file| file.as_str()).collect::<Vec<_>>().join(", ");
    let cause = format!("story {} also has the file {others}", story.item);
    Some(Diagnostic::new(cause).in_file(first).with_hint("keep one story file"))
}

fn repeated_heading(story: &Story, headings: &Headings) -> Option<Diagnostic> {
    let id = story.id.as_ref()?;
    let [first, second] = headings.repeats_of(id)?;
    let cause = format!(
        "story {id} on line {} already has a heading at {}:{}",
        second.line, first.file, first.line
    );
    Some(Diagnostic::new(cause).in_file(&second.file).with_hint("give each story its own id"))
}

/// The warnings of one kind that `doubt` has about these stories.
pub(in crate::bmad) fn joined(
    stories: &[&Story],
    doubt: impl Fn(&Story) -> Option<Diagnostic>,
) -> Vec<Diagnostic> {
    join(stories.iter().filter_map(|story| Some((story.item.as_str(), doubt(story)?))).collect())
}

/// Of many warnings, the first stands for all, and names the subjects of the others.
fn join(warnings: Vec<(&str, Diagnostic)>) -> Vec<Diagnostic> {
    if warnings.len() <= MAX_APART {
        return warnings.into_iter().map(|(_, warning)| warning).collect();
    }
    let (first, others) = (&warnings[0].1, &warnings[1..]);
    let names: Vec<&str> = others.iter().take(MAX_NAMED).map(|(name, _)| *name).collect();
    let more = match others.len() - names.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let joined = Diagnostic::new(format!("{first} (likewise {}{more})", names.join(", ")));
    vec![joined.with_hint(first.hint().unwrap_or("correct each"))]
}
