//! Plays a planned run with the scripted agent, in a copy of the project that is then removed.

use automator_core::{Ending, Event, Record};
use automator_policy::{Agents, Effective};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

use crate::context::Context;
use crate::jobs::listed;
use crate::preview::{Draft, Proposal};
use crate::scratch::Scratch;
use crate::scripted::Stage;
use crate::work::Work;
use crate::{
    Checkup, Diagnosis, Error, Options, Preview, Project, Result, Resumed, Runner, Status,
};

/// Ignored files that a project's tests and hooks commonly need.
const DEPENDENCIES: [&str; 7] =
    ["node_modules", "vendor", ".venv", "venv", ".env", ".env.local", ".env.test"];
/// The packages of a workspace lie at most this deep.
const PACKAGE_DEPTH: usize = 2;

impl Preview {
    /// Plays this run of stories with the project's real policy, hooks and checks, and says what
    /// would stop it. It spends nothing, sends no notice and writes nothing in the project.
    ///
    /// `on_start` sees each [`Runner`] before it runs, to take its [`Control`](crate::Control).
    pub fn rehearse(
        &self,
        on_start: &mut dyn FnMut(&Runner),
        listener: &mut dyn FnMut(&Record),
    ) -> Result<Checkup> {
        let context = &self.draft.context;
        if !matches!(context.work, Work::Stories(_)) {
            return Err(Error::refused("only stories can be rehearsed", "start it without"));
        }
        self.check()?;
        let mut checkup = context.check_surroundings();
        checkup.extend(context.diagnose_checkpoints());
        let scratch = Scratch::new(context.project.host(), "sa-rehearsal")?;
        let preview = self.draft.in_copy(&context.copy_into(scratch.path())?)?;
        checkup.extend(preview.draft.context.diagnose_rendering());
        let mut runner = preview.start()?;
        let stored = runner.stored();
        loop {
            on_start(&runner);
            let mut skipped = Vec::new();
            let (ending, reason) = runner.run(&mut |record| {
                skipped.extend(diagnose_event(&record.event));
                listener(record);
            })?;
            checkup.extend(skipped);
            if ending != Ending::Paused || !reason.starts_with("checkpoint") {
                checkup.extend(diagnose_end(ending, &reason, &stored.status()?));
                return Ok(checkup);
            }
            let (message, fix) = ("the run would wait for you at a", "take it out of stories.yaml");
            checkup.extend([Diagnosis::warn("checkpoint", format!("{message} {reason}"), fix)]);
            match stored.resume(&Options::default())? {
                Resumed::Running(next) => runner = *next,
                Resumed::Complete => return Ok(checkup),
            }
        }
    }
}

impl Context {
    /// The copy's private files and its tmux server are in `scratch` too.
    fn copy_into(&self, scratch: &Utf8Path) -> Result<Project> {
        let (repo, policy) = (self.main_repo()?, &self.policy);
        let mut ignored = self.lane_needs();
        ignored.extend(dependencies(self.project.root(), "".into(), PACKAGE_DEPTH));
        ignored.extend(policy.complexity.rules_file.clone());
        let prompts = policy.steps.values().filter_map(|step| step.prompt.template_file.as_ref());
        ignored
            .extend(prompts.map(Utf8PathBuf::from).filter(|path| repo.root().join(path).exists()));
        ignored.extend(self.skill_folders());
        let folder = scratch.join("copy").join(repo.top().file_name().unwrap_or("project"));
        let copy = repo.throwaway_copy(&folder, &ignored)?;
        let mut host = self.project.host().clone();
        for name in ["XDG_STATE_HOME", "TMUX_TMPDIR"] {
            host.env.insert(name.to_owned(), scratch.to_string());
        }
        Project::open(copy.root(), host)
    }

    /// Where the run's own agents find their skills.
    fn skill_folders(&self) -> Vec<Utf8PathBuf> {
        let names = self.working_agents();
        let agents = names.iter().filter_map(|name| self.staff.agent(name).ok());
        agents.flat_map(automator_agents::Agent::skill_folders).collect()
    }

    fn diagnose_checkpoints(&self) -> Option<Diagnosis> {
        let on = &self.policy.workflow.checkpoints;
        let all = [(on.plan, "plan"), (on.story, "story"), (on.epic, "epic")];
        let names: Vec<&str> =
            all.iter().filter(|(is_on, _)| *is_on).map(|(_, name)| *name).collect();
        let message = format!("the run would wait for you after each {}", names.join(" and "));
        let fix = "turn `workflow.checkpoints` off for a night";
        (!names.is_empty()).then(|| Diagnosis::warn("checkpoint", message, fix))
    }
}

impl Draft {
    /// The same work under the same policy, in which no agent is left but the scripted one.
    fn in_copy(&self, copy: &Project) -> Result<Preview> {
        let context = &self.context;
        let mut policy = context.policy.clone();
        (policy.agents, policy.notify) = (Agents::default(), Default::default());
        policy.workflow.checkpoints = Default::default();
        // Trying again cannot help an agent that does the same each time.
        policy.workflow.crash.max_retries = 0;
        let agents = Stage::Rehearsal.agents(copy.host(), &context.skill_folders());
        let mut effective = Effective::default();
        effective.policy = policy.patched(&json!({"agents": agents}))?;
        let proposal = Proposal {
            work: context.work.clone(),
            loaded: None,
            range: context.controls.range.clone(),
            label: self.label.clone(),
            title: self.title.clone(),
            warnings: Vec::new(),
        };
        let adopt_changes = self.options.adopt_changes.clone();
        copy.preview(proposal, effective, &Options { adopt_changes, ..Options::default() })
    }
}

/// The [`DEPENDENCIES`] in `folder`, and in the folders up to `depth` below it.
fn dependencies(root: &Utf8Path, folder: &Utf8Path, depth: usize) -> Vec<Utf8PathBuf> {
    let mut found = Vec::new();
    for entry in automator_fs::list(&root.join(folder)).unwrap_or_default() {
        let name = entry.file_name().unwrap_or_default();
        if DEPENDENCIES.contains(&name) {
            found.push(folder.join(name));
        } else if depth > 0 && !name.starts_with('.') && entry.is_dir() && !entry.is_symlink() {
            found.extend(dependencies(root, &folder.join(name), depth - 1));
        }
    }
    found
}

fn diagnose_event(event: &Event) -> Option<Diagnosis> {
    let Event::ItemSkipped { reason, .. } = event else { return None };
    Some(Diagnosis::warn("run", reason, "give it one of BMAD's statuses"))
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
