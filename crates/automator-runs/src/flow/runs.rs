//! Finds a flow's runs, and starts new ones.

use std::{fs, io};

use automator_fs::FsError;
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;

use super::{
    Arguments, Context, FlowRunError, Identity, Instance, Key, Layout, LiveRun, Progress, Saved,
    StepLine, archive, context, identity, progress, saved,
};

/// What a new run begins with.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Seed {
    /// The definition's folder.
    pub definition: Utf8PathBuf,
    /// The definition's scope.
    pub scope: String,
    /// The checklist.
    pub steps: Vec<StepLine>,
    /// The parameters and flags.
    pub arguments: Arguments,
    /// The log of the steps that are ticked already, if any.
    pub context: String,
}

/// The runs of one flow in one project.
#[derive(Clone, Debug)]
pub struct Runs {
    store: Utf8PathBuf,
    flow: String,
}

impl Runs {
    /// `flow` is the flow's slug. Nothing is read or created.
    pub fn of(project: &Utf8Path, flow: &str) -> Self {
        Self { store: project.join(".codevoyant"), flow: flow.to_owned() }
    }

    fn instance(&self, folder: Utf8PathBuf, layout: Layout) -> Instance {
        Instance { flow: self.flow.clone(), folder, layout }
    }

    fn shared_folder(&self) -> Utf8PathBuf {
        self.store.join("runs").join(&self.flow)
    }

    /// Folders that hold a run and are named as this flow's would be.
    fn candidates(&self) -> Result<Vec<Utf8PathBuf>, FsError> {
        let prefix = format!("{}-", self.flow);
        let mut folders = automator_fs::list(&self.store.join("flows"))?;
        folders.retain(|folder| folder.file_name().is_some_and(|name| name.starts_with(&prefix)));
        folders.retain(|folder| folder.join(progress::FILE).exists());
        Ok(folders)
    }

    /// Every instance, in both layouts.
    pub fn instances(&self) -> Result<Vec<Instance>, FlowRunError> {
        let shared = Some(self.shared_folder()).filter(|f| f.join(progress::FILE).exists());
        let mut found: Vec<_> =
            shared.map(|f| self.instance(f, Layout::PerFlow)).into_iter().collect();
        for folder in self.candidates()? {
            // The name alone would give `auto` the runs of `auto-review`.
            let identity = Identity::read(&folder)?;
            let slug = identity.as_ref().and_then(|identity| identity.field("slug"));
            if slug.is_some_and(|slug| slug.eq_ignore_ascii_case(&self.flow)) {
                found.push(self.instance(folder, Layout::PerRun));
            }
        }
        Ok(found)
    }

    /// Folders that may be this flow's runs, but have no `run.md` to say so.
    pub fn unidentified(&self) -> Result<Vec<Utf8PathBuf>, FlowRunError> {
        let mut folders = self.candidates()?;
        let is_named =
            |found: Option<Identity>| found.is_some_and(|run| run.field("slug").is_some());
        folders.retain(|folder| !Identity::read(folder).is_ok_and(is_named));
        Ok(folders)
    }

    /// The instance with this [`Saved::id`], whatever its folder is now called.
    pub fn find(&self, id: &str) -> Result<Option<Instance>, FlowRunError> {
        let mut damage = None;
        for instance in self.instances()? {
            match instance.saved() {
                Ok(saved) if saved.as_ref().is_some_and(|s| s.id == id) => {
                    return Ok(Some(instance));
                }
                Ok(_) => {}
                Err(error) => damage = Some(error),
            }
        }
        damage.map_or(Ok(None), Err)
    }

    /// Whether the flow has never been run in this project.
    pub fn is_unused(&self) -> Result<bool, FlowRunError> {
        let archives = automator_fs::list(&self.shared_folder().join(archive::FOLDER))?;
        let has_archived_run = archives.iter().any(|folder| folder.join(progress::FILE).exists());
        Ok(!has_archived_run && self.instances()?.is_empty())
    }

    /// Starts a run and locks it. In [`Layout::PerFlow`] a finished one is archived first.
    pub fn start(
        &self,
        layout: Layout,
        seed: Seed,
        now: Timestamp,
    ) -> Result<LiveRun, FlowRunError> {
        let folder = match layout {
            Layout::PerFlow => self.shared_folder(),
            Layout::PerRun => self.claim_provisional(now)?,
        };
        fs::create_dir_all(&folder).map_err(FsError::on("create", &folder))?;
        let run = self.instance(folder, layout).lock()?;
        let (instance, folder) = (run.instance(), run.instance().folder());
        archive_earlier(instance, now)?;
        let started = now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        identity_of(instance, &seed, &started).save()?;
        Saved::new(Some(started), seed.arguments).save(folder)?;
        if !seed.context.is_empty() {
            let mut context = Context::read_or_empty(folder)?;
            context.extend(&seed.context);
            context.save()?;
        }
        // The checklist comes last: it is what makes the folder a run.
        Progress::create(folder, &self.flow, &seed.steps)?;
        Ok(run)
    }

    /// Creation is exclusive, so two runs that start in one second get two folders.
    fn claim_provisional(&self, now: Timestamp) -> Result<Utf8PathBuf, FsError> {
        let parent = self.store.join("flows");
        fs::create_dir_all(&parent).map_err(FsError::on("create", &parent))?;
        let mut stamps = archive::stamps(now);
        loop {
            let stamp = stamps.next().unwrap_or_default();
            let folder = parent.join(format!("{}-_pending-{stamp}", self.flow));
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(folder),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(FsError::on("create", &folder)(error)),
            }
        }
    }
}

fn identity_of(instance: &Instance, seed: &Seed, started: &str) -> Identity {
    let mut identity = Identity::new(instance.folder(), &instance.flow);
    identity.set("slug", &instance.flow);
    identity.set("definition", seed.definition.as_str());
    identity.set("scope", &seed.scope);
    identity.set("started", started);
    if instance.layout == Layout::PerRun {
        identity.set("instance", instance.name());
        identity.set("adopted", "false");
    }
    Key::ALL.iter().for_each(|key| identity.set(key.field(), ""));
    identity
}

/// Moves whatever an earlier run left into the archive, named for when it ended.
fn archive_earlier(instance: &Instance, now: Timestamp) -> Result<(), FlowRunError> {
    let folder = instance.folder();
    if folder.join(progress::FILE).exists() && !instance.is_finished()? {
        let problem = Diagnostic::new("an unfinished run is in the way").in_file(folder);
        return Err(problem.with_hint("resume it, or start another with `--new-run`").into());
    }
    // The checklist goes first, so that a kill leaves no run behind that lacks a part of itself.
    let mut files = vec![progress::FILE, context::FILE, identity::FILE, saved::FILE];
    files.retain(|name| folder.join(name).exists());
    if files.is_empty() {
        return Ok(());
    }
    let ended = instance.modified().and_then(|time| Timestamp::try_from(time).ok());
    let target = archive::folder_for(folder, ended.unwrap_or(now), &files)?;
    for name in files {
        archive::move_file(&folder.join(name), &target.join(name))?;
    }
    Ok(())
}
