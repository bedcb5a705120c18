//! The plan of a run, and the skills that it calls.

use std::collections::{BTreeMap, BTreeSet};

use automator_supervisor::Launch;
use automator_truth::bmad::Skill;
use automator_workflows::kind::{Diagnosis, Selection, Trial};
use camino::Utf8PathBuf;

use super::probe::PATIENCE;
use crate::doctor::failed_check;
use crate::doctor::probe::failure_of;
use crate::plan::backlog::Backlog;
use crate::plan::context::Context;
use crate::plan::draft::Draft;
use crate::plan::start::check_start;
use crate::project::dir::ProjectDir;
use crate::settings::options::Options;

pub(crate) fn diagnose_stories(
    project: &ProjectDir,
    selection: &Selection,
    options: &Options,
) -> (Vec<Diagnosis>, Option<Draft>) {
    let backlog = match Backlog::of(project, selection) {
        Ok(backlog) => backlog,
        Err(none) => return (vec![none.diagnosis()], None),
    };
    let mut checks = match backlog.diagnose() {
        Ok(checks) => checks,
        Err(no_board) => return (vec![no_board], None),
    };
    let draft = backlog.propose().and_then(|proposal| Draft::plan(project, proposal, options));
    match &draft {
        Ok(draft) => checks.extend(diagnose_plan(draft)),
        Err(error) => checks.push(failed_check("plan", error)),
    }
    (checks, draft.ok())
}

fn diagnose_plan(draft: &Draft) -> Vec<Diagnosis> {
    let (context, count) = (&draft.context, draft.items().count());
    if count == 0 {
        return vec![Diagnosis::pass("plan", "no selected story has work left")];
    }
    let summary = format!("{count} to run, by the {} pipeline", draft.pipeline());
    let mut checks = vec![match check_start(draft) {
        Ok(()) => Diagnosis::pass("plan", summary),
        Err(error) => failed_check("plan", &error),
    }];
    checks.extend(diagnose_skills(context));
    checks.extend(try_skills(context));
    checks
}

/// The skills that the run will call, by agent.
fn skills_by_agent(context: &Context) -> BTreeMap<String, Vec<Skill>> {
    let mut skills: BTreeMap<String, Vec<Skill>> = BTreeMap::new();
    for (step, name) in context.duties() {
        let Ok(agent) = context.agent_set.agent(&name) else { continue };
        let names = context.spec.skill_names(step.as_str(), &context.policy);
        let skill = context.agent_set.find_skill(agent, &names, context.project.root());
        skills.entry(agent.name().to_owned()).or_default().extend(skill);
    }
    skills
}

fn diagnose_skills(context: &Context) -> Vec<Diagnosis> {
    let found = skills_by_agent(context).into_iter().filter(|(_, skills)| !skills.is_empty());
    let found = found.map(|(agent, skills)| {
        let names: Vec<String> = skills.into_iter().map(|skill| skill.name).collect();
        Diagnosis::pass("skills", format!("{agent} has {}", names.join(", ")))
    });
    let left_out = context.left_out().into_iter().map(|(step, reason)| {
        Diagnosis::warn(
            "skills",
            format!("`{step}` is left out: {reason}"),
            "add it with `npx bmad-method install`",
        )
    });
    found.chain(left_out).collect()
}

/// Runs the commands by which the kind tries its skills. They may write in the project.
pub(crate) fn try_skills(context: &Context) -> Vec<Diagnosis> {
    let Some(trial_of) = context.loaded.skill_trial else { return Vec::new() };
    let root = context.project.root();
    let skills = skills_by_agent(context).into_values().flatten();
    let entries: BTreeSet<Utf8PathBuf> = skills.map(|skill| root.join(skill.entry)).collect();
    let diagnose = |trial: Trial| {
        let mut launch = Launch::new(&trial.program, root, PATIENCE * 4);
        (launch.args, launch.env) = (trial.args, context.environment());
        match failure_of(&context.project, &launch) {
            None => Diagnosis::pass(trial.check, trial.passed),
            Some(ending) => {
                Diagnosis::fail(trial.check, format!("{} {ending}", trial.failed), trial.fix)
            }
        }
    };
    entries.iter().filter_map(|entry| trial_of(root, entry)).map(diagnose).collect()
}
