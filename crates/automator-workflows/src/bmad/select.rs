//! Chooses the stories of a run.

use std::collections::BTreeSet;

use automator_state::StateDocument;
use automator_text::Diagnostic;
use automator_truth::bmad::{self, SpecFolder, Status};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::SpecStories;
use super::list::unlisted_stories;
use super::load::patiently;
use super::stories::{SPEC_FOLDER, Stories};
use crate::Result;
use crate::kind::{Chosen, Ranges, Selection, decode, told};

/// What a selection names.
#[derive(Default)]
struct Named {
    /// Those with work left and those that are done, in run order.
    range: Vec<String>,
    done: Vec<String>,
    label: String,
    title: String,
    warnings: Vec<String>,
}

impl Selection {
    /// The stories that it names and that have work left.
    pub fn choose(&self, root: &Utf8Path) -> Result<Chosen> {
        let Named { mut range, done, label, title, warnings } = self.resolve(root)?;
        let done: BTreeSet<String> = done.into_iter().collect();
        range.retain(|story| !done.contains(story));
        let stories = Stories { spec_folder: self.spec_folder.clone(), ..Stories::default() };
        Ok(Chosen { work: serde_json::to_value(stories)?, range, label, title, warnings })
    }

    fn resolve(&self, root: &Utf8Path) -> Result<Named> {
        match &self.spec_folder {
            Some(folder) => self.choose_from_specs(root, &SpecFolder::load(root, folder)?),
            None => self.choose_from_board(&bmad::Project::load(root)?),
        }
    }

    fn choose_from_board(&self, project: &bmad::Project) -> Result<Named> {
        let mut selection = bmad::Selection::default();
        selection.terms =
            self.stories.iter().filter(|term| !term.eq_ignore_ascii_case("all")).cloned().collect();
        selection.epics.clone_from(&self.epics);
        selection.positions.clone_from(&self.positions);
        let mut selected = project.select(&selection)?;
        // "Nothing to do" would otherwise hide them.
        if selected.stories.is_empty() {
            selected.warnings.extend(unlisted_stories(project));
        }
        let done = selected.left_out.iter().filter(|story| story.status == Status::Done);
        let named: BTreeSet<&str> =
            selected.stories.iter().chain(done.clone()).map(|story| story.key.as_str()).collect();
        let label = selected
            .stories
            .first()
            .and_then(|story| story.epic.clone())
            .unwrap_or_else(|| "stories".to_owned());
        Ok(Named {
            range: project
                .stories()
                .iter()
                .filter(|story| named.contains(story.key.as_str()))
                .map(|story| story.item.clone())
                .collect(),
            done: done.map(|story| story.item.clone()).collect(),
            title: project
                .epics
                .epic(&label)
                .map_or_else(|| project.config.project_name.clone(), |epic| epic.title.clone()),
            label,
            warnings: told(&Diagnostic::joined(&selected.warnings)),
        })
    }

    fn choose_from_specs(&self, root: &Utf8Path, folder: &SpecFolder) -> Result<Named> {
        let ids: Vec<&String> = folder.stories.iter().map(|story| &story.id).collect();
        let terms: Vec<&str> = self
            .stories
            .iter()
            .flat_map(|term| term.split(','))
            .map(str::trim)
            .filter(|term| *term != "all")
            .collect();
        let unknown = terms
            .iter()
            .find(|term| !ids.iter().any(|id| id == *term))
            .map(|term| format!("there is no story `{term}`"));
        let misplaced = (!self.epics.is_empty() || self.positions.is_some())
            .then(|| "it has no epics or positions".to_owned());
        if let Some(cause) = unknown.or(misplaced) {
            return Err(Diagnostic::new(cause)
                .in_file(folder.folder.join("stories.yaml"))
                .with_hint("name its stories by id, or none for all")
                .into());
        }
        let name = folder.folder.file_name().unwrap_or("spec").to_owned();
        let mut named = Named { label: name.clone(), title: name, ..Named::default() };
        let mut closed = Vec::new();
        for id in ids.into_iter().filter(|id| terms.is_empty() || terms.contains(&id.as_str())) {
            if let Some(warning) = SpecStories::closed(root, folder, id)? {
                closed.push(warning);
                continue;
            }
            named.range.push(id.clone());
            named.done.extend(SpecStories::is_done(root, folder, id)?.then(|| id.clone()));
        }
        Ok(Named { warnings: told(&Diagnostic::joined(&closed)), ..named })
    }
}

pub(super) struct StoryRanges;

impl Ranges for StoryRanges {
    fn edit(
        &self,
        root: &Utf8Path,
        work: &mut Value,
        text: &str,
        was: &[String],
    ) -> Result<Vec<String>> {
        let mut stories: Stories = decode(work)?;
        let terms = text.split([',', ' ']).filter(|term| !term.is_empty()).map(str::to_owned);
        let selection = Selection {
            stories: terms.collect(),
            spec_folder: stories.spec_folder.clone(),
            ..Selection::default()
        };
        let named = patiently(|| selection.resolve(root))?;
        if selection.stories.is_empty() || named.range.is_empty() {
            let problem = Diagnostic::new(format!("`{text}` names no story that can be run"));
            return Err(problem.with_hint("give ids, keys or ranges, such as 1.2-2.3").into());
        }
        stories.finished.extend(named.done.into_iter().filter(|story| !was.contains(story)));
        *work = serde_json::to_value(stories)?;
        Ok(named.range)
    }

    fn choose_again(&self, root: &Utf8Path, document: &StateDocument) -> Result<Chosen> {
        let spec_folder = document.scalar(SPEC_FOLDER).map(Utf8PathBuf::from);
        Selection { stories: document.story_range(), spec_folder, ..Selection::default() }
            .choose(root)
    }
}
