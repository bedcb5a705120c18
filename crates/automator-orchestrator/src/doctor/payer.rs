//! Who pays for each agent, in the words of `doctor` and the plan.

use automator_agents::{Agent, Dialect, Payer};
use automator_policy::Policy;

use crate::doctor::probe::ask_program;
use crate::project::dir::ProjectDir;

/// One sentence. There is none for a plain command, of which nothing is known.
pub(crate) fn who_pays(project: &ProjectDir, policy: &Policy, agent: &Agent) -> Option<String> {
    let (name, dialect) = (agent.name(), agent.dialect());
    if dialect == Dialect::Plain || project.host().agents.contains_key(name) {
        return None;
    }
    Some(match payer_of(project, policy, agent) {
        Some(Payer::ApiKey { variable: Some(variable) }) => format!(
            "{name} is paid for by the API key in {variable}, which wins over any subscription"
        ),
        Some(Payer::ApiKey { variable: None }) => format!("{name} is paid for by an API key"),
        Some(Payer::Subscription { plan }) => {
            let plan = plan.map(|plan| format!(" ({plan})")).unwrap_or_default();
            let notional =
                if dialect == Dialect::Claude { ", so its dollars are notional" } else { "" };
            let beyond = match dialect {
                Dialect::Gemini => "its own settings decide whether it spends credits beyond that",
                _ if policy.agents.allow_paid_use => "the policy allows paid use beyond that",
                _ => "paid use beyond that counts as a limit",
            };
            format!("{name} is paid for by a subscription{plan}{notional}; {beyond}")
        }
        Some(_) => format!("{name} is paid for through the provider that it is set up with"),
        None => format!("{name} does not say which account pays for it"),
    })
}

fn payer_of(project: &ProjectDir, policy: &Policy, agent: &Agent) -> Option<Payer> {
    // Behind a launcher, the account is somewhere else.
    if !policy.agents.launcher.is_empty() {
        return None;
    }
    agent.payer_by_settings(&project.host().env).or_else(|| {
        project.host().which(agent.program(), project.root())?;
        let answer = ask_program(project, policy, agent.payer_probe()?)?;
        agent.read_payer(&answer.report.text, &answer.tail)
    })
}
