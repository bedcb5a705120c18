//! The retrospective of a spec folder: one attempt, and a commit of its own.

use automator_core::{Actor, Item, ItemId, Outcome, Proof, Step, Tries, WhenSpent};
use automator_truth::bmad::{Config, SpecFolder, retrospective_verdict};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::SpecStories;
use crate::bmad::settings::Names;
use crate::bmad::{Settings, build};
use crate::{Brief, End, Footprint, Message, Opening, Result, Site, Subject};

pub(super) struct FolderRetrospective<'a> {
    pub folder: &'a SpecFolder,
    pub config: &'a Config,
    pub settings: &'a Settings,
}

impl FolderRetrospective<'_> {
    /// The folder stands for an epic, and gives it its name.
    fn name(&self) -> &str {
        self.folder.folder.file_name().unwrap_or("spec")
    }

    fn file(&self) -> Utf8PathBuf {
        self.folder.folder.join("RETROSPECTIVE.md")
    }

    pub fn id(&self) -> ItemId {
        format!("epic-{}-retrospective", self.name()).as_str().into()
    }

    pub fn item(&self, after: Vec<ItemId>) -> Item {
        let mut item = Item::new(self.id().as_str(), format!("Retrospective of {}", self.name()));
        (item.after, item.extra, item.expected) = (after, true, vec!["retro".into()]);
        item
    }

    pub fn open(&self, root: &Utf8Path) -> Result<Opening> {
        let folder = SpecFolder::load(root, &self.folder.folder)?;
        for story in &folder.stories {
            if SpecStories::has_work_left(root, &folder, &story.id)? {
                return Ok(Opening::Skipped(format!(
                    "{} has stories that are not done",
                    self.name()
                )));
            }
        }
        let retro = Step::new("retro", Actor::Agent, Tries::Total(1), WhenSpent::Skip);
        let pause = format!("checkpoint: {} is done", self.name());
        Ok(Opening::Work {
            steps: Vec::from_iter((!root.join(self.file()).exists()).then_some(retro)),
            notes: Value::Null,
            pause_after: self.settings.pause_after_epic.then_some(pause),
        })
    }

    pub fn footprint(&self, root: &Utf8Path) -> Footprint {
        let message = Message {
            subject: format!("docs({}): retrospective", self.name()),
            body: String::new(),
        };
        let mut footprint = Footprint::new(Subject::new(self.name(), None), message);
        footprint.own.extend(Some(self.file()).filter(|file| root.join(file).exists()));
        footprint.paperwork =
            vec![self.folder.folder.clone(), self.config.build.implementation.clone()];
        footprint.caches = build::caches(self.config, None);
        footprint
    }

    pub fn brief(&self, site: &Site<'_>) -> Result<Brief> {
        let names = Names { id: self.name(), key: site.item.id.as_str(), title: &site.item.title };
        let subject = Subject::new(self.name(), Some(self.file()));
        let arguments = format!("-H {}", self.folder.folder);
        self.settings.brief("retro", names, self.config, subject, arguments, json!({"board": null}))
    }

    /// The skill writes its file early as a skeleton, so the agent must also have ended well.
    pub fn judge(&self, root: &Utf8Path, end: &End<'_>) -> Outcome {
        let file = self.file();
        if !end.clean || !root.join(&file).is_file() {
            return Outcome::Unproven { reason: format!("it did not finish {file}") };
        }
        let mut proof = Proof::new(format!("wrote {file}"));
        let remark = |word| format!("the retrospective's verdict on {}: {word}", self.name());
        proof.remarks.extend(retrospective_verdict(root, &file).map(remark));
        Outcome::Proven(proof)
    }
}
