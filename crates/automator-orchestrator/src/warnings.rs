//! What would not stop a run, and may still surprise whoever leaves it alone for a night.

use automator_agents::Reported;
use automator_git::Repo;

use crate::context::{Context, OPTIONAL_STEPS};
use crate::work::Work;

impl Context {
    /// What the user should know before walking away.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let (mut warnings, waived) = (self.loaded.warnings.clone(), self.waived());
        if self.work.commits() && waived.contains_key(&"verify".into()) {
            warnings.push("no tests will be run before a commit, only the agents' own; name them with `--verify CMD`".to_owned());
        }
        let is_missed = |step: &&str| *step != "auto" || !self.controls.skip_automate;
        let left_out = OPTIONAL_STEPS
            .into_iter()
            .filter(is_missed)
            .filter_map(|step| Some((step, waived.get(&step.into())?)));
        warnings.extend(
            left_out.map(|(step, reason)| format!("the `{step}` step is left out: {reason}")),
        );
        if self.project.host().tmux().is_none() {
            warnings.push("tmux is not installed, so agents run detached; `story-automator logs` shows their work".to_owned());
        }
        let is_detached = |repo: &Repo| matches!(repo.branch(), Ok(None));
        if self.work.commits() && self.repo.as_ref().is_some_and(is_detached) {
            warnings.push("HEAD is detached, so the commits will be on no branch; `git switch -c NAME` makes one".to_owned());
        }
        if let Some(name) = self
            .policy
            .notify
            .webhook_env
            .as_ref()
            .filter(|name| self.project.host().var(name).is_none())
        {
            warnings
                .push(format!("no notice can go to the webhook: the variable {name} is not set"));
        }
        warnings.extend(self.missing_epic_spec());
        warnings.extend(self.agent_warnings());
        warnings
    }

    fn missing_epic_spec(&self) -> Option<String> {
        let Work::Stories(stories) = &self.work else { return None };
        let file = stories.spec_folder.as_ref()?.join("SPEC.md");
        (!self.project.root().join(&file).exists()).then(|| {
            format!("{file} is missing, and the build skill starts no story without it; write it with BMAD's spec skill")
        })
    }

    fn agent_warnings(&self) -> Vec<String> {
        let budget = &self.policy.budget;
        let caps = [&budget.step, &budget.story, &budget.run];
        let (money, tokens) = (
            caps.iter().any(|cap| cap.cost_usd.is_some()),
            caps.iter().any(|cap| cap.tokens.is_some()),
        );
        let mut warnings = Vec::new();
        for agent in self.working_agents().iter().filter_map(|name| self.staff.agent(name).ok()) {
            let (name, reports) = (agent.name(), agent.dialect().usage_reporting());
            if self.policy.agents.launcher.is_empty() && !agent.confines_shell(self.permissions()) {
                warnings
                    .push(format!("the shell of {name} is unconfined: it can do whatever you can"));
            }
            for (what, reported) in [
                money.then_some(("cost", reports.cost)),
                tokens.then_some(("token", reports.tokens)),
            ]
            .into_iter()
            .flatten()
            {
                match reported {
                    Reported::Never => warnings.push(format!(
                        "the {what} cap cannot be enforced for {name}, which reports no such figure"
                    )),
                    Reported::After
                        if what == "token"
                            || agent.dialect() != automator_agents::Dialect::Claude =>
                    {
                        warnings.push(format!("the {what} cap holds for {name} only between steps, since it reports at the end"));
                    }
                    _ => {}
                }
            }
        }
        warnings
    }
}
