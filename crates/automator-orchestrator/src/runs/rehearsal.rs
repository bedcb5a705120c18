//! Plays a planned run with a stand-in for its agents, in a copy of the project that is then removed.

use crate::plan::engine::engine_for;
use automator_core::{Ending, Event, Record};
use automator_policy::{Agents, Effective};
use automator_toolchain::{AGENT_SETTINGS, Role, copy_into_lane, point_into_lane, role_of};
use automator_workflows::kind::{Chosen, Diagnosis, KindSpec, listed};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use crate::doctor::backlog::try_skills;
use crate::doctor::checkup::{Checkup, check_surroundings};
use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::draft::{Draft, Proposal};
use crate::plan::start::check_start;
use crate::project::dir::ProjectDir;
use crate::project::scratch::Scratch;
use crate::runs::begin::start_run;
use crate::runs::resume::resume_run;
use crate::settings::layers::Stack;
use crate::settings::options::Options;
use crate::views::status::{Status, read_status};
use automator_engine::Control;

/// A program that does an agent's steps without a model. `automator-demo` has one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StandIn {
    /// The agent's name in the run.
    pub name: String,
    /// The program. It is called like any command that is an agent.
    pub program: Utf8PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
}

impl StandIn {
    /// Names a program as an agent.
    pub fn new(name: &str, program: &Utf8Path, args: &[&str]) -> Self {
        let args = args.iter().map(|&word| word.to_owned()).collect();
        Self { name: name.to_owned(), program: program.to_owned(), args }
    }

    /// The `agents` of a policy in which it does every step. With no `skill_folders`, it looks for
    /// skills in those of every agent.
    pub fn agents(&self, skill_folders: &[Utf8PathBuf]) -> Value {
        let mut profile = json!({"program": self.program, "args": self.args});
        if !skill_folders.is_empty() {
            profile["skillFolders"] = json!(skill_folders);
        }
        json!({"defaultPrimary": self.name, "profiles": {&self.name: profile}})
    }
}

pub(crate) fn rehearse(
    draft: &Draft,
    stand_in: &StandIn,
    on_start: &mut dyn FnMut(Control),
    listener: &mut dyn FnMut(&Record),
) -> Result<Checkup> {
    let context = &draft.context;
    if !context.spec.can_rehearse {
        return Err(Error::refused("this work cannot be rehearsed", "start it without"));
    }
    check_start(draft)?;
    let mut checkup = check_surroundings(context);
    checkup.extend(diagnose_checkpoints(context));
    let scratch = Scratch::new(context.project.host(), "sa-rehearsal")?;
    let copy = in_copy(draft, &copy_into(context, scratch.path())?, stand_in)?;
    checkup.extend(try_skills(&copy.context));
    let spec = copy.context.spec;
    let mut runner = start_run(copy)?;
    let stored = runner.stored();
    loop {
        on_start(runner.control());
        let mut skipped = Vec::new();
        let (ending, reason) = runner.run(&mut |record| {
            skipped.extend(diagnose_event(&record.event, &spec));
            listener(record);
        })?;
        checkup.extend(skipped);
        if !stored.run_state()?.is_some_and(|it| it.progress.run.is_at_checkpoint()) {
            checkup.extend(diagnose_end(ending, &reason, &read_status(&stored)?));
            return Ok(checkup);
        }
        let (message, fix) = ("the run would wait for you at a", "take it out of the backlog");
        checkup.extend([Diagnosis::warn("checkpoint", format!("{message} {reason}"), fix)]);
        match resume_run(&stored, &Options::default())? {
            Some(next) => runner = next,
            None => return Ok(checkup),
        }
    }
}

