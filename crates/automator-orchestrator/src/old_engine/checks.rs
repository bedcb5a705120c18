//! Runs the project's own checks, under the same supervisor as an agent.

use automator_core::{Fault, Outcome, Proof};
use automator_supervisor::{Ending, Launch, Session};
use automator_workflows::Tree;
use camino::Utf8Path;

use super::session::wait;
use super::{Errand, Workspace, bounded};
use crate::error::Result;
use crate::project::sessions::CHECKS;

/// A failure's last lines say the most, and this many characters fit a prompt and a notice.
const OUTPUT_SHOWN: usize = 8000;

/// How a command ended. Each failure holds its evidence.
pub(super) enum Checked {
    Passed,
    Failed(String),
    CannotStart(String),
    Interrupted(String),
}

impl Errand<'_> {
    pub(super) fn verify(&self) -> Result<Outcome> {
        let workspace = Workspace::of(self.context, self.state)?;
        let outcome = self.run_checks(&workspace)?;
        if !matches!(outcome, Outcome::Proven(_)) {
            self.context.workflow().retract(&workspace.site())?;
        }
        Ok(outcome)
    }

    pub(super) fn run_checks(&self, workspace: &Workspace<'_>) -> Result<Outcome> {
        let commands = self.context.checks();
        for (index, command) in commands.iter().enumerate() {
            // By its text too, since a resume may bring other commands than the kept results are for.
            let digest = automator_policy::Digest::of(command).to_string();
            let folder = self.folder().join(CHECKS).join(format!("{index:02}-{digest:.8}"));
            match self.run_check(command, workspace.root(), &folder)? {
                Checked::Passed => {}
                Checked::Failed(reason) => return Ok(Outcome::Unproven { reason }),
                Checked::Interrupted(reason) => return Ok(Outcome::Interrupted { reason }),
                Checked::CannotStart(reason) => {
                    return Ok(Outcome::Halted {
                        reason: format!(
                            "{reason}\nMend it and resume, or resume with another `--verify`."
                        ),
                    });
                }
            }
        }
        let own = &self.context.project.host().checks;
        for (name, check) in own {
            if let Err(output) = check(workspace.root()) {
                return Ok(Outcome::Unproven {
                    reason: bounded(&format!("The check `{name}` failed:\n{output}")),
                });
            }
        }
        let names: Vec<String> = commands
            .iter()
            .chain(own.iter().map(|(name, _)| name))
            .map(|name| format!("`{name}`"))
            .collect();
        Ok(Outcome::Proven(Proof::new(format!("passed {}", names.join(", ")))))
    }

    pub(super) fn run_check(
        &self,
        command: &str,
        tree: &Utf8Path,
        folder: &Utf8Path,
    ) -> Result<Checked> {
        let session = Session::at(folder);
        let deadline = self.context.policy.timeouts.verify.duration();
        let mut launch = Launch::shell(command, &self.context.environment(), tree, deadline);
        launch.title = format!("{}: {command}", self.state.item.id);
        let suffix = format!("-{}", folder.file_name().unwrap_or_default());
        self.start(&session, &suffix, || Ok(launch.clone()))?;
        let end = wait(&session)?;
        let output =
            &end.tail[end.tail.ceil_char_boundary(end.tail.len().saturating_sub(OUTPUT_SHOWN))..];
        let evidence = |what: &str| {
            bounded(&format!("The command `{command}` {what} ({}):\n{output}", end.ending))
        };
        Ok(match (&end.ending, &end.report.fault) {
            (Ending::Exited(0), _) => Checked::Passed,
            (Ending::CouldNotStart(_), _) | (_, Some(Fault::Environment { .. })) => {
                Checked::CannotStart(evidence("cannot start"))
            }
            (Ending::Stopped | Ending::HungUp | Ending::Lost, _) => {
                Checked::Interrupted(evidence("was cut off"))
            }
            _ => Checked::Failed(evidence("failed")),
        })
    }
}
