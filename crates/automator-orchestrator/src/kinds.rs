//! The kinds of work that runs can have. This is the one place that lists the built-in ones;
//! everything else goes by what a kind declares in its [`KindSpec`].

use std::sync::Arc;

use automator_workflows::bmad::StoryKind;
use automator_workflows::checklists::ChecklistKind;
use automator_workflows::flows::{FlowKind, UpdateKind};
use automator_workflows::kind::{Backlogs, Kind, KindSpec};
use automator_workflows::tasks::TaskKind;
use automator_workflows::tickets::TicketKind;

use crate::error::{Error, Result};

/// The built-in kinds, and those that the host has added.
#[derive(Clone)]
pub(crate) struct Kinds(Vec<Arc<dyn Kind>>);

impl Kinds {
    pub fn built_in() -> Self {
        Self(vec![
            Arc::new(StoryKind),
            Arc::new(ChecklistKind),
            Arc::new(TicketKind),
            Arc::new(TaskKind),
            Arc::new(FlowKind),
            Arc::new(UpdateKind),
        ])
    }

    /// The kind of a state document that names none, as those of the archived tool do not.
    pub fn of_old_documents() -> &'static str {
        StoryKind.name()
    }

    /// It takes the place of a kind with the same name.
    pub fn add(&mut self, kind: Arc<dyn Kind>) {
        self.0.retain(|other| other.name() != kind.name());
        self.0.push(kind);
    }

    pub fn get(&self, name: &str) -> Result<&dyn Kind> {
        let found = self.0.iter().find(|kind| kind.name() == name);
        found.map(|kind| &**kind).ok_or_else(|| {
            Error::refused(
                format!("this program has no kind of work `{name}`"),
                "use the program that registers it with `Host::with_kind`",
            )
        })
    }

    /// The name and the reader of each kind that has backlogs.
    pub fn with_backlogs(&self) -> Vec<(&str, &'static dyn Backlogs)> {
        self.0.iter().filter_map(|kind| Some((kind.name(), kind.spec().backlogs?))).collect()
    }

    /// A run of another program's kind can still be looked at, answered and stopped.
    pub fn spec(&self, name: &str) -> KindSpec {
        self.get(name).map_or(KindSpec::new(&[]), Kind::spec)
    }
}