/// The copy's private files and its tmux server are in `scratch` too.
fn copy_into(context: &Context, scratch: &Utf8Path) -> Result<ProjectDir> {
    let (repo, policy) = (context.main_repo()?, &context.policy);
    let mut ignored = engine_for(context, None).lanes.copy;
    ignored.extend(AGENT_SETTINGS.iter().map(Utf8PathBuf::from));
    ignored.extend(context.loaded.files.planning.iter().cloned());
    ignored.extend(context.loaded.files.shared_paths());
    ignored.extend(policy.complexity.rules_file.clone());
    let prompts = policy.steps.values().filter_map(|step| step.prompt.template_file.as_ref());
    ignored.extend(prompts.map(Utf8PathBuf::from).filter(|path| repo.root().join(path).exists()));
    ignored.extend(skill_folders(context));
    let folder = scratch.join("copy").join(repo.top().file_name().unwrap_or("project"));
    let copy = repo.throwaway_copy(&folder, &ignored)?;
    automator_git::sync_submodules(&copy, repo, &[])?;
    for path in repo.uncommitted()?.ignored.iter().filter_map(|path| repo.from_top(path)) {
        if matches!(role_of(repo.top(), &path), Role::Packages | Role::Secret) {
            copy_into_lane(repo.top(), copy.top(), &path)?;
        }
    }
    let mut host = context.project.host().clone();
    for name in ["XDG_STATE_HOME", "TMUX_TMPDIR"] {
        host.env.insert(name.to_owned(), scratch.to_string());
    }
    point_into_lane(&mut host.env, repo.top(), copy.top());
    ProjectDir::open(copy.root(), host)
}

/// Where the run's own agents find their skills.
fn skill_folders(context: &Context) -> Vec<Utf8PathBuf> {
    let names = context.working_agents();
    let agents = names.iter().filter_map(|name| context.agent_set.agent(name).ok());
    agents.flat_map(automator_agents::Agent::skill_folders).collect()
}

fn diagnose_checkpoints(context: &Context) -> Option<Diagnosis> {
    let on = &context.policy.workflow.checkpoints;
    let all = [(on.plan, "plan"), (on.story, "story"), (on.epic, "epic")];
    let names: Vec<&str> = all.iter().filter(|(is_on, _)| *is_on).map(|(_, name)| *name).collect();
    let message = format!("the run would wait for you after each {}", names.join(" and "));
    let fix = "turn `workflow.checkpoints` off for a night";
    (!names.is_empty()).then(|| Diagnosis::warn("checkpoint", message, fix))
}

/// The same work under the same policy, in which no agent is left but the stand-in.
fn in_copy(draft: &Draft, copy: &ProjectDir, stand_in: &StandIn) -> Result<Draft> {
    let context = &draft.context;
    let mut policy = context.policy.clone();
    (policy.agents, policy.notify) = (Agents::default(), Default::default());
    policy.workflow.checkpoints = Default::default();
    // Trying again cannot help an agent that does the same each time.
    policy.workflow.crash.max_retries = 0;
    let agents = stand_in.agents(&skill_folders(context));
    let mut effective = Effective::default();
    effective.policy = policy.patched(&json!({"agents": agents}))?;
    let mut chosen = Chosen::default();
    (chosen.work, chosen.range) = (context.work.data.clone(), context.controls.range.clone());
    (chosen.label, chosen.title) = (draft.label.clone(), draft.title.clone());
    let proposal = Proposal::new(&context.work.kind, chosen);
    let adopt_changes = draft.options.adopt_changes.clone();
    Draft::new(
        copy,
        proposal,
        effective,
        Stack::default(),
        &Options { adopt_changes, ..Options::default() },
    )
}

/// A retrospective is skipped whenever a selection leaves out part of its epic, which is no trouble.
fn diagnose_event(event: &Event, spec: &KindSpec) -> Option<Diagnosis> {
    let Event::ItemSkipped { item, reason } = event else { return None };
    if spec.retrospective_of.is_some_and(|epic_of| epic_of(item).is_some()) {
        return None;
    }
    Some(Diagnosis::warn("run", reason, "settle that in the backlog, if it is to be run"))
}

fn diagnose_end(ending: Ending, reason: &str, status: &Status) -> Vec<Diagnosis> {
    const FIX: &str =
        "mend that; if the copy only lacked a file that git ignores, name it in `lanes.copy`";
    let total = status.stories.len();
    if ending == Ending::Complete {
        return vec![Diagnosis::pass("run", format!("{total} of {total} went through"))];
    }
    let set_aside = status.decisions.iter().map(|decision| {
        let message = format!("{} would be set aside: {}", decision.item, decision.reason);
        Diagnosis::fail("run", message, FIX)
    });
    let mut checks: Vec<_> = set_aside.collect();
    if checks.is_empty() {
        checks.push(Diagnosis::fail("run", format!("the run would stop: {reason}"), FIX));
    }
    let left = status.stories.iter().filter(|story| story.status == "pending");
    let left: Vec<&str> = left.map(|story| story.id.as_str()).collect();
    if !left.is_empty() {
        let message = format!("these were not reached: {}", listed(&left));
        checks.push(Diagnosis::warn("run", message, "rehearse again once the above is mended"));
    }
    checks
}
