//! What the board says of a story or an epic.

use std::collections::HashMap;

use automator_text::{Diagnostic, yaml};
use automator_truth::bmad::{Board, Config, Row, Status, StoryId};
use camino::Utf8Path;

use super::name::{Name, is_in};
use crate::args::Args;
use crate::call::Call;
use crate::files::{read_state, read_text};
use crate::json::{Json, object};
use crate::reply::{Answer, Reply, ok, words};

const USAGE: &str = "Usage: orchestrator-helper sprint-status exists | get KEY | check-epic EPIC";

pub(crate) struct Sprint {
    text: String,
    board: Board,
    /// The first row of each id that is not retired, or else the first, by the [`folded`] id.
    by_prefix: HashMap<String, usize>,
}

pub(crate) fn is_done(status: &str) -> bool {
    Status::from_word(status) == Status::Done
}

impl Sprint {
    pub fn load(call: &Call) -> Result<Self, Diagnostic> {
        Self::read(&call.root.join(Config::load(&call.root)?.find_board(&call.root)?))
    }

    fn read(file: &Utf8Path) -> Result<Self, Diagnostic> {
        let text = read_text(file)?.as_str().to_owned();
        automator_text::merge_conflict(&text).map_or(Ok(()), |it| Err(it.in_file(file)))?;
        // The old helper needed neither the section's heading nor any story.
        let board = Board::parse(file, &text)
            .or_else(|_| Board::parse(file, &format!("development_status:\n{text}")))
            .unwrap_or_default();
        let mut rows: Vec<_> = board.stories().iter().enumerate().rev().collect();
        rows.sort_by_key(|(_, row)| row.status != Status::Retired);
        let by_prefix = rows.into_iter().filter_map(|(at, row)| Some((folded(&id_of(row)?), at)));
        Ok(Self { by_prefix: by_prefix.collect(), text, board })
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The key and the status of any row: by its key, or for a story by any spelling.
    pub fn get(&self, given: &str) -> Option<(String, String)> {
        let known =
            |status: &str| if status.is_empty() { "unknown" } else { status }.to_lowercase();
        if let Some(row) = self.story(given) {
            return Some((row.key.clone(), known(&row.written)));
        }
        let entries = yaml::scan(&self.text);
        let mut rows = entries.iter().flat_map(|entry| entry.children.iter().chain([entry]));
        let row = rows.find(|row| row.key == given && row.children.is_empty())?;
        Some((row.key.clone(), known(row.scalar(&self.text).unwrap_or_default().trim())))
    }

    fn story(&self, given: &str) -> Option<&Row> {
        let known = |id: &str| self.by_prefix.get(&folded(id));
        let by_prefix = || known(given).or_else(|| known(&Name::parse(given)?.id()));
        self.board.story(given).or_else(|| self.board.stories().get(*by_prefix()?))
    }

    pub fn status_of(sprint: Option<&Self>, given: &str) -> String {
        let Some(sprint) = sprint else { return "unknown".into() };
        sprint.get(given).map_or_else(|| "not_found".into(), |(_, status)| status)
    }
}

/// One spelling for an id and a prefix.
fn folded(id: &str) -> String {
    id.replace('.', "-").to_lowercase()
}

pub(super) fn id_of(row: &Row) -> Option<String> {
    row.id.as_ref().map(StoryId::to_string).or_else(|| Some(Name::parse(&row.key)?.id()))
}

pub(super) fn rows_in(call: &Call, epic: &str) -> Vec<Row> {
    let Ok(sprint) = Sprint::load(call) else { return Vec::new() };
    let rows = sprint.board.stories().iter();
    rows.filter(|row| id_of(row).is_some_and(|id| is_in(epic, &id))).cloned().collect()
}

/// The keys of an epic's stories, and how many are done.
pub(crate) fn of_epic(call: &Call, epic: &str) -> (Vec<String>, usize) {
    let rows = rows_in(call, epic);
    let done = rows.iter().filter(|row| row.status == Status::Done).count();
    (rows.into_iter().map(|row| row.key).collect(), done)
}

pub(crate) fn command(call: &Call, args: Args) -> Answer {
    let answer = match (args.at(0), args.at(1)) {
        (Some("exists"), _) => Config::load(&call.root)?.find_board(&call.root).is_ok().into(),
        (Some("get"), Some(given)) => match Sprint::load(call).map(|sprint| sprint.get(given)) {
            Ok(Some((key, status))) => {
                object! {"found": true, "story": key, "status": &status, "done": is_done(&status)}
            }
            Ok(None) => object! {"found": false, "story": given, "status": "not_found"},
            Err(cause) => object! {"found": false, "status": "unknown", "reason": words(&cause)},
        },
        (Some("check-epic"), Some(epic)) => {
            let (keys, done) = of_epic(call, epic);
            let (total, is_known) = (keys.len(), !keys.is_empty());
            let all =
                object! {"ok": is_known, "epic": epic, "allStoriesDone": is_known && done == total};
            if is_known {
                all.with("total", total)
                    .with("done", done)
                    .with("count", total)
                    .with("stories", keys)
            } else {
                all.with("reason", "no_stories_found").with("count", total)
            }
        }
        _ => return Err(Reply::complaint(USAGE)),
    };
    Ok(Json::into(answer))
}

pub(crate) fn compare(call: &Call, args: Args) -> Answer {
    let state_file = call.file(args.value("--state"), "state_not_found")?;
    let sprint = Sprint::read(&call.file(args.value("--sprint"), "sprint_not_found")?)?;
    let document = read_state(&state_file)?;
    let (range, current) = (document.story_range(), document.current_story());
    let checked: Vec<_> = range.iter().take_while(|id| Some(*id) != current.as_ref()).collect();
    let is_open = |id: &&String| sprint.story(id).is_none_or(|row| row.status != Status::Done);
    let incomplete: Vec<_> = checked.iter().copied().filter(is_open).collect();
    ok! {"incomplete": incomplete, "checked": checked}
}
