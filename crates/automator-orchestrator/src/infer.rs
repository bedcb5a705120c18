//! Has an agent draft the dependency file. Its word is checked, and written only once accepted.

use std::collections::BTreeSet;

use automator_core::{Cap, Usage};
use automator_fs::{FsError, Lock};
use automator_policy::Digest;
use automator_supervisor::Session;
use automator_text::{Diagnostic, Text, one_line, printable};
use automator_truth::bmad::{self, GraphOptions};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use crate::context::Context;
use crate::dependencies::Dependencies;
use crate::jobs::{listed, remove_folder};
use crate::launch::Commission;
use crate::{AgentCall, Error, Preview, Result};

const STEP: &str = "infer";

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

impl Preview {
    /// Asks the first story's agent, once, which of these stories need each other. This costs
    /// money. If the caller is killed, the same call takes up the same agent.
    pub fn infer_dependencies(&self) -> Result<DependencyDraft> {
        let (context, project) = (&self.draft.context, &self.draft.context.project);
        let board = self.board_to_infer_from()?;
        let home = project.store().path().join(STEP);
        automator_fs::create_private_dir(&home)?;
        let _alone = Lock::acquire(&home.join("lock"))?;
        let before = context.dirty_paths()?;
        let last = home.join("last");
        let (reply, usage) = context.ask(self.infer_prompt(&board), &board, &last)?;
        let kept_as = last.join("draft.yaml");
        let text = format!("{}\n", printable(fenced(&reply)).trim_end());
        automator_fs::write_private(&kept_as, text.as_bytes())?;
        let file = project.dependency_file();
        let (merged, mut warnings) = self.check_draft(&board, &kept_as, text).map_err(|error| {
            let hint =
                format!("that is the agent's draft; mend it and save it as {file}, or ask again");
            Error::Failed(error.diagnostic().clone().with_hint(hint))
        })?;
        let before: BTreeSet<_> = before.into_iter().collect();
        let mut changed = context.dirty_paths()?;
        changed.retain(|path| !before.contains(path));
        warnings.extend(
            (!changed.is_empty()).then(|| format!("the agent changed {}", listed(&changed))),
        );
        let write = (project.root().join(&file), merged.encode());
        Ok(DependencyDraft {
            file,
            text: merged.as_str().to_owned(),
            kept_as,
            usage,
            warnings,
            write,
        })
    }

    fn board_to_infer_from(&self) -> Result<bmad::Project> {
        let context = &self.draft.context;
        if context.loaded.board.is_none() || self.stories.len() < 2 {
            return Err(Error::refused(
                "dependencies are drafted for two or more unfinished stories of a board",
                "select more stories, and no spec folder",
            ));
        }
        let board = bmad::Project::load(context.project.root())?;
        if board.epics.files.is_empty() {
            let hint = format!("write {} by hand", context.project.dependency_file());
            return Err(Error::refused("there is no epics file to draft dependencies from", hint));
        }
        Ok(board)
    }

    fn infer_prompt(&self, board: &bmad::Project) -> String {
        let story = |it: &crate::PlannedItem| format!("- {}: {}", it.item, one_line(&it.title));
        let stories: Vec<_> = self.stories.iter().map(story).collect();
        let epics: Vec<_> = board.epics.files.iter().map(|path| format!("- `{path}`")).collect();
        let mut prompts = automator_workflows::Prompts::default();
        prompts.set_placeholders(STEP, include_str!("infer.md"));
        let values = serde_json::json!({"stories": stories.join("\n"), "epics": epics.join("\n")});
        let mut prompt = prompts.render(STEP, &values).unwrap_or_default();
        let instructions = &self.draft.context.controls.instructions;
        if !instructions.is_empty() {
            prompt += &format!("\n\n## Instructions from the user\n{instructions}");
        }
        prompt + "\n"
    }

    /// The whole file as it would be, and warnings.
    fn check_draft(
        &self,
        board: &bmad::Project,
        path: &Utf8Path,
        text: String,
    ) -> Result<(Text, Vec<String>)> {
        let context = &self.draft.context;
        let (run, mut options) =
            (board.resolve_range(&context.controls.range)?, GraphOptions::default());
        options.independent_epics = context.policy.workflow.independent_epics;
        let draft = Dependencies::parse(path, text.into())?;
        if draft.is_empty() {
            return Err(Diagnostic::new("it names no story").in_file(path).into());
        }
        draft.impose(board, &run, &mut options)?;
        let left_out = run.iter().filter(|story| !options.overrides.contains_key(&story.key));
        let left_out: Vec<_> = left_out.map(|story| &story.item).collect();
        let warning = format!("the draft leaves these as they were: {}", listed(&left_out));
        let merged = draft.over(Dependencies::read(&context.project)?, board)?;
        merged.impose(board, &run, &mut options)?;
        Ok((merged.into_text(), (!left_out.is_empty()).then_some(warning).into_iter().collect()))
    }
}

impl Context {
    /// Gives the agent's reply. Its folder ends up as `last`.
    fn ask(
        &self,
        prompt: String,
        board: &bmad::Project,
        last: &Utf8Path,
    ) -> Result<(String, Usage)> {
        let (project, first) = (&self.project, self.plan.items().first());
        let step = first.and_then(|item| item.expected.first().cloned()).unwrap_or("dev".into());
        let worker =
            self.staff.crew(&first.map_or("".into(), |item| item.id.clone()), &step).primary;
        let mut question = format!("{worker:?}{prompt}");
        for path in &board.epics.files {
            question += Text::decode(&automator_fs::read(&project.root().join(path))?).as_str();
        }
        let key =
            format!("{:.8}", Digest::of(&format!("{}{question}", project.root())).to_string());
        let (folder, budget) = (last.with_file_name(&key), &self.policy.budget.step);
        automator_fs::create_private_dir(&folder)?;
        let commission = Commission {
            worker: &worker,
            title: "dependencies".to_owned(),
            allowance: Cap::new(budget.cost_usd.or(self.policy.budget.run.cost_usd), budget.tokens),
            git_folders: Vec::new(),
            call: AgentCall {
                step: STEP.to_owned(),
                item: String::new(),
                file: None,
                attempt: 1,
                folder: project.root().to_owned(),
                prompt,
            },
        };
        let reply = match self.own_agent(&worker) {
            Some(own) => own(&commission.call).map(|reply| (reply, Usage::default())),
            None => {
                let launch = self.launch(commission, &folder)?;
                let session = Session::at(&folder);
                let name = format!("sa-{}-{STEP}-{key}", project.store().slug());
                project.start_session(&session, &name, || Ok(launch.clone()))?;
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
}

/// The last fenced block that has a `stories` key, or else the whole reply.
fn fenced(reply: &str) -> &str {
    let fences: Vec<_> =
        automator_text::lines(reply).filter(|line| line.text.trim().starts_with("```")).collect();
    let mut blocks = fences.chunks_exact(2).map(|pair| &reply[pair[0].next..pair[1].start]);
    blocks.rfind(|block| block.contains("stories:")).unwrap_or(reply)
}
