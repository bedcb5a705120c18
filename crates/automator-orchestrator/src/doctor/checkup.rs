//! Which checks each command makes, and their sum.

use automator_workflows::kind::{Diagnosis, Grade, KindSpec, Selection};
use serde::Serialize;

use crate::doctor::agents::{diagnose_agents, diagnose_logins, needed_crews, usual_crews};
use crate::doctor::backlog::{diagnose_stories, try_skills};
use crate::doctor::failed_check;
use crate::doctor::machine::{
    diagnose_disk, diagnose_git, diagnose_notices, diagnose_old_hooks, diagnose_tmux,
};
use crate::doctor::verify::Trial;
use crate::doctor::versions::diagnose_versions;
use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::draft::Draft;
use crate::project::dir::ProjectDir;
use crate::settings::agent_set::AgentSet;
use crate::settings::checks::{checks_of, checks_to_pin};
use crate::settings::controls::Controls;
use crate::settings::layers::Stack;
use crate::settings::options::Options;

/// As JSON, it is what `doctor --json` and `run --rehearse --json` print.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Checkup {
    /// That of the worst check.
    pub result: Grade,
    /// In the order in which they were made.
    pub checks: Vec<Diagnosis>,
}

impl Extend<Diagnosis> for Checkup {
    fn extend<I: IntoIterator<Item = Diagnosis>>(&mut self, checks: I) {
        for diagnosis in checks {
            self.result = self.result.max(diagnosis.result);
            // A plan fails for the first fault that it meets, which another check may have named.
            if !self.checks.iter().any(|other| other.message == diagnosis.message) {
                self.checks.push(diagnosis);
            }
        }
    }
}

impl Checkup {
    /// The first failure, as a refusal.
    pub fn require_no_failure(&self) -> Result<()> {
        match self.checks.iter().find(|diagnosis| diagnosis.result == Grade::Fail) {
            Some(Diagnosis { message, fix, .. }) => {
                Err(Error::refused(message, fix.clone().unwrap_or_default()))
            }
            None => Ok(()),
        }
    }
}

pub(crate) fn diagnose_project(
    project: &ProjectDir,
    selection: &Selection,
    options: &Options,
) -> Checkup {
    let mut checkup = Checkup::default();
    checkup.extend([diagnose_git(project), diagnose_tmux(project), diagnose_disk(project)]);
    checkup.extend(diagnose_old_hooks(project));
    if let Err(error) = diagnose_set_up(project, selection, options, &mut checkup) {
        checkup.extend([failed_check("policy", &error)]);
    }
    checkup
}

fn diagnose_set_up(
    project: &ProjectDir,
    selection: &Selection,
    options: &Options,
    checkup: &mut Checkup,
) -> Result<()> {
    let stack = Stack::of(options.layer());
    let effective = stack.effective(project)?;
    let mut policy = stack.with_private(&effective)?;
    let controls = Controls::from_policy(Vec::new(), &policy);
    let agent_set = AgentSet::new(project, &policy, &controls, KindSpec::new(&[]))?;
    let source = effective.file.as_ref().map_or("the defaults", |file| file.as_str());
    checkup.extend([Diagnosis::pass("policy", source)]);
    checkup.extend(effective.notices.iter().map(|it| Diagnosis::of("policy", Grade::Warn, it)));
    checkup.extend(diagnose_agents(project, &policy, &agent_set));
    checkup.extend(diagnose_logins(project, &policy, &agent_set, &usual_crews(&agent_set)));
    let (checks, draft) = diagnose_stories(project, selection, options);
    checkup.extend(checks);
    checkup.extend(diagnose_notices(project, &policy));
    policy.verify.found = Some(checks_to_pin(project, &policy.verify, &[])?);
    let (checks, draft) = (&checks_of(&policy.verify, &[]), draft.as_ref());
    if checks.is_empty() {
        let fix = "name them with `--verify CMD`, or in the policy's `verify.commands`";
        checkup.extend([Diagnosis::warn("verify", "no tests will be run before a commit", fix)]);
    }
    checkup.extend(Trial { project, policy: &policy, checks, draft }.diagnose());
    Ok(())
}

pub(crate) fn check_machine(draft: &Draft) -> Checkup {
    let context = &draft.context;
    let mut checkup = check_surroundings(context);
    checkup.extend(try_skills(context));
    checkup
}

pub(crate) fn try_checks(draft: &Draft) -> Checkup {
    let (context, mut checkup) = (&draft.context, Checkup::default());
    let checks = context.planned_checks();
    if context.spec.commits {
        let (project, policy) = (&context.project, &context.policy);
        checkup.extend(Trial { project, policy, checks: &checks, draft: Some(draft) }.diagnose());
    }
    checkup
}

/// The quick checks that write nothing in the project.
pub(crate) fn check_surroundings(context: &Context) -> Checkup {
    let (project, mut checkup) = (&context.project, Checkup::default());
    checkup.extend([diagnose_disk(project)]);
    checkup.extend(diagnose_old_hooks(project));
    checkup.extend(diagnose_versions(context));
    checkup.extend(diagnose_logins(
        project,
        &context.policy,
        &context.agent_set,
        &needed_crews(context),
    ));
    checkup
}
