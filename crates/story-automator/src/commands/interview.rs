//! What `run` asks a person who has given neither flags nor a policy.

use automator_orchestrator::{Options, Project, Result, Selection};

use crate::ask;

#[derive(Clone, Copy)]
enum Crew<'a> {
    Alone(&'a str),
    WithFallback(&'a str, &'a str),
    Preset(&'a str),
}

pub fn stories(project: &Project, selection: &mut Selection) -> Result<()> {
    let backlog = project.backlog(selection)?;
    let unfinished = backlog.rows.iter().filter(|row| !row.is_done);
    let ids: Vec<&str> = unfinished.filter_map(|row| row.id.as_deref()).collect();
    let example = match ids[..] {
        [] => String::new(),
        [only] => format!(", such as {only}"),
        [first, .., last] => format!(", such as {first}-{last}"),
    };
    let question = format!("Which stories{example}? Enter takes all that are unfinished");
    let answer = ask::text(&question)?.unwrap_or_default();
    let terms = answer.split([' ', ',']).filter(|term| !term.is_empty());
    selection.stories = terms.map(str::to_owned).collect();
    Ok(())
}

pub fn options(project: &Project, options: &mut Options) -> Result<()> {
    let policy = project.policy(options)?.policy;
    if policy.agents.config.is_empty() && policy.agents.command.is_none() {
        agents(project, options)?;
    }
    let verify = &policy.verify;
    if verify.find && verify.commands.is_empty() && project.find_checks()?.is_empty() {
        let command = ask::text("Which command tests the project? Enter for none")?;
        options.verify = command.map(|command| vec![command]);
    }
    if policy.workflow.instructions.is_empty() {
        options.instructions = ask::text("Any instructions for every agent? Enter for none")?;
    }
    Ok(())
}

fn agents(project: &Project, options: &mut Options) -> Result<()> {
    let installed = project.installed_agents();
    let [first, second, ..] = &installed[..] else { return Ok(()) };
    let presets = project.presets()?;
    let mut choices: Vec<_> =
        installed.iter().map(|agent| (agent.clone(), Crew::Alone(agent))).collect();
    choices.push((format!("{first}, with {second} at a limit"), Crew::WithFallback(first, second)));
    let names = ["suggested"].into_iter().chain(presets.names());
    choices.extend(names.map(|name| (format!("the preset `{name}`"), Crew::Preset(name))));
    match ask::choose("Which agent", &choices)? {
        Crew::Alone(agent) => options.agent = Some(agent.into()),
        Crew::WithFallback(agent, fallback) => {
            (options.agent, options.fallback) = (Some(agent.into()), Some(fallback.into()));
        }
        Crew::Preset(name) => options.preset = Some(name.into()),
    }
    Ok(())
}
