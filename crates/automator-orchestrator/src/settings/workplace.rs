//! Where a run's agents work, and what they cannot be made to do there.

use std::collections::BTreeMap;

use automator_agents::{Agent, Permissions, Shortfall, Workplace};
use automator_policy::Policy;
use automator_workflows::kind::Diagnosis;

use crate::project::dir::ProjectDir;

/// The user's checkout. A lane has copies of the same settings.
pub(crate) fn workplace<'a>(
    project: &'a ProjectDir,
    policy: &Policy,
    env: &'a BTreeMap<String, String>,
) -> Workplace<'a> {
    let mut place = Workplace::new(project.root(), env);
    place.longest_command = policy.timeouts.verify.duration();
    place.is_behind_launcher = !policy.agents.launcher.is_empty();
    place.is_root = rustix::process::geteuid().is_root();
    place
}

pub(crate) fn permissions_of(policy: &Policy) -> Permissions {
    match policy.agents.permissions {
        automator_policy::Permissions::Full => Permissions::Full,
        _ => Permissions::Default,
    }
}

pub(crate) fn shortfalls(project: &ProjectDir, policy: &Policy, agent: &Agent) -> Vec<Diagnosis> {
    let (name, place) = (agent.name(), workplace(project, policy, &project.host().env));
    let warn = |message: String, fix: &str| Some(Diagnosis::warn("access", message, fix));
    let diagnose = |shortfall| match shortfall {
        Shortfall::RefusesRoot => Some(Diagnosis::fail(
            "access",
            format!("{name} refuses full permissions to root, and will not start"),
            "run as another user, or without `--permissions full`",
        )),
        Shortfall::SkipsIgnoredFiles => warn(
            format!("{name} will not read files that git ignores, such as a rendered skill"),
            "set `context.fileFiltering.respectGitIgnore` to false in `.gemini/settings.json`",
        ),
        Shortfall::GuardsBuildFiles => warn(
            format!("the file tools of {name} will not edit a build file, such as `package.json`"),
            "name another agent with `--fallback`, for a story that needs that",
        ),
        Shortfall::DistrustsProject => warn(
            format!(
                "{name} will not offer the project's MCP tools, as it does not trust the project"
            ),
            "start `codex` here once, and trust the folder",
        ),
        Shortfall::HidesSubagents => warn(
            format!("behind a launcher, what the subagents of {name} spend may not be counted"),
            "leave room for that in any cap",
        ),
        _ => None,
    };
    agent.shortfalls(permissions_of(policy), &place).into_iter().filter_map(diagnose).collect()
}
