//! Fits the engine out for a run: its rules, its checks, its lanes and its agents.

use std::sync::Arc;

use automator_core::{Cap, INFER, ORDER, Rules, Worker};
use automator_engine::{Agents, Checks, Engine, GateSettings, LaneSettings, Order, steps};
use automator_policy::Policy;
use automator_supervisor::Launch;
use automator_text::Diagnostic;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde_json::json;

use crate::error::{Error, Result};
use crate::plan::context::Context;
use crate::plan::launch::{AgentStart, Occasion, agent_launch, full_prompt, git_folders};
use crate::plan::order::{infer_prompt, may_infer};
use crate::plan::secrets::secrets_of;
use crate::project::host::AgentCall;

pub(crate) fn engine_for(context: &Context, until: Option<Timestamp>) -> Engine {
    let (policy, records) = (&context.policy, context.records.clone());
    let mut rules = rules(context);
    rules.until = until;
    let mut copy = copied_into_lanes(policy);
    copy.extend(context.controls.documents.values().map(Utf8PathBuf::from));
    copy.retain(|path| path.is_relative());
    let found_in: Vec<_> = context.planned_checks().into_iter().filter_map(|it| it.file).collect();
    Engine {
        root: context.project.root().to_owned(),
        repo: context.repo.clone(),
        folder: context.folder.clone(),
        workflow: Arc::clone(&context.loaded.workflow),
        files: context.loaded.files.clone(),
        rules,
        fixes: policy.workflow.crash.attempts(),
        checks: Checks {
            commands: context.checks(),
            in_process: context.project.host().checks.clone(),
            timeout: policy.timeouts.verify.duration(),
            find: context.finds_checks() || !found_in.is_empty(),
            found_in,
            try_new_tests: policy.verify.try_new_tests,
            at_once: policy.verify.at_once,
        },
        gate: gate_settings(context),
        lanes: LaneSettings {
            copy,
            setup: policy.lanes.setup.clone(),
            install: policy.lanes.install,
        },
        agents: Arc::new(RunAgents(context.clone())),
        sessions: context.project.sessions(),
        env: context.environment(),
        is_record: Arc::new(move |path| records.holds(path)),
    }
}

/// The ignored paths that a policy wants in every lane.
pub(crate) fn copied_into_lanes(policy: &Policy) -> Vec<Utf8PathBuf> {
    let skills = policy.agents.profiles.values().flat_map(|profile| &profile.skill_folders);
    skills.map(Utf8PathBuf::from).chain(policy.lanes.copy.iter().cloned()).collect()
}

fn gate_settings(context: &Context) -> GateSettings {
    let (git, verify) = (context.policy.git.clone(), context.policy.verify.clone());
    GateSettings {
        secrets: secrets_of(context),
        is_allowed: Arc::new(move |path| git.allow.matches(path)),
        is_test: Arc::new(move |path| verify.test_patterns.matches(path)),
        audit_all: context.policy.workflow.audit,
        try_hooks: context.policy.git.try_hooks,
        tidies_subjects: context.policy.git.tidy_subjects,
    }
}

fn rules(context: &Context) -> Rules {
    let (agent_set, policy) = (context.agent_set.clone(), &context.policy);
    let cap = |cap: &automator_policy::Cap| Cap::new(cap.cost_usd, cap.tokens);
    let mut rules = Rules::new(move |item, step| agent_set.crew(item, step));
    (rules.lanes, rules.in_place) = (context.lanes(), context.is_in_place());
    for (agent, most) in &policy.agents.max_parallel {
        rules.agent_lanes.insert(agent.as_str().into(), *most as usize);
    }
    for (agent, model) in &policy.agents.retry_model {
        rules.retry_models.insert(agent.as_str().into(), model.clone());
    }
    (rules.step_cap, rules.item_cap, rules.run_cap) =
        (cap(&policy.budget.step), cap(&policy.budget.story), cap(&policy.budget.run));
    rules.set_aside_streak = policy.workflow.set_aside_streak;
    rules.waived = context.waived();
    rules.overlaps = policy.workflow.overlap && context.lanes() > 1;
    rules.queues_landings = policy.verify.at_once && context.lanes() > 1;
    rules.infers_order = may_infer(context);
    rules
}

struct RunAgents(Context);

impl RunAgents {
    fn call_for(&self, order: &Order<'_>) -> Result<AgentCall> {
        let (context, mut brief) = (&self.0, order.brief.clone());
        if order.item.id == ORDER {
            return Ok(AgentCall {
                step: INFER.to_owned(),
                prompt: infer_prompt(context, context.lanes() > 1)?,
                item: String::new(),
                file: None,
                attempt: order.number,
                folder: order.root.to_owned(),
            });
        }
        if let step @ (steps::FIX | steps::AUDIT) = order.step.as_str() {
            let (id, title) = (&order.item.id, &order.item.title);
            let values =
                json!({"item": id, "story_id": id, "title": title, "file": brief.subject.file});
            brief.prompt = context.prompts.render(step, &values)?;
            let extra = automator_policy::Step::named(step)
                .and_then(|step| context.policy.extra_instruction(step));
            brief.prompt.extend(extra.map(|extra| format!("\n\n{extra}")));
        }
        brief.prompt += &brief.facts;
        let occasion = Occasion {
            root: order.root,
            is_in_lane: order.root != context.project.root(),
            feedback: order.feedback,
            retry: order.retry,
        };
        Ok(AgentCall {
            step: order.step.to_string(),
            prompt: full_prompt(context, order.worker, &brief, &occasion)?,
            item: brief.subject.name,
            file: brief.subject.file.map(|file| order.root.join(file)),
            attempt: order.number,
            folder: order.root.to_owned(),
        })
    }
}

impl Agents for RunAgents {
    fn is_in_process(&self, worker: &Worker) -> bool {
        self.0.own_agent(worker).is_some()
    }

    fn call(
        &self,
        order: &Order<'_>,
    ) -> std::result::Result<std::result::Result<String, String>, Diagnostic> {
        let agent = self.0.own_agent(order.worker);
        let agent = agent.ok_or_else(|| Diagnostic::new("the host has no such agent"))?;
        Ok(agent(&self.call_for(order).map_err(Error::into_diagnostic)?))
    }

    fn launch(&self, order: &Order<'_>) -> std::result::Result<Launch, Diagnostic> {
        let agent_start = AgentStart {
            worker: order.worker,
            call: self.call_for(order).map_err(Error::into_diagnostic)?,
            title: format!("{}: {}", order.item.id, order.item.title),
            allowance: order.allowance,
            git_folders: git_folders(order.repo, &order.brief),
            env: order.env.clone().into_iter().chain(order.brief.env.clone()).collect(),
        };
        agent_launch(&self.0, agent_start, order.folder).map_err(Error::into_diagnostic)
    }
}
