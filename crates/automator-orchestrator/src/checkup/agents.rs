//! The agents' programs and logins.

use std::collections::BTreeSet;

use automator_agents::{Agent, Dialect, Login};
use automator_core::{AgentName, Crew};
use automator_policy::{Level, Policy, Step};

use super::Diagnosis;
use crate::Project;
use crate::context::Context;
use crate::preflight::not_installed;
use crate::staff::Staff;

/// Sets of agents that can stand in for each other at some step.
pub(super) type Crews = BTreeSet<BTreeSet<AgentName>>;

fn members(crew: Crew) -> BTreeSet<AgentName> {
    [crew.primary].into_iter().chain(crew.fallback).map(|worker| worker.agent).collect()
}

impl Staff {
    /// The crews of any story, for when there is no plan to go by.
    pub(super) fn usual_crews(&self) -> Crews {
        let (item, mut staff) = (automator_core::ItemId::from(""), self.clone());
        let mut crews = Crews::new();
        for level in [Level::Low, Level::Medium, Level::High] {
            staff.set_levels([(item.clone(), level)].into_iter());
            crews.extend(Step::ALL.iter().map(|it| members(staff.crew(&item, &it.name().into()))));
        }
        crews
    }
}

impl Context {
    /// The crews of the steps that the run cannot do without.
    pub(super) fn crews(&self) -> Crews {
        let waived = self.waived();
        let items = self.plan.items().iter().filter(|item| !item.extra);
        let steps = items.flat_map(|item| item.expected.iter().map(move |step| (item, step)));
        let needed = steps.filter(|(_, step)| !waived.contains_key(step));
        needed.map(|(item, step)| members(self.staff.crew(&item.id, step))).collect()
    }
}

impl Project {
    pub(super) fn diagnose_agents(&self, policy: &Policy, staff: &Staff) -> Vec<Diagnosis> {
        let names: BTreeSet<AgentName> = staff.usual_crews().into_iter().flatten().collect();
        let programs = names.iter().filter(|name| !self.host().agents.contains_key(name.as_str()));
        let diagnose = |name| match staff.agent(name) {
            Ok(agent) => self.diagnose_agent(policy, agent),
            Err(error) => Diagnosis::of_error("agent", &error),
        };
        programs.map(diagnose).collect()
    }

    fn diagnose_agent(&self, policy: &Policy, agent: &Agent) -> Diagnosis {
        let (name, launcher) = (agent.name(), policy.agents.launcher.first());
        let program = launcher.map_or(agent.program(), String::as_str);
        let Some(path) = self.host().which(program, self.root()) else {
            return Diagnosis::of_error("agent", &not_installed(program));
        };
        if launcher.is_some() || agent.version_probe().is_none() {
            return Diagnosis::pass("agent", format!("{name}, by {path}"));
        }
        self.diagnose_agent_version(policy, agent).unwrap_or_else(|| {
            Diagnosis::warn(
                "agent",
                format!("{name} did not tell its version"),
                format!("see whether `{program} --version` works"),
            )
        })
    }

    /// An agent that is logged out fails the check only where no other can stand in for it.
    pub(super) fn diagnose_logins(
        &self,
        policy: &Policy,
        staff: &Staff,
        crews: &Crews,
    ) -> Vec<Diagnosis> {
        let names: BTreeSet<&AgentName> = crews.iter().flatten().collect();
        let ask = |name| Some((name, self.login_of(policy, staff.agent(name).ok()?)?));
        let logins: Vec<(&AgentName, (Login, String))> =
            names.into_iter().filter_map(ask).collect();
        let is_out = |name: &AgentName| {
            logins.iter().any(|(other, (login, _))| *other == name && *login == Login::No)
        };
        let is_needed = |name: &AgentName| {
            crews.iter().any(|crew| crew.contains(name) && crew.iter().all(is_out))
        };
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
    fn login_of(&self, policy: &Policy, agent: &Agent) -> Option<(Login, String)> {
        self.host().which(agent.program(), self.root())?;
        let question =
            agent.login_probe(&self.host().env).filter(|_| policy.agents.launcher.is_empty())?;
        let login = self
            .ask(policy, question)
            .map_or(Login::Unreadable, |it| agent.read_login(&it.report.text, &it.tail));
        let verb = if agent.dialect() == Dialect::Claude { "auth login" } else { "login" };
        Some((login, format!("{} {verb}", agent.program())))
    }
}
