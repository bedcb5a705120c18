//! Turns a preview into a run on disk.

use std::time::Duration;

use automator_core::Event;
use automator_fs::Lock;
use camino::Utf8PathBuf;

use crate::context::Context;
use crate::document::write_companions;
use crate::keeper::Keeper;
use crate::ledger::{Entry, Setup};
use crate::preflight::check_signing;
use crate::preview::Draft;
use crate::{Error, Preview, Result, Runner, StoredRun};

impl Preview {
    /// Says why the run could not start now: an unfinished run, a dirty tree, no git identity.
    pub fn check(&self) -> Result<()> {
        let Draft { context, options, .. } = &self.draft;
        self.check_no_unfinished_run()?;
        context.check_git()?;
        context.check_tree(
            context.adopter(options.adopt_changes.as_deref())?.as_ref().map(|item| item.as_str()),
        )
    }

    /// The part of [`Preview::check`] that holds even when there is nothing to do. A flow neither
    /// waits for other runs nor holds them up.
    pub fn check_no_unfinished_run(&self) -> Result<()> {
        let context = &self.draft.context;
        if !context.work.commits() {
            return Ok(());
        }
        let takes_the_tree = |run: &StoredRun| {
            self.draft.options.replaces.as_ref() != Some(&run.path)
                && run.document().is_ok_and(|document| {
                    StoredRun::kind(&document) != "flow" && run.finish(&document).is_none()
                })
        };
        let Some(run) = context.project.runs()?.0.into_iter().find(takes_the_tree) else {
            return Ok(());
        };
        let state = if run.is_live() { "is running" } else { "is unfinished" };
        Err(Error::refused(
            format!("{} {state}", run.state_file()),
            "go on with `story-automator resume`, or end it with `story-automator abort`",
        ))
    }

    /// Writes the run's files, after [`Preview::check`]. Nothing is launched until it is [run](Runner::run).
    pub fn start(self) -> Result<Runner> {
        if self.stories.is_empty() {
            return Err(Error::refused("there is nothing to do", "select work that is unfinished"));
        }
        self.check()?;
        self.draft.context.repo.iter().try_for_each(check_signing)?;
        let replaced =
            self.draft.options.replaces.clone().map(|path| self.draft.context.project.stored(path));
        let backup = replaced.as_ref().map(StoredRun::retire).transpose()?;
        let tree = self.draft.context.lock_tree()?;
        // Another run may have begun, and even stopped, between the look and the lock.
        self.check()?;
        let Draft { context, options, .. } = &self.draft;
        let stored = context.project.stored(context.document.clone());
        let ownership = stored.own()?;
        context.hide_records()?;
        // The snapshot first: a journal that names a missing one could never be resumed.
        let setup = self.draft.write_snapshot()?;
        write_companions(context, &setup)?;
        let beginning =
            Entry::Began { setup, work: context.work.clone(), controls: context.controls.clone() };
        let mut keeper = Keeper::open(stored, ownership, || Ok(beginning))?;
        keeper.note(Entry::Flags(options.policy_patch()));
        keeper.note(Entry::Flags(options.private_patch()));
        backup
            .into_iter()
            .for_each(|backup| keeper.remark(format!("The old state document is now {backup}")));
        if let Some(item) = context.adopter(options.adopt_changes.as_deref())? {
            keeper.note(Entry::Adopting(item));
        }
        keeper.record(Event::Planned { items: context.plan.clone() });
        Runner::new(keeper, self.draft.context, tree, self.draft.options.until)
    }
}

impl Draft {
    fn write_snapshot(&self) -> Result<Setup> {
        let (context, name) = (&self.context, self.snapshot.file_name(self.created_at));
        let is_private = context.document.starts_with(context.folder.path());
        let (base, file) = match is_private {
            true => (context.folder.path(), Utf8PathBuf::from(name)),
            false => (context.project.root(), context.records.snapshots.join(name)),
        };
        context.project.write(&base.join(&file), self.snapshot.to_text().as_bytes())?;
        Ok(Setup {
            document: context.project.shown(&context.document),
            created_at: self.created_at,
            label: self.label.clone(),
            title: self.title.clone(),
            snapshot: Some((file.into_string(), self.snapshot.digest().to_string())),
        })
    }
}

/// One run at a time may commit in a tree. The lock lies with git, so that it also holds
/// between users and between state directories.
pub(crate) fn lock_tree(repo: &automator_git::Repo) -> Result<Lock> {
    let file = repo.git_dir().join("story-automator-run.lock");
    Lock::try_acquire(&file, Duration::from_millis(300))?.ok_or_else(|| {
        Error::refused(
            "another process is running agents in this tree",
            "see `story-automator status`, and `pause` or `abort` that run",
        )
    })
}

impl Context {
    pub(crate) fn lock_tree(&self) -> Result<Option<Lock>> {
        self.repo.as_ref().map(lock_tree).transpose()
    }

    pub(crate) fn hide_records(&self) -> Result<()> {
        Ok(self.repo.as_ref().map_or(Ok(()), |repo| repo.hide(&self.records.hidden()))?)
    }
}

impl StoredRun {
    pub(crate) fn own(&self) -> Result<automator_runs::Ownership> {
        let owned = || {
            Error::refused(
                format!("another process owns {}", self.state_file()),
                "see `story-automator status`, or stop it with `story-automator pause`",
            )
        };
        self.folder.own()?.ok_or_else(owned)
    }
}
