//! The checks of the definition itself: step files, schema and placeholders.

use std::collections::BTreeSet;

use automator_truth::flows::{Definition, Scope, StepFile, Store};

use super::repair::Change;
use super::{Check, FlowReport, Grade, Repair};
use crate::flows::error::Result;
use crate::flows::{joined, shown};

pub(super) fn examine(
    store: &Store,
    definition: &Definition,
    report: &mut FlowReport,
) -> Result<()> {
    schema(store, definition, report);
    step_files(store, definition, report)?;
    placeholders(definition, report);
    Ok(())
}

/// Of a global definition, the doctor mends only the schema.
pub(super) fn is_projects_own(store: &Store, definition: &Definition) -> bool {
    let location = definition.location();
    location.scope == Scope::Local && !store.is_global(&location.flow_file())
}

fn schema(store: &Store, definition: &Definition, report: &mut FlowReport) {
    if let Some(problem) = definition.problem() {
        report.found(Check::Schema, Grade::Fail, format!("{problem:#}"));
        report.notes.push("flow.md is ambiguous, so the definition is left alone".to_owned());
    }
    if definition.missing().is_empty() {
        return;
    }
    let parts = joined(definition.missing());
    report.found(Check::Schema, Grade::Fail, format!("flow.md lacks {parts}"));
    if definition.problem().is_none() {
        let location = definition.location().clone();
        report.due.push(Repair::new(store, Change::AddParts { location, parts }));
    }
}

fn step_files(store: &Store, definition: &Definition, report: &mut FlowReport) -> Result<()> {
    let location = definition.location();
    let mut missing: BTreeSet<_> = definition.steps().iter().map(|step| step.number).collect();
    let mut renumbered = BTreeSet::new();
    for (number, path) in location.step_files()? {
        let name = path.file_name().unwrap_or_default();
        let file = StepFile::read(&path);
        if !missing.remove(&number) {
            report.found(Check::StepFiles, Grade::Fail, format!("extra: {name}"));
            report.notes.push(format!("{} is left for you to review", shown(store, &path)));
            renumbered.extend(file.as_ref().ok().and_then(StepFile::command).map(str::to_owned));
        }
        match file.map(|file| (file.problem(), file.missing_sections())) {
            Ok((None, lacking)) if lacking.is_empty() => {}
            Ok((None, lacking)) => {
                report.found(
                    Check::Schema,
                    Grade::Warn,
                    format!("{name} lacks {}", joined(lacking)),
                );
            }
            Ok((Some(problem), _)) => {
                report.found(Check::Schema, Grade::Fail, format!("{problem:#}"))
            }
            Err(error) => report.found(Check::Schema, Grade::Fail, error.to_string()),
        }
    }
    for step in definition.steps().iter().filter(|step| missing.contains(&step.number)) {
        let (number, name) = (step.number, format!("step-{}.md", step.number));
        report.found(Check::StepFiles, Grade::Fail, format!("missing: {name}"));
        if !is_projects_own(store, definition) {
            report.notes.push(format!("{name} is not created, since the definition is global"));
        } else if renumbered.contains(&step.command) {
            report
                .notes
                .push(format!("{name} is not created, since an extra file has its command"));
        } else if definition.problem().is_none() {
            report.due.push(Repair::new(
                store,
                Change::AddStepFile { location: location.clone(), number },
            ));
        }
    }
    Ok(())
}

fn placeholders(definition: &Definition, report: &mut FlowReport) {
    let used: BTreeSet<_> = definition.parameters().into_iter().collect();
    let declared: BTreeSet<_> = definition.declared().iter().cloned().collect();
    for (what, names) in [("undeclared", &used - &declared), ("unused", &declared - &used)] {
        if !names.is_empty() {
            report.found(Check::Placeholders, Grade::Warn, format!("{what}: {}", joined(names)));
        }
    }
}
