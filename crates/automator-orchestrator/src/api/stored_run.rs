//! A run on disk, to look at, edit, control or resume from any process.

use automator_core::{Answer, Ending, Record, Stop};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use crate::api::preview::Preview;
use crate::api::runner::Runner;
use crate::error::Result;
use crate::record::files::RunFiles;
use crate::record::items::CommittingRun;
use crate::runs::clean::saved_work;
use crate::runs::edit::{Edit, preview_edit};
use crate::runs::open::{Conversation, Opened, conversation, open};
use crate::runs::pull_request::{Published, owes_pull_request, publish};
use crate::runs::redo::{Redone, redo};
use crate::runs::requests::Request;
use crate::runs::resume::resume_run;
use crate::runs::review::{Review, review_resume};
use crate::runs::send::{send_decision, send_edit, send_request, stop_run};
use crate::runs::start_over::start_over;
use crate::runs::tell::{Told, require_words};
use crate::runs::undo::{Undone, check_undo, undo};
use crate::settings::options::Options;
use crate::views::attempts::{Attempt, read_attempts};
use crate::views::change::{ItemChange, all_changes, change_of};
use crate::views::logs::{AttemptLog, log_of, next_attempt};
use crate::views::report::next::checkout_commands;
use crate::views::report::{Report, item_named, read_report, report_without_git};
use crate::views::revision::{Revision, revision_of};
use crate::views::status::{Status, last_log_entries, read_status};

/// A run on disk: live, paused or finished, ours or the old tool's.
#[derive(Clone)]
pub struct StoredRun(pub(super) RunFiles);

/// What [`StoredRun::redo`] did.
pub enum Redo {
    /// The change has joined this run, which is unfinished. A paused one waits to be resumed.
    Joined(StoredRun),
    /// It needs a run of its own. Nothing is written until that [starts](Preview::start).
    Planned(Box<Preview>),
}

/// What [`StoredRun::resume`] found.
#[non_exhaustive]
pub enum Resumed {
    /// There is work to do.
    Running(Box<Runner>),
    /// The run was complete already.
    Complete,
}

impl StoredRun {
    /// The state document, from the project's root if it lies in the project.
    pub fn state_file(&self) -> Utf8PathBuf {
        self.0.state_file()
    }

    /// The folder of the run's private files: its journal, prompts and logs.
    pub fn private_folder(&self) -> &Utf8Path {
        self.0.folder.path()
    }

    /// Whether a process owns the run now.
    pub fn is_live(&self) -> bool {
        self.0.is_live()
    }

    /// How it ended for good: complete or aborted. `None` while something is left to resume.
    pub fn ending(&self) -> Option<Ending> {
        self.0.ending()
    }

    /// Every event so far. A run of the old tool has none.
    pub fn history(&self) -> Result<Vec<Record>> {
        self.0.history()
    }

    /// The git refs that hold work which this run saved: of items that were set aside, and of lanes
    /// that were open when it was aborted.
    pub fn saved_work(&self) -> Result<Vec<String>> {
        saved_work(&self.0)
    }

    /// The commands that bring the checkout in step with the work that had landed when the run last
    /// stopped: a merge of the run's branch, and installs.
    pub fn checkout_commands(&self) -> Result<Vec<String>> {
        Ok(self
            .0
            .run_state()?
            .map(|run| checkout_commands(&run.progress.handover))
            .unwrap_or_default())
    }

    /// What an edit would change, a line each. It writes nothing.
    pub fn preview_edit(&self, edit: &Edit) -> Result<Vec<String>> {
        preview_edit(&self.0, edit)
    }

    /// Makes an edit, and returns what changed. It reaches a live run before its next launch.
    /// Simultaneous edits wait their turn.
    pub fn edit(&self, edit: &Edit) -> Result<Vec<String>> {
        send_edit(&self.0, edit)
    }

    /// Pauses or aborts the run. [`Stop::Pause`] returns at once; the others wait until the agents
    /// have ended. All work stays.
    pub fn stop(&self, stop: Stop) -> Result<()> {
        stop_run(&self.0, stop)
    }

    /// Answers a pending decision. A live run goes on; a paused one waits to be resumed.
    pub fn decide(&self, item: &str, answer: Answer, note: Option<&str>) -> Result<()> {
        send_decision(&self.0, item, answer, note)
    }

    /// Gives a note to each agent that starts on the item from now on. With `now`, its running
    /// agent is ended, and that step starts again from the work so far.
    pub fn tell(&self, item: &str, note: &str, now: bool) -> Result<Told> {
        let (item, note) = (self.item_named(item)?, require_words(note)?);
        let request = Request::Tell { item: item.clone(), note, now };
        Ok(Told { item, restarted: send_request(&self.0, request)?.pop() })
    }

    /// Gives a folder that has the item's work, ready to run. It may run the project's install.
    pub fn open(&self, item: &str) -> Result<Opened> {
        open(&self.0, item)
    }

