//! Turns a workflow's brief into the exact prompt, command line and environment of an agent.

use automator_agents::{Agent, CommandLine, Options, Permissions};
use automator_core::{Cap, Comeback, ItemState, StepState, Worker};
use automator_git::Repo;
use automator_supervisor::Launch;
use automator_workflows::{Brief, SkillCall, Tree};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::context::Context;
use crate::host::OwnAgent;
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

/// One start of an agent, in a run or outside one.
pub(crate) struct Commission<'a> {
    pub worker: &'a Worker,
    pub call: AgentCall,
    /// What it works on, for the pane.
    pub title: String,
    pub allowance: Cap,
    /// Those that it must be able to write.
    pub git_folders: Vec<Utf8PathBuf>,
}

impl Context {
    /// The host's own agent, if the worker is one.
    pub fn own_agent(&self, worker: &Worker) -> Option<&OwnAgent> {
        self.project.host().agents.get(worker.agent.as_str()).map(|own| &**own)
    }

    pub fn commission<'a>(
        &self,
        order: &Order<'a>,
        brief: Brief,
        workspace: &Workspace<'_>,
    ) -> Result<Commission<'a>> {
        let (root, Order { state, current, worker, .. }) = (workspace.root(), order);
        let (feedback, comeback) = (current.feedback.as_deref(), state.comeback.as_ref());
        Ok(Commission {
            worker,
            title: format!("{}: {}", state.item.id, state.item.title),
            allowance: order.allowance,
            git_folders: git_folders(workspace.repo().ok(), &brief),
            call: AgentCall {
                step: current.step.name.to_string(),
                item: brief.subject.name.clone(),
                file: brief.subject.file.as_ref().map(|file| root.join(file)),
                attempt: order.number,
                folder: root.to_owned(),
                prompt: self.prompt(worker, &brief, root, feedback, comeback)?,
            },
        })
    }

    /// `folder` is the attempt's private one.
    pub fn launch(&self, commission: Commission<'_>, folder: &Utf8Path) -> Result<Launch> {
        let Commission { worker, call, title, allowance, git_folders } = commission;
        let agent = self.staff.agent(&worker.agent)?;
        let mut options = Options::new(folder);
        options.model.clone_from(&worker.model);
        options.permissions = self.permissions();
        (options.max_cost_usd, options.git_folders) = (allowance.cost_usd, git_folders);
        let command = self.command_line(agent, &options, &call);
        let step = automator_policy::Step::named(&call.step);
        let total = step.map_or(self.policy.timeouts.step, |step| self.policy.timeout(step));
        let mut launch =
            Launch::agent(command, &self.environment(), &call.folder, total.duration());
        launch.title =
            format!("{} {title} ({}, attempt {})", call.step, agent.name(), call.attempt);
        launch.prompt = call.prompt;
        launch.idle_timeout = Some(self.policy.timeouts.idle.duration());
        launch.cap = allowance;
        Ok(launch)
    }

    pub fn permissions(&self) -> Permissions {
        match self.policy.agents.permissions {
            automator_policy::Permissions::Full => Permissions::Full,
            _ => Permissions::Default,
        }
    }

    pub fn prompt(
        &self,
        worker: &Worker,
        brief: &Brief,
        root: &Utf8Path,
        feedback: Option<&str>,
        comeback: Option<&Comeback>,
    ) -> Result<String> {
        let agent = self.staff.agent(&worker.agent)?;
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
            "feedback": feedback,
            "note": comeback.and_then(|comeback| comeback.note.as_ref()),
            "stopped_because": comeback.map(|comeback| &comeback.reason),
        });
        let body = automator_text::legible(&self.prompts.render("frame", &values)?);
        Ok(match &brief.skill {
            Some(skill) => format!("{}\n\n{body}\n", self.skill_opening(agent, skill, root)?),
            None => format!("{body}\n"),
        })
    }

    fn skill_opening(&self, agent: &Agent, call: &SkillCall, root: &Utf8Path) -> Result<String> {
        let skill = self.staff.find_skill(agent, &call.names, root)?;
        Ok(agent.dialect().skill_opening(&skill.name, &skill.entry, &call.arguments))
    }

    fn command_line(&self, agent: &Agent, options: &Options, call: &AgentCall) -> CommandLine {
        let mut command = agent.command_line(options);
        let variables = [
            ("CHILD", "true".to_owned()),
            ("STEP", call.step.clone()),
            ("ITEM", call.item.clone()),
            ("FILE", call.file.as_ref().map(ToString::to_string).unwrap_or_default()),
            ("ATTEMPT", call.attempt.to_string()),
            ("STATE_FILE", self.document.to_string()),
        ];
        command
            .env
            .extend(variables.map(|(name, value)| (format!("STORY_AUTOMATOR_{name}"), value)));
        command.program = self.reachable(&command.program, &call.folder);
        if let [launcher, words @ ..] = &self.policy.agents.launcher[..] {
            // Work that commits nothing may have no repository, and an empty path would be refused.
            let git = self.repo.as_ref().map_or(call.folder.as_path(), Repo::common_dir);
            let place = |name: &str| match name {
                "tree" => Some(call.folder.to_string()),
                "git" => Some(git.to_string()),
                "files" => Some(options.folder.to_string()),
                _ => None,
            };
            let launcher = self.reachable(launcher, &call.folder);
            let program = std::mem::replace(&mut command.program, launcher);
            let words = words.iter().map(|word| automator_text::fill(word, place));
            command.args.splice(0..0, words.chain([program]));
        }
        command
    }

    /// A script that is named by its path in the project may be ignored, and so not in a lane.
    fn reachable(&self, program: &str, tree: &Utf8Path) -> String {
        if program.contains('/') && !tree.join(program).exists() {
            return self.project.root().join(program).into_string();
        }
        program.to_owned()
    }
}

pub(crate) fn git_folders(repo: Option<&Repo>, brief: &Brief) -> Vec<Utf8PathBuf> {
    let repo = repo.filter(|_| brief.commits).into_iter();
    let mut folders: Vec<_> =
        repo.flat_map(|repo| [repo.common_dir().to_owned(), repo.git_dir().to_owned()]).collect();
    folders.dedup();
    folders
}
