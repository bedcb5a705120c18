//! The report as a row of blocks, which the terminal and markdown each dress in their own way.

use automator_orchestrator::{Condition, ItemReport, Report, StepReport, duration};
use jiff::tz::TimeZone;

use crate::attention::{self, Group};
use crate::figures::{self, Sections, cost, time};

/// More items than this that have not begun are counted, not listed.
const LONGEST_QUEUE: usize = 12;
/// More files than this of one item are counted, not listed.
const MOST_FILES: usize = 12;

/// How much is said of each finished item.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Full,
    /// Without its files and proofs.
    Brief,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Warning,
    Plain,
}

pub enum Block {
    Title(String),
    Verdict(Tone, &'static str, String),
    Heading(&'static str),
    /// Starts the part about one item.
    Item {
        tone: Tone,
        name: String,
        facts: Vec<String>,
    },
    Group(Group),
    /// A detail.
    Text(String),
    /// Someone else's words, line by line.
    Quote(String),
    List(Vec<String>),
    Commands(Vec<String>),
    Table {
        columns: &'static [Column],
        rows: Vec<Vec<String>>,
    },
}

#[derive(Clone, Copy)]
pub enum Column {
    Words(&'static str),
    Figure(&'static str),
    Command(&'static str),
}

impl Column {
    pub fn title(self) -> &'static str {
        let (Self::Words(title) | Self::Figure(title) | Self::Command(title)) = self;
        title
    }
}

pub fn outline(report: &Report, zone: &TimeZone, detail: Detail) -> Vec<Block> {
    let Sections { questions, done, skipped, retrospectives, left } = Sections::of(report);
    let needs = attention::needs(report).into_iter().map(Block::Group);
    let released = report.released.iter().map(|it| format!("{} {}", it.item, it.words()));
    let delays = report.delays.iter().map(|delay| {
        let from = figures::clock(delay.from, zone, "%H:%M");
        let length = duration(delay.until.duration_since(delay.from).as_secs());
        format!("{} for {length} from {from}: {}", delay.agent, delay.reason)
    });
    let next = (!report.next.is_empty()).then(|| Block::Commands(report.next.clone()));
    let sections: [(_, Vec<Block>); 10] = [
        ("Needs you", questions.into_iter().flat_map(undone).chain(needs).collect()),
        ("Worth a look", attention::looks(report).into_iter().map(Block::Group).collect()),
        ("Done", done.into_iter().flat_map(|item| finished(item, detail)).collect()),
        ("Skipped", skipped.into_iter().flat_map(undone).collect()),
        ("Retrospectives", retrospectives.into_iter().flat_map(retrospective).collect()),
        ("Left to do", queue(&left)),
        ("Released by the inferred order", list(released)),
        ("Time and cost by step", totals(&report.steps)),
        ("Waits for limits", list(delays)),
        ("Next", next.into_iter().collect()),
    ];
    let mut blocks = summary(report, zone);
    for (heading, content) in sections.into_iter().filter(|(_, content)| !content.is_empty()) {
        blocks.push(Block::Heading(heading));
        blocks.extend(content);
    }
    blocks
}

fn summary(report: &Report, zone: &TimeZone) -> Vec<Block> {
    let tone = match report.condition {
        Condition::Complete => Tone::Good,
        Condition::Running | Condition::Stopping => Tone::Plain,
        _ => Tone::Warning,
    };
    let period = figures::period(report, zone).zip(report.seconds());
    let spent = [
        report.usage.cost_usd.map(automator_orchestrator::dollars),
        figures::cost_gap(report),
        figures::tokens(&report.usage),
    ];
    let spent = spent.into_iter().flatten().reduce(|all, next| format!("{all}; {next}"));
    let facts = [
        period.map(|(period, seconds)| format!("Time: {}, {period}", duration(seconds))),
        report.has_journal.then(|| format!("Spent: {}", spent.unwrap_or("not reported".into()))),
        report.changes.map(|changes| format!("Lines: {}", figures::lines(changes))),
        report.forecast.as_ref().map(|forecast| format!("Forecast: {}", forecast.words())),
        Some(format!("Record: {}", report.state_file)),
    ];
    let mut blocks = vec![
        Block::Title(figures::title(report)),
        Block::Verdict(tone, report.condition.words(), figures::tally(report)),
    ];
    blocks.extend(figures::cautions(report, zone).into_iter().map(Block::Quote));
    blocks.extend(list(facts.into_iter().flatten()));
    blocks
}

fn list(entries: impl Iterator<Item = String>) -> Vec<Block> {
    let entries: Vec<String> = entries.collect();
    if entries.is_empty() { Vec::new() } else { vec![Block::List(entries)] }
}

fn head(tone: Tone, item: &ItemReport) -> Block {
    let size = item.changes.map(|changes| {
        let files = figures::count(changes.files as usize, "file", "files");
        format!("{} in {files}", figures::lines(changes))
    });
    let spent = automator_orchestrator::spend(&item.usage);
    let facts = [figures::commits(item), size, item.seconds.map(time), spent];
    let name = format!("{} {}", item.id, item.title);
    Block::Item { tone, name, facts: facts.into_iter().flatten().collect() }
}

fn finished(item: &ItemReport, detail: Detail) -> Vec<Block> {
    use Column::{Figure, Words};
    let row = |step: &StepReport| {
        let proof = step.proof.clone().unwrap_or_else(|| "not proven".to_owned());
        vec![figures::step_name(step), time(step.seconds), cost(&step.usage), proof]
    };
    let columns = &[Words("Step"), Figure("Time"), Figure("Cost"), Words("Proof")];
    let table = Block::Table { columns, rows: item.steps.iter().map(row).collect() };
    let mut blocks = vec![head(Tone::Good, item)];
    blocks.extend(list(item.summary.clone().into_iter()));
    if detail == Detail::Full {
        blocks.extend(files(item));
        blocks.extend((!item.steps.is_empty()).then_some(table));
    }
    blocks
}

fn files(item: &ItemReport) -> Option<Block> {
    let named = item.files.iter().take(MOST_FILES);
    let mut names: Vec<_> =
        named.map(|file| format!("{} +{} −{}", file.path, file.added, file.removed)).collect();
    if let more @ 1.. = item.files.len() - names.len() {
        names.push(format!("and {more} more"));
    }
    (!names.is_empty()).then(|| Block::Text(format!("Files: {}", names.join(", "))))
}

fn retrospective(item: &ItemReport) -> Vec<Block> {
    let (name, facts) = (item.title.clone(), vec![figures::verdict(item)]);
    let actions = attention::action_items(item).into_iter().map(|it| format!("To do: {it}"));
    let mut blocks = vec![Block::Item { tone: Tone::Plain, name, facts }];
    blocks.extend(list(item.summary.clone().into_iter().chain(actions)));
    blocks
}

fn undone(item: &ItemReport) -> Vec<Block> {
    let blocks = [
        Some(head(if item.is_open() { Tone::Warning } else { Tone::Plain }, item)),
        item.reason.clone().map(Block::Quote),
        item.summary.as_ref().map(|summary| Block::Text(format!("So far: {summary}"))),
        item.saved_ref.as_ref().map(|name| Block::Text(format!("Its work is saved as {name}"))),
        (!item.next.is_empty()).then(|| Block::Commands(item.next.clone())),
    ];
    blocks.into_iter().flatten().collect()
}

fn queue(items: &[&ItemReport]) -> Vec<Block> {
    use Column::{Command, Words};
    let (mut shown, waiting): (Vec<&ItemReport>, Vec<_>) =
        items.iter().partition(|item| item.step.is_some() || !item.steps.is_empty());
    shown.extend(waiting.iter().take(LONGEST_QUEUE));
    let row = |item: &&ItemReport| {
        let next = item.next.first().cloned().unwrap_or_default();
        vec![item.id.clone(), item.title.clone(), item.words(), next]
    };
    let columns = &[Words("Item"), Words("Title"), Words("Stands"), Command("Next")];
    let table = Block::Table { columns, rows: shown.iter().map(row).collect() };
    let more = Some(items.len() - shown.len()).filter(|more| *more > 0);
    let more = more.map(|more| Block::Text(format!("And {more} more that have not begun.")));
    (!items.is_empty()).then_some(table).into_iter().chain(more).collect()
}

fn totals(steps: &[StepReport]) -> Vec<Block> {
    use Column::{Figure, Words};
    let row = |step: &StepReport| {
        vec![step.step.clone(), step.attempts.to_string(), time(step.seconds), cost(&step.usage)]
    };
    let columns = &[Words("Step"), Figure("Attempts"), Figure("Time"), Figure("Cost")];
    let table = Block::Table { columns, rows: steps.iter().map(row).collect() };
    (!steps.is_empty()).then_some(table).into_iter().collect()
}
