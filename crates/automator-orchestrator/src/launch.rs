//! Turns a workflow's brief into the exact prompt, command line and environment of an agent.

use automator_agents::{Agent, Options, Permissions};
use automator_core::{Cap, ItemState, StepState, Worker};
use automator_supervisor::Launch;
use automator_workflows::{Brief, SkillCall, Tree};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::context::Context;
use crate::jobs::Workspace;
use crate::{AgentCall, Result};

/// Who is to do which attempt.
pub(crate) struct Order<'a> {
    pub state: &'a ItemState,
    pub current: &'a StepState,
    pub worker: &'a Worker,
    pub number: u32,
    pub allowance: Cap,
}

pub(crate) enum Call {
    Process(Box<Launch>),
    /// An agent of the host's own.
    Own(Box<dyn FnOnce() -> std::result::Result<String, String>>),
}

impl Context {
    /// `folder` is the attempt's private one.
    pub fn call(
        &self,
        order: &Order<'_>,
        brief: Brief,
        workspace: &Workspace<'_>,
        folder: &Utf8Path,
    ) -> Result<Call> {
        let (root, agent) = (workspace.root(), self.staff.agent(&order.worker.agent)?);
        let call = AgentCall {
            step: order.current.step.name.to_string(),
            item: brief.subject.name.clone(),
            file: brief.subject.file.as_ref().map(|file| root.join(file)),
            attempt: order.number,
            folder: root.to_owned(),
            prompt: self.prompt(order, agent, &brief, root)?,
        };
        if let Some(own) = self.project.host().agents.get(order.worker.agent.as_str()).cloned() {
            return Ok(Call::Own(Box::new(move || own(&call))));
        }
        let mut options = Options::new(folder);
        options.model.clone_from(&order.worker.model);
        options.permissions = self.permissions();
        options.max_cost_usd = order.allowance.cost_usd;
        if let Some(repo) = workspace.repo().ok().filter(|_| brief.commits) {
            options.git_folders = vec![repo.common_dir().to_owned(), repo.git_dir().to_owned()];
            options.git_folders.dedup();
        }
        Ok(Call::Process(Box::new(self.launch(order, agent, &options, call))))
    }

    pub fn permissions(&self) -> Permissions {
        match self.policy.agents.permissions {
            automator_policy::Permissions::Full => Permissions::Full,
            _ => Permissions::Default,
        }
    }

    fn prompt(
        &self,
        order: &Order<'_>,
        agent: &Agent,
        brief: &Brief,
        root: &Utf8Path,
    ) -> Result<String> {
        let comeback = order.state.comeback.as_ref();
        let documents: Vec<_> = self
            .controls
            .documents
            .iter()
            .map(|(name, path)| json!({"name": name, "path": path}))
            .collect();
        let values = json!({
            "prompt": brief.prompt,
            "documents": documents,
            "instructions": self.controls.instructions,
            "feedback": order.current.feedback,
            "note": comeback.and_then(|comeback| comeback.note.as_ref()),
            "stopped_because": comeback.map(|comeback| &comeback.reason),
        });
        let body = self.prompts.render("frame", &values)?;
        Ok(match &brief.skill {
            Some(skill) => format!("{}\n\n{body}\n", self.skill_opening(agent, skill, root)?),
            None => format!("{body}\n"),
        })
    }

    fn skill_opening(&self, agent: &Agent, call: &SkillCall, root: &Utf8Path) -> Result<String> {
        let skill = self.staff.find_skill(agent, &call.names, root)?;
        Ok(agent.dialect().skill_opening(&skill.name, &skill.entry, &call.arguments))
    }

    fn launch(
        &self,
        order: &Order<'_>,
        agent: &Agent,
        options: &Options,
        call: AgentCall,
    ) -> Launch {
        let mut command = agent.command_line(options);
        let variables = [
            ("CHILD", "true".to_owned()),
            ("STEP", call.step.clone()),
            ("ITEM", call.item),
            ("FILE", call.file.map(Utf8PathBuf::into_string).unwrap_or_default()),
            ("ATTEMPT", call.attempt.to_string()),
            ("STATE_FILE", self.document.to_string()),
        ];
        command
            .env
            .extend(variables.map(|(name, value)| (format!("STORY_AUTOMATOR_{name}"), value)));
        // A script that is named by its path in the project may be ignored, and so not in a lane.
        if command.program.contains('/') && !call.folder.join(&command.program).exists() {
            command.program = self.project.root().join(&command.program).into_string();
        }
        if let [launcher, words @ ..] = &self.policy.agents.launcher[..] {
            let places = [
                ("{{tree}}", call.folder.as_str()),
                ("{{git}}", self.repo.as_ref().map_or("", |repo| repo.common_dir().as_str())),
            ];
            let fill = |word: &String| {
                places
                    .iter()
                    .find(|(name, _)| word == name)
                    .map_or(word.as_str(), |(_, path)| path)
                    .to_owned()
            };
            let program = std::mem::replace(&mut command.program, launcher.clone());
            command.args.splice(0..0, words.iter().map(fill).chain([program]));
        }
        let step = automator_policy::Step::named(&call.step);
        let total = step.map_or(self.policy.timeouts.step, |step| self.policy.timeout(step));
        let mut launch =
            Launch::agent(command, &self.environment(), &call.folder, total.duration());
        launch.title = format!(
            "{} {}: {} ({}, attempt {})",
            call.step,
            order.state.item.id,
            order.state.item.title,
            agent.name(),
            call.attempt
        );
        launch.prompt = call.prompt;
        launch.idle_timeout = Some(self.policy.timeouts.idle.duration());
        launch.cap = order.allowance;
        launch
    }
}
