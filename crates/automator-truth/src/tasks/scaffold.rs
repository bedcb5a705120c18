//! Makes the folder of a new task.

use automator_fs::FsError;
use automator_text::{Diagnostic, Text, lines, one_line};
use camino::{Utf8Path, Utf8PathBuf};

use super::backlog::{USUAL_AREAS, folder_id, outside, unconfigured};
use super::names::CONTEXT_FILE;
use super::outline::{labelled, words};
use super::{Area, Backlog, PROMPT_FILE, Reference, Size, TaskId, file_problem, read_text};

const DEFAULT_PREFIX: &str = "TASK";
const MAX_SLUG_CHARS: usize = 48;

/// What a new task's prompt starts with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewTask {
    /// What the task is to do, in a line.
    pub name: String,
    /// An area's name, or a folder relative to the root. It is needed if there are several areas.
    pub area: Option<String>,
    /// Its id. The default is the area's next one.
    pub id: Option<TaskId>,
    /// Its size.
    pub size: Size,
    /// Its review level, from 0 to 3.
    pub review_level: u32,
    /// The tasks that must be done first.
    pub dependencies: Vec<Reference>,
    /// The paths that it expects to change.
    pub file_scope: Vec<String>,
}

impl NewTask {
    /// A task of medium size, with plan and code reviews.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            area: None,
            id: None,
            size: Size::default(),
            review_level: 2,
            dependencies: Vec::new(),
            file_scope: Vec::new(),
        }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        if words(&self.name).is_empty() {
            return Err(Diagnostic::new("the task has no name").with_hint("say what it is to do"));
        }
        if self.review_level > 3 {
            let problem =
                Diagnostic::new(format!("there is no review level {}", self.review_level));
            return Err(problem.with_hint("choose 0, 1, 2 or 3"));
        }
        Ok(())
    }

    fn folder_name(&self, id: &TaskId) -> String {
        let slug: String = words(&self.name).join("-").chars().take(MAX_SLUG_CHARS).collect();
        format!("{id}-{}", slug.trim_end_matches('-'))
    }

    fn prompt(&self, id: &TaskId) -> String {
        let name = one_line(&self.name).replace("**", "\\*\\*").replace("<!--", "\\<!--");
        let needs = self.dependencies.iter().map(|task| format!("- **Task:** {task}\n"));
        let needs = if self.dependencies.is_empty() {
            "- **None**\n".into()
        } else {
            String::from_iter(needs)
        };
        let scope = self.file_scope.iter().map(|path| format!("- `{}`\n", one_line(path)));
        format!(
            "# Task: {id} - {name}\n\n\
             **Size:** {size}\n\n\
             ## Review Level: {level}\n\n\
             ## Mission\n\nGoal: {name}\n\n\
             ## Dependencies\n\n{needs}\n\
             ## File Scope\n\n{scope}\n\
             ## Steps\n\n\
             ### Step 0: Preflight\n\n- [ ] Read the code that the mission concerns\n\n\
             ### Step 1: Implement\n\n- [ ] {name}\n- [ ] Cover the change with tests\n\n\
             ### Step 2: Verify and deliver\n\n\
             - [ ] The project's tests pass\n- [ ] The documentation describes the change\n\n\
             ---\n\n\
             ## Amendments (Added During Execution)\n",
            size = self.size.as_str(),
            level = self.review_level,
            // Taskplane reads the next section as the scope if this one is empty.
            scope = if self.file_scope.is_empty() {
                "- `*`\n".into()
            } else {
                String::from_iter(scope)
            },
        )
    }
}

impl Backlog {
    /// Writes a new task's `PROMPT.md`, and gives its folder relative to the root.
    ///
    /// `STATUS.md` is generated when the task first runs, so the prompt can be edited until then.
    pub fn create(&self, task: &NewTask) -> Result<Utf8PathBuf, Diagnostic> {
        task.check()?;
        let area = self.area_for(task.area.as_deref())?;
        let mut taken = Vec::new();
        for other in self.areas().iter().chain([&area]) {
            taken.extend(self.folders_in(&other.path).unwrap_or_default());
        }
        let context = Context::read(self.root.join(&area.path).join(CONTEXT_FILE))?;
        let id = match &task.id {
            Some(id) => id.clone(),
            None => next_id(&area, &taken, context.as_ref().map(|context| &context.next))?,
        };
        if let Some(other) = taken.iter().find(|other| folder_id(other).as_ref() == Some(&id)) {
            let problem = Diagnostic::new(format!("the id {id} is taken")).in_file(other);
            return Err(problem.with_hint("choose another, or leave the id out"));
        }
        let folder = area.path.join(task.folder_name(&id));
        write_new(&self.root.join(&folder), &task.prompt(&id)).map_err(file_problem)?;
        context.map_or(Ok(()), |context| context.move_past(&id))?;
        Ok(folder)
    }

