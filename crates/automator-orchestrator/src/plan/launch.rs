//! Turns a workflow's brief into the exact prompt, command line and environment of an agent.

use std::collections::BTreeMap;

use automator_agents::{Agent, CommandLine, Options};
use automator_core::{Cap, Retry, Worker};
use automator_git::Repo;
use automator_supervisor::Launch;
use automator_workflows::{Brief, SkillCall};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::error::Result;
use crate::plan::context::Context;
use crate::project::host::AgentCall;
use crate::record::document::earlier_answers;
use crate::settings::workplace::workplace;

/// It stands outside the templates, since those of a stored run or a user may not have it.
const IN_A_LANE: &str = "You work in a git worktree of your own. Stay in it, and do not use `git stash`: the user's checkout shares that stack.";

/// One start of an agent, in a run or outside one.
pub(crate) struct AgentStart<'a> {
    pub worker: &'a Worker,
    pub call: AgentCall,
    /// What it works on, for the pane.
    pub title: String,
    pub allowance: Cap,
    /// Those that it must be able to write.
    pub git_folders: Vec<Utf8PathBuf>,
    /// What it inherits.
    pub env: BTreeMap<String, String>,
}

/// Where an attempt works, and what came before it.
pub(crate) struct Occasion<'a> {
    pub root: &'a Utf8Path,
    pub is_in_lane: bool,
    pub feedback: Option<&'a str>,
    pub retry: Option<&'a Retry>,
}

/// `folder` is the attempt's private one.
pub(crate) fn agent_launch(
    context: &Context,
    agent_start: AgentStart<'_>,
    folder: &Utf8Path,
) -> Result<Launch> {
    let AgentStart { worker, call, title, allowance, git_folders, env } = agent_start;
    let agent = context.agent_set.agent(&worker.agent)?;
    let mut options = Options::new(folder);
    options.model.clone_from(&worker.model);
    options.permissions = context.permissions();
    (options.max_cost_usd, options.git_folders) = (allowance.cost_usd, git_folders);
    if context.repo.is_none() {
        // Where the run commits nothing, the agent's steps may make branches and commits.
        let repo = Repo::open(&call.folder, &context.project.git()).ok().flatten();
        options.git_folders.extend(repo.iter().flat_map(folders_of));
    }
    let mut place = workplace(&context.project, &context.policy, &env);
    (place.tree, place.folders) = (&call.folder, &context.loaded.outside_folders);
    let command = launched(context, agent.command_line_at(&place, &options), &options, &call);
    let step = context.spec.role(&call.step);
    let total = step.map_or(context.policy.timeouts.step, |step| context.policy.timeout(step));
    let mut launch = Launch::agent(command, &env, &call.folder, total.duration());
    launch.title = format!("{} {title} ({}, attempt {})", call.step, agent.name(), call.attempt);
    launch.prompt = call.prompt;
    launch.idle_timeout = Some(context.policy.timeouts.idle.duration());
    launch.cap = allowance;
    launch.allows_paid_use = context.policy.agents.allow_paid_use;
    // Work that commits nothing has no repository here, and may push.
    if let Some(repo) = &context.repo {
        let file = folder.join("no-push.gitconfig");
        if let Some(rules) = repo.push_guard()?.apply(&mut launch.env, &file) {
            launch.files.insert(file, rules);
        }
    }
    Ok(launch)
}

pub(crate) fn full_prompt(
    context: &Context,
    worker: &Worker,
    brief: &Brief,
    occasion: &Occasion<'_>,
) -> Result<String> {
    let Occasion { root, is_in_lane, feedback, retry } = *occasion;
    let agent = context.agent_set.agent(&worker.agent)?;
    let documents: Vec<_> = context
        .controls
        .documents
        .iter()
        .map(|(name, path)| json!({"name": name, "path": path}))
        .collect();
    let learnings = context.project.root().join(&context.records.folder).join("learnings.md");
    let values = json!({
        "prompt": brief.prompt,
        "commits": context.repo.is_some(),
        "earlier_answers": earlier_answers(&learnings),
        "documents": documents,
        "instructions": context.controls.instructions,
        "feedback": feedback,
        "note": retry.and_then(|retry| retry.note.as_ref()),
        "stopped_because": retry.map(|retry| &retry.reason),
    });
    let mut body = automator_text::legible(&context.prompts.render("frame", &values)?);
    if is_in_lane {
        body = format!("{body}\n\n{IN_A_LANE}");
    }
    Ok(match brief.skill.as_ref().filter(|call| is_called(context, agent, call, root)) {
        Some(skill) => format!("{}\n\n{body}\n", skill_opening(context, agent, skill, root)?),
        None => format!("{body}\n"),
    })
}

/// A skill that is needed and missing is called all the same, so that its lack is an error.
fn is_called(context: &Context, agent: &Agent, call: &SkillCall, root: &Utf8Path) -> bool {
    let is_installed = |program: &String| context.project.host().which(program, root).is_some();
    !call.is_optional
        || (call.program.as_ref().is_none_or(is_installed)
            && context.agent_set.find_skill(agent, &call.names, root).is_ok())
}

fn skill_opening(
    context: &Context,
    agent: &Agent,
    call: &SkillCall,
    root: &Utf8Path,
) -> Result<String> {
    let skill = context.agent_set.find_skill(agent, &call.names, root)?;
    Ok(agent.dialect().skill_opening(&skill.name, &skill.entry, &call.arguments))
}

/// Adds the step's variables, and the launcher.
fn launched(
    context: &Context,
    mut command: CommandLine,
    options: &Options,
    call: &AgentCall,
) -> CommandLine {
    let variables = [
        ("CHILD", "true".to_owned()),
        ("STEP", call.step.clone()),
        ("ITEM", call.item.clone()),
        ("FILE", call.file.as_ref().map(ToString::to_string).unwrap_or_default()),
        ("ATTEMPT", call.attempt.to_string()),
        ("STATE_FILE", context.document.to_string()),
    ];
    command.env.extend(variables.map(|(name, value)| (format!("STORY_AUTOMATOR_{name}"), value)));
    command.program = reachable(context, &command.program, &call.folder);
    if let [launcher, words @ ..] = &context.policy.agents.launcher[..] {
        // Work that commits nothing may have no repository, and an empty path would be refused.
        let git = context.repo.as_ref().map_or(call.folder.as_path(), Repo::common_dir);
        let place = |name: &str| match name {
            "tree" => Some(call.folder.to_string()),
            "git" => Some(git.to_string()),
            "files" => Some(options.folder.to_string()),
            _ => None,
        };
        let launcher = reachable(context, launcher, &call.folder);
        let program = std::mem::replace(&mut command.program, launcher);
        let words = words.iter().map(|word| automator_text::fill(word, place));
        command.args.splice(0..0, words.chain([program]));
    }
    command
}

/// A script that is named by its path in the project may be ignored, and so not in a lane.
fn reachable(context: &Context, program: &str, tree: &Utf8Path) -> String {
    if program.contains('/') && !tree.join(program).exists() {
        return context.project.root().join(program).into_string();
    }
    program.to_owned()
}

pub(crate) fn git_folders(repo: Option<&Repo>, brief: &Brief) -> Vec<Utf8PathBuf> {
    repo.filter(|_| brief.commits).map(folders_of).unwrap_or_default()
}

fn folders_of(repo: &Repo) -> Vec<Utf8PathBuf> {
    let mut folders = vec![repo.common_dir().to_owned(), repo.git_dir().to_owned()];
    folders.dedup();
    folders
}
