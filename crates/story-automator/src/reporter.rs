//! Shows a run as it goes: JSON events, plain lines in a pipe, and on a terminal a live line for
//! each attempt above a bar for the whole.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::time::Duration;

use anstyle::Style;
use automator_orchestrator::{
    Ending, Event, ItemId, Outcome, Record, Status, describe, event_json, one_line,
};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::format;
use crate::output::{BOLD, DIM, GREEN, Output, YELLOW};

/// An event's evidence can be long. The rest is in `status` and the logs.
const MOST_LINES: usize = 14;

pub struct Reporter<'a> {
    output: &'a Output,
    live: Option<Live>,
}

struct Live {
    bars: MultiProgress,
    total: ProgressBar,
    attempts: BTreeMap<ItemId, ProgressBar>,
    /// The items that the bar has still to count, with their titles.
    left: BTreeMap<String, String>,
}

impl<'a> Reporter<'a> {
    pub fn new(output: &'a Output, status: &Status) -> Self {
        let is_watched =
            !output.is_json && std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        Self { output, live: is_watched.then(|| Live::new(status)) }
    }

    pub fn show(&mut self, record: &Record) {
        if self.output.is_json {
            return self.output.json(&event_json(record));
        }
        let Some(live) = &mut self.live else { return print(self.output, record) };
        live.track(&record.event);
        if !matches!(record.event, Event::AttemptStarted { .. }) {
            // Not `suspend`, which panics once the terminal has gone.
            let _ = live.bars.clear();
            print(self.output, record);
            if !live.total.is_finished() {
                live.total.force_draw();
            }
        }
    }
}

fn print(output: &Output, record: &Record) {
    let Some(text) = describe(record) else { return };
    let style = match &record.event {
        Event::RunEnded { ending: Ending::Complete, .. } => GREEN.bold(),
        Event::AttemptEnded { outcome: Outcome::Proven(proof), .. } if proof.commits.is_some() => {
            GREEN
        }
        Event::AttemptEnded { outcome: Outcome::Proven(_), .. }
        | Event::Noted { .. }
        | Event::ChangeAsked { .. } => Style::new(),
        Event::RunEnded { .. } | Event::ItemSetAside { .. } => YELLOW.bold(),
        Event::AttemptEnded { .. }
        | Event::AgentHeld { .. }
        | Event::ModelHeld { .. }
        | Event::PaidUse { .. } => YELLOW,
        Event::AgentSaid { .. } | Event::FindingsLeft { .. } => Style::new(),
        Event::StopRequested { .. } => BOLD,
        _ => DIM,
    };
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > MOST_LINES {
        // The first line says what failed, and the last ones why.
        lines.splice(1..lines.len() + 2 - MOST_LINES, ["..."]);
    }
    let time = format::local(record.time, "%H:%M:%S ");
    output.styled(&[(DIM, &time), (style, &lines.join("\n           "))]);
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_spinner())
        .progress_chars("=> ")
}

impl Live {
    fn new(status: &Status) -> Self {
        let open =
            status.stories.iter().filter(|story| !story.is_done() && story.status != "skipped");
        let left: BTreeMap<_, _> =
            open.map(|story| (story.id.clone(), story.title.clone().unwrap_or_default())).collect();
        let bars = MultiProgress::new();
        let total = bars.add(
            ProgressBar::new(status.stories.len() as u64)
                .with_style(style("[{bar:24}] {pos}/{len} {wide_msg:.dim}")),
        );
        total.set_position((status.stories.len() - left.len()) as u64);
        total.set_message("Ctrl-C pauses; `story-automator attach` shows the agent");
        let mut live = Self { bars, total, attempts: BTreeMap::new(), left };
        for running in &status.running {
            live.begin(&running.item.as_str().into(), &running.step, running.agent.as_deref());
        }
        live
    }

    fn track(&mut self, event: &Event) {
        match event {
            Event::AttemptStarted { item, step, worker, .. } => {
                self.begin(item, step.as_str(), worker.as_ref().map(|worker| worker.agent.as_str()))
            }
            Event::AttemptEnded { item, .. } => {
                self.attempts.remove(item).iter().for_each(|bar| self.bars.remove(bar))
            }
            Event::ItemDone { item } | Event::ItemSkipped { item, .. } => {
                self.total.inc(self.left.remove(item.as_str()).into_iter().count() as u64)
            }
            Event::RunEnded { .. } => self.total.finish_and_clear(),
            _ => {}
        }
    }

    fn begin(&mut self, item: &ItemId, step: &str, agent: Option<&str>) {
        let title = self.left.get(item.as_str()).map_or("", String::as_str);
        let agent = agent.map(|agent| format!(" with {agent}")).unwrap_or_default();
        let bar = self.bars.insert_before(
            &self.total,
            ProgressBar::new_spinner()
                .with_style(style("{spinner} {elapsed_precise:.dim} {wide_msg}")),
        );
        bar.set_message(one_line(&format!("{item} {step}{agent}  {title}")));
        bar.enable_steady_tick(Duration::from_secs(1));
        self.attempts.insert(item.clone(), bar);
    }
}
