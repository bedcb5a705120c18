//! Chooses and loads BMAD stories for a run.

use std::thread;
use std::time::Duration;

use automator_policy::{Policy, Step};
use automator_text::Diagnostic;
use automator_truth::bmad::{self, Complexity, ComplexityRules, Config, SpecFolder, Status};
use automator_workflows::Prompts;
use automator_workflows::bmad::{Pipeline, Scope, Settings, SpecStories, Sprint};
use camino::{Utf8Path, Utf8PathBuf};

use crate::dependencies::Dependencies;
use crate::staff::Staff;
use crate::work::{Loaded, Stories};
use crate::{Error, Project, Result};

/// Which stories to run. The default is every unfinished story on the board.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Ids (`1.2`, `1-2`), keys and ranges (`1.2-2.3`).
    pub stories: Vec<String>,
    /// Whole epics.
    pub epics: Vec<String>,
    /// Positions in the epics documents, such as `1-5,8`.
    pub positions: Option<String>,
    /// Takes the stories from this folder's `stories.yaml` instead of the board.
    pub spec_folder: Option<Utf8PathBuf>,
}

/// A story with its complexity.
#[derive(Clone, Debug)]
pub(crate) struct Scored {
    pub item: String,
    pub key: String,
    pub id: Option<String>,
    pub title: String,
    pub complexity: Complexity,
}

/// What a selection names.
#[derive(Default)]
pub(crate) struct Chosen {
    /// Those with work left and those that are done, in run order.
    pub range: Vec<String>,
    pub done: Vec<String>,
    pub label: String,
    pub title: String,
    pub warnings: Vec<String>,
}

pub(crate) fn told<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<String> {
    warnings.into_iter().map(|warning| format!("{warning:#}")).collect()
}

impl Selection {
    pub(crate) fn choose(&self, root: &Utf8Path) -> Result<Chosen> {
        match &self.spec_folder {
            Some(folder) => self.choose_from_specs(root, &SpecFolder::load(root, folder)?),
            None => self.choose_from_board(&bmad::Project::load(root)?),
        }
    }

    fn choose_from_board(&self, project: &bmad::Project) -> Result<Chosen> {
        let mut selection = bmad::Selection::default();
        selection.terms =
            self.stories.iter().filter(|term| !term.eq_ignore_ascii_case("all")).cloned().collect();
        selection.epics.clone_from(&self.epics);
        selection.positions.clone_from(&self.positions);
        let selected = project.select(&selection)?;
        let done = selected.left_out.iter().filter(|story| story.status == Status::Done);
        let named: std::collections::BTreeSet<&str> =
            selected.stories.iter().chain(done.clone()).map(|story| story.key.as_str()).collect();
        let label = selected
            .stories
            .first()
            .and_then(|story| story.epic.clone())
            .unwrap_or_else(|| "stories".to_owned());
        Ok(Chosen {
            range: project
                .stories()
                .iter()
                .filter(|story| named.contains(story.key.as_str()))
                .map(|story| story.item.clone())
                .collect(),
            done: done.map(|story| story.item.clone()).collect(),
            title: project
                .epics
                .epic(&label)
                .map_or_else(|| project.config.project_name.clone(), |epic| epic.title.clone()),
            label,
            warnings: told(&selected.warnings),
        })
    }

    fn choose_from_specs(&self, root: &Utf8Path, folder: &SpecFolder) -> Result<Chosen> {
        let ids: Vec<&String> = folder.stories.iter().map(|story| &story.id).collect();
        let terms: Vec<&str> =
            self.stories.iter().flat_map(|term| term.split(',')).map(str::trim).collect();
        let unknown = terms
            .iter()
            .find(|term| !ids.iter().any(|id| id == *term))
            .map(|term| format!("there is no story `{term}`"));
        let misplaced = (!self.epics.is_empty() || self.positions.is_some())
            .then(|| "it has no epics or positions".to_owned());
        if let Some(cause) = unknown.or(misplaced) {
            return Err(Diagnostic::new(cause)
                .in_file(folder.folder.join("stories.yaml"))
                .with_hint("name its stories by id, or none for all")
                .into());
        }
        let name = folder.folder.file_name().unwrap_or("spec").to_owned();
        let mut chosen = Chosen { label: name.clone(), title: name, ..Chosen::default() };
        for id in ids.into_iter().filter(|id| terms.is_empty() || terms.contains(&id.as_str())) {
            chosen.range.push(id.clone());
            chosen.done.extend(SpecStories::is_done(root, folder, id)?.then(|| id.clone()));
        }
        Ok(chosen)
    }
}

/// An agent that outlived the last owner may be half-way through writing the board.
pub(crate) fn patiently<T>(read: impl Fn() -> Result<T>) -> Result<T> {
    (0..3)
        .find_map(|_| read().inspect_err(|_| thread::sleep(Duration::from_millis(40))).ok())
        .map_or_else(read, Ok)
}

