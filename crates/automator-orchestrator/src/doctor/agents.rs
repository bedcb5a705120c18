//! The agents' programs and logins.

use std::collections::BTreeSet;

use automator_agents::{Agent, Dialect, Login};
use automator_core::{AgentName, Crew, ItemId};
use automator_policy::{Level, Policy, Step};
use automator_workflows::kind::Diagnosis;

use crate::doctor::failed_check;
use crate::doctor::payer::who_pays;
use crate::doctor::probe::ask_program;
use crate::doctor::versions::diagnose_agent_version;
use crate::plan::context::Context;
use crate::plan::preflight::not_installed;
use crate::project::dir::ProjectDir;
use crate::settings::agent_set::AgentSet;
use crate::settings::workplace::shortfalls;

/// Sets of agents that can stand in for each other at some step.
pub(super) type Crews = BTreeSet<BTreeSet<AgentName>>;

fn members(crew: Crew) -> BTreeSet<AgentName> {
    [crew.primary].into_iter().chain(crew.fallback).map(|worker| worker.agent).collect()
}

/// The crews of the steps that the run cannot do without.
pub(crate) fn needed_crews(context: &Context) -> Crews {
    let waived = context.waived();
    let items = context.plan.items().iter().filter(|item| !item.extra);
    let steps = items.flat_map(|item| item.expected.iter().map(move |step| (item, step)));
    let needed = steps.filter(|(_, step)| !waived.contains_key(step));
    needed.map(|(item, step)| members(context.agent_set.crew(&item.id, step))).collect()
}

pub(crate) fn diagnose_agents(
    project: &ProjectDir,
    policy: &Policy,
    agent_set: &AgentSet,
) -> Vec<Diagnosis> {
    let names: BTreeSet<AgentName> = usual_crews(agent_set).into_iter().flatten().collect();
    let programs = names.iter().filter(|name| !project.host().agents.contains_key(name.as_str()));
    let diagnose = |name| match agent_set.agent(name) {
        Ok(agent) => {
            let payer =
                who_pays(project, policy, agent).map(|words| Diagnosis::pass("payer", words));
            [diagnose_agent(project, policy, agent)]
                .into_iter()
                .chain(payer)
                .chain(shortfalls(project, policy, agent))
                .collect()
        }
        Err(error) => vec![failed_check("agent", &error)],
    };
    programs.flat_map(diagnose).collect()
}

fn diagnose_agent(project: &ProjectDir, policy: &Policy, agent: &Agent) -> Diagnosis {
    let (name, launcher) = (agent.name(), policy.agents.launcher.first());
    let program = launcher.map_or(agent.program(), String::as_str);
    let Some(path) = project.host().which(program, project.root()) else {
        return failed_check("agent", &not_installed(program));
    };
    if launcher.is_some() || agent.version_probe().is_none() {
        return Diagnosis::pass("agent", format!("{name}, by {path}"));
    }
    diagnose_agent_version(project, policy, agent).unwrap_or_else(|| {
        Diagnosis::warn(
            "agent",
            format!("{name} did not tell its version"),
            format!("see whether `{program} --version` works"),
        )
    })
}

/// An agent that is logged out fails the check only where no other can stand in for it.
pub(crate) fn diagnose_logins(
    project: &ProjectDir,
    policy: &Policy,
    agent_set: &AgentSet,
    crews: &Crews,
) -> Vec<Diagnosis> {
    let names: BTreeSet<&AgentName> = crews.iter().flatten().collect();
    let ask = |name| Some((name, login_of(project, policy, agent_set.agent(name).ok()?)?));
    let logins: Vec<(&AgentName, (Login, String))> = names.into_iter().filter_map(ask).collect();
    let is_out = |name: &AgentName| {
        logins.iter().any(|(other, (login, _))| *other == name && *login == Login::No)
    };
    let is_needed =
        |name: &AgentName| crews.iter().any(|crew| crew.contains(name) && crew.iter().all(is_out));
    let diagnose = |(name, (login, command)): &(&AgentName, (Login, String))| {
        let out = format!("{name} is not logged in");
        let log_in = format!("log in with `{command}`");
        match login {
            Login::Yes => Diagnosis::pass("login", format!("{name} is logged in")),
            Login::No if is_needed(name) => Diagnosis::fail("login", out, log_in),
            Login::No => Diagnosis::warn("login", out, log_in),
            _ => Diagnosis::warn(
                "login",
                format!("{name} did not say whether it is logged in"),
                format!("if it is not, {log_in}"),
            ),
        }
    };
    logins.iter().map(diagnose).collect()
}

/// The answer, and the command that logs in. Behind a launcher, the login is somewhere else.
fn login_of(project: &ProjectDir, policy: &Policy, agent: &Agent) -> Option<(Login, String)> {
    project.host().which(agent.program(), project.root())?;
    let question =
        agent.login_probe(&project.host().env).filter(|_| policy.agents.launcher.is_empty())?;
    let login = ask_program(project, policy, question)
        .map_or(Login::Unreadable, |it| agent.read_login(&it.report.text, &it.tail));
    let verb = if agent.dialect() == Dialect::Claude { "auth login" } else { "login" };
    Some((login, format!("{} {verb}", agent.program())))
}

/// The crews of any story, for when there is no plan to go by.
pub(crate) fn usual_crews(agent_set: &AgentSet) -> Crews {
    let (item, mut agent_set) = (ItemId::from(""), agent_set.clone());
    let mut crews = Crews::new();
    for level in [Level::Low, Level::Medium, Level::High] {
        agent_set.set_levels([(item.clone(), level)].into_iter());
        crews.extend(Step::ALL.iter().map(|it| members(agent_set.crew(&item, &it.name().into()))));
    }
    crews
}