    /// The conversation of the item's last agent that has left one.
    pub fn conversation(&self, item: &str) -> Result<Conversation> {
        conversation(&self.0, item)
    }

    /// Has an item that this run has landed changed, reviewed and landed again. It joins the
    /// project's unfinished run. Without one, this plans a run with the last run's settings,
    /// permissions aside, and `options` over them.
    pub fn redo(&self, item: &str, note: &str, options: &Options) -> Result<Redo> {
        Ok(match redo(&self.0, item, note, options)? {
            Redone::Joined(run) => Redo::Joined(Self(run)),
            Redone::Planned(draft) => Redo::Planned(Box::new(Preview::of(*draft))),
        })
    }

    /// Refuses an item that is in no state to be [undone](StoredRun::undo), and otherwise gives
    /// the run's own name for it. It writes nothing.
    pub fn check_undo(&self, item: &str) -> Result<String> {
        check_undo(&CommittingRun::read(&self.0)?, item).map(|item| item.to_string())
    }

    /// Takes a landed item's code out by a new commit, and reopens the item. It runs the checks and
    /// the hooks, and refuses if that conflicts with later work or they fail.
    pub fn undo(&self, item: &str) -> Result<Undone> {
        undo(&self.0, item)
    }

    /// Whether the run was asked for a pull request, and that does not show all that it has done.
    /// Nothing is pushed until the caller calls [`StoredRun::publish`].
    pub fn owes_pull_request(&self) -> bool {
        owes_pull_request(&self.0)
    }

    /// Pushes the run's [branch](Options::branch), and opens or updates its pull request through
    /// `gh`. `report` is markdown; it loses its secrets, and what is beyond GitHub's limit.
    pub fn publish(&self, report: &str) -> Result<Published> {
        publish(&self.0, report)
    }

    /// Becomes the run's owner. A live agent is adopted, a result that came meanwhile is collected,
    /// and nothing that is proven is done again.
    pub fn resume(&self, options: &Options) -> Result<Resumed> {
        Ok(match resume_run(&self.0, options)? {
            Some(run_loop) => Resumed::Running(Box::new(Runner(run_loop))),
            None => Resumed::Complete,
        })
    }

    /// Plans a new run of this one's unfinished stories, with today's policy. What `options`
    /// leave unset is as in this run, permissions aside.
    ///
    /// Nothing is written until the preview [starts](Preview::start). That aborts this run and keeps
    /// its document as a backup. All work stays.
    pub fn start_over(&self, options: Options) -> Result<Preview> {
        start_over(&self.0, options).map(Preview::of)
    }

    /// Changes with the journal, with the state document, and when an owner comes or goes.
    pub fn revision(&self) -> Revision {
        revision_of(&self.0)
    }

    /// Every attempt so far, in the order of their starts. A run of the old tool has none.
    pub fn attempts(&self) -> Result<Vec<Attempt>> {
        read_attempts(&self.0)
    }

    /// Checks that the run can be resumed with these options, and says what a person should know
    /// first. It writes nothing.
    pub fn review(&self, options: &Options) -> Result<Review> {
        review_resume(&self.0, options)
    }

    /// How the run stands. It works on any readable document, valid or not.
    pub fn status(&self) -> Result<Status> {
        read_status(&self.0)
    }

    /// The last entries of the run's log, ours or the old tool's, the oldest first.
    pub fn log(&self, count: usize) -> Result<Vec<(Timestamp, String)>> {
        last_log_entries(&self.0, count)
    }

    /// The output of one of this run's attempts.
    pub fn log_of(&self, attempt: &Attempt) -> AttemptLog {
        log_of(&self.0, attempt)
    }

    /// The run's own name for an item, from any letter case or any spelling of a story's id or key.
    pub fn item_named(&self, name: &str) -> Result<String> {
        item_named(&self.0, name)
    }

    /// Waits for an attempt that is `wanted`: the next in the lane of `last`, or else one that is
    /// under way. Without a `last` it is the run's first. `None` once the run has stopped.
    pub fn next_attempt(
        &self,
        last: Option<&Attempt>,
        wanted: impl Fn(&Attempt) -> bool,
    ) -> Result<Option<Attempt>> {
        next_attempt(&self.0, last, wanted)
    }

    /// An item's own change: its work that has not landed, if it has any, and else what it landed.
    pub fn change_of(&self, item: &str, with_paperwork: bool) -> Result<ItemChange> {
        change_of(&self.0, item, with_paperwork)
    }

    /// The [change](StoredRun::change_of) of each item that has one, without paperwork.
    pub fn changes(&self) -> Vec<ItemChange> {
        all_changes(&self.0)
    }

    /// What was done and its proof, what is open and why, and what it all cost.
    pub fn report(&self) -> Result<Report> {
        read_report(&self.0)
    }

    /// The [report](StoredRun::report) without the counts of changed lines. It starts no process,
    /// so a display may ask for it at each new [revision](StoredRun::revision).
    pub fn report_without_git(&self) -> Result<Report> {
        report_without_git(&self.0)
    }
}
