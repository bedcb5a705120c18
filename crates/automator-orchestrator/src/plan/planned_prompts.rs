//! The prompts and command lines of a run that has not begun.

use std::collections::BTreeMap;

use automator_core::{Actor, Cap, Item, Step, Tries, WhenSpent};
use automator_fs::FsError;
use automator_workflows::{Assignment, Opening, Site, Tree};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::draft::Draft;
use crate::plan::launch::{AgentStart, Occasion, agent_launch, full_prompt, git_folders};
use crate::project::host::AgentCall;

/// The first attempt at one step, as it would be launched in the project as it is now.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PlannedPrompt {
    /// The story, or the retrospective.
    pub item: String,
    /// The step.
    pub step: String,
    /// The program and its arguments. Empty for an agent of the host's own.
    pub command: Vec<String>,
    /// The variables that are added to the user's environment.
    pub environment: BTreeMap<String, String>,
    /// The files that the arguments name, with their text.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    pub files: BTreeMap<Utf8PathBuf, String>,
    /// Its stdin.
    pub prompt: String,
}

/// A tree in which nothing has been done.
struct Untouched<'a> {
    root: &'a Utf8Path,
    head: Option<&'a str>,
}

impl Tree for Untouched<'_> {
    fn root(&self) -> &Utf8Path {
        self.root
    }

    fn baseline_commit(&self) -> Option<&str> {
        self.head
    }

    fn changed(&self) -> automator_workflows::Result<Vec<Utf8PathBuf>> {
        Ok(Vec::new())
    }

    fn is_ignored(&self, _: &Utf8Path) -> automator_workflows::Result<bool> {
        Ok(false)
    }

    fn fingerprint(&self, _: &dyn Fn(&Utf8Path) -> bool) -> automator_workflows::Result<String> {
        Ok(String::new())
    }
}

pub(crate) fn planned_prompts(draft: &Draft) -> Result<Vec<PlannedPrompt>> {
    let context = &draft.context;
    if !context.spec.can_rehearse {
        return Err(Error::refused("this work has no prompts before it runs", "plan a backlog"));
    }
    // Briefing readies a story's files, so it gets copies of them.
    let scratch = tempfile::tempdir().map_err(Error::failed)?;
    let root = Utf8Path::from_path(scratch.path())
        .ok_or_else(|| Error::failed("the temporary folder's name is not UTF-8"))?;
    let head = context.main_repo()?.head()?;
    let copy = Untouched { root, head: head.as_ref().map(|head| head.as_str()) };
    let mut needs = context.loaded.files.shared_paths();
    needs.extend(context.loaded.read_by_briefs.iter().cloned());
    copy_files(context, &needs, root)?;
    let (waived, mut prompts) = (context.waived(), Vec::new());
    for item in context.plan.items() {
        let (steps, notes) = steps_in_copy(context, item, &copy)?;
        let site = Site::new(&copy, item, &notes, Timestamp::now());
        for step in steps.iter().filter(|it| it.actor == Actor::Agent) {
            if !waived.contains_key(&step.name) {
                prompts.push(planned_prompt(context, &site, step)?);
            }
        }
    }
    Ok(prompts)
}

fn copy_files(context: &Context, paths: &[Utf8PathBuf], to: &Utf8Path) -> Result<()> {
    for path in paths {
        let (from, to) = (context.project.root().join(path), to.join(path));
        if !path.is_relative() || path.components().any(|part| part.as_str() == "..") {
            let cause = format!("{path} lies outside the project, so its prompts are not shown");
            return Err(Error::refused(cause, "`run --rehearse` shows them"));
        }
        if let (Some(bytes), Some(folder)) = (automator_fs::read_if_present(&from)?, to.parent()) {
            let copied = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&to, bytes));
            copied.map_err(FsError::on("write", &to))?;
        }
    }
    Ok(())
}

fn steps_in_copy(
    context: &Context,
    item: &Item,
    copy: &Untouched<'_>,
) -> Result<(Vec<Step>, Value)> {
    let real = Untouched { root: context.project.root(), head: None };
    let files =
        context.workflow().footprint(&Site::new(&real, item, &Value::Null, Timestamp::now()))?;
    copy_files(context, &files.own, copy.root)?;
    if item.extra {
        // A retrospective has no steps until its epic is done.
        let step = |name: &str| Step::new(name, Actor::Agent, Tries::Total(1), WhenSpent::Skip);
        return Ok((item.expected.iter().map(|it| step(it.as_str())).collect(), Value::Null));
    }
    Ok(match context.workflow().open(copy.root, item)? {
        Opening::Work { steps, notes, .. } => (steps, notes),
        Opening::Done(_) | Opening::Skipped(_) => (Vec::new(), Value::Null),
    })
}

fn planned_prompt(context: &Context, site: &Site<'_>, step: &Step) -> Result<PlannedPrompt> {
    let (root, worker) =
        (context.project.root(), context.agent_set.crew(&site.item.id, &step.name).primary);
    let mut brief = context.workflow().brief(site, &Assignment::new(step, 1, "planned"))?;
    if !site.item.extra {
        brief.prompt +=
            &automator_engine::what_judges(&context.checks(), &context.main_repo()?.commit_hooks());
    }
    let occasion = Occasion {
        root,
        is_in_lane: !context.is_in_place(),
        feedback: step.feedback.as_deref(),
        retry: None,
    };
    let prompt = full_prompt(context, &worker, &brief, &occasion)?;
    let (item, name) = (site.item.id.to_string(), step.name.to_string());
    let mut planned =
        PlannedPrompt { item, step: name.clone(), prompt: prompt.clone(), ..Default::default() };
    let budget = &context.policy.budget;
    let caps = [&budget.step, &budget.story, &budget.run];
    let agent_start = AgentStart {
        worker: &worker,
        title: String::new(),
        allowance: Cap::new(caps.iter().filter_map(|cap| cap.cost_usd).reduce(f64::min), None),
        git_folders: git_folders(context.repo.as_ref(), &brief),
        env: context.environment().into_iter().chain(brief.env).collect(),
        call: AgentCall {
            step: name,
            item: brief.subject.name,
            file: brief.subject.file.map(|file| root.join(file)),
            attempt: 1,
            folder: root.to_owned(),
            prompt,
        },
    };
    let folder = context.folder.path().join("attempts/ATTEMPT");
    if context.own_agent(agent_start.worker).is_none() {
        let launch = agent_launch(context, agent_start, &folder)?;
        planned.command = [launch.program].into_iter().chain(launch.args).collect();
        (planned.environment, planned.files) = (launch.env, launch.files);
        planned
            .environment
            .retain(|name, value| context.project.host().env.get(name) != Some(value));
    }
    Ok(planned)
}
