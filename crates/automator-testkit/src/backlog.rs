//! Invented backlogs: BMAD projects and task folders.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use crate::TestProject;

pub(crate) const ARTIFACTS: &str = "_bmad-output/implementation-artifacts";
const PLANNING: &str = "_bmad-output/planning-artifacts";

/// The skills of the classic pipeline.
pub const CLASSIC_SKILLS: &[&str] =
    &["bmad-create-story", "bmad-dev-story", "bmad-qa-generate-e2e-tests", "bmad-retrospective"];

/// The skills of the build pipeline.
pub const BUILD_SKILLS: &[&str] = &["bmad-build-auto", "bmad-retrospective"];

/// A BMAD project, for [`TestProject::add_bmad`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Bmad {
    stories: Vec<Story>,
    /// `None` when a real installation supplies the skills and the configuration.
    skills: Option<&'static [&'static str]>,
    artifacts: String,
}

#[derive(Debug, Clone)]
struct Story {
    key: String,
    epic: String,
    id: String,
    status: String,
    title: String,
    note: String,
}

impl Bmad {
    /// A classic project. A story is a key, `1-2-pay`, or a row of the board, `1-2-pay: review`.
    pub fn new(stories: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let stories = stories.into_iter().map(|row| Story::parse(row.as_ref())).collect();
        Self { stories, skills: Some(CLASSIC_SKILLS), artifacts: ARTIFACTS.to_owned() }
    }

    /// Installs stand-ins for these skills, such as [`BUILD_SKILLS`], in place of the classic ones.
    pub fn skills(self, skills: &'static [&'static str]) -> Self {
        Self { skills: Some(skills), ..self }
    }

    /// Writes no skills and no configuration, as after [`TestProject::install_bmad`].
    pub fn already_installed(self) -> Self {
        Self { skills: None, ..self }
    }

    /// Moves the board and the story files to another folder.
    pub fn artifacts(self, folder: &str) -> Self {
        Self { artifacts: folder.to_owned(), ..self }
    }

    /// Gives a story a title other than the end of its key.
    pub fn title(mut self, key: &str, title: &str) -> Self {
        title.clone_into(&mut self.story(key).title);
        self
    }

    /// Adds a paragraph, such as `Depends on: 1.1`, to a story's entry in the epics.
    pub fn note(mut self, key: &str, note: &str) -> Self {
        self.story(key).note = format!("{note}\n\n");
        self
    }

    fn story(&mut self, key: &str) -> &mut Story {
        self.stories.iter_mut().find(|story| story.key == key).expect("a story with that key")
    }

    fn board_and_epics(&self) -> (String, String) {
        let mut board = "generated: 2030-01-01\nproject: shop\ndevelopment_status:\n".to_owned();
        let mut epics = "# Shop\n".to_owned();
        for stories in self.stories.chunk_by(|one, next| one.epic == next.epic) {
            let epic = &stories[0].epic;
            board += &format!("  epic-{epic}: in-progress\n");
            epics += &format!("\n## Epic {epic}: Aisle {epic}\n");
            for Story { key, id, status, title, note, .. } in stories {
                board += &format!("  {key}: {status}\n");
                epics += &format!(
                    "\n### Story {id}: {title}\n\nAs a shopper, I want this, so that I can buy.\n\n{note}"
                );
                epics += "**Acceptance Criteria:**\n\n**Given** an open shop\n**When** I try it\n**Then** it helps\n";
            }
            board += &format!("  epic-{epic}-retrospective: optional\n");
        }
        (board, epics)
    }
}

impl Story {
    fn parse(row: &str) -> Self {
        let (key, status) = row.split_once(": ").unwrap_or((row, "backlog"));
        let [epic, number, title] = key.splitn(3, '-').collect::<Vec<_>>()[..] else {
            panic!("`{key}` is not like `1-2-pay`");
        };
        let (id, note) = (format!("{epic}.{number}"), String::new());
        Self {
            key: key.into(),
            epic: epic.into(),
            id,
            status: status.into(),
            title: title.into(),
            note,
        }
    }

    fn file(&self) -> String {
        let Self { id, title, status, .. } = self;
        let mark = if matches!(status.as_str(), "review" | "done") { 'x' } else { ' ' };
        format!(
            "# Story {id}: {title}\n\nStatus: {status}\n\n## Tasks / Subtasks\n\n- [{mark}] Make it work\n"
        )
    }
}

