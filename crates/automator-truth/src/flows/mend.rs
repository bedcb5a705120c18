//! The narrow edits that the doctor makes in a definition. Each reads the file afresh, and does
//! nothing where nothing is lacking.

use automator_text::Text;

use super::create::{field_line, parameters_section};
use super::outline::Outline;
use super::{Definition, DefinitionError, Location, Part, StepFile};

impl Location {
    /// Adds the fields and sections that `flow.md` lacks. Nothing is moved or removed.
    pub fn add_missing_parts(&self) -> Result<(), DefinitionError> {
        let add = |definition: &Definition, text: &mut Text| {
            // Steps first, so that Parameters has a heading to stand before.
            let (steps, others): (Vec<Part>, _) =
                definition.missing.iter().partition(|part| **part == Part::Steps);
            for part in steps.into_iter().chain(others) {
                let (at, addition) = addition(definition, text.as_str(), part);
                let is_line_start = at == 0 || text.as_str()[..at].ends_with('\n');
                let gap = if is_line_start { "" } else { "\n" };
                text.replace(at..at, &format!("{gap}{addition}"));
            }
        };
        self.edit(add, |edited| edited.missing.is_empty())
    }

    /// Sets the Status field to `Complete`.
    pub fn mark_complete(&self) -> Result<(), DefinitionError> {
        let mark = |_: &Definition, text: &mut Text| {
            let status = Outline::of(text.as_str()).field(Part::Status).map(|f| f.value_range);
            if let Some(range) = status {
                text.replace(range, "Complete");
            }
        };
        self.edit(mark, |edited| edited.missing.is_empty() && edited.is_complete())
    }

    /// Writes the file of step `number` from the template, unless the step has one.
    pub fn add_step_file(&self, number: u32) -> Result<(), DefinitionError> {
        let definition = Definition::read(self.clone())?;
        let steps = definition.steps();
        let has_file = self.step_files()?.iter().any(|(found, _)| *found == number);
        if let Some(step) = steps.iter().find(|step| step.number == number && !has_file) {
            let file = StepFile::template(self.slug(), step, steps.len());
            automator_fs::write_atomic(&self.step_file(number), file.as_str().as_bytes())?;
        }
        Ok(())
    }

    fn edit(
        &self,
        change: impl FnOnce(&Definition, &mut Text),
        has_taken: impl FnOnce(&Definition) -> bool,
    ) -> Result<(), DefinitionError> {
        let definition = Definition::read(self.clone())?;
        if let Some(problem) = definition.problem() {
            return Err(problem.clone().into());
        }
        let mut text = definition.text.clone();
        change(&definition, &mut text);
        let edited = Definition::parse(self.clone(), Text::decode(&text.encode()));
        if edited.steps() != definition.steps() || !has_taken(&edited) {
            let problem = automator_text::Diagnostic::new("an edit would not read back as meant");
            let hint = "close any open code fence or comment, or make the change by hand";
            return Err(problem.in_file(self.flow_file()).with_hint(hint).into());
        }
        if edited.text != definition.text {
            automator_fs::write_checked(&self.flow_file(), &edited.text.encode())?;
        }
        Ok(())
    }
}

/// Where a missing part goes, and its text.
fn addition(definition: &Definition, text: &str, part: Part) -> (usize, String) {
    let outline = Outline::of(text);
    let value = match part {
        Part::Steps => {
            return match outline.checklist() {
                Some(steps) => (steps.start, "## Steps\n\n".to_owned()),
                None => (text.len(), "\n## Steps\n".to_owned()),
            };
        }
        Part::Parameters => {
            let at = outline.heading("Steps").map_or(text.len(), |heading| heading.range.start);
            return (at, parameters_section(&definition.parameters()));
        }
        Part::Slug => definition.location().slug().to_owned(),
        Part::Scope => definition.location().scope.to_string(),
        Part::Created => "unknown".to_owned(),
        Part::Status => "Active".to_owned(),
    };
    let line = field_line(part, &value);
    let (before, after) =
        Part::FIELDS.split_at(Part::FIELDS.iter().take_while(|p| **p != part).count());
    let beside = before.iter().rev().find_map(|other| Some(outline.field(*other)?.line.next));
    let beside = beside.or(after.iter().find_map(|other| Some(outline.field(*other)?.line.start)));
    match (beside, outline.heading("Metadata")) {
        (Some(at), _) => (at, line),
        (None, Some(heading)) => (heading.range.end, format!("\n{line}")),
        (None, None) => {
            let section = outline.headings.iter().find(|heading| heading.level > 1);
            (
                section.map_or(text.len(), |first| first.range.start),
                format!("## Metadata\n\n{line}\n"),
            )
        }
    }
}
