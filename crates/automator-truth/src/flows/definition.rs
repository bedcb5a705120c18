//! What a `flow.md` says.

use automator_text::{Diagnostic, Text};

use super::outline::Outline;
use super::{DefinitionError, Location, Part, Step, placeholders, read_text};

/// A flow's `flow.md`. A damaged one is read as far as it goes; see [`Definition::problem`].
#[derive(Clone, Debug)]
pub struct Definition {
    location: Location,
    pub(super) text: Text,
    pub(super) hides_global: bool,
    steps: Vec<Step>,
    declared: Vec<String>,
    status: Option<String>,
    pub(super) missing: Vec<Part>,
    problem: Option<Diagnostic>,
}

impl Definition {
    /// Reads the definition at `location`.
    pub fn read(location: Location) -> Result<Self, DefinitionError> {
        let text = read_text(&location.flow_file())?;
        Ok(Self::parse(location, text))
    }

    pub(super) fn parse(location: Location, text: Text) -> Self {
        let outline = Outline::of(text.as_str());
        let (steps, bad_step) = outline.steps();
        let problem = outline.document.merge_conflict().or(bad_step).or(outline.repeated_field());
        let problem = problem.or_else(|| outline.document.stray_mark_over_boxes());
        // Its steps are commands, which must reach an agent as they were meant.
        let problem = problem.or_else(|| text.undecoded());
        let fields = Part::FIELDS.into_iter().filter(|part| outline.field(*part).is_none());
        let sections = [Part::Parameters, Part::Steps].into_iter();
        let missing = fields.chain(sections.filter(|part| outline.heading(part.name()).is_none()));
        let missing = missing.collect();
        let status = outline.field(Part::Status).map(|field| field.value.to_owned());
        let declared = outline.declared();
        let problem = problem.map(|problem| problem.in_file(location.flow_file()));
        Self { location, text, hides_global: false, steps, declared, status, missing, problem }
    }

    /// Where it lies.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The step lines, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The placeholders that the step lines use.
    pub fn parameters(&self) -> Vec<String> {
        placeholders(self.steps.iter().map(|step| step.command.as_str()))
    }

    /// The placeholders that the Parameters section lists.
    pub fn declared(&self) -> &[String] {
        &self.declared
    }

    /// The Status field, as written.
    pub fn status(&self) -> Option<&str> {
        self.status.as_deref()
    }

    /// Whether the Status field says `Complete`.
    pub fn is_complete(&self) -> bool {
        self.status().is_some_and(|status| status.eq_ignore_ascii_case("complete"))
    }

    /// The names of the fields and sections that it lacks.
    pub fn missing(&self) -> Vec<&'static str> {
        self.missing.iter().map(|part| part.name()).collect()
    }

    /// What makes the file ambiguous, so that it can be neither run nor mended.
    pub fn problem(&self) -> Option<&Diagnostic> {
        self.problem.as_ref()
    }

    /// Refuses a definition that has a problem or no steps.
    pub fn runnable(&self) -> Result<(), Diagnostic> {
        match &self.problem {
            Some(problem) => Err(problem.clone()),
            None if self.steps.is_empty() => Err(Diagnostic::new("the flow has no steps")
                .in_file(self.location.flow_file())
                .with_hint("add lines such as `1. [ ] command` under `## Steps`")),
            None => Ok(()),
        }
    }

    /// Says so if a global flow of the same name was passed over for this one.
    pub fn notice(&self) -> Option<String> {
        let slug = self.location.slug();
        self.hides_global.then(|| {
            format!("using the local flow `{slug}`; `--global` selects the global one of that name")
        })
    }
}
