//! The oldest releases of tmux and the agents that were tried. An older one may work, so it is
//! only a warning.

use automator_agents::{Agent, Dialect, read_version};
use automator_policy::Policy;
use automator_workflows::kind::Diagnosis;

use crate::doctor::probe::ask_program;
use crate::plan::context::Context;
use crate::project::dir::ProjectDir;

pub(super) const OLDEST_TMUX: &str = "3.2";

fn oldest_of(dialect: Dialect) -> Option<&'static str> {
    match dialect {
        Dialect::Claude => Some("2.1.150"),
        Dialect::Codex => Some("0.130.0"),
        Dialect::Gemini => Some("0.45.2"),
        Dialect::OpenCode => Some("1.15.0"),
        _ => None,
    }
}

/// The programs that this run will use, as far as they tell their versions.
pub(crate) fn diagnose_versions(context: &Context) -> Vec<Diagnosis> {
    let tmux = context.project.host().tmux().and_then(|server| server.version().ok());
    let tmux = tmux.map(|found| diagnose_version("tmux", "tmux", &found, OLDEST_TMUX));
    let names = context.working_agents();
    let agents = names.iter().filter_map(|name| {
        diagnose_agent_version(
            &context.project,
            &context.policy,
            context.agent_set.agent(name).ok()?,
        )
    });
    tmux.into_iter().chain(agents).collect()
}

/// `None` if the agent cannot be asked, as behind a launcher, or does not tell.
pub(crate) fn diagnose_agent_version(
    project: &ProjectDir,
    policy: &Policy,
    agent: &Agent,
) -> Option<Diagnosis> {
    let oldest = oldest_of(agent.dialect())?;
    let found = read_version(&ask_program(project, policy, agent.version_probe()?)?.report.text)?;
    Some(diagnose_version("agent", agent.name(), &found, oldest))
}

pub(super) fn diagnose_version(
    check: &'static str,
    program: &str,
    found: &str,
    oldest: &str,
) -> Diagnosis {
    if !is_older(found, oldest) {
        return Diagnosis::pass(check, format!("{program} {found}"));
    }
    Diagnosis::warn(
        check,
        format!("{program} {found} is older than any that is known to work"),
        format!("update it to {oldest} or later"),
    )
}

/// Compares the leading numbers. A version without any, such as `master`, is not older.
fn is_older(found: &str, oldest: &str) -> bool {
    let numbers = |version: &str| -> Vec<u64> {
        let parts = version.split(|c: char| !c.is_ascii_digit());
        parts.filter_map(|part| part.parse().ok()).take(3).collect()
    };
    let found = numbers(found);
    !found.is_empty() && found < numbers(oldest)
}
