//! `flow new`.

use automator_fs::{remove_if_present, write_atomic};
use automator_text::{Diagnostic, one_line};

use super::{
    Definition, DefinitionError, INPUT, Location, Parameters, Part, Scope, Step, StepFile, Store,
    placeholders, resolve, slug,
};

/// A definition to write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewFlow {
    /// The name, from which the slug is made.
    pub name: String,
    /// One command for each step.
    pub steps: Vec<String>,
    /// Where it goes.
    pub scope: Scope,
    /// Flags to add to every step, as separate words.
    pub flags: Vec<String>,
    /// Whether a definition of that name may be replaced, its step files included.
    pub replace: bool,
}

impl NewFlow {
    /// A local flow that replaces nothing.
    pub fn new(name: impl Into<String>, steps: impl IntoIterator<Item: Into<String>>) -> Self {
        let steps = steps.into_iter().map(Into::into).collect();
        Self { name: name.into(), steps, scope: Scope::Local, flags: Vec::new(), replace: false }
    }

    fn checklist(&self) -> Result<Vec<Step>, Diagnostic> {
        if self.steps.is_empty() {
            return Err(Diagnostic::new("a flow needs at least one step")
                .with_hint("give each step's command as one quoted argument"));
        }
        let step = |(number, command): (u32, &String)| {
            let merged = resolve(command.trim(), &Parameters::new(), &self.flags).command;
            let cause = match command.trim() {
                "" => "is empty",
                _ if merged.contains(|c: char| c.is_control() && c != '\t') => "is not one line",
                _ => return Ok(Step::new(number, merged, false)),
            };
            Err(Diagnostic::new(format!("step {number} {cause}"))
                .with_hint("give one line of text; longer instructions go in the step's file"))
        };
        (1..).zip(&self.steps).map(step).collect()
    }
}

impl Store {
    /// Writes a definition. `created` is the present time, in ISO 8601.
    pub fn create(&self, flow: &NewFlow, created: &str) -> Result<Definition, DefinitionError> {
        let folder = self.folder(flow.scope).join(slug(&flow.name)?);
        let location = Location { scope: flow.scope, folder };
        let steps = flow.checklist()?;
        let text = flow_file(&flow.name, &location, created, &steps);
        let definition = Definition::parse(location.clone(), text.into());
        let mut numbered = steps.iter().enumerate();
        if let Some((_, step)) = numbered.find(|(i, s)| definition.steps().get(*i) != Some(s)) {
            let message = format!("step {} would be read as a markdown comment", step.number);
            return Err(Diagnostic::new(message).with_hint("put a word after `-->`").into());
        }
        refuse_occupied(&location, flow.replace)?;
        // `flow.md` comes last: it is what makes the folder a definition.
        let old_files = location.step_files()?;
        for step in &steps {
            let file = StepFile::template(location.slug(), step, steps.len());
            write_atomic(&location.step_file(step.number), file.as_str().as_bytes())?;
        }
        for (_, path) in old_files.iter().filter(|(n, _)| flow.replace && *n as usize > steps.len())
        {
            remove_if_present(path)?;
        }
        write_atomic(&location.flow_file(), &definition.text.encode())?;
        Ok(definition)
    }
}

fn refuse_occupied(location: &Location, replace: bool) -> Result<(), DefinitionError> {
    let slug = location.slug();
    if location.folder.join("progress.md").exists() {
        let problem = Diagnostic::new(format!("`{slug}` is the folder of a run"));
        return Err(problem.in_file(&location.folder).with_hint("choose another name").into());
    }
    if !replace && (location.flow_file().exists() || !location.step_files()?.is_empty()) {
        let problem = Diagnostic::new(format!("the {} flow `{slug}` exists", location.scope));
        let hint = "choose another name, or replace it with `--replace`";
        return Err(DefinitionError::Exists(problem.in_file(&location.folder).with_hint(hint)));
    }
    Ok(())
}

fn flow_file(name: &str, location: &Location, created: &str, steps: &[Step]) -> String {
    let values = [location.slug(), &location.scope.to_string(), &one_line(created), "Active"];
    let fields: String =
        Part::FIELDS.into_iter().zip(values).map(|(part, value)| field_line(part, value)).collect();
    let parameters = parameters_section(&placeholders(steps.iter().map(|s| s.command.as_str())));
    let steps: String = steps.iter().map(|step| format!("{step}\n")).collect();
    format!(
        "# Flow: {}\n\n## Metadata\n\n{fields}\n{parameters}## Steps\n\n{steps}",
        one_line(name)
    )
}

pub(super) fn field_line(part: Part, value: &str) -> String {
    format!("- **{}**: {value}\n", part.name())
}

pub(super) fn parameters_section(names: &[String]) -> String {
    let bullet = |name: &String| match name.as_str() {
        INPUT => "- `{{input}}` — the words after the flow's name\n".to_owned(),
        name => format!("- `{{{{{name}}}}}` — given with `--set {name}=VALUE`\n"),
    };
    let list: String = names.iter().map(bullet).collect();
    format!("## Parameters\n\n{}\n", if names.is_empty() { "_none_\n" } else { &list })
}
