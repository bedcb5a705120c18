//! Takes in the stories of a run that has a state document and no journal.

use std::collections::BTreeMap;

use automator_state::{Column, Mark, StateDocument};
use automator_truth::bmad::{self, Status};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::StoryList;
use super::stories::{SPEC_FOLDER, Stories};
use crate::Result;
use crate::kind::{Adoption, decode};

pub(super) struct StoryAdoption;

impl Adoption for StoryAdoption {
    fn describe(&self, work: &Value, document: &mut StateDocument) -> Result<()> {
        if let Some(folder) = decode::<Stories>(work)?.spec_folder {
            document.set(SPEC_FOLDER, folder.as_str())?;
        }
        Ok(())
    }

    fn work_of(&self, document: &StateDocument) -> Result<Value> {
        let spec_folder = document.scalar(SPEC_FOLDER).map(Utf8PathBuf::from);
        Ok(serde_json::to_value(Stories { spec_folder, ..Stories::default() })?)
    }

    fn is_unsettled(&self, work: &Value) -> bool {
        decode::<Stories>(work).is_ok_and(|stories| stories.pipeline.is_none())
    }

    fn settle(
        &self,
        root: &Utf8Path,
        document: &StateDocument,
        work: &mut Value,
        range: &[String],
        adopter: Option<&str>,
    ) -> Result<Vec<String>> {
        let mut stories: Stories = decode(work)?;
        if stories.spec_folder.is_some() {
            return Ok(range.to_vec());
        }
        let project = bmad::Project::load(root)?;
        let range = project.resolve_range(range)?;
        let adopter = adopter
            .and_then(|name| project.resolve(name).ok()?.first().map(|story| story.item.clone()));
        for story in range.iter().filter(|story| story.status == Status::Done) {
            let is_open =
                document.row(&story.item).is_none_or(|row| row.mark(Column::Commit) == Mark::Open);
            if is_open && adopter.as_ref() == Some(&story.item) {
                stories.uncommitted.insert(story.item.clone());
            } else {
                stories.finished.insert(story.item.clone());
            }
        }
        *work = serde_json::to_value(stories)?;
        Ok(range.into_iter().map(|story| story.item.clone()).collect())
    }

    fn titles(&self, root: &Utf8Path) -> BTreeMap<String, String> {
        let mut titles = BTreeMap::new();
        for story in StoryList::read(root).into_iter().flat_map(|list| list.stories) {
            let names = story.id.into_iter().chain([story.key]);
            titles.extend(names.map(|name| (name, story.title.clone())));
        }
        titles
    }
}
