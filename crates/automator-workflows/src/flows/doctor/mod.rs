//! `flow doctor`: six checks that write nothing, and repairs that destroy nothing.
//!
//! A diagnosis lists every repair that is due, in order, including those that an earlier one makes
//! due. So a second round of repairs changes nothing.

mod contexts;
mod orphans;
mod repair;
mod structure;

use automator_git::Settings;
use automator_truth::flows::{Definition, Location, Scope, Store};
use jiff::Timestamp;
use serde::Serialize;

pub use repair::{Heal, Repair};

use super::{instances_of, runs_of, shown};
use crate::flows::error::Result;

/// One of the six checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum Check {
    /// A context file belongs to another run.
    Clobber,
    /// A context file has outlived its run.
    StaleContext,
    /// A context names a branch or worktree that is gone.
    Orphan,
    /// Step lines and step files differ.
    StepFiles,
    /// A field or section is missing, or a file cannot be understood.
    Schema,
    /// The placeholders in use and those declared differ.
    Placeholders,
}

impl Check {
    const ALL: [Self; 6] = [
        Self::Clobber,
        Self::StaleContext,
        Self::Orphan,
        Self::StepFiles,
        Self::Schema,
        Self::Placeholders,
    ];

    /// Its label.
    pub fn label(self) -> &'static str {
        match self {
            Self::Clobber => "clobber",
            Self::StaleContext => "stale-context",
            Self::Orphan => "orphan",
            Self::StepFiles => "step-files",
            Self::Schema => "schema",
            Self::Placeholders => "placeholders",
        }
    }
}

impl From<Check> for &'static str {
    fn from(check: Check) -> Self {
        check.label()
    }
}

/// A check's result, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(into = "&'static str")]
#[non_exhaustive]
pub enum Grade {
    /// Nothing is wrong.
    Pass,
    /// Worth a look.
    Warn,
    /// Something is wrong.
    Fail,
}

impl Grade {
    /// Its label.
    pub fn label(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Warn => "WARN",
            Self::Fail => "FAIL",
        }
    }
}

impl From<Grade> for &'static str {
    fn from(grade: Grade) -> Self {
        grade.label()
    }
}

/// What one check found, over a definition and all its runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The check.
    pub check: Check,
    /// The worst result.
    pub result: Grade,
    /// Each thing that is wrong.
    pub reasons: Vec<String>,
}

/// The diagnosis of one flow. Its texts quote users' files, so make them printable.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FlowReport {
    /// The flow's slug.
    pub name: String,
    /// The definition's scope.
    pub scope: Scope,
    /// The names of its runs.
    pub runs: Vec<String>,
    /// The six checks.
    pub checks: Vec<Finding>,
    /// What [`Doctor::fix`] did.
    pub repairs: Vec<String>,
    /// The repairs that are due, in the order in which to apply them.
    pub due: Vec<Repair>,
    /// What is left alone, and why.
    pub notes: Vec<String>,
}

impl FlowReport {
    fn found(&mut self, check: Check, result: Grade, reason: String) {
        if let Some(finding) = self.checks.iter_mut().find(|finding| finding.check == check) {
            finding.result = finding.result.max(result);
            finding.reasons.push(reason);
        }
    }
}

/// The diagnosis of every flow that was examined.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// The local flows first, each scope by name.
    pub flows: Vec<FlowReport>,
}

impl Report {
    /// How many checks have this result.
    pub fn count(&self, result: Grade) -> usize {
        self.flows.iter().flat_map(|flow| &flow.checks).filter(|c| c.result == result).count()
    }
}

/// What [`Doctor::fix`] is doing.
#[derive(Debug)]
#[non_exhaustive]
pub enum Fixing<'a> {
    /// This repair is next. Nothing of it has been done.
    About(&'a Repair),
    /// It was made, as described.
    Done(&'a str),
    /// It could not be made, as described. The other repairs go on.
    Failed(&'a str),
}

/// Examines one flow, or all.
#[derive(Clone, Debug)]
pub struct Doctor {
    store: Store,
    git: Settings,
    locations: Vec<Location>,
    notice: Option<String>,
}

impl Doctor {
    /// Chooses the flow of that name, or without one every flow in `scope` or in both.
    pub fn new(
        store: &Store,
        git: &Settings,
        name: Option<&str>,
        scope: Option<Scope>,
    ) -> Result<Self> {
        let named = name.map(|name| store.find(name, scope)).transpose()?;
        let locations = match &named {
            Some(definition) => vec![definition.location().clone()],
            None => store.locations(scope)?,
        };
        Ok(Self {
            store: store.clone(),
            git: git.clone(),
            locations,
            notice: named.and_then(|found| found.notice()),
        })
    }

    /// Runs the checks, and writes nothing. A file that cannot be read fails the schema check.
    pub fn diagnose(&self) -> Report {
        Report {
            flows: self.locations.iter().map(|location| self.diagnose_one(location)).collect(),
        }
    }

    /// Applies every repair that is due, telling `watch` before and after each. The result is the
    /// diagnosis after the repairs.
    pub fn fix(&self, now: Timestamp, watch: &mut dyn FnMut(Fixing<'_>)) -> Report {
        let fix_one = |location| {
            let (mut made, mut failed) = (Vec::new(), Vec::new());
            for repair in self.diagnose_one(location).due {
                watch(Fixing::About(&repair));
                match repair.apply(now) {
                    Ok(done) => watch(Fixing::Done(made.push_mut(done))),
                    Err(error) => {
                        let failure = format!("could not {}: {error}", repair.action);
                        watch(Fixing::Failed(failed.push_mut(failure)));
                    }
                }
            }
            let mut after = self.diagnose_one(location);
            after.repairs = made;
            after.notes.append(&mut failed);
            after
        };
        Report { flows: self.locations.iter().map(fix_one).collect() }
    }

    fn diagnose_one(&self, location: &Location) -> FlowReport {
        let passing = |check| Finding { check, result: Grade::Pass, reasons: Vec::new() };
        let mut report = FlowReport {
            name: location.slug().to_owned(),
            scope: location.scope,
            runs: Vec::new(),
            checks: Check::ALL.map(passing).into(),
            repairs: Vec::new(),
            due: Vec::new(),
            notes: self.notice.iter().cloned().collect(),
        };
        if let Err(error) = self.examine(location, &mut report) {
            report.found(Check::Schema, Grade::Fail, error.to_string());
        }
        report
    }

    fn examine(&self, location: &Location, report: &mut FlowReport) -> Result<()> {
        let definition = Definition::read(location.clone())?;
        structure::examine(&self.store, &definition, report)?;
        for folder in runs_of(&self.store, location).unidentified()? {
            let folder = shown(&self.store, &folder);
            report
                .notes
                .push(format!("{folder} has no run.md that names its flow, and is left alone"));
        }
        let instances = instances_of(&self.store, location)?;
        report.runs = instances.iter().map(|instance| instance.name().to_owned()).collect();
        contexts::examine(self, &definition, &instances, report)
    }
}
