//! `flow update`: an agent edits a definition.

use automator_core::{Item, Outcome, Plan, Proof, Step};
use automator_text::{Diagnostic, one_line};
use automator_truth::flows::{Contents, Definition, Location, Note, Scope, StepFile, Store};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::workflow::agent_step;
use super::{STEP, joined};
use crate::flows::error::Result;
use crate::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Message, Opening, Site, Standing, State,
    Subject, Workflow,
};

const PROMPT: &str = include_str!("update.md");

/// A change to a definition, as one item for the engine. It is its own description.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Update {
    location: Location,
    request: Option<String>,
    target: Option<Utf8PathBuf>,
    /// The definition's real folder, if that lies in the home folder.
    #[serde(default)]
    pub(super) folder_at_home: Option<Utf8PathBuf>,
}

impl Update {
    /// Refuses when there is neither a request nor a note. `target` is the one file of the
    /// definition whose notes count. Nothing is written.
    pub fn new(
        store: &Store,
        name: &str,
        scope: Option<Scope>,
        request: &str,
        target: Option<&Utf8Path>,
    ) -> Result<Self> {
        let definition = store.find(name, scope)?;
        let contents = definition.contents()?;
        let folder = &definition.location().folder;
        let is_at_home = store.is_global(folder)
            || store.linked_folder().is_some_and(|linked| automator_fs::is_inside(&linked, folder));
        let update = Self {
            folder_at_home: folder.canonicalize_utf8().ok().filter(|_| is_at_home),
            location: definition.location().clone(),
            request: Some(request.trim().to_owned()).filter(|words| !words.is_empty()),
            target: target.map(|target| file_named(&contents, target)).transpose()?,
        };
        if update.request.is_none() && update.notes(&contents).is_empty() {
            return Err(Diagnostic::new("there is nothing to change")
                .in_file(&contents.folder)
                .with_hint("say what to change, or leave a `<!-- > note -->` in the definition")
                .into());
        }
        Ok(update)
    }

    /// The definition.
    pub fn location(&self) -> &Location {
        &self.location
    }

    fn notes(&self, contents: &Contents) -> Vec<Note> {
        let mut notes = contents.notes();
        notes.retain(|note| self.target.as_ref().is_none_or(|target| *target == note.path));
        notes
    }

    /// What is still wrong after the agent's edit.
    fn shortfall(&self, end: &End<'_>) -> Result<Option<String>> {
        let definition = Definition::read(self.location.clone())?;
        let contents = definition.contents()?;
        if let Err(problem) = definition.runnable() {
            return Ok(Some(problem.to_string()));
        }
        if serde_json::to_value(&contents.files)? == *end.before {
            return Ok(Some("the definition did not change".to_owned()));
        }
        if let Some(note) = self.notes(&contents).first() {
            return Ok(Some(format!("{}:{}: the note is still there", note.path, note.line)));
        }
        let mut files = self.location.step_files()?;
        for step in definition.steps() {
            let Some(at) = files.iter().position(|(number, _)| *number == step.number) else {
                return Ok(Some(format!("step {} has no file", step.number)));
            };
            let (_, path) = files.swap_remove(at);
            if StepFile::read(&path)?.command().is_some_and(|title| title != step.command) {
                return Ok(Some(format!("{path}: its title differs from step {}", step.number)));
            }
        }
        Ok(files.first().map(|(_, path)| format!("{path}: no step has this file's number")))
    }
}

fn file_named(contents: &Contents, target: &Utf8Path) -> Result<Utf8PathBuf> {
    let paths = || contents.files.iter().map(|file| &file.path);
    let found = paths().find(|path| contents.folder.join(path).ends_with(target));
    Ok(found.cloned().ok_or_else(|| {
        Diagnostic::new(format!("`{}` is not a file of this flow", one_line(target.as_str())))
            .with_hint(format!("choose among {}", joined(paths())))
    })?)
}

impl Workflow for Update {
    fn plan(&self) -> crate::Result<Plan> {
        let mut item = Item::new("update", format!("Update the flow {}", self.location.slug()));
        item.expected.push(STEP.into());
        Ok(Plan::new(vec![item])?)
    }

    fn open(&self, _tree: &Utf8Path, _item: &Item) -> crate::Result<Opening> {
        Ok(Opening::with_steps(vec![agent_step()]))
    }

    fn standings(&self, _root: &Utf8Path, items: &[&Item]) -> crate::Result<Vec<Standing>> {
        Ok(vec![Standing::new(State::Unknown, ""); items.len()])
    }

    fn footprint(&self, site: &Site<'_>) -> crate::Result<Footprint> {
        let subject = Subject::new(site.item.id.as_str(), Some(self.location.folder.clone()));
        Ok(Footprint::new(subject, Message::default()))
    }

    fn steps_left(
        &self,
        _site: &Site<'_>,
        _unproven: Option<Vec<Step>>,
    ) -> crate::Result<Vec<Step>> {
        Ok(vec![agent_step()])
    }

    fn brief(&self, site: &Site<'_>, _attempt: &Assignment<'_>) -> crate::Result<Brief> {
        let contents = Definition::read(self.location.clone()).and_then(|it| it.contents());
        let contents = contents.map_err(super::FlowError::from)?;
        let notes = self.notes(&contents).into_iter().map(|note| {
            let size = if note.major { "major" } else { "minor" };
            format!("The {size} note at {}:{}: {}", note.path, note.line, note.text)
        });
        let wishes = self.request.clone().into_iter().chain(notes);
        let values = json!({
            "flow": self.location.slug(),
            "folder": self.location.folder,
            "wishes": wishes.map(|wish| format!("- {wish}")).collect::<Vec<_>>().join("\n"),
            "target": match &self.target {
                Some(file) => format!("They concern {file}. Change other files only to keep them in agreement."),
                None => "They may concern any of its files.".to_owned(),
            },
        });
        let mut brief =
            Brief::new(self.footprint(site)?.subject, crate::prompts::fill(PROMPT, &values));
        brief.before = serde_json::to_value(&contents.files)?;
        Ok(brief)
    }

    fn judge(
        &self,
        _site: &Site<'_>,
        _attempt: &Assignment<'_>,
        end: &End<'_>,
    ) -> crate::Result<Outcome> {
        // Files that agree do not show that a request was met in full.
        let cut_short = (!end.clean).then(|| "the agent did not end well".to_owned());
        Ok(match self.shortfall(end)?.or(cut_short) {
            Some(reason) => Outcome::Unproven { reason },
            None => Outcome::Proven(Proof::new("the definition changed, and its files agree")),
        })
    }

    /// An update is one item, and no file says how far it is.
    fn guard(&self, _site: &Site<'_>, _before: &FileSet, _end: &End<'_>) -> crate::Result<()> {
        Ok(())
    }

    fn mark(&self, _site: &Site<'_>, _mark: Mark<'_>) -> crate::Result<()> {
        Ok(())
    }
}
