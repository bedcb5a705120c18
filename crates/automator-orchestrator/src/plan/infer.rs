//! Has an agent draft the dependency file. Its word is checked, and written only once accepted.

use std::collections::BTreeSet;

use automator_core::{Cap, INFER, ORDER, Usage};
use automator_engine::draft_in;
use automator_fs::{FsError, Lock};
use automator_policy::Digest;
use automator_supervisor::Session;
use automator_text::{Diagnostic, Text};
use automator_workflows::bmad::Inference;
use automator_workflows::kind::listed;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::draft::Draft;
use crate::plan::launch::{AgentStart, agent_launch};
use crate::plan::order::infer_prompt;
use crate::project::host::AgentCall;
use automator_fs::remove_folder;

/// A dependency file that has been checked and is not yet written.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DependencyDraft {
    /// Where it belongs, from the project's root.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub file: Utf8PathBuf,
    /// What the file will hold.
    pub text: String,
    /// A copy that stays, whether or not the draft is accepted.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub kept_as: Utf8PathBuf,
    /// What the agent consumed.
    pub usage: Usage,
    /// What the user should know before accepting it.
    pub warnings: Vec<String>,
    #[serde(skip)]
    write: (Utf8PathBuf, Vec<u8>),
}

impl DependencyDraft {
    /// Writes the file.
    pub fn accept(&self) -> Result<()> {
        Ok(automator_fs::write_atomic(&self.write.0, &self.write.1)?)
    }
}

pub(crate) fn infer_dependencies(draft: &Draft) -> Result<DependencyDraft> {
    let (context, project) = (&draft.context, &draft.context.project);
    if !context.loaded.has_board || draft.items().count() < 2 {
        return Err(Error::refused(
            "dependencies are drafted for two or more unfinished stories of a board",
            "select more stories, and no spec folder",
        ));
    }
    let inference = Inference::new(project.root(), project.records_folder())?;
    let prompt = infer_prompt(context, false)?;
    let home = project.store().path().join(INFER);
    automator_fs::create_private_dir(&home)?;
    let _alone = Lock::acquire(&home.join("lock"))?;
    let before = context.dirty_paths()?;
    let last = home.join("last");
    let (reply, usage) = ask_agent(context, prompt, &last)?;
    let kept_as = last.join("draft.yaml");
    let text = draft_in(&reply);
    automator_fs::write_private(&kept_as, text.as_bytes())?;
    let file = inference.file().to_owned();
    let (merged, mut warnings) = inference
        .check(&kept_as, text, &context.controls.range, &context.policy)
        .map_err(|error| {
            let hint =
                format!("that is the agent's draft; mend it and save it as {file}, or ask again");
            Error::Failed(Error::from(error).diagnostic().clone().with_hint(hint))
        })?;
    let before: BTreeSet<_> = before.into_iter().collect();
    let mut changed = context.dirty_paths().map_err(Error::after_start)?;
    changed.retain(|path| !before.contains(path));
    warnings
        .extend((!changed.is_empty()).then(|| format!("the agent changed {}", listed(&changed))));
    let write = (project.root().join(&file), merged.encode());
    Ok(DependencyDraft { file, text: merged.as_str().to_owned(), kept_as, usage, warnings, write })
}

/// Gives the agent's reply. Its folder ends up as `last`.
fn ask_agent(context: &Context, prompt: String, last: &Utf8Path) -> Result<(String, Usage)> {
    let project = &context.project;
    let worker = context.agent_set.crew(&ORDER.into(), &INFER.into()).primary;
    let mut question = format!("{worker:?}{prompt}");
    for path in &context.loaded.described_in {
        question += Text::decode(&automator_fs::read(&project.root().join(path))?).as_str();
    }
    let key = format!("{:.8}", Digest::of(&format!("{}{question}", project.root())).to_string());
    let (folder, budget) = (last.with_file_name(&key), &context.policy.budget.step);
    automator_fs::create_private_dir(&folder)?;
    let agent_start = AgentStart {
        worker: &worker,
        title: "dependencies".to_owned(),
        allowance: Cap::new(budget.cost_usd.or(context.policy.budget.run.cost_usd), budget.tokens),
        git_folders: Vec::new(),
        env: context.environment(),
        call: AgentCall {
            step: INFER.to_owned(),
            item: String::new(),
            file: None,
            attempt: 1,
            folder: project.root().to_owned(),
            prompt,
        },
    };
    let reply = match context.own_agent(&worker) {
        Some(own) => own(&agent_start.call).map(|reply| (reply, Usage::default())),
        None => {
            let launch = agent_launch(context, agent_start, &folder)?;
            let session = Session::at(&folder);
            let name = format!("sa-{}-{INFER}-{key}", project.store().slug());
            project.sessions().start(&session, &name, || Ok(launch.clone()))?;
            let end = session.wait().map_err(Error::failed)?;
            match end.report.ended_well {
                true => Ok((end.report.text, end.report.usage)),
                false => {
                    Err(format!("it {}. {}", end.ending, end.report.error.unwrap_or_default()))
                }
            }
        }
    };
    remove_folder(last)?;
    std::fs::rename(&folder, last).map_err(FsError::on("move", &folder))?;
    reply.map_err(|cause| {
        let cause = format!("{} made no draft: {}", worker.agent, cause.trim_end());
        Error::Failed(Diagnostic::new(cause).with_hint(format!("its log is in {last}")))
    })
}
