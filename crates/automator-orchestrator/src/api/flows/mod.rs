//! Flows: their definitions, their runs, and the doctor.
//! Start with [`Project::flows`](crate::Project::flows).
//!
//! Where a call takes a scope, `None` means the project's flows first, then the user's.

mod launch;

use automator_truth::flows::{DefinitionError, Store};
use automator_workflows::flows::doctor::Doctor;
use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::project::dir::ProjectDir;

pub use automator_truth::flows::{Contents, Export, File, NewFlow, Scope, Step, Summary};
pub use automator_workflows::flows::doctor::{
    Check, Finding, Fixing, FlowReport, Grade, Heal, Repair, Report,
};
pub use automator_workflows::flows::{Request, RunStatus, Status};

pub use self::launch::Launch;

/// The flows that a project can use: its own, and the user's.
#[derive(Clone)]
pub struct Flows {
    project: ProjectDir,
    store: Store,
}

/// One definition. As JSON, it is what `flow get --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Flow {
    /// Its name, scope, parameters and steps.
    #[serde(flatten)]
    pub summary: Summary,
    /// Its folder and files.
    #[serde(flatten)]
    pub contents: Contents,
    /// Says so if it hides a global flow of the same name.
    pub notice: Option<String>,
}

impl Flows {
    pub(super) fn of(project: &ProjectDir) -> Result<Self> {
        let homeless = || Error::refused("HOME is not set", "set it: global flows lie there");
        let home = project.host().home().ok_or_else(homeless)?;
        Ok(Self { project: project.clone(), store: Store::new(project.root(), home) })
    }

    /// Every definition. One that cannot be read is listed with its problem.
    pub fn list(&self, scope: Option<Scope>) -> Result<Vec<Summary>> {
        self.store.list(scope).map_err(refusal)
    }

    /// Reads one definition.
    pub fn get(&self, name: &str, scope: Option<Scope>) -> Result<Flow> {
        let definition = self.store.find(name, scope).map_err(refusal)?;
        let mut contents = definition.contents().map_err(refusal)?;
        contents.folder = self.project.shown(&contents.folder);
        Ok(Flow { summary: definition.summary(), contents, notice: definition.notice() })
    }

    /// Writes a definition.
    pub fn create(&self, flow: &NewFlow) -> Result<Flow> {
        let now = automator_state::timestamp(Timestamp::now());
        self.store.create(flow, &now).map_err(refusal)?;
        self.get(&flow.name, Some(flow.scope))
    }

    /// How the flow's latest run stands.
    pub fn status(&self, name: &str, scope: Option<Scope>) -> Result<Status> {
        Ok(automator_workflows::flows::status(&self.store, name, scope)?)
    }

    /// Writes a flow as a skill, and gives the skill's file from the project's root.
    pub fn export(&self, name: &str, scope: Option<Scope>, export: &Export) -> Result<Utf8PathBuf> {
        let definition = self.store.find(name, scope).map_err(refusal)?;
        Ok(self.project.shown(&self.store.export(&definition, export).map_err(refusal)?))
    }

    /// Checks one flow, or without a name all of them. It writes nothing.
    pub fn diagnose(&self, name: Option<&str>, scope: Option<Scope>) -> Result<Report> {
        Ok(self.doctor(name, scope)?.diagnose())
    }

    /// Makes the repairs that are due, and checks again. `watch` is told before and after each.
    pub fn repair(
        &self,
        name: Option<&str>,
        scope: Option<Scope>,
        watch: &mut dyn FnMut(Fixing<'_>),
    ) -> Result<Report> {
        Ok(self.doctor(name, scope)?.fix(Timestamp::now(), watch))
    }

    fn doctor(&self, name: Option<&str>, scope: Option<Scope>) -> Result<Doctor> {
        Ok(Doctor::new(&self.store, &self.project.git(), name, scope)?)
    }
}

fn refusal(error: DefinitionError) -> Error {
    automator_workflows::flows::FlowError::from(error).into()
}
