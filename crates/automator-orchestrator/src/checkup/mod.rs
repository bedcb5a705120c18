//! Finds what would stop a night, while somebody is still awake to mend it. No token is spent.

mod agents;
mod backlog;
mod machine;
mod probe;
mod verify;
mod versions;

use automator_text::Diagnostic;
use serde::Serialize;

use crate::context::Context;
use crate::controls::Controls;
use crate::staff::Staff;
use crate::{Error, Options, Preview, Project, Result, Selection};

/// How a check came out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Grade {
    /// All is well.
    #[default]
    Pass,
    /// A run can start, and may go worse than expected.
    Warn,
    /// A run cannot work.
    Fail,
}

/// One line of a [`Checkup`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnosis {
    /// What was looked at, such as `git`, `login` or `verify`.
    pub check: &'static str,
    /// How it came out.
    pub result: Grade,
    /// What was found. Lines after the first are evidence.
    pub message: String,
    /// What to do about it. Only a pass has none.
    pub fix: Option<String>,
}

impl Diagnosis {
    pub(crate) fn pass(check: &'static str, message: impl Into<String>) -> Self {
        Self { check, result: Grade::Pass, message: message.into(), fix: None }
    }

    pub(crate) fn warn(check: &'static str, message: impl ToString, fix: impl ToString) -> Self {
        let (message, fix) = (message.to_string(), Some(fix.to_string()));
        Self { check, result: Grade::Warn, message, fix }
    }

    pub(crate) fn fail(check: &'static str, message: impl ToString, fix: impl ToString) -> Self {
        Self { result: Grade::Fail, ..Self::warn(check, message, fix) }
    }

    pub(crate) fn of(check: &'static str, result: Grade, problem: &Diagnostic) -> Self {
        let fix = problem.hint().unwrap_or("correct it, and try again");
        Self { result, ..Self::warn(check, problem, fix) }
    }

    pub(crate) fn of_error(check: &'static str, error: &Error) -> Self {
        Self::of(check, Grade::Fail, error.diagnostic())
    }
}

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

impl Project {
    /// Checks all that a run with these choices needs. It runs the policy's `verify` commands.
    pub fn doctor(&self, selection: &Selection, options: &Options) -> Checkup {
        let mut checkup = Checkup::default();
        checkup.extend([self.diagnose_git(), self.diagnose_tmux(), self.diagnose_disk()]);
        checkup.extend(self.diagnose_old_hooks());
        if let Err(error) = self.diagnose_set_up(selection, options, &mut checkup) {
            checkup.extend([Diagnosis::of_error("policy", &error)]);
        }
        checkup
    }

    fn diagnose_set_up(
        &self,
        selection: &Selection,
        options: &Options,
        checkup: &mut Checkup,
    ) -> Result<()> {
        let effective = self.policy(options)?;
        let policy = effective.policy.patched(&options.private_patch())?;
        let staff = Staff::new(self, &policy, &Controls::from_policy(Vec::new(), &policy))?;
        let source = effective.file.as_ref().map_or("the defaults", |file| file.as_str());
        checkup.extend([Diagnosis::pass("policy", source)]);
        checkup.extend(effective.notices.iter().map(|it| Diagnosis::of("policy", Grade::Warn, it)));
        checkup.extend(self.diagnose_agents(&policy, &staff));
        checkup.extend(self.diagnose_logins(&policy, &staff, &staff.usual_crews()));
        checkup.extend(self.diagnose_stories(selection, options));
        checkup.extend(self.diagnose_notices(&policy));
        checkup.extend(self.diagnose_verify(&policy, &policy.verify.commands));
        Ok(())
    }
}

impl Preview {
    /// Makes the quick checks that need other programs: versions, logins, old hooks, disk space
    /// and skill rendering. The last runs a script of the project's.
    pub fn check_machine(&self) -> Checkup {
        let context = &self.draft.context;
        let mut checkup = context.check_surroundings();
        checkup.extend(context.diagnose_rendering());
        checkup
    }

    /// Runs each of [`Preview::checks`] once, before any work. A failure is only a warning, since
    /// the first item may be what mends it.
    pub fn try_checks(&self) -> Checkup {
        let (context, mut checkup) = (&self.draft.context, Checkup::default());
        if context.work.commits() && !self.checks.is_empty() {
            checkup.extend(context.project.diagnose_verify(&context.policy, &self.checks));
        }
        checkup
    }
}

impl Context {
    /// The quick checks that write nothing in the project.
    pub(crate) fn check_surroundings(&self) -> Checkup {
        let (project, mut checkup) = (&self.project, Checkup::default());
        checkup.extend([project.diagnose_disk()]);
        checkup.extend(project.diagnose_old_hooks());
        checkup.extend(self.diagnose_versions());
        checkup.extend(project.diagnose_logins(&self.policy, &self.staff, &self.crews()));
        checkup
    }
}
