//! The board against the epics, the plan, and BMAD's skills.

use std::collections::{BTreeMap, BTreeSet};

use automator_supervisor::Launch;
use automator_truth::bmad::{self, Skill, Status};
use camino::Utf8PathBuf;

use super::probe::PATIENCE;
use super::{Diagnosis, Grade};
use crate::context::{Context, OPTIONAL_STEPS};
use crate::jobs::listed;
use crate::preflight::RENDER_SCRIPT;
use crate::{Options, Preview, Project, Selection};

impl Project {
    pub(super) fn diagnose_stories(
        &self,
        selection: &Selection,
        options: &Options,
    ) -> Vec<Diagnosis> {
        let mut checks = Vec::new();
        if selection.spec_folder.is_none() {
            match bmad::Project::load(self.root()) {
                Ok(project) => checks.extend(diagnose_board(&project)),
                Err(problem) => {
                    // A project of tasks or flows needs no board.
                    let has = |name: &&str| self.root().join(name).exists();
                    let uses_bmad =
                        ["_bmad", ".bmad", "_bmad-output", ".bmad-core"].iter().any(has);
                    let grade = if uses_bmad { Grade::Fail } else { Grade::Warn };
                    return vec![Diagnosis::of("board", grade, &problem)];
                }
            }
        }
        match self.plan(selection, options) {
            Ok(preview) => checks.extend(diagnose_plan(&preview)),
            Err(error) => checks.push(Diagnosis::of_error("plan", &error)),
        }
        checks
    }
}

fn diagnose_board(project: &bmad::Project) -> Vec<Diagnosis> {
    let stories = project.stories();
    let unfinished = || stories.iter().filter(|story| story.status.is_runnable());
    let summary =
        format!("{}: {} of {} unfinished", project.board_file, unfinished().count(), stories.len());
    let mut checks = vec![Diagnosis::pass("board", summary)];
    checks.extend(project.warnings.iter().map(|it| Diagnosis::of("board", Grade::Warn, it)));

    let unknown = stories.iter().filter(|story| story.status == Status::Other);
    let undescribed =
        unfinished().filter(|story| story.files.is_empty() && project.described(story).is_none());
    // A story that was split is on the board by its parts.
    let on_board: BTreeSet<&str> = stories
        .iter()
        .filter_map(|story| Some(story.id.as_ref()?.as_str()))
        .flat_map(|id| [id, id.trim_end_matches(char::is_alphabetic)])
        .collect();
    let unlisted = project.epics.story_ids().filter(|id| !on_board.contains(id.as_str()));
    let mismatches: [(Vec<String>, &str, &str); 3] = [
        (
            unknown.map(|story| format!("{} (`{}`)", story.item, story.written)).collect(),
            "with an unknown status, so not run",
            "set each to `backlog`, `ready-for-dev`, `in-progress`, `review` or `done`",
        ),
        (
            undescribed.map(|story| story.item.clone()).collect(),
            "on the board and not in the epics, so an agent has only the key to go by",
            "describe each in the epics",
        ),
        (
            unlisted.map(ToString::to_string).collect(),
            "in the epics and not on the board, so not run",
            "run BMAD's sprint planning again",
        ),
    ];
    for (names, what, fix) in mismatches.iter().filter(|(names, ..)| !names.is_empty()) {
        checks.push(Diagnosis::warn("board", format!("{what}: {}", listed(names)), fix));
    }
    checks
}

fn diagnose_plan(preview: &Preview) -> Vec<Diagnosis> {
    let (context, count) = (&preview.draft.context, preview.stories.len());
    if count == 0 {
        return vec![Diagnosis::pass("plan", "no selected story has work left")];
    }
    let summary = format!("{count} to run, by the {} pipeline", preview.pipeline);
    let mut checks = vec![match preview.check() {
        Ok(()) => Diagnosis::pass("plan", summary),
        Err(error) => Diagnosis::of_error("plan", &error),
    }];
    checks.extend(context.diagnose_skills());
    checks.extend(context.diagnose_rendering());
    checks
}

impl Context {
    /// The skills that the run will call, by agent.
    fn skills(&self) -> BTreeMap<String, Vec<Skill>> {
        let settings = crate::stories::settings(&self.policy, self.prompts.clone());
        let mut skills: BTreeMap<String, Vec<Skill>> = BTreeMap::new();
        for (step, name) in self.duties() {
            let Ok(agent) = self.staff.agent(&name) else { continue };
            let names = settings.skill_names(step.as_str());
            let skill = self.staff.find_skill(agent, &names, self.project.root());
            skills.entry(agent.name().to_owned()).or_default().extend(skill);
        }
        skills
    }

    fn diagnose_skills(&self) -> Vec<Diagnosis> {
        let found = self.skills().into_iter().filter(|(_, skills)| !skills.is_empty());
        let found = found.map(|(agent, skills)| {
            let names: Vec<String> = skills.into_iter().map(|skill| skill.name).collect();
            Diagnosis::pass("skills", format!("{agent} has {}", names.join(", ")))
        });
        let wanted =
            OPTIONAL_STEPS.iter().filter(|it| **it != "auto" || !self.controls.skip_automate);
        let waived = self.waived();
        let left_out = wanted.filter_map(|step| {
            let message = format!("`{step}` is left out: {}", waived.get(&(*step).into())?);
            Some(Diagnosis::warn("skills", message, "add it with `npx bmad-method install`"))
        });
        found.chain(left_out).collect()
    }

    /// A skill that cannot render itself stops without a trace, at every attempt.
    pub(crate) fn diagnose_rendering(&self) -> Vec<Diagnosis> {
        let root = self.project.root();
        if !self.uses_build_skill() || !root.join(RENDER_SCRIPT).exists() {
            return Vec::new();
        }
        let renders_itself = |entry: &Utf8PathBuf| {
            automator_fs::read(entry)
                .is_ok_and(|it| String::from_utf8_lossy(&it).contains(RENDER_SCRIPT))
        };
        let entries = self.skills().into_values().flatten().map(|skill| root.join(skill.entry));
        let entries: BTreeSet<Utf8PathBuf> = entries.filter(renders_itself).collect();
        let diagnose = |folder: &camino::Utf8Path| {
            let mut launch = Launch::new("uv", root, PATIENCE * 4);
            let script = root.join(RENDER_SCRIPT);
            let words = ["run", "--no-cache", script.as_str(), "--project-root", root.as_str()];
            launch.args =
                words.into_iter().chain(["--skill", folder.as_str()]).map(Into::into).collect();
            launch.env = self.environment();
            let skill = self.project.shown(folder);
            match self.project.failure_of(&launch) {
                None => Diagnosis::pass("rendering", format!("uv renders {skill}")),
                Some(failure) => Diagnosis::fail(
                    "rendering",
                    format!("{skill} cannot render itself: uv {failure}"),
                    "give uv Python 3.11 or later, and correct the TOML files in `_bmad/`",
                ),
            }
        };
        entries.iter().filter_map(|entry| entry.parent()).map(diagnose).collect()
    }
}
