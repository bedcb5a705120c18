//! Gives each job that the engine has promised a thread, once.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;

use automator_core::{ItemState, Job, Rules, Stop};

use crate::error::{Error, Result};
use crate::old_engine::{Errand, GoAhead};
use crate::plan::context::Context;
use crate::project::sessions::stop_attempt;
use crate::record::journal::RunState;
use crate::runs::control::Wake;

pub(super) struct Dispatcher {
    sender: Sender<Wake>,
    under_way: BTreeSet<Job>,
    /// The attempts that have been told to stop.
    stopped: BTreeSet<Job>,
}

impl Dispatcher {
    pub fn new(sender: Sender<Wake>) -> Self {
        Self { sender, under_way: BTreeSet::new(), stopped: BTreeSet::new() }
    }

    pub fn finished(&mut self, job: &Job) {
        self.under_way.remove(job);
    }

    pub fn dispatch(
        &mut self,
        run_state: &RunState,
        context: &Arc<Context>,
        rules: &Rules,
        go_ahead: &GoAhead,
    ) -> Result<()> {
        for job in run_state.run.outstanding() {
            let (Job::Open(item) | Job::Attempt(item, _) | Job::SetAside(item)) = &job else {
                continue;
            };
            let Some(state) = run_state.run.item(item) else { continue };
            if run_state.run.stopping() > Some(Stop::Pause) && self.stopped.insert(job.clone()) {
                stop(context, state)?;
            }
            if !self.under_way.insert(job.clone()) {
                continue;
            }
            let (allowance, adopts) =
                (run_state.run.allowance(state, rules), run_state.adopting.as_ref() == Some(item));
            let (context, sender, state, go_ahead) =
                (Arc::clone(context), self.sender.clone(), state.clone(), Arc::clone(go_ahead));
            let perform = move || {
                let events =
                    Errand::new(&context, &state, allowance, adopts, go_ahead).perform(&job);
                // First, since a flow's lock lives in it and the run may end with this answer.
                drop(context);
                drop(sender.send(Wake::Done(job, events)));
            };
            thread::Builder::new().spawn(perform).map_err(Error::failed)?;
        }
        Ok(())
    }
}

fn stop(context: &Context, state: &ItemState) -> Result<()> {
    let Some((attempt, current)) = state.running() else {
        return Ok(());
    };
    stop_attempt(&context.folder.attempt(
        attempt.id,
        state.item.id.as_str(),
        current.step.name.as_str(),
    ))
}
