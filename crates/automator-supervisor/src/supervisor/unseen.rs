//! Looks for the work that an agent's stream does not show, as that of its subagents.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use automator_agents::{Reader, Records};
use walkdir::WalkDir;

use crate::Launch;

/// Between looks at files.
const INTERVAL: Duration = Duration::from_secs(1);
/// Between looks that start a program, and the silence that is worth one.
const COSTLY_INTERVAL: Duration = Duration::from_secs(120);
const PATIENCE: Duration = Duration::from_secs(15);
/// A search of the tree holds up the watch, so it gives up in a huge one.
const MOST_FILES: usize = 200_000;

pub(super) struct Unseen<'a> {
    launch: &'a Launch,
    records: Option<Records>,
    /// From the agent's start.
    looked_at: Duration,
    counted_subagents: usize,
}

impl<'a> Unseen<'a> {
    pub fn new(launch: &'a Launch) -> Self {
        let records = Records::of(launch.dialect, &launch.env);
        Self { launch, records, looked_at: Duration::ZERO, counted_subagents: 0 }
    }

    /// Whether a look is worth its cost, after this much silence.
    pub fn is_due(&self, reader: &Reader, now: Duration, silence: Duration) -> bool {
        let waited = now.saturating_sub(self.looked_at);
        match &self.records {
            Some(records) if records.is_costly() => {
                self.has_uncounted(reader) || waited.min(silence) >= COSTLY_INTERVAL
            }
            Some(_) => waited >= INTERVAL,
            None => false,
        }
    }

    /// Gives the reader what the CLI's records say, and says whether that is a sign of life.
    pub fn look(&mut self, reader: &mut Reader, now: Duration) -> bool {
        (self.looked_at, self.counted_subagents) = (now, reader.finished_subagents());
        let (Some(records), Some(conversation)) = (&mut self.records, reader.conversation()) else {
            return false;
        };
        let recorded = records.look(conversation, |args| ask(self.launch, args));
        recorded.is_some_and(|recorded| reader.take_recorded(recorded))
    }

    /// For the final count. An agent that was cut off may have been in the middle of a subagent.
    pub fn look_last(&mut self, reader: &mut Reader, now: Duration) {
        let is_cheap = !self.records.as_ref().is_some_and(Records::is_costly);
        if is_cheap || self.has_uncounted(reader) || !reader.has_final_result() {
            self.look(reader, now);
        }
    }

    /// How long ago a file of the tree changed, if one did within the idle time. This stands in
    /// for records that tell nothing, as behind a launcher. It is the weaker sign, since a server
    /// that a stalled agent left running may write files too.
    pub fn change_in_tree(&self, reader: &Reader) -> Option<Duration> {
        let idle = self.launch.idle_timeout?;
        if self.records.is_none() || reader.has_records() || reader.is_retrying() {
            return None;
        }
        // A run keeps a heartbeat in the user's checkout.
        let may_be_work = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || (name != ".git" && !name.contains("story-automator"))
        };
        let entries = WalkDir::new(&self.launch.cwd).into_iter().filter_entry(may_be_work);
        let files = entries.flatten().take(MOST_FILES).filter(|entry| entry.file_type().is_file());
        let mut ages =
            files.filter_map(|file| file.metadata().ok()?.modified().ok()?.elapsed().ok());
        ages.find(|age| *age < idle)
    }

    fn has_uncounted(&self, reader: &Reader) -> bool {
        reader.finished_subagents() > self.counted_subagents
    }
}

/// Puts a question to the agent's own program.
fn ask(launch: &Launch, args: &[&str]) -> Option<String> {
    let mut command = Command::new(launch.own_program.as_ref()?);
    // A wrapper could take these for the start of another step.
    let env = launch.env.iter().filter(|(name, _)| !name.starts_with("STORY_AUTOMATOR_"));
    command.args(args).env_clear().envs(env).current_dir(&launch.cwd);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    let (stdout, (sender, answers)) = (child.stdout.take(), mpsc::channel());
    let read = move || {
        let mut answer = String::new();
        stdout?.take(1 << 20).read_to_string(&mut answer).ok()?;
        sender.send(answer).ok()
    };
    drop(thread::Builder::new().spawn(read));
    let answer = answers.recv_timeout(PATIENCE).ok();
    let _ = child.kill();
    let _ = child.wait();
    answer
}
