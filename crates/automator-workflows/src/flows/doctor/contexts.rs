//! The checks of context files. A run's, and one beside the definition, are judged apart.

use automator_runs::flow::{Context, Instance, Ownership};
use automator_truth::flows::{Definition, Scope, Store};

use super::repair::Change;
use super::structure::is_projects_own;
use super::{Check, Doctor, FlowReport, Grade, Repair, orphans};
use crate::flows::error::Result;
use crate::flows::shown;

/// Where the work that a context file serves stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    UnderWay,
    /// A repair that is due will make it complete.
    Completing,
    Complete,
}

/// A context file, and what it is judged by.
struct Case<'a> {
    context: Context,
    /// The run in whose folder it lies.
    holder: Option<&'a Instance>,
    /// The runs that it may belong to.
    runs: &'a [Instance],
    stage: Stage,
    is_beside_global: bool,
}

pub(super) fn examine(
    doctor: &Doctor,
    definition: &Definition,
    instances: &[Instance],
    report: &mut FlowReport,
) -> Result<()> {
    let mut stages = Vec::new();
    for instance in instances {
        // One damaged run does not hide the others.
        stages.push(examine_run(doctor, instance, report).unwrap_or_else(|error| {
            report.found(Check::Schema, Grade::Fail, error.to_string());
            Stage::UnderWay
        }));
    }
    let stage = stages
        .into_iter()
        .min()
        .unwrap_or_else(|| definition_stage(&doctor.store, definition, report));
    let location = definition.location();
    if let Some(context) = Context::read(&location.folder)? {
        let is_beside_global = location.scope == Scope::Global;
        Case { context, holder: None, runs: instances, stage, is_beside_global }
            .judge(doctor, report);
    }
    Ok(())
}

fn examine_run(doctor: &Doctor, instance: &Instance, report: &mut FlowReport) -> Result<Stage> {
    let store = &doctor.store;
    instance.identity()?;
    instance.saved()?;
    let progress = instance.progress()?;
    let stage = if progress.is_complete() {
        Stage::Complete
    } else if instance.is_finished()? && !instance.is_live() {
        let reason = format!(
            "{}: every step is ticked, but the status is not Complete",
            shown(store, progress.path())
        );
        report.found(Check::StaleContext, Grade::Warn, reason);
        report.due.push(Repair::new(store, Change::CompleteRun(instance.clone())));
        Stage::Completing
    } else {
        Stage::UnderWay
    };
    if let Some(context) = instance.context()? {
        let (holder, runs) = (Some(instance), std::slice::from_ref(instance));
        Case { context, holder, runs, stage, is_beside_global: false }.judge(doctor, report);
    }
    Ok(stage)
}

/// Without a run, the ticks and status of the oldest layout govern.
fn definition_stage(store: &Store, definition: &Definition, report: &mut FlowReport) -> Stage {
    let steps = definition.steps();
    if definition.problem().is_some() {
        return Stage::UnderWay;
    }
    if definition.is_complete() {
        return Stage::Complete;
    }
    if steps.is_empty() || steps.iter().any(|step| !step.done) {
        return Stage::UnderWay;
    }
    let reason = "flow.md: every step is ticked, but the status is not Complete".to_owned();
    report.found(Check::StaleContext, Grade::Warn, reason);
    if !is_projects_own(store, definition) {
        report.notes.push("the status in flow.md stays, since the definition is global".to_owned());
        return Stage::UnderWay;
    }
    report.due.push(Repair::new(store, Change::CompleteDefinition(definition.location().clone())));
    Stage::Completing
}

impl Case<'_> {
    fn judge(self, doctor: &Doctor, report: &mut FlowReport) {
        let store = &doctor.store;
        let path = shown(store, self.context.path());
        let ownership = self.ownership(&self.context);
        let is_clobbered = match &ownership {
            _ if self.is_beside_global => {
                report.found(
                    Check::Clobber,
                    Grade::Fail,
                    format!("{path} lies beside a global definition"),
                );
                true
            }
            Ownership::Foreign(difference) | Ownership::Mixed(difference) => {
                report.found(Check::Clobber, Grade::Fail, format!("{path} has {difference}"));
                matches!(ownership, Ownership::Foreign(_))
            }
            _ => false,
        };
        if self.stage == Stage::Complete {
            report.found(
                Check::StaleContext,
                Grade::Fail,
                format!("{path} is left from a complete run"),
            );
        }
        let dead = orphans::examine(doctor, &self.context, report);
        let kept = |why: &str| format!("{path} is kept: {why}");
        let (holder, context) = (self.holder.cloned(), self.context.clone());
        if self.holder.is_some_and(Instance::is_live) {
            report.notes.push(kept("its run is live"));
        } else if is_clobbered || self.stage != Stage::UnderWay {
            report.due.push(Repair::new(store, Change::Archive { holder, context }));
        } else if let Ownership::Mixed(_) = ownership {
            report.notes.push(kept("part of it matches the run, so it may be the run's own"));
        } else if dead.is_empty() {
            report.notes.push(kept(match ownership {
                Ownership::Own => "it matches an unfinished run",
                _ => "nothing shows that it is another run's",
            }));
        } else if let Some(why) = self.reason_not_to_prune(&dead) {
            report.notes.push(kept(why));
        } else {
            report.due.push(Repair::new(store, Change::Prune { holder, context, dead }));
        }
    }

    /// The most favourable answer of any run. A run that cannot be read leaves a doubt.
    fn ownership(&self, context: &Context) -> Ownership {
        let answers =
            self.runs.iter().map(|run| run.ownership(context).unwrap_or(Ownership::Unknown));
        let rank = |answer: &Ownership| match answer {
            Ownership::Own => 0,
            Ownership::Mixed(_) => 2,
            Ownership::Foreign(_) => 3,
            _ => 1,
        };
        answers.min_by_key(rank).unwrap_or(Ownership::Unknown)
    }

    fn reason_not_to_prune(&self, dead: &[orphans::Pair]) -> Option<&'static str> {
        let saved = self.holder.and_then(|run| run.saved().ok().flatten());
        if saved.is_some_and(|saved| saved.finishing().is_some()) {
            return Some("`flow go` has a finished step left to record in it");
        }
        let mut pruned = self.context.clone();
        dead.iter().for_each(|(key, value)| pruned.remove_pair(*key, value));
        matches!(self.ownership(&pruned), Ownership::Foreign(_) | Ownership::Mixed(_))
            .then_some("without what is gone, it would look like another run's")
    }
}
