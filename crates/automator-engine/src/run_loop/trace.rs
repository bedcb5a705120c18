//! Says why the run does what it does, for whoever has turned tracing on.

use automator_core::{Event, ItemId, ItemState, Phase, Run};
use automator_text::{one_line, shortened};

use crate::words::listed;

const LONGEST_CAUSE: usize = 200;

/// `run` is the state from which `event` was decided.
pub(super) fn decision(run: &Run, event: &Event) {
    let Some(state) = event.item().and_then(|item| run.item(item)) else { return };
    let id = &state.item.id;
    match event {
        Event::ItemStarted { .. } => {
            tracing::info!("{id} starts, since {}", why_it_may_start(run, state))
        }
        Event::AttemptStarted { step, number, .. } => match cause(state) {
            Some(cause) => tracing::info!("{id} gets attempt {number} at {step}, since {cause}"),
            None => {
                tracing::info!("{id} goes on with {step}; its steps left are {}", steps_left(state))
            }
        },
        Event::RepairPlanned { step, .. } => {
            tracing::info!(
                "{id} gets a fix before {step}, since {}",
                cause(state).unwrap_or_default()
            );
        }
        _ => {}
    }
}

pub(super) fn waiting_items(run: &Run) {
    for state in run.items().filter(|state| state.phase == Phase::Waiting) {
        tracing::debug!("{} waits for {}", state.item.id, what_it_waits_for(run, state));
    }
}

fn why_it_may_start(run: &Run, state: &ItemState) -> String {
    match (unsettled_needs(run, state), &state.item.after[..]) {
        (_, []) => "a lane is free and it needs no other item".to_owned(),
        (open, all) if open.is_empty() => {
            let all: Vec<_> = all.iter().map(ItemId::as_str).collect();
            format!("a lane is free and nothing is left of {}", listed(&all))
        }
        (open, _) => format!("the code of {} has passed the checks", listed(&open)),
    }
}

fn what_it_waits_for(run: &Run, state: &ItemState) -> String {
    let needs = unsettled_needs(run, state);
    if needs.is_empty() { "a lane".to_owned() } else { listed(&needs) }
}

fn unsettled_needs(run: &Run, state: &ItemState) -> Vec<String> {
    let named = |id: &ItemId| match state.item.assumed.contains(id) {
        true => format!("{id} (assumed)"),
        false => id.to_string(),
    };
    run.unmet_needs(state).map(named).collect()
}

fn steps_left(state: &ItemState) -> String {
    listed(&state.remaining().map(|step| step.name.as_str()).collect::<Vec<_>>())
}

fn cause(state: &ItemState) -> Option<String> {
    let feedback = state.current()?.feedback.as_deref()?;
    Some(shortened(&one_line(feedback), LONGEST_CAUSE))
}