    fn area_for(&self, wanted: Option<&str>) -> Result<Area, Diagnostic> {
        let areas = self.areas();
        let area = match (wanted, &areas[..]) {
            (Some(wanted), _) => {
                let configured =
                    self.area(wanted).or(areas.iter().find(|area| area.path == wanted));
                configured.cloned().unwrap_or_else(|| unconfigured(Utf8Path::new(wanted)))
            }
            (None, []) => unconfigured(Utf8Path::new(USUAL_AREAS[0])),
            (None, [only]) => only.clone(),
            (None, several) => {
                let names: Vec<&str> = several.iter().map(|area| area.name.as_str()).collect();
                let problem = Diagnostic::new("the project has several task areas");
                return Err(problem.with_hint(format!("choose one of {}", names.join(", "))));
            }
        };
        if automator_fs::is_inside(&self.root, &area.path) {
            Ok(area)
        } else {
            Err(outside(&area.path))
        }
    }
}

/// Making the folder fails if it exists, so no prompt is ever replaced.
fn write_new(folder: &Utf8Path, prompt: &str) -> Result<(), FsError> {
    let area = folder.parent().unwrap_or(folder);
    std::fs::create_dir_all(area).map_err(FsError::on("create", area))?;
    std::fs::create_dir(folder).map_err(FsError::on("create", folder))?;
    automator_fs::write_atomic(&folder.join(PROMPT_FILE), prompt.as_bytes())
}

fn next_id(
    area: &Area,
    taken: &[Utf8PathBuf],
    noted: Option<&TaskId>,
) -> Result<TaskId, Diagnostic> {
    let mut own = taken.iter().filter(|folder| folder.starts_with(&area.path));
    let example = noted.cloned().or_else(|| own.find_map(|folder| folder_id(folder)));
    let prefix = area.prefix.as_deref().or(example.as_ref().map(|id| id.parts().0));
    let prefix = prefix.unwrap_or(DEFAULT_PREFIX).to_ascii_uppercase();
    let number = |id: &TaskId| (id.parts().0 == prefix).then(|| id.parts().1);
    let used = taken.iter().filter_map(|folder| number(&folder_id(folder)?));
    let next = used.map(|used| used.saturating_add(1)).chain(noted.and_then(number)).max();
    TaskId::parse(&format!("{prefix}-{:03}", next.unwrap_or(1))).ok_or_else(|| {
        Diagnostic::new(format!("`{prefix}` cannot start a task's id"))
            .with_hint(format!("give the area `{}` a prefix of letters", area.name))
    })
}

/// An area's `CONTEXT.md`, where it tells authors the next free id.
struct Context {
    path: Utf8PathBuf,
    text: Text,
    next: TaskId,
    offset: usize,
}

impl Context {
    fn read(path: Utf8PathBuf) -> Result<Option<Self>, Diagnostic> {
        let Some(text) = read_text(&path)? else { return Ok(None) };
        let field = lines(text.as_str()).find_map(|line| labelled(&line, "Next Task ID"));
        let offset = field.map(|field| field.range.start);
        let noted =
            offset.and_then(|offset| Some((TaskId::leading(&text.as_str()[offset..])?, offset)));
        Ok(noted.map(|(next, offset)| Self { path, text, next, offset }))
    }

    fn move_past(mut self, id: &TaskId) -> Result<(), Diagnostic> {
        let ((prefix, used), (noted_prefix, noted)) = (id.parts(), self.next.parts());
        if prefix != noted_prefix || used < noted {
            return Ok(());
        }
        let range = self.offset..self.offset + self.next.as_str().len();
        self.text.replace(range, &format!("{prefix}-{:03}", used.saturating_add(1)));
        automator_fs::write_atomic(&self.path, &self.text.encode()).map_err(file_problem)
    }
}