/// A task folder, for [`TestProject::add_task`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Task {
    id: String,
    steps: u32,
    review_level: u32,
    needs: Vec<String>,
    scope: String,
}

impl Task {
    /// A task with an id like `AB-1`, one step, no review, and a file scope of its own.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.into(),
            steps: 1,
            review_level: 0,
            needs: Vec::new(),
            scope: format!("src/{id}-*"),
        }
    }

    /// Sets the number of steps, which count from 0.
    pub fn steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }

    /// Sets the review level.
    pub fn review_level(self, review_level: u32) -> Self {
        Self { review_level, ..self }
    }

    /// Adds a dependency on another task.
    pub fn needs(mut self, id: &str) -> Self {
        self.needs.push(format!("- **Task:** {id}\n"));
        self
    }

    /// Sets the file scope.
    pub fn scope(self, pattern: &str) -> Self {
        Self { scope: pattern.to_owned(), ..self }
    }

    fn prompt(&self) -> String {
        let Self { id, review_level, scope, .. } = self;
        let needs =
            if self.needs.is_empty() { "- **None**\n".to_owned() } else { self.needs.concat() };
        let mut text =
            format!("# Task: {id} - Chore\n\n**Size:** S\n\n## Review Level: {review_level}\n\n");
        text += &format!("## Dependencies\n\n{needs}\n## File Scope\n\n- `{scope}`\n\n## Steps\n");
        for step in 0..self.steps {
            text += &format!("\n### Step {step}: Piece {step}\n\n- [ ] Finish piece {step}\n");
        }
        text
    }
}

impl TestProject {
    /// Writes and commits a classic BMAD project with these stories; see [`Bmad::new`].
    pub fn bmad(&self, stories: impl IntoIterator<Item = impl AsRef<str>>) {
        self.add_bmad(Bmad::new(stories));
    }

    /// Writes a BMAD project, and commits all that is in the tree.
    pub fn add_bmad(&self, bmad: Bmad) {
        let (artifacts, (board, epics)) = (&bmad.artifacts, bmad.board_and_epics());
        self.set_artifacts(artifacts);
        self.write(self.board_file(), board);
        self.write(format!("{PLANNING}/epics.md"), epics);
        for story in bmad.stories.iter().filter(|story| story.status != "backlog") {
            self.write(format!("{artifacts}/{}.md", story.key), story.file());
        }
        if let Some(skills) = bmad.skills {
            let mut config = "project_name: shop\noutput_folder: _bmad-output\n".to_owned();
            config += &format!("planning_artifacts: \"{{project-root}}/{PLANNING}\"\n");
            config += &format!("implementation_artifacts: \"{{project-root}}/{artifacts}\"\n");
            self.write("_bmad/bmm/config.yaml", config);
            self.add_skills(skills);
        }
        self.commit_all();
    }

    /// Writes stand-ins for skills, where each agent looks for them.
    pub fn add_skills(&self, names: &[&str]) {
        for name in names {
            let text = format!(
                "---\nname: {name}\ndescription: Stands in for a skill.\n---\nPlay the part of {name}.\n"
            );
            self.write(format!(".claude/skills/{name}/SKILL.md"), &text);
            self.write(format!(".agents/skills/{name}/SKILL.md"), &text);
        }
    }

    /// Writes a task under `tasks/`, commits all that is in the tree, and gives the task's folder.
    pub fn add_task(&self, task: Task) -> String {
        let folder = format!("tasks/{}-chore", task.id);
        self.write(format!("{folder}/PROMPT.md"), task.prompt());
        self.commit_all();
        folder
    }

    /// The board's path, relative to the root.
    pub fn board_file(&self) -> Utf8PathBuf {
        self.artifacts().join("sprint-status.yaml")
    }

    /// The board's rows: each key with its status.
    #[track_caller]
    pub fn board(&self) -> BTreeMap<String, String> {
        let word =
            |text: &str| Some(text.split_whitespace().next()?.trim_matches(['"', '\'']).to_owned());
        let text = self.read(self.board_file());
        let rows = text
            .lines()
            .filter(|line| line.starts_with(' ') && !line.trim_start().starts_with('#'));
        rows.filter_map(|row| row.split_once(':'))
            .filter_map(|(key, status)| word(key).zip(word(status)))
            .collect()
    }
}
