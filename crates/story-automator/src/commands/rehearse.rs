//! `run --rehearse`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use automator_orchestrator::{
    Checkup, Control, Event, Host, Outcome, Preview, Record, Result, Stop, describe,
};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::app::App;
use crate::drive::stop_on_signals;
use crate::exit::Exit;

pub fn rehearse(app: &App, preview: &Preview) -> Result<Exit> {
    super::plan::show(app, preview);
    if preview.stories.is_empty() {
        return Ok(super::doctor::show(app, &Checkup::default()));
    }
    app.output.say("\nRehearsing in a throwaway copy, with a scripted agent. Nothing is spent.");
    let mut show_progress = |record: &Record| match &record.event {
        Event::ItemDone { item } => app.output.say(format!("{item} went through")),
        Event::AttemptEnded { outcome: Outcome::Unproven { .. }, .. } => {
            describe(record)
                .iter()
                .flat_map(|text| text.lines().next())
                .for_each(|line| app.output.say(line));
        }
        _ => {}
    };
    // A signal ends the rehearsal in order, so that its copy is removed.
    let is_cut_short = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register(signal, Arc::clone(&is_cut_short));
    }
    let mut on_start = |control: Control| {
        let _ = stop_on_signals(control.clone());
        if is_cut_short.load(Ordering::Relaxed) {
            control.stop(Stop::PauseNow, "the rehearsal was interrupted");
        }
    };
    let stand_in = automator_demo::stand_in(&Host::from_process()?);
    let checkup = preview.rehearse(&stand_in, &mut on_start, &mut show_progress)?;
    if is_cut_short.load(Ordering::Relaxed) {
        app.output.say("The rehearsal was interrupted, and its copy is removed.");
        return Ok(Exit::WorkLeft);
    }
    app.output.say("");
    Ok(super::doctor::show(app, &checkup))
}
