//! Loads the stories of a run, with their scores and their dependencies.

mod pipelines;

use std::thread;
use std::time::Duration;

use automator_policy::{Policy, Step};
use automator_text::Diagnostic;
use automator_truth::bmad::{self, ComplexityRules, Config, SpecFolder};
use camino::{Utf8Path, Utf8PathBuf};

use self::pipelines::Choice;
use super::dependencies::{Dependencies, dependency_file};
use super::doctor::{RENDER_SCRIPT, rendering_trial};
use super::stories::Stories;
use super::{Pipeline, Scope, Settings, SpecStories, Sprint, joins};
use crate::kind::{Loaded, Loading, Scored, told};
use crate::{ProjectFiles, Prompts, Result, SharedFile, project_context};

pub(super) fn load(mut stories: Stories, loading: &Loading<'_>) -> Result<Loaded> {
    let Loading { root, policy, .. } = *loading;
    let rules_file = policy.complexity.rules_file.as_ref();
    let rules =
        rules_file.map(|path| ComplexityRules::read(root, path)).transpose()?.unwrap_or_default();
    let mut scope = Scope {
        range: loading.range.to_vec(),
        finished: stories.finished.clone(),
        uncommitted: stories.uncommitted.clone(),
        ..Scope::default()
    };
    scope.graph.independent_epics = policy.workflow.independent_epics;
    let settings = settings(root, policy, loading.prompts.clone());
    let context_file = settings.project_context.clone();
    let mut loaded = match &stories.spec_folder {
        Some(folder) => {
            if stories.pipeline.is_none() {
                stories.pipeline = Some(Choice::new(loading).for_spec_folder()?);
            }
            load_specs(root, folder, &scope, settings, &rules)?
        }
        None => {
            let path = dependency_file(loading.records);
            let file = Dependencies::read(root, &path)?;
            let (choice, project) =
                (Choice::new(loading), patiently(|| Ok(bmad::Project::load(root)?))?);
            // The run's own steps write the files that decide this, so it is decided once.
            let pipeline = *stories.pipeline.get_or_insert_with(|| {
                let usual = choice.for_board(&project);
                stories.on_other_pipeline = choice.others(&project, usual);
                usual
            });
            scope.on_other_pipeline.clone_from(&stories.on_other_pipeline);
            let loaded =
                load_sprint(root, project, pipeline, &scope, file.as_ref(), settings, &rules)?;
            Loaded { ordered_by: vec![path], ..loaded }
        }
    };
    loaded.files.planning.extend(context_file);
    loaded.settled = Some(serde_json::to_value(&stories)?);
    loaded.read_by_briefs.push(RENDER_SCRIPT.into());
    loaded.pipeline =
        Some(if stories.pipeline == Some(Pipeline::Build) { "build" } else { "classic" });
    Ok(loaded)
}

fn add_needs_of_build(root: &Utf8Path, loaded: &mut Loaded) {
    loaded.files.needs_clean_tree = true;
    if root.join(RENDER_SCRIPT).exists() {
        let missing = Diagnostic::new("BMAD's build skill needs `uv`, which is not on PATH")
            .with_hint("install it, for example with `pipx install uv`");
        loaded.programs.push(("uv", missing));
        loaded.skill_trial = Some(rendering_trial);
    }
}

fn load_sprint(
    root: &Utf8Path,
    project: bmad::Project,
    pipeline: Pipeline,
    scope: &Scope,
    dependencies: Option<&Dependencies>,
    settings: Settings,
    rules: &ComplexityRules,
) -> Result<Loaded> {
    let score = |story: &bmad::Story| Scored {
        item: story.item.clone(),
        key: story.key.clone(),
        id: story.id.as_ref().map(ToString::to_string),
        title: story.title.clone(),
        complexity: rules.score_story(&project, story),
    };
    let (stories, mut scope) = (project.resolve_range(&scope.range)?, scope.clone());
    dependencies.map_or(Ok(()), |file| file.impose(&project, &stories, &mut scope.graph))?;
    let scores = stories.iter().copied().map(score).collect();
    let (mut warnings, mut files) =
        (told(&Diagnostic::joined(&project.warnings_about(&stories))), ProjectFiles::default());
    files.planning = folders(&project.config);
    files.planning.extend(project.epics.files.iter().cloned());
    let deferred = project.config.classic.implementation.join("deferred-work.md");
    files.shared = vec![
        SharedFile { path: project.board_file.clone(), join: joins::board },
        SharedFile { path: deferred, join: joins::appended },
    ];
    let described_in = project.epics.files.clone();
    let sprint = Sprint::new(project, pipeline, &scope, settings)?;
    warnings.extend(told(&Diagnostic::joined(sprint.warnings())));
    let builds = sprint.builds();
    let mut loaded =
        Loaded { scores, warnings, files, described_in, has_board: true, ..Loaded::new(sprint) };
    if builds {
        add_needs_of_build(root, &mut loaded);
    }
    Ok(loaded)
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
    let mut warnings = told(&Diagnostic::joined(config.warnings.iter().chain(&folder.warnings)));
    let spec = folder.folder.join("SPEC.md");
    if !root.join(&spec).exists() {
        warnings.push(format!("{spec} is missing, and the build skill starts no story without it; write it with BMAD's spec skill"));
    }
    let mut files = ProjectFiles::default();
    files.planning = folders(&config).into_iter().chain([folder.folder.clone()]).collect();
    let described_in = vec![folder.folder.clone()];
    let stories = SpecStories::new(config, folder, scope, settings);
    let mut loaded = Loaded { scores, warnings, files, described_in, ..Loaded::new(stories) };
    add_needs_of_build(root, &mut loaded);
    Ok(loaded)
}

fn folders(config: &Config) -> Vec<Utf8PathBuf> {
    let artifacts = [&config.classic, &config.build]
        .into_iter()
        .flat_map(|folders| [folders.planning.clone(), folders.implementation.clone()]);
    artifacts.chain(["_bmad".into(), ".bmad".into()]).collect()
}

/// Settings that cannot be read are refused later, by the load of the stories.
fn find_project_context(root: &Utf8Path) -> Option<Utf8PathBuf> {
    let Config { classic, build, .. } = Config::load(root).ok()?;
    project_context::find(
        root,
        &[&classic.output, &build.output, &classic.planning, &build.planning],
    )
}

fn settings(root: &Utf8Path, policy: &Policy, prompts: Prompts) -> Settings {
    let workflow = &policy.workflow;
    let by_step = |text: fn(&Policy, Step) -> Option<&str>| {
        Step::ALL
            .iter()
            .filter_map(|step| Some((step.name().to_owned(), text(policy, *step)?.to_owned())))
            .collect()
    };
    Settings {
        prompts,
        attempts: workflow.crash.attempts(),
        review_cycles: workflow.repeat.review.max_cycles,
        followup_reviews: workflow.followup_reviews,
        commit_subject: policy.git.commit_subject.clone(),
        skills: by_step(Policy::skill_name),
        extra_instructions: by_step(Policy::extra_instruction),
        pause_after_plan: workflow.checkpoints.plan,
        pause_after_story: workflow.checkpoints.story,
        pause_after_epic: workflow.checkpoints.epic,
        checkout: Some(root.to_owned()),
        project_context: find_project_context(root),
    }
}

/// An agent that outlived the last owner may be half-way through writing the board.
pub(super) fn patiently<T>(read: impl Fn() -> Result<T>) -> Result<T> {
    (0..3)
        .find_map(|_| read().inspect_err(|_| thread::sleep(Duration::from_millis(40))).ok())
        .map_or_else(read, Ok)
}