impl Stories {
    /// The pipeline that policy names, or else the one whose skills are installed.
    pub fn choose_pipeline(
        &self,
        root: &Utf8Path,
        policy: &Policy,
        staff: &Staff,
    ) -> Result<Pipeline> {
        let settings = settings(policy, Prompts::default());
        let find = |step: &str| {
            let agent = staff.agent(&staff.crew(&"".into(), &step.into()).primary.agent)?;
            staff.find_skill(agent, &settings.skill_names(step), root)
        };
        match (policy.workflow.pipeline, &self.spec_folder) {
            (automator_policy::Pipeline::Classic, Some(_)) => Err(Error::refused(
                "a spec folder needs the build pipeline",
                "leave out `--pipeline classic`",
            )),
            (automator_policy::Pipeline::Classic, None) => Ok(Pipeline::Classic),
            (automator_policy::Pipeline::Build, _) | (_, Some(_)) => Ok(Pipeline::Build),
            _ if (find("create").is_err() || find("dev").is_err()) && find("build").is_ok() => {
                Ok(Pipeline::Build)
            }
            _ => Ok(Pipeline::Classic),
        }
    }

    pub fn load(
        &self,
        project: &Project,
        policy: &Policy,
        prompts: Prompts,
        range: &[String],
    ) -> Result<Loaded> {
        let root = project.root();
        let rules = policy
            .complexity
            .rules_file
            .as_ref()
            .map(|path| ComplexityRules::read(root, path))
            .transpose()?
            .unwrap_or_default();
        let mut scope = Scope::default();
        (scope.range, scope.finished, scope.uncommitted) =
            (range.to_vec(), self.finished.clone(), self.uncommitted.clone());
        scope.graph.independent_epics = policy.workflow.independent_epics;
        let settings = settings(policy, prompts);
        match &self.spec_folder {
            Some(folder) => load_specs(root, folder, &scope, settings, &rules),
            None => {
                let file = Dependencies::read(project)?;
                let load =
                    || self.load_sprint(root, &scope, file.as_ref(), settings.clone(), &rules);
                patiently(load)
            }
        }
    }

    fn load_sprint(
        &self,
        root: &Utf8Path,
        scope: &Scope,
        dependencies: Option<&Dependencies>,
        settings: Settings,
        rules: &ComplexityRules,
    ) -> Result<Loaded> {
        let project = bmad::Project::load(root)?;
        let score = |story: &bmad::Story| Scored {
            item: story.item.clone(),
            key: story.key.clone(),
            id: story.id.as_ref().map(ToString::to_string),
            title: story.title.clone(),
            complexity: rules.score_story(&project, story),
        };
        let (stories, mut scope) = (project.resolve_range(&scope.range)?, scope.clone());
        dependencies.map_or(Ok(()), |file| file.impose(&project, &stories, &mut scope.graph))?;
        let scores = stories.into_iter().map(score).collect();
        let (mut warnings, board, mut needs) =
            (told(&project.warnings), project.board_file.clone(), folders(&project.config));
        needs.extend(project.epics.files.iter().cloned());
        let sprint = Sprint::new(project, self.pipeline.unwrap_or_default(), &scope, settings)?;
        warnings.extend(told(sprint.warnings()));
        Ok(Loaded { scores, warnings, board: Some(board), needs, ..Loaded::new(sprint) })
    }
}

fn load_specs(
    root: &Utf8Path,
    folder: &Utf8Path,
    scope: &Scope,
    settings: Settings,
    rules: &ComplexityRules,
) -> Result<Loaded> {
    let (config, folder) = (Config::load(root)?, SpecFolder::load(root, folder)?);
    let score = |story: &bmad::ListedStory| Scored {
        item: story.id.clone(),
        key: story.id.clone(),
        id: Some(story.id.clone()),
        title: story.title.clone(),
        complexity: rules.score_text(&format!("{} {}", story.title, story.description)),
    };
    let scores =
        folder.stories.iter().filter(|story| scope.range.contains(&story.id)).map(score).collect();
    let warnings = told(config.warnings.iter().chain(&folder.warnings));
    let needs = folders(&config).into_iter().chain([folder.folder.clone()]).collect();
    Ok(Loaded {
        scores,
        warnings,
        needs,
        ..Loaded::new(SpecStories::new(config, folder, scope, settings))
    })
}

fn folders(config: &Config) -> Vec<Utf8PathBuf> {
    let artifacts = [&config.classic, &config.build]
        .into_iter()
        .flat_map(|folders| [folders.planning.clone(), folders.implementation.clone()]);
    artifacts
        .chain(["_bmad".into(), ".bmad".into(), config.classic.output.join("project-context.md")])
        .collect()
}

pub(crate) fn settings(policy: &Policy, prompts: Prompts) -> Settings {
    let workflow = &policy.workflow;
    let by_step = |text: fn(&Policy, Step) -> Option<&str>| {
        Step::ALL
            .iter()
            .filter_map(|step| Some((step.name().to_owned(), text(policy, *step)?.to_owned())))
            .collect()
    };
    let mut settings = Settings::default();
    settings.prompts = prompts;
    settings.attempts = workflow.crash.attempts();
    settings.review_cycles = workflow.repeat.review.max_cycles;
    settings.followup_reviews = workflow.followup_reviews;
    settings.commit_subject.clone_from(&policy.git.commit_subject);
    settings.skills = by_step(Policy::skill_name);
    settings.extra_instructions = by_step(Policy::extra_instruction);
    settings.pause_after_plan = workflow.checkpoints.plan;
    settings.pause_after_story = workflow.checkpoints.story;
    settings.pause_after_epic = workflow.checkpoints.epic;
    settings
}
