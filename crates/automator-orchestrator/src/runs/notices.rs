//! Tells the user's own channels of a question, a job for a person, a limit, a pause and the end.
//! Each notice goes from its own thread, so no receiver can hold the run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use automator_core::{Event, FindingKind, ItemId, Record};
use camino::Utf8PathBuf;
use jiff::SignedDuration;
use rustix::process::{Pid, Signal, kill_process_group};

use super::webhook::{self, PATIENCE, courier};
use crate::plan::context::Context;
use crate::project::host::Host;
use crate::record::describe::event_json;
use automator_engine::Control;

/// How long the end of a run waits for its last notices. They go on by themselves after that.
const LAST_WAIT: Duration = Duration::from_secs(3);
/// Nobody wants to be woken for a back-off.
const WORTH_TELLING: SignedDuration = SignedDuration::from_mins(5);

pub(super) struct Notices {
    command: Option<String>,
    /// A secret: it is never written or shown.
    url: Option<String>,
    host: Host,
    root: Utf8PathBuf,
    state_file: Utf8PathBuf,
    control: Control,
    /// The last fault was a usage limit, which is told however soon it lifts.
    is_limit: bool,
    /// The items whose jobs for a person have been told. Their files mostly repeat those.
    with_jobs: BTreeSet<ItemId>,
    /// Jobs in an item's files wait for the end of the attempt, whose agent may name them too.
    written_jobs: BTreeMap<ItemId, Record>,
    /// Paid use that is allowed may go on for every step of the night, and is told once.
    has_told_paid_use: bool,
    /// Nothing is sent on it: it closes when the last thread has dropped its sender.
    under_way: (Sender<()>, Receiver<()>),
}

impl Notices {
    pub fn new(context: &Context, control: Control) -> Self {
        let (notify, host) = (&context.policy.notify, context.project.host());
        Self {
            command: notify.command.clone(),
            url: notify.webhook_env.as_deref().and_then(|name| host.var(name)).map(str::to_owned),
            host: host.clone(),
            root: context.project.root().to_owned(),
            state_file: context.project.shown(&context.document),
            control,
            is_limit: false,
            with_jobs: BTreeSet::new(),
            written_jobs: BTreeMap::new(),
            has_told_paid_use: false,
            under_way: mpsc::channel(),
        }
    }

    pub fn consider(&mut self, record: &Record) {
        if let Event::AttemptEnded { item, .. } = &record.event
            && let Some(written) = self.written_jobs.remove(item)
            && self.with_jobs.insert(item.clone())
        {
            self.tell(&written);
        }
        let is_news = match &record.event {
            Event::AttemptEnded { outcome: automator_core::Outcome::Faulted { fault }, .. } => {
                self.is_limit = matches!(fault, automator_core::Fault::Timed { .. });
                false
            }
            Event::PaidUse { limit: None, .. } => {
                !std::mem::replace(&mut self.has_told_paid_use, true)
            }
            Event::PaidUse { .. } => {
                self.is_limit = true;
                false
            }
            Event::ModelHeld { .. } => true,
            Event::AgentHeld { until, .. } => {
                self.is_limit
                    || until.is_none_or(|until| until.duration_since(record.time) >= WORTH_TELLING)
            }
            Event::AgentSaid { item, said, .. } => {
                self.with_jobs.extend(said.for_a_person.first().map(|_| item.clone()));
                said.question.is_some() || !said.for_a_person.is_empty()
            }
            Event::FindingsLeft { item, findings } => {
                if findings.iter().any(|finding| finding.kind == FindingKind::ForAPerson) {
                    self.written_jobs.insert(item.clone(), record.clone());
                }
                false
            }
            event => matches!(event, Event::ItemSetAside { .. } | Event::RunEnded { .. }),
        };
        if is_news {
            self.tell(record);
        }
    }

    fn tell(&self, record: &Record) {
        let mut notice = event_json(record);
        (notice["project"], notice["state_file"]) =
            (self.root.file_name().into(), self.state_file.as_str().into());
        if let Some(script) = &self.command {
            let mut command = Command::new("/bin/sh");
            command
                .args(["-c", script])
                .current_dir(&self.root)
                .env_clear()
                .envs(&self.host.env)
                .process_group(0);
            let body = format!("{notice}\n");
            self.send("command", move |_| run(command, body));
        }
        if let Some(url) = self.url.clone() {
            let (host, body) = (self.host.clone(), webhook::body(&url, &notice));
            self.send("webhook", move |complain| {
                courier::send(&host, &url, &body, complain).map_err(|error| error.to_string())
            });
        }
    }

    fn send(
        &self,
        channel: &'static str,
        deliver: impl FnOnce(&dyn Fn(&str)) -> Result<(), String> + Send + 'static,
    ) {
        let (control, under_way) = (self.control.clone(), self.under_way.0.clone());
        thread::spawn(move || {
            let complain = |cause: &str| {
                control.remark(format!("a notice did not reach the {channel}: {cause}"));
            };
            if let Err(cause) = deliver(&complain) {
                complain(&cause);
            }
            drop(under_way);
        });
    }

    pub fn finish(self) {
        let (sender, all_done) = self.under_way;
        drop(sender);
        let _ = all_done.recv_timeout(LAST_WAIT);
    }
}

fn run(mut command: Command, body: String) -> Result<(), String> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| error.to_string())?;
    // A command need not read its notice, and may be slow to.
    child.stdin.take().map(|mut stdin| thread::spawn(move || stdin.write_all(body.as_bytes())));
    let (started, mut pause) = (Instant::now(), Duration::from_millis(2));
    while started.elapsed() < PATIENCE {
        match child.try_wait().map_err(|error| error.to_string())? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(format!("it ended with {status}")),
            None => thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(250));
    }
    // It is not yet reaped, so its id is still its own.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.wait();
    Err(format!("it took more than {} s", PATIENCE.as_secs()))
}
