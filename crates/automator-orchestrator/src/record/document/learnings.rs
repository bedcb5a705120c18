//! What a finished run has to say for the next one. It is counted from the journal; no model writes it.

use std::collections::BTreeMap;

use automator_core::{Event, ORDER, Outcome, Phase, Record, Run};
use automator_state::timestamp;
use automator_text::{Text, one_line};
use camino::Utf8Path;
use jiff::Timestamp;

use crate::error::Result;
use crate::project::dir::ProjectDir;
use crate::record::describe::dollars;

/// Starts each lesson that the agents of later runs are told.
const ANSWER: &str = "The user's answer on ";
/// So many of the latest answers fit a prompt.
const MOST_ANSWERS: usize = 20;

/// The run in a line.
pub(crate) fn summary(run: &Run) -> String {
    let count = |phase: Phase| {
        run.items().filter(|state| !state.item.extra && state.phase == phase).count()
    };
    let skipped = Some(count(Phase::Skipped))
        .filter(|count| *count > 0)
        .map(|count| format!("{count} skipped"));
    let spent = run
        .spent()
        .cost_usd
        .map(dollars)
        .or(run.spent().tokens().map(|tokens| format!("{tokens} tokens")));
    [Some(format!("{} done", count(Phase::Done))), skipped, spent]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

pub(crate) fn lessons(run: &Run, history: &[Record]) -> Vec<String> {
    let (mut findings, mut asked) = (BTreeMap::new(), BTreeMap::new());
    let mut lessons = vec![format!("Result: {}.", summary(run))];
    let (mut failures, mut holds) = (BTreeMap::<_, u32>::new(), BTreeMap::<_, u32>::new());
    for record in history {
        match &record.event {
            Event::AttemptEnded { item, step, outcome: Outcome::Unproven { .. }, .. }
                if *item != ORDER =>
            {
                *failures.entry((step, item)).or_default() += 1
            }
            Event::AttemptEnded { item, outcome: Outcome::Proven(proof), .. } => {
                lessons.extend(
                    proof.remarks.iter().map(|remark| format!("{item}: {}", one_line(remark))),
                );
            }
            Event::AgentHeld { agent, .. } => *holds.entry(agent).or_default() += 1,
            Event::FindingsLeft { item, findings: left } => _ = findings.insert(item, left),
            Event::ItemSetAside { item, reason, .. } => {
                let reason = reason.lines().next().unwrap_or_default();
                asked.insert(item, reason);
                lessons.push(format!("{item} was set aside: {reason}"));
            }
            Event::Decided { item, answer: automator_core::Answer::Retry, note: Some(note) } => {
                let answer = |reason| format!("{ANSWER}{item} ({reason}): {}", one_line(note));
                lessons.extend(asked.remove(item).map(answer));
            }
            Event::ChangeAsked { item, note } => {
                lessons.push(format!(
                    "{ANSWER}{item} (a change after it had landed): {}",
                    one_line(note)
                ));
            }
            _ => {}
        }
    }
    for (item, left) in findings {
        lessons.extend(left.iter().map(|it| format!("{item}: {}: {it}", it.kind.words())));
    }
    let retried = failures
        .iter()
        .map(|((step, item), count)| format!("{item} {step} ({count})"))
        .collect::<Vec<_>>();
    if !retried.is_empty() {
        lessons.push(format!(
            "Failed attempts: {}. A story that needs several may be too large or unclear.",
            retried.join(", ")
        ));
    }
    lessons.extend(holds.iter().map(|(agent, count)| {
        format!("Waits for {agent}: {count}. A `--fallback` agent works through them.")
    }));
    lessons
}

/// Adds a run's entry to `learnings.md`, unless it is there.
pub(crate) fn add_learnings(
    project: &ProjectDir,
    file: &Utf8Path,
    began: Timestamp,
    name: &str,
    lessons: &[String],
) -> Result<()> {
    let mut text = automator_fs::read_if_present(file)?
        .map_or_else(|| Text::from("# Learnings\n"), |bytes| Text::decode(&bytes));
    let source = format!("From `{name}`.");
    if text.as_str().contains(&source) {
        return Ok(());
    }
    let (end, items) = (
        text.as_str().len(),
        lessons.iter().map(|lesson| format!("- {lesson}\n")).collect::<String>(),
    );
    text.replace(end..end, &format!("\n## Run: {}\n\n{source}\n\n{items}", timestamp(began)));
    project.write(file, &text.encode())
}

/// What the user answered in earlier runs, as `learnings.md` has it. They may edit that file.
pub(crate) fn earlier_answers(file: &Utf8Path) -> Vec<String> {
    let text = Text::decode(&automator_fs::read(file).unwrap_or_default());
    let lines =
        text.as_str().lines().filter_map(|line| line.strip_prefix("- ")?.strip_prefix(ANSWER));
    let mut answers: Vec<String> = lines.map(one_line).collect();
    answers.split_off(answers.len().saturating_sub(MOST_ANSWERS))
}
