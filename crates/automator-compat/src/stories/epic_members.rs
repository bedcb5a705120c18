//! Which stories an epic has, by a run's range, the board or the epics documents.

use automator_text::Diagnostic;
use automator_truth::bmad::Row;

use super::epics;
use super::name::{is_in, place};
use super::sprint::{id_of, of_epic, rows_in};
use crate::args::Args;
use crate::call::Call;
use crate::files::read_state;
use crate::json::{Json, object};
use crate::reply::{Answer, Reply, ok};

/// The epic's stories in the range of `--state-file`, if that exists.
fn in_range(call: &Call, args: Args, epic: &str) -> Result<Option<Vec<String>>, Diagnostic> {
    let file = args.value("--state-file").map(|file| call.path(file)).filter(|it| it.is_file());
    let range = file.map(|file| read_state(&file)).transpose()?.map(|it| it.story_range());
    Ok(range.map(|ids| ids.into_iter().filter(|id| is_in(epic, id)).collect()))
}

pub(crate) fn list(call: &Call, args: Args) -> Answer {
    let epic = args.at(0).ok_or_else(|| Reply::error("epic_number_required"))?;
    let (mut stories, mut source) = (in_range(call, args, epic)?.unwrap_or_default(), "state_file");
    if stories.is_empty() {
        (stories, source) = (of_epic(call, epic).0, "sprint_status");
    }
    if stories.is_empty() {
        (stories, source) = (epics::ids_in(call, epic)?, "epic_file");
    }
    let count = stories.len();
    if count == 0 {
        let none = object! {"ok": false, "epic": epic, "error": "no_stories_found", "count": count};
        return Ok(none.into());
    }
    ok! {"epic": epic, "stories": stories, "count": count, "source": source}
}

pub(crate) fn is_last(call: &Call, args: Args) -> Answer {
    let given = args.at(0).zip(args.at(1));
    let (epic, story) = given.ok_or_else(|| Reply::error("epic_number and story_id required"))?;
    let number = epic.parse::<u64>().map_or_else(|_| Json::from(epic), Json::from);
    let answer = object! {"ok": true, "isLastStory": false, "epic": number, "storyId": story};
    if !is_in(epic, story) {
        return Ok(answer.with("reason", "story_not_in_epic").into());
    }
    let placed = |row: Row| (id_of(&row).and_then(|id| place(&id)), row.key);
    let (stories, source): (Vec<_>, _) = match in_range(call, args, epic)? {
        Some(ids) => (ids.into_iter().map(|id| (place(&id), id)).collect(), "state_file"),
        None => (rows_in(call, epic).into_iter().map(placed).collect(), "sprint_status"),
    };
    let Some((last_place, last)) = stories.iter().max() else {
        return Ok(answer.with("reason", "could_not_determine").with("source", "fallback").into());
    };
    let answer = answer.with("isLastStory", *last_place == place(story)).with("lastInEpic", last);
    Ok(answer.with("epicStoryCount", stories.len()).with("source", source).into())
}
