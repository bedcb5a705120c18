//! An event as words and as JSON, the same for every display.

use automator_core::{
    Answer, Ending, Event, ItemFinding, ORDER, Outcome, Record, Said, Stop, Usage,
};
use automator_text::printable;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

/// What happened, for people; `None` for an event that only the engine cares about. It may have
/// several lines, and is safe to print on a terminal.
pub fn describe(record: &Record) -> Option<String> {
    let text = match &record.event {
        Event::RunStarted => "Run started".to_owned(),
        Event::RunResumed => "Run resumed".to_owned(),
        Event::AttemptStarted { item, step, number, worker: Some(worker), .. } => {
            let model =
                worker.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
            let attempt = if *number > 1 { format!(", attempt {number}") } else { String::new() };
            format!("{item} {step}: started with {}{model}{attempt}", worker.agent)
        }
        Event::AttemptEnded { item, step, outcome, usage, .. } => {
            format!("{item} {step}{}: {}", spend(usage), verdict(outcome))
        }
        Event::AgentSaid { item, step, said, .. } => each(&format!("{item} {step}"), told(said))?,
        Event::FindingsLeft { item, findings } => {
            let line = |finding: &ItemFinding| format!("{}: {finding}", finding.kind.words());
            each(item.as_str(), findings.iter().map(line).collect())?
        }
        // The end of its one attempt has said it all.
Event::StepSkipped { item, .. } if *item == ORDER => return None,
Event::StepSkipped { item, step, reason } => format!("{item} {step}: skipped: {reason}"),
        Event::AgentHeld { agent, until: Some(until), reason } => {
            format!("{agent} waits until {}: {reason}", clock(*until, record.time))
        }
        Event::AgentHeld { agent, until: None, reason } => format!("{agent} cannot work: {reason}"),
        Event::ModelHeld { agent, model, until, reason } => {
            let model = model.as_deref().unwrap_or("the default model");
            let until = until.map_or("a resume".to_owned(), |until| clock(until, record.time));
            format!("steps that need {model} of {agent} wait until {until}: {reason}")
        }
        Event::PaidUse { item, worker, limit } => {
            let rule = match limit {
                Some(_) => {
                    "that counts as a usage limit, unless the policy has `agents.allowPaidUse`"
                }
                None => "the policy allows that",
            };
            format!("{item}: {} was billed beyond its subscription; {rule}", worker.agent)
        }
        Event::ItemSetAside { item, reason, saved_ref: Some(name) } => {
            format!("{item} is set aside: {reason}\nIts work is saved as {name}")
        }
        Event::ItemSetAside { item, reason, .. } => {
            format!("{item} is set aside: {reason}")
        }
        Event::Decided { item, answer, note } => {
            let answer = match answer {
                Answer::Retry => "retry",
                Answer::Accept => "accept",
                _ => "skip",
            };
            format!(
                "{item}: decided to {answer}{}",
                note.as_ref().map(|note| format!(": {note}")).unwrap_or_default()
            )
        }
        Event::ItemSkipped { item, reason } => format!("{item} is skipped: {reason}"),
        Event::OrderAsked { .. } => {
            "Items wait only because of their place in the plan, so an agent is asked for the real order".to_owned()
        }
        Event::ItemParked { item, reason, .. } => {
            format!("{item} waits with its work saved, and goes on by itself: {reason}")
        }
        Event::ChangeAsked { item, note } => format!("{item}: a change is asked for: {note}"),
Event::ItemReopened { item } => format!("{item} is reopened"),
        Event::StopRequested { stop: Stop::Pause, .. } => {
            "Pausing once the running steps have ended".to_owned()
        }
        Event::StopRequested { .. } => "Stopping the agents now; their work stays".to_owned(),
        Event::RunEnded { ending: Ending::Complete, reason } => format!("Run complete: {reason}"),
        Event::RunEnded { ending: Ending::Aborted, reason } => format!("Run aborted: {reason}"),
        Event::RunEnded { reason, .. } => format!("Run paused: {reason}"),
        Event::Noted { item: Some(item), message } => format!("{item}: {message}"),
        Event::Noted { item: None, message } => message.clone(),
        _ => return None,
    };
    Some(printable(&text))
}

/// A line each, the most urgent first.
fn told(said: &Said) -> Vec<String> {
    let question = said.question.iter().map(|text| format!("question: {text}"));
    let jobs = said.for_a_person.iter().map(|text| format!("job for a person: {text}"));
    let assumed = said.assumed.iter().map(|text| format!("assumed: {text}"));
    question.chain(jobs).chain(assumed).chain(said.summary.clone()).collect()
}

fn each(subject: &str, lines: Vec<String>) -> Option<String> {
    let lines: Vec<_> = lines.iter().map(|line| format!("{subject}: {line}")).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn verdict(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Proven(proof) => proof
            .remarks
            .iter()
            .chain(proof.gate.iter().flat_map(|gate| &gate.noticed))
            .fold(proof.evidence.clone(), |text, remark| format!("{text}\n{remark}")),
        Outcome::Unproven { reason } => format!("not proven: {reason}"),
        Outcome::Blocked { reason } => format!("needs a person: {reason}"),
        Outcome::Faulted { fault } => format!("no attempt is charged: {}", fault.reason()),
        Outcome::Waiting { reason } => format!("no attempt is charged: {reason}"),
        Outcome::Interrupted { reason } => reason.clone(),
        _ => "cannot go on".to_owned(),
    }
}

fn spend(usage: &Usage) -> String {
    match (usage.cost_usd, usage.tokens()) {
        (Some(cost), _) => format!(" ({})", dollars(cost)),
        (None, Some(tokens)) => format!(" ({tokens} tokens)"),
        (None, None) => String::new(),
    }
}

/// An amount of money, with more digits where cents would show it as nothing.
pub fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.01 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}

/// A time in the user's zone, with its day unless that is the day of `now`.
pub(crate) fn clock(time: Timestamp, now: Timestamp) -> String {
    let [time, now] = [time, now].map(|instant| instant.to_zoned_datetime(TimeZone::system()));
    time.strftime(if time.date() == now.date() { "%H:%M:%S %Z" } else { "%F %H:%M %Z" }).to_string()
}

/// An event as `--json` and notices give it: `time`, `event`, `item`, `step`, `text`, and the
/// event's own fields without the engine's bookkeeping.
pub fn event_json(record: &Record) -> Value {
    let mut value = json!(record);
    if let Some(fields) = value.as_object_mut() {
        fields.remove("baseline");
        for (list, name) in [("steps", "name"), ("items", "id")] {
            fields
                .get_mut(list)
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .for_each(|entry| *entry = entry[name].take());
        }
        fields
            .get_mut("outcome")
            .and_then(Value::as_object_mut)
            .map(|outcome| outcome.remove("next"));
        for name in ["item", "step"] {
            fields.entry(name).or_insert(Value::Null);
        }
        fields.insert("text".to_owned(), describe(record).into());
    }
    value
}
