//! `implementation/step-N.md`: a step's prompt, which users may edit.

use std::ops::Range;

use automator_text::markdown::Document;
use automator_text::{Diagnostic, Text, lines};
use camino::{Utf8Path, Utf8PathBuf};

use super::placeholder::substitute;
use super::{DefinitionError, Parameters, Step, is_titled, read_text};

const COMMAND_TOKEN: &str = "{step-command}";
const PARAMETERS: &str = "Parameters";
const CONTEXT: &str = "Flow context so far";

/// A step's prompt, before a run fills it.
#[derive(Clone, Debug)]
pub struct StepFile {
    path: Utf8PathBuf,
    text: Text,
}

impl StepFile {
    /// Reads a step file.
    pub fn read(path: &Utf8Path) -> Result<Self, DefinitionError> {
        Ok(Self { path: path.to_owned(), text: read_text(path)? })
    }

    /// What a new step file holds.
    pub fn template(slug: &str, step: &Step, total: usize) -> Self {
        let Step { number, command, .. } = step;
        let text = format!(
            "# Step {number}: {command}\n\n\
             ## Flow context\n\nFlow: {slug}\nStep: {number} of {total}\n\n\
             ## {PARAMETERS}\n\n(Each run puts its parameters here.)\n\n\
             ## {CONTEXT}\n\n(Each run puts the results of its earlier steps here.)\n\n\
             ## Agent prompt\n\nYour task: {command}\n\n\
             Carry this out to its end without asking the user. Rely on the parameters and the \
             earlier results above. Close your report with a `HANDOFF:` line for the later steps, \
             or with a `NEEDS_INPUT:` line if you cannot go on.\n"
        );
        Self { path: Utf8PathBuf::new(), text: text.into() }
    }

    /// The text.
    pub(super) fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// An unresolved merge, or bytes that do not decode, which make the file unfit to be a prompt.
    pub fn problem(&self) -> Option<Diagnostic> {
        let conflict = Document::parse(self.as_str()).merge_conflict();
        conflict.or_else(|| self.text.undecoded()).map(|problem| problem.in_file(&self.path))
    }

    /// The command in the title, `# Step N: command`.
    pub fn command(&self) -> Option<&str> {
        let title = Document::parse(self.as_str()).headings().first()?.title;
        Some(title.split_once(':')?.1.trim())
    }

    /// The sections that every step file should have, and this one lacks.
    pub fn missing_sections(&self) -> Vec<&'static str> {
        let headings = Document::parse(self.as_str()).headings();
        let is_missing = |title: &&str| !headings.iter().any(|heading| is_titled(heading, title));
        ["Flow context", "Agent prompt"].into_iter().filter(is_missing).collect()
    }

    /// The prompt for one run. `resolved` is the command of `step` as it is to be run, and
    /// `context` the run's log. Nothing that is put in is searched for placeholders.
    pub fn fill(
        &self,
        step: &Step,
        resolved: &str,
        parameters: &Parameters,
        context: &str,
    ) -> String {
        let text = self.as_str();
        let listed: Vec<_> = parameters.iter().map(|(k, v)| format!("{k} = {v}")).collect();
        let listed = if listed.is_empty() { "none".to_owned() } else { listed.join("\n") };
        let context = Some(context.trim()).filter(|log| !log.is_empty());
        let context = context.unwrap_or("No earlier step has left anything.");
        let mut bodies = [(PARAMETERS, listed.as_str()), (CONTEXT, context)]
            .map(|(title, body)| (self.body(title), title, body));
        bodies.sort_by_key(|(range, ..)| range.as_ref().map_or(usize::MAX, |range| range.start));
        let own_text = |part: &str| fill_text(part, &step.command, resolved, parameters);
        let (mut filled, mut copied) = (String::new(), 0);
        for (range, title, body) in bodies {
            let is_present = range.is_some();
            let range = range.unwrap_or(text.len()..text.len());
            filled.push_str(&own_text(&text[copied..range.start]));
            if !is_present {
                filled = format!("{}\n\n## {title}\n", filled.trim_end());
            }
            filled.push_str(&format!("\n{body}\n\n"));
            copied = range.end;
        }
        filled + &own_text(&text[copied..])
    }

    /// From a heading to the next of any level, so that a user's subsection stays.
    fn body(&self, title: &str) -> Option<Range<usize>> {
        let headings = Document::parse(self.as_str()).headings();
        let index = headings.iter().position(|h| h.level == 2 && is_titled(h, title))?;
        let end = headings.get(index + 1).map_or(self.as_str().len(), |next| next.range.start);
        Some(headings[index].range.end..end)
    }
}

/// The title and the task line get the command with its merged flags.
fn fill_text(text: &str, command: &str, resolved: &str, parameters: &Parameters) -> String {
    let fill_line = |line: &str| match line.trim_end().strip_suffix(command) {
        Some(lead) if lead.trim() == "Your task:" || is_title(lead) => {
            format!("{lead}{resolved}\n")
        }
        _ => {
            let parts: Vec<_> =
                line.split(COMMAND_TOKEN).map(|part| substitute(part, parameters)).collect();
            parts.join(resolved) + "\n"
        }
    };
    lines(text).map(|line| fill_line(line.text)).collect()
}

fn is_title(lead: &str) -> bool {
    let number = lead.trim().strip_prefix("# Step ").and_then(|rest| rest.strip_suffix(':'));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}
