//! Finds task folders: areas, `archive/`, and what a target on the command line means.

use std::collections::{BTreeSet, HashSet};

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::names::{CONTEXT_FILE, is_archive, is_archived};
use super::task::is_done;
use super::{Area, Config, PROMPT_FILE, Reference, Task, TaskId, file_problem};

/// Where tasks are looked for when no area is configured. New ones go in the first.
pub(super) const USUAL_AREAS: [&str; 2] = ["taskplane-tasks", "tasks"];

/// A project's task folders.
#[derive(Clone, Debug)]
pub struct Backlog {
    pub(super) root: Utf8PathBuf,
    pub(super) config: Config,
}

/// A folder that a dependency can name.
pub(super) struct Known {
    pub id: TaskId,
    pub area: String,
    pub folder: Utf8PathBuf,
    pub done: bool,
}

impl Backlog {
    /// The tasks of the project at `root`.
    pub fn new(root: impl Into<Utf8PathBuf>, config: Config) -> Self {
        Self { root: root.into(), config }
    }

    /// The configuration that it was made with.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The folders that `targets` mean, finished ones included, relative to the root.
    ///
    /// A target is `all`, an area, a task's id, or the path of a task, of its `PROMPT.md` or of a
    /// folder of tasks. Paths count from `base`, else from the root. No target means `all`.
    pub fn find(
        &self,
        base: &Utf8Path,
        targets: &[String],
    ) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let mut folders = if targets.is_empty() { self.all()? } else { Vec::new() };
        for target in targets {
            folders.extend(self.find_one(base, target)?);
        }
        let mut seen = HashSet::new();
        folders.retain(|folder| seen.insert(folder.clone()));
        Ok(folders)
    }

    fn find_one(&self, base: &Utf8Path, target: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        if target.eq_ignore_ascii_case("all") {
            return self.all();
        }
        if let Some(area) = self.area(target) {
            return self.tasks_in(&area.path);
        }
        let mut paths = [self.root.join(base).join(target), self.root.join(target)].into_iter();
        let Some(mut path) = paths.find(|path| !target.is_empty() && path.exists()) else {
            return self.find_id(target);
        };
        if path.file_name() == Some(PROMPT_FILE) {
            path.pop();
        }
        let folder = self.relative(&path)?;
        if path.join(PROMPT_FILE).exists() {
            return Ok(vec![folder]);
        }
        let tasks = self.tasks_in(&folder)?;
        if tasks.is_empty() && self.archived_in(&folder)?.is_empty() {
            let message = format!("`{target}` is not a task, and holds none");
            return Err(Diagnostic::new(message).with_hint("a task is a folder with a PROMPT.md"));
        }
        Ok(tasks)
    }

    fn find_id(&self, target: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let reference = Reference::parse(target);
        let known = self.known(&[])?.into_iter();
        let found = known.filter(|known| reference.as_ref().is_some_and(|it| known.answers_to(it)));
        let folders: Vec<Utf8PathBuf> = found.map(|known| known.folder).collect();
        if folders.is_empty() {
            let names: String = self.areas().iter().map(|it| format!("`{}`, ", it.name)).collect();
            let problem = Diagnostic::new(format!("there is no task, folder or area `{target}`"));
            return Err(problem.with_hint(format!("give {names}`all`, a task's id or a path")));
        }
        Ok(folders)
    }

    fn all(&self) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let areas = self.areas();
        if areas.is_empty() {
            let problem = Diagnostic::new("the project has no task areas");
            return Err(problem.with_hint("name a folder of tasks, or make one with `task new`"));
        }
        let folders = areas.iter().map(|area| self.tasks_in(&area.path));
        Ok(folders.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The configured areas; without any, the usual folders that exist.
    pub(super) fn areas(&self) -> Vec<Area> {
        if !self.config.areas.is_empty() {
            return self.config.areas.clone();
        }
        let usual = USUAL_AREAS.iter().filter(|name| self.root.join(name).is_dir());
        usual.map(|name| unconfigured(Utf8Path::new(name))).collect()
    }

    pub(super) fn area(&self, name: &str) -> Option<&Area> {
        self.config.areas.iter().find(|area| area.name.eq_ignore_ascii_case(name))
    }

    /// The path from the root to an existing `path`, once links are followed.
    fn relative(&self, path: &Utf8Path) -> Result<Utf8PathBuf, Diagnostic> {
        let real = |path: &Utf8Path| {
            let real = path.canonicalize_utf8();
            real.map_err(automator_fs::FsError::on("find", path)).map_err(file_problem)
        };
        let (root, place) = (real(&self.root)?, real(&self.root.join(path))?);
        place.strip_prefix(&root).map(Utf8Path::to_owned).map_err(|_| outside(path))
    }

    fn subfolders(&self, folder: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let place = self.root.join(folder);
        if !place.is_dir() {
            return Ok(Vec::new());
        }
        let folder = self.relative(folder)?;
        let entries = automator_fs::list(&place).map_err(file_problem)?;
        let names = entries.iter().filter(|path| path.is_dir()).filter_map(|path| path.file_name());
        let mut folders: Vec<Utf8PathBuf> = names.map(|name| folder.join(name)).collect();
        folders.sort_by_cached_key(|folder| {
            folder_id(folder).map(|id| (id.parts().0.to_owned(), id.parts().1))
        });
        Ok(folders)
    }

    fn tasks_in(&self, area: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        if !self.root.join(area).exists() {
            let problem = Diagnostic::new("the folder of this task area is missing").in_file(area);
            return Err(problem.with_hint("make it, or correct `taskAreas` in the configuration"));
        }
        let mut folders = self.subfolders(area)?;
        folders.retain(|it| !is_archive(it) && self.root.join(it).join(PROMPT_FILE).exists());
        Ok(folders)
    }

    fn archived_in(&self, area: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let archives = self.subfolders(area)?.into_iter().filter(|folder| is_archive(folder));
        let folders = archives.map(|archive| self.subfolders(&archive));
        Ok(folders.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Every folder of an area and of its archive, whatever it holds.
    pub(super) fn folders_in(&self, area: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let current = self.subfolders(area)?.into_iter().filter(|folder| !is_archive(folder));
        Ok(current.chain(self.archived_in(area)?).collect())
    }

    /// The tasks of every area, and those that stand beside `chosen`.
    pub(super) fn known(&self, chosen: &[Utf8PathBuf]) -> Result<Vec<Known>, Diagnostic> {
        let beside = chosen.iter().filter_map(|folder| folder.parent()).map(unconfigured);
        let (mut areas, mut folders, mut known) = (HashSet::new(), HashSet::new(), Vec::new());
        for area in self.areas().into_iter().chain(beside) {
            // An area in another repository of a workspace is not this project's.
            if !areas.insert(area.path.clone()) || !automator_fs::is_inside(&self.root, &area.path)
            {
                continue;
            }
            let found = self.folders_in(&area.path)?.into_iter();
            let found = found.filter(|folder| folders.insert(folder.clone()));
            known.extend(found.filter_map(|folder| self.identify(&area, folder)));
        }
        Ok(known)
    }

    /// The context files of the areas. One beside a `chosen` task counts before it is written.
    pub(super) fn contexts(&self, chosen: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
        let beside = chosen.iter().filter_map(|folder| Some(folder.parent()?.join(CONTEXT_FILE)));
        let (mut files, mut present): (BTreeSet<_>, BTreeSet<_>) =
            beside.partition(|path| self.root.join(path).symlink_metadata().is_err());
        for area in self.areas() {
            present.insert(area.context.unwrap_or_else(|| area.path.join(CONTEXT_FILE)));
        }
        present.retain(|path| self.root.join(path).is_file());
        files.extend(present.iter().filter_map(|path| self.relative(path).ok()));
        files.into_iter().collect()
    }

    /// A finished task goes by its folder's name, and a pending one by its heading.
    fn identify(&self, area: &Area, folder: Utf8PathBuf) -> Option<Known> {
        let done = is_done(&self.root.join(&folder));
        if !done && (is_archived(&folder) || !self.root.join(&folder).join(PROMPT_FILE).exists()) {
            return None;
        }
        let by_heading = || Task::read_prompt(&self.root, &folder).ok()?.id;
        let id = folder_id(&folder).filter(|_| done).or_else(by_heading).or(folder_id(&folder))?;
        Some(Known { id, area: area.name.to_lowercase(), folder, done })
    }
}

impl Known {
    pub fn answers_to(&self, reference: &Reference) -> bool {
        self.id == reference.id && reference.area.as_ref().is_none_or(|area| *area == self.area)
    }
}

pub(super) fn unconfigured(path: &Utf8Path) -> Area {
    let name = path.file_name().unwrap_or_default().to_owned();
    Area { name, path: path.to_owned(), prefix: None, context: None }
}

pub(super) fn folder_id(folder: &Utf8Path) -> Option<TaskId> {
    TaskId::leading(folder.file_name()?)
}

pub(super) fn outside(path: &Utf8Path) -> Diagnostic {
    Diagnostic::new("this is outside the project")
        .in_file(path)
        .with_hint("a run covers one repository; keep its tasks inside it")
}
