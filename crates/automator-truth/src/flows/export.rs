//! `flow save`: a flow as a skill that others can install.

use automator_text::{Diagnostic, one_line};
use camino::Utf8PathBuf;

use super::create::parameters_section;
use super::{Definition, DefinitionError, INPUT, Store, slug};

/// A skill to write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// The skill's name, from which its folder's name is made.
    pub skill: String,
    /// What the skill is for. The default names the flow.
    pub description: Option<String>,
    /// Whether a skill of that name may be replaced.
    pub replace: bool,
}

impl Export {
    /// A skill that replaces nothing.
    pub fn new(skill: impl Into<String>) -> Self {
        Self { skill: skill.into(), description: None, replace: false }
    }
}

impl Store {
    /// Writes `skills/<skill>/SKILL.md` in the project, and gives its path.
    pub fn export(
        &self,
        definition: &Definition,
        export: &Export,
    ) -> Result<Utf8PathBuf, DefinitionError> {
        let skill = slug(&export.skill)?;
        definition.runnable()?;
        let path = self.project().join("skills").join(&skill).join("SKILL.md");
        if path.exists() && !export.replace {
            let problem = Diagnostic::new(format!("the skill `{skill}` exists")).in_file(path);
            let hint = "choose another name, or replace it with `--replace`";
            return Err(DefinitionError::Exists(problem.with_hint(hint)));
        }
        let fallback = || format!("Runs the flow {}.", definition.location().slug());
        let description = export.description.clone().unwrap_or_else(fallback);
        automator_fs::write_atomic(&path, skill_file(definition, &skill, &description).as_bytes())?;
        Ok(path)
    }
}

fn skill_file(definition: &Definition, skill: &str, description: &str) -> String {
    let steps = definition.steps();
    let listed: String = steps.iter().map(|s| format!("{}. {}\n", s.number, s.command)).collect();
    let commands: Vec<_> = steps.iter().map(|step| shell_words::quote(&step.command)).collect();
    let names = definition.parameters();
    let argument = |name: &String| match name.as_str() {
        INPUT => " INPUT".to_owned(),
        name => format!(" --set {name}=VALUE"),
    };
    format!(
        "---\nname: {name}\ndescription: {description}\nlicense: MIT\n\
         compatibility: Needs the story-automator program.\n---\n\n\
         # {title}\n\n## Steps\n\n{listed}\n{parameters}## Instructions\n\n\
         Choose a NAME that no flow has yet: `{title}`, a hyphen and the present time. Take the \
         other words in capitals from the caller's request, and ask for any that it does not \
         give. Then run:\n\n\
         \x20   story-automator flow new NAME {commands}\n\
         \x20   story-automator flow go NAME{arguments} --yes\n\n\
         Report how the flow ended. If it stopped with work left, the second command resumes it.\n",
        name = automator_text::yaml::quote(skill),
        description = automator_text::yaml::quote(description),
        title = one_line(skill),
        parameters = parameters_section(&names),
        commands = commands.join(" "),
        arguments = names.iter().map(argument).collect::<String>(),
    )
}
