//! What would not stop a run, and may still surprise whoever leaves it alone for a night.

use automator_agents::Reported;
use automator_git::Repo;
use automator_workflows::kind::listed;

use crate::error::Result;
use crate::plan::context::Context;

/// What the user should know before walking away.
pub(crate) fn run_warnings(context: &Context) -> Vec<String> {
    let mut warnings = context.loaded.warnings.clone();
    if context.spec.commits && !context.has_checks() {
        let until = if context.finds_checks() { " until an item brings some" } else { "" };
        warnings.push(format!("no tests will be run before a commit{until}, only the agents' own; name them with `--verify CMD`"));
    }
    if context.policy.workflow.overlap && context.spec.commits && context.lanes() == 1 {
        warnings.push("overlap needs a second lane; add `--max-parallel 2`".to_owned());
    }
    let left_out = context.left_out().into_iter();
    warnings
        .extend(left_out.map(|(step, reason)| format!("the `{step}` step is left out: {reason}")));
    if context.project.host().tmux().is_none() {
        warnings.push("tmux is not installed, so agents run detached; `story-automator logs` shows their work".to_owned());
    }
    let is_detached = |repo: &Repo| matches!(repo.branch(), Ok(None));
    if context.spec.commits && context.repo.as_ref().is_some_and(is_detached) {
        warnings.push(
            "HEAD is detached, so the commits will be on no branch; `git switch -c NAME` makes one"
                .to_owned(),
        );
    }
    if let Some(name) = context
        .policy
        .notify
        .webhook_env
        .as_ref()
        .filter(|name| context.project.host().var(name).is_none())
    {
        warnings.push(format!("no notice can go to the webhook: the variable {name} is not set"));
    }

    warnings.extend(agent_warnings(context));
    warnings
}

fn agent_warnings(context: &Context) -> Vec<String> {
    let budget = &context.policy.budget;
    let caps = [&budget.step, &budget.story, &budget.run];
    let (money, tokens) = (
        caps.iter().any(|cap| cap.cost_usd.is_some()),
        caps.iter().any(|cap| cap.tokens.is_some()),
    );
    let mut warnings = Vec::new();
    for agent in
        context.working_agents().iter().filter_map(|name| context.agent_set.agent(name).ok())
    {
        let (name, reports) = (agent.name(), agent.dialect().usage_reporting());
        if context.policy.agents.launcher.is_empty() && !agent.confines_shell(context.permissions())
        {
            warnings.push(format!("the shell of {name} is unconfined: it can do whatever you can"));
        }
        for (what, reported) in
            [money.then_some(("cost", reports.cost)), tokens.then_some(("token", reports.tokens))]
                .into_iter()
                .flatten()
        {
            match reported {
                Reported::Never => warnings.push(format!(
                    "the {what} cap cannot be enforced for {name}, which reports no such figure"
                )),
                Reported::After
                    if what == "token" || agent.dialect() != automator_agents::Dialect::Claude =>
                {
                    warnings.push(format!("the {what} cap holds for {name} only between steps, since it reports at the end"));
                }
                _ => {}
            }
        }
    }
    warnings
}

/// A warning for the uncommitted files that a worktree will lack.
pub(crate) fn unseen_by_lanes(context: &Context) -> Result<Option<String>> {
    if context.is_in_place() || !context.policy.workflow.allow_dirty {
        return Ok(None);
    }
    let (mut paths, files) = (context.dirty_paths()?, &context.loaded.files);
    let given = [files.shared_paths(), files.planning.clone()].concat();
    paths.retain(|path| {
        !given.iter().any(|given| path.starts_with(given))
            && !automator_toolchain::is_env_file(path)
    });
    let warning = format!("lanes start from the last commit, and do not see: {}", listed(&paths));
    Ok((!paths.is_empty()).then_some(warning))
}
