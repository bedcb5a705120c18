//! The prompts and command lines of a run that has not begun.

use std::collections::BTreeMap;

use automator_core::{Actor, Cap, Item, Step, Tries, WhenSpent};
use automator_fs::FsError;
use automator_workflows::{Assignment, Site, Tree};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::context::Context;
use crate::launch::Commission;
use crate::work::Work;
use crate::{AgentCall, Error, Preview, Result};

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

    fn fingerprint(&self, _: &dyn Fn(&Utf8Path) -> bool) -> automator_workflows::Result<String> {
        Ok(String::new())
    }
}

impl Preview {
    /// What each agent of a run of stories would be asked, and how it would be started. The
    /// project is only read.
    pub fn prompts(&self) -> Result<Vec<PlannedPrompt>> {
        let context = &self.draft.context;
        if !matches!(context.work, Work::Stories(_)) {
            return Err(Error::refused(
                "only stories have prompts before they run",
                "plan stories",
            ));
        }
        // Briefing readies a story's files, so it gets copies of them.
        let scratch = tempfile::tempdir().map_err(Error::failed)?;
        let root = Utf8Path::from_path(scratch.path())
            .ok_or_else(|| Error::failed("the temporary folder's name is not UTF-8"))?;
        let head = context.main_repo()?.head()?;
        let copy = Untouched { root, head: head.as_ref().map(|head| head.as_str()) };
        let mut needs = context.workflow().shared_files();
        needs.push("_bmad/scripts/render_skill.py".into());
        context.copy_files(&needs, root)?;
        let (waived, mut prompts) = (context.waived(), Vec::new());
        for item in context.plan.items() {
            let (steps, notes) = context.steps_in_copy(item, &copy)?;
            let site = Site::new(&copy, item, &notes, Timestamp::now());
            for step in steps.iter().filter(|it| it.actor == Actor::Agent) {
                if !waived.contains_key(&step.name) {
                    prompts.push(context.planned_prompt(&site, step)?);
                }
            }
        }
        Ok(prompts)
    }
}

impl Context {
    fn copy_files(&self, paths: &[Utf8PathBuf], to: &Utf8Path) -> Result<()> {
        for path in paths {
            let (from, to) = (self.project.root().join(path), to.join(path));
            if !path.is_relative() || path.components().any(|part| part.as_str() == "..") {
                let cause =
                    format!("{path} lies outside the project, so its prompts are not shown");
                return Err(Error::refused(cause, "`run --rehearse` shows them"));
            }
            if let (Some(bytes), Some(folder)) =
                (automator_fs::read_if_present(&from)?, to.parent())
            {
                let copied =
                    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&to, bytes));
                copied.map_err(FsError::on("write", &to))?;
            }
        }
        Ok(())
    }

    fn steps_in_copy(&self, item: &Item, copy: &Untouched<'_>) -> Result<(Vec<Step>, Value)> {
        let real = Untouched { root: self.project.root(), head: None };
        let files =
            self.workflow().files(&Site::new(&real, item, &Value::Null, Timestamp::now()))?;
        self.copy_files(&files.own, copy.root)?;
        if item.extra {
            // A retrospective has no steps until its epic is done.
            let step = |name: &str| Step::new(name, Actor::Agent, Tries::Total(1), WhenSpent::Skip);
            return Ok((item.expected.iter().map(|it| step(it.as_str())).collect(), Value::Null));
        }
        let opening = self.workflow().open(copy.root, item)?;
        Ok((opening.steps, opening.notes))
    }

    fn planned_prompt(&self, site: &Site<'_>, step: &Step) -> Result<PlannedPrompt> {
        let (root, worker) =
            (self.project.root(), self.staff.crew(&site.item.id, &step.name).primary);
        let brief = self.workflow().brief(site, &Assignment::new(step, 1, "planned"))?;
        let prompt = self.prompt(&worker, &brief, root, step.feedback.as_deref(), None)?;
        let (item, name) = (site.item.id.to_string(), step.name.to_string());
        let mut planned = PlannedPrompt {
            item,
            step: name.clone(),
            prompt: prompt.clone(),
            ..Default::default()
        };
        let budget = &self.policy.budget;
        let caps = [&budget.step, &budget.story, &budget.run];
        let commission = Commission {
            worker: &worker,
            title: String::new(),
            allowance: Cap::new(caps.iter().filter_map(|cap| cap.cost_usd).reduce(f64::min), None),
            git_folders: crate::launch::git_folders(self.repo.as_ref(), &brief),
            call: AgentCall {
                step: name,
                item: brief.subject.name,
                file: brief.subject.file.map(|file| root.join(file)),
                attempt: 1,
                folder: root.to_owned(),
                prompt,
            },
        };
        let folder = self.folder.path().join("attempts/ATTEMPT");
        if self.own_agent(commission.worker).is_none() {
            let launch = self.launch(commission, &folder)?;
            planned.command = [launch.program].into_iter().chain(launch.args).collect();
            (planned.environment, planned.files) = (launch.env, launch.files);
            planned
                .environment
                .retain(|name, value| self.project.host().env.get(name) != Some(value));
        }
        Ok(planned)
    }
}
