//! Takes in a run that has a state document and no journal: the old tool's, or one from another clone.

use automator_git::{Repo, Worktree};
use automator_state::{Column, Mark, StateDocument, key};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use crate::controls::Controls;
use crate::document::SPEC_FOLDER;
use crate::ledger::{Entry, Setup};
use crate::pinned::Pinned;
use crate::work::{Stories, Work};
use crate::{Error, Result, StoredRun};

/// A run's private files are found by these two.
const AS_IT_BEGAN: &str = "resume it with the project's path and XDG_STATE_HOME as they were";

impl StoredRun {
    /// The first entry of a journal for a document that has none.
    pub(crate) fn adoption(&self) -> Result<Entry> {
        let document = self.sound_document()?;
        if Self::kind(&document) != "stories" {
            return Err(Error::refused(
                format!("the journal of {} is gone", self.state_file()),
                "abort it and start anew: its own files hold its progress",
            ));
        }
        let setup = Setup {
            document: self.state_file(),
            created_at: document.created_at().unwrap_or_else(Timestamp::now),
            label: document.scalar(key::EPIC).unwrap_or_default(),
            title: document.scalar(key::EPIC_NAME).unwrap_or_default(),
            // A run whose pin is broken can still be edited and aborted; a resume checks it.
            snapshot: self.pin(&document).ok().flatten(),
        };
        let stories = Stories {
            spec_folder: document.scalar(SPEC_FOLDER).map(Utf8PathBuf::from),
            ..Stories::default()
        };
        Ok(Entry::Began {
            setup,
            work: Work::Stories(stories),
            controls: Controls::read(&document),
        })
    }

    /// Works out what the journal would have said of a run that began without one.
    pub(crate) fn settle_adopted(
        &self,
        document: &StateDocument,
        work: &mut Work,
        controls: &mut Controls,
        adopter: Option<&str>,
    ) -> Result<()> {
        let Work::Stories(stories) = work else { return Ok(()) };
        if controls.range.is_empty() {
            return Err(automator_text::Diagnostic::new("its `storyRange` is empty")
                .in_file(self.state_file())
                .with_hint("set one with `story-automator edit --range`")
                .into());
        }
        if stories.spec_folder.is_some() {
            return Ok(());
        }
        let project = automator_truth::bmad::Project::load(self.project.root())?;
        let range = project.resolve_range(&controls.range)?;
        let adopter = adopter
            .and_then(|name| project.resolve(name).ok()?.first().map(|story| story.item.clone()));
        for story in
            range.iter().filter(|story| story.status == automator_truth::bmad::Status::Done)
        {
            let is_open =
                document.row(&story.item).is_none_or(|row| row.mark(Column::Commit) == Mark::Open);
            let set = if is_open && adopter.as_ref() == Some(&story.item) {
                &mut stories.uncommitted
            } else {
                &mut stories.finished
            };
            set.insert(story.item.clone());
        }
        controls.range = range.into_iter().map(|story| story.item.clone()).collect();
        Ok(())
    }

    /// Only the journal knows what a lane holds, so adoption would pay for its steps again.
    pub(crate) fn check_no_lane_elsewhere(&self, repo: &Repo) -> Result<()> {
        let own = self.folder.worktrees().canonicalize_utf8().ok();
        let lanes = Utf8Path::new(self.folder.name()).join("worktrees");
        let is_elsewhere = |lane: &Worktree| {
            let folder = lane.path.parent().filter(|folder| Some(*folder) != own.as_deref());
            folder.is_some_and(|folder| folder.ends_with(&lanes)) && lane.path.exists()
        };
        // A git that is too old to list them is too old for lanes.
        let Some(lane) = repo.worktrees().unwrap_or_default().into_iter().find(is_elsewhere) else {
            return Ok(());
        };
        Err(Error::refused(
            format!("this run's journal is not here, and it has unfinished work in {}", lane.path),
            format!("{AS_IT_BEGAN}, or remove that folder to have its story done again"),
        ))
    }

    /// The old tool's agents run on the user's own tmux server, and cannot be adopted.
    pub(crate) fn old_sessions(&self, document: &StateDocument) -> Vec<String> {
        let (host, prefix) = (self.project.host(), format!("sa-{}-", self.project.store().slug()));
        let tmux = host
            .which("tmux", self.project.root())
            .filter(|_| document.scalar(key::FORMAT_VERSION).is_none());
        let sessions = tmux
            .and_then(|tmux| {
                automator_tmux::Server::users_default(tmux.as_str(), &host.env).list().ok()
            })
            .unwrap_or_default();
        let names = sessions
            .into_iter()
            .map(|session| session.name)
            .filter(|name| name.starts_with(&prefix));
        names.map(|name| format!("the old tool's session {name} is still in tmux; let its agent finish, or end it, before two work on one story")).collect()
    }
}

/// The old tool often stopped with a story's work uncommitted, even after its review.
pub(crate) fn offer_to_current(error: Error, document: &StateDocument) -> Error {
    let (Error::Refused(dirty), Some(story)) = (&error, document.scalar(key::CURRENT_STORY)) else {
        return error;
    };
    dirty.clone().with_hint(format!("`--adopt-changes {story}` counts them as the current story's work, and `--allow-dirty` leaves them alone")).into()
}

/// What a run of ours goes without, once it is adopted.
pub(crate) fn lost_journal(document: &StateDocument) -> Option<String> {
    document.scalar(key::FORMAT_VERSION).map(|_| {
        format!("this run's journal is not here, so its spend, its attempts and answers that were not yet used are forgotten; if it began on this machine, {AS_IT_BEGAN}")
    })
}

/// A document and its snapshot come with the repository, so their commands are shown before they run.
pub(crate) fn foreign_commands(pinned: &Pinned, controls: &Controls) -> Vec<String> {
    let is_own = controls.ai_command.is_empty()
        || automator_agents::Agent::from_stock_command(&controls.ai_command).is_some();
    let agent = (!is_own).then(|| {
        format!("the state document has this run use `{}` as an agent", controls.ai_command)
    });
    let supplied = pinned.policy.commands().into_iter().map(|supplied| {
        format!("the policy snapshot has this run use `{}` ({})", supplied.command, supplied.key)
    });
    agent.into_iter().chain(supplied).collect()
}
