//! Which commands are a run's checks, and where each came from.

use automator_git::Repo;
use automator_policy::{PinnedCheck, Verify};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::error::Result;
use crate::project::dir::ProjectDir;

/// The ways past a check that the user never asked for.
pub(crate) const INSTEAD_OF_FOUND: &str =
    "name your own with `--verify CMD`, or go without with `--no-checks`";

/// A command that must pass before each commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlannedCheck {
    /// A line for `/bin/sh`, run from the project's root.
    pub command: String,
    /// Who chose it.
    pub origin: CheckOrigin,
    /// The file in which it was found, from the project's root.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub file: Option<Utf8PathBuf>,
    /// Always false: a check runs outside any sandbox, with the user's own rights.
    pub sandboxed: bool,
}

/// Who chose a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CheckOrigin {
    /// `--verify`, or the policy's `verify.commands`.
    Named,
    /// The backlog's own settings, such as Taskplane's test commands.
    Backlog,
    /// It was found in the project's files.
    Found,
}

impl PlannedCheck {
    fn new(command: &str, origin: CheckOrigin, file: Option<&Utf8Path>) -> Self {
        let (command, file) = (command.to_owned(), file.map(Utf8Path::to_owned));
        Self { command, origin, file, sandboxed: false }
    }

    pub(crate) fn found(check: &PinnedCheck) -> Self {
        Self::new(&check.command, CheckOrigin::Found, Some(&check.source))
    }

    pub(crate) fn is_named(&self) -> bool {
        self.origin == CheckOrigin::Named
    }

    /// Where it came from, such as `found in web/package.json`.
    pub fn source(&self) -> String {
        match (&self.file, self.origin) {
            (Some(file), _) => format!("found in {file}"),
            (None, CheckOrigin::Named) => "from `--verify` or `verify.commands`".to_owned(),
            (None, _) => "from the backlog's settings".to_owned(),
        }
    }
}

/// The named checks, or else the backlog's, or else those that were found.
pub(crate) fn checks_of(verify: &Verify, backlogs: &[String]) -> Vec<PlannedCheck> {
    let named = verify.commands.iter().map(|it| PlannedCheck::new(it, CheckOrigin::Named, None));
    let mut checks: Vec<_> = named.collect();
    // A run that began before checks were found has the backlog's beside the named ones.
    if verify.find && (checks.is_empty() || verify.found.is_none()) {
        let others = backlogs.iter().filter(|command| !verify.commands.contains(command));
        checks.extend(others.map(|it| PlannedCheck::new(it, CheckOrigin::Backlog, None)));
    }
    if verify.find && checks.is_empty() {
        checks.extend(verify.found.iter().flatten().map(PlannedCheck::found));
    }
    checks
}

/// What a new run pins as `verify.found`. It looks only if it has no other checks.
pub(crate) fn checks_to_pin(
    project: &ProjectDir,
    verify: &Verify,
    backlogs: &[String],
) -> Result<Vec<PinnedCheck>> {
    let looks = verify.find && verify.commands.is_empty() && backlogs.is_empty();
    if looks { find_in_checkout(project) } else { Ok(Vec::new()) }
}

/// The test commands of the user's checkout. What git ignores there is in no commit.
pub(crate) fn find_in_checkout(project: &ProjectDir) -> Result<Vec<PinnedCheck>> {
    let found = automator_toolchain::find_checks(project.root());
    if found.is_empty() {
        return Ok(Vec::new());
    }
    // `init` and `doctor` also work without git.
    let repo = Repo::open(project.root(), &project.git()).ok().flatten();
    let mut checks = Vec::new();
    for check in found {
        if !repo.as_ref().map_or(Ok(false), |repo| repo.is_ignored(&check.source))? {
            checks.push(PinnedCheck { command: check.command, source: check.source });
        }
    }
    Ok(checks)
}
