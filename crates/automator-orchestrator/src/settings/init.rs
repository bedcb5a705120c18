//! Writes a first policy file from what the project shows.

use automator_agents::Agent;
use automator_policy::{OVERRIDE_FILES, Policy};
use automator_text::Diagnostic;
use camino::Utf8PathBuf;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Result;
use crate::project::dir::ProjectDir;
use crate::settings::agent_set::installed_agents;
use crate::settings::checks::{PlannedCheck, find_in_checkout};

/// At the root, where installing BMAD again does not touch it.
const POLICY_FILE: &str = "story-automator.policy.json";
const SCHEMA_FILE: &str = "story-automator.schema.json";

/// What `init` wrote.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Initialized {
    /// The policy file, from the project's root.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub policy_file: Utf8PathBuf,
    /// Its JSON Schema, for editors.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub schema_file: Utf8PathBuf,
    /// The agent that was found, and then its fallback.
    pub agents: Vec<String>,
    /// The first command of `checks`, if there is one.
    pub verify: Option<String>,
    /// The commands that test the project, which each run finds again.
    pub checks: Vec<PlannedCheck>,
}

/// The JSON Schema of the policy file.
pub fn policy_schema() -> Value {
    Policy::json_schema()
}

pub(crate) fn init_project(project: &ProjectDir) -> Result<Initialized> {
    let root = project.root();
    let exists = |file: &&str| root.join(file).symlink_metadata().is_ok();
    if let Some(file) = OVERRIDE_FILES.into_iter().find(exists) {
        return Err(Diagnostic::new("the project has a policy file already")
            .in_file(file)
            .with_hint("edit it; `story-automator policy` shows what is in force")
            .into());
    }
    let agents = ready_agents(project);
    let checks: Vec<_> = find_in_checkout(project)?.iter().map(PlannedCheck::found).collect();
    // The checks are not written: a named one that is red only warns, and none is found beside it.
    let mut policy = json!({
        "$schema": format!("./{SCHEMA_FILE}"),
        "version": Policy::default().version,

    });
    for (key, agent) in ["defaultPrimary", "defaultFallback"].into_iter().zip(&agents) {
        policy["agents"][key] = agent.as_str().into();
    }
    for (file, value) in [(SCHEMA_FILE, policy_schema()), (POLICY_FILE, policy)] {
        automator_fs::write_atomic(&root.join(file), format!("{value:#}\n").as_bytes())?;
    }
    Ok(Initialized {
        policy_file: POLICY_FILE.into(),
        schema_file: SCHEMA_FILE.into(),
        agents,
        verify: checks.first().map(|check| check.command.clone()),
        checks,
    })
}

/// Up to two installed agents that have skills here, or else the first that is installed.
fn ready_agents(project: &ProjectDir) -> Vec<String> {
    let has_skills = |name: &String| {
        let folders = Agent::built_in(name).map(|agent| agent.skill_folders());
        folders.iter().flatten().any(|folder| project.root().join(folder).is_dir())
    };
    let (ready, others): (Vec<_>, Vec<_>) =
        installed_agents(project).into_iter().partition(has_skills);
    let (agents, most) = if ready.is_empty() { (others, 1) } else { (ready, 2) };
    agents.into_iter().take(most).collect()
}
