//! The start of an attempt's agent, from its brief.

use automator_core::{Cap, ItemState, StepState, Worker};
use automator_workflows::{Brief, Tree};

use super::Workspace;
use crate::error::Result;
use crate::plan::context::Context;
use crate::plan::launch::{AgentStart, full_prompt, git_folders};
use crate::project::host::AgentCall;

/// Who is to do which attempt.
pub(crate) struct Order<'a> {
    pub state: &'a ItemState,
    pub current: &'a StepState,
    pub worker: &'a Worker,
    pub number: u32,
    pub allowance: Cap,
}

impl Context {
    pub fn agent_start<'a>(
        &self,
        order: &Order<'a>,
        brief: Brief,
        workspace: &Workspace<'_>,
    ) -> Result<AgentStart<'a>> {
        let (root, Order { state, current, worker, .. }) = (workspace.root(), order);
        let (feedback, comeback) = (current.feedback.as_deref(), state.comeback.as_ref());
        Ok(AgentStart {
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
                prompt: full_prompt(self, worker, &brief, root, feedback, comeback)?,
            },
        })
    }
}
