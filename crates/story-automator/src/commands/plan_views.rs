//! A plan as a graph, and as the prompts that it would send.

use std::collections::{BTreeMap, BTreeSet};

use automator_orchestrator::{PlannedItem, PlannedPrompt, Preview, one_line, shortened};

use crate::app::App;
use crate::format;
use crate::output::{BOLD, DIM};

/// A longer critical path is shown by its ends.
const LONGEST_PATH: usize = 12;

/// What an item waits for, with a question mark on what is only assumed.
pub fn needs(item: &PlannedItem) -> String {
    let mark = |need| if item.assumed.contains(need) { "?" } else { "" };
    let needs: Vec<_> =
        item.depends_on.iter().map(|need| format!("{need}{}", mark(need))).collect();
    needs.join(" ")
}

/// What becomes of the assumed dependencies, if there are any.
pub fn order(preview: &Preview) -> Option<String> {
    preview.stories.iter().find(|item| !item.assumed.is_empty())?;
    let when = match (preview.infers_order, preview.lanes) {
        (false, _) => {
            let (first, held) = (&preview.stories[0].item, preview.held_by_first.len());
            let held = format::count(held, "other", "others");
            return Some(format!(
                "A `?` marks an assumed dependency. The run keeps to those, so if {first} fails it holds {held}."
            ));
        }
        (true, 1) => "If an item that is set aside holds others",
        (true, _) => "As soon as that leaves a lane idle",
    };
    Some(format!(
        "A `?` marks an assumed dependency. {when}, one more launch (`infer`) asks an agent for the real order; --in-order turns that off."
    ))
}

/// The critical path and the gain from lanes; nothing where the items form one chain.
pub fn lanes(preview: &Preview) -> Vec<String> {
    let helps = preview.gains.iter().any(|gain| gain.speedup > 1.0);
    if preview.critical_path.len() == preview.stories.len() || !helps {
        let is_wasted = preview.lanes > 1
            && preview.stories.len() > 1
            && !preview.infers_order
            && !preview.outlook.as_asked.overlap;
        let note = "Each item waits for the one before it, so lanes gain little.";
        return is_wasted.then(|| note.to_owned()).into_iter().collect();
    }
    let mut path = preview.critical_path.clone();
    if path.len() > LONGEST_PATH {
        let between = LONGEST_PATH / 2..path.len() - LONGEST_PATH / 2;
        path.splice(between.clone(), [format!("({} more)", between.len())]);
    }
    let gains = preview.gains.iter().map(|gain| {
        let lanes = format::count(gain.lanes, "lane", "lanes");
        match gain.lanes {
            1 => format!("{} with {lanes}", gain.steps),
            _ => format!("{} with {} ({:.1}x)", gain.steps, gain.lanes, gain.speedup),
        }
    });
    vec![
        format!("Critical path: {}", path.join(" -> ")),
        format!("Steps in a row, by --max-parallel: {}.", gains.collect::<Vec<_>>().join(", ")),
    ]
}

/// A flowchart in which the critical path is thick.
pub fn mermaid(preview: &Preview) -> String {
    let places: BTreeMap<_, _> =
        preview.stories.iter().enumerate().map(|(at, story)| (&story.item, at)).collect();
    let critical: BTreeSet<_> =
        preview.critical_path.windows(2).map(|it| (&it[0], &it[1])).collect();
    let mut lines = vec!["flowchart LR".to_owned()];
    lines.extend(lanes(preview).iter().map(|line| format!("  %% {}", one_line(line))));
    for (at, story) in preview.stories.iter().enumerate() {
        let label = shortened(&one_line(&format!("{} {}", story.item, story.title)), 60);
        lines.push(format!("  s{at}[\"{}\"]", label.chars().map(escaped).collect::<String>()));
    }
    for (at, story) in preview.stories.iter().enumerate() {
        for (need, from) in story.depends_on.iter().filter_map(|it| Some((it, places.get(it)?))) {
            let arrow = if critical.contains(&(need, &story.item)) { "==>" } else { "-->" };
            lines.push(format!("  s{from} {arrow} s{at}"));
        }
    }
    lines.join("\n")
}

fn escaped(character: char) -> String {
    if character.is_ascii_punctuation() && !".,-".contains(character) {
        format!("#{};", u32::from(character))
    } else {
        character.to_string()
    }
}

pub fn prompts(app: &App, prompts: &[PlannedPrompt]) {
    for planned in prompts {
        app.output.styled(&[(BOLD, &format!("=== {} {}", planned.item, planned.step))]);
        for (name, value) in &planned.environment {
            app.output.styled(&[(DIM, &format!("{name}={}", shell_words::quote(value)))]);
        }
        for (path, text) in &planned.files {
            app.output.styled(&[(DIM, &format!("{path} holds: {}", text.trim_end()))]);
        }
        app.output.say(format!("$ {}\n\n{}", shell_words::join(&planned.command), planned.prompt));
    }
}
