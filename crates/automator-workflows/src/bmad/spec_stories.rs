//! The stories of a spec folder as a workflow. There is no board: each spec holds its own status.

mod retro;

use automator_core::{Item, Outcome, Plan, Step};
use automator_text::{Diagnostic, Text};
use automator_truth::bmad::{Config, ListedStory, Spec, SpecFolder, Status};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;

use self::retro::FolderRetrospective;
use super::build::{self, Build};
use super::claims::{self, Earlier};
use super::settings::Names;
use super::{Scope, Settings};
use crate::file_copy::FileCopy;
use crate::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Opening, Result, Site, Standing, State,
    Subject, Workflow, others,
};

/// The selected stories of a `stories.yaml`. Each waits for the one before it.
pub struct SpecStories {
    config: Config,
    folder: SpecFolder,
    settings: Settings,
    range: Vec<String>,
}

impl SpecStories {
    /// Plans the stories of `scope`.
    pub fn new(config: Config, folder: SpecFolder, scope: &Scope, settings: Settings) -> Self {
        Self { config, folder, settings, range: scope.range.clone() }
    }

    /// Whether a story's spec says that it is done.
    pub fn is_done(root: &Utf8Path, folder: &SpecFolder, id: &str) -> Result<bool> {
        let (spec, _) = spec_and_results(root, folder, id)?;
        Ok(spec.map(|path| Spec::read(root, &path)).transpose()?.is_some_and(|spec| spec.is_done()))
    }

    /// The warning about a story whose spec people have closed or put aside.
    pub(super) fn closed(
        root: &Utf8Path,
        folder: &SpecFolder,
        id: &str,
    ) -> Result<Option<Diagnostic>> {
        let Some(path) = spec_and_results(root, folder, id)?.0 else { return Ok(None) };
        let word = Spec::read(root, &path)?.status.filter(|word| Status::of_spec(word).is_none());
        Ok(word.map(|word| {
            Diagnostic::new(format!("story {id} is `{word}` here, and is not run"))
                .in_file(path)
                .with_hint("to run it, set `draft` or `ready-for-dev`")
        }))
    }

    pub(super) fn has_work_left(root: &Utf8Path, folder: &SpecFolder, id: &str) -> Result<bool> {
        Ok(!Self::is_done(root, folder, id)? && Self::closed(root, folder, id)?.is_none())
    }

    fn retrospective(&self) -> FolderRetrospective<'_> {
        FolderRetrospective { folder: &self.folder, config: &self.config, settings: &self.settings }
    }

    fn is_retrospective(&self, item: &Item) -> bool {
        item.id == self.retrospective().id()
    }

    /// `None` for a story that people removed from the list before the run was resumed.
    fn story(&self, id: &str) -> Option<&ListedStory> {
        self.folder.stories.iter().find(|story| story.id == id)
    }

    fn build<'a>(&'a self, site: &Site<'a>) -> Result<Build<'a>> {
        let (id, story) = (site.item.id.as_str(), self.story(site.item.id.as_str()));
        let (spec, results) = spec_and_results(site.tree.root(), &self.folder, id)?;
        Ok(Build {
            settings: &self.settings,
            config: &self.config,
            names: Names { id, key: id, title: story.map_or(&site.item.title, |it| &it.title) },
            spec,
            results,
            paperwork: vec![self.folder.folder.clone(), self.config.build.implementation.clone()],
            needs_change: !opened_with(site)?
                .is_some_and(|(_, copy)| build::is_under_way(&copy.text())),
            opened_with: opened_with(site)?.map(|(_, copy)| copy.text()),
            story_file: None,
            spec_folder: Some(&self.folder.folder),
            invoke_with: story.and_then(|story| story.invoke_dev_with.as_deref()),
            requirements: None,
        })
    }

    /// Only a spec can say that a story is done, and one that a person has accepted may have none.
    fn finish(&self, site: &Site<'_>) -> Result<()> {
        if self.build(site)?.spec.is_some() {
            return self.set_status(site, "done");
        }
        let path = self.folder.folder.join(format!("stories/{}-accepted.md", site.item.id));
        let text = "---\nstatus: done\n---\n\nA person has accepted this story without a spec.\n";
        Ok(automator_fs::write_atomic(&site.tree.root().join(path), text.as_bytes())?)
    }

    fn reopen(&self, site: &Site<'_>, change: Option<&str>) -> Result<()> {
        let spec = self.build(site)?.spec;
        spec.map_or(Ok(()), |path| super::reopen::spec(site.tree.root(), &path, change))
    }

    fn set_status(&self, site: &Site<'_>, word: &str) -> Result<()> {
        let Some(path) = self.build(site)?.spec else { return Ok(()) };
        if Spec::read(site.tree.root(), &path)?.status.as_deref() != Some(word) {
            Spec::set_status(site.tree.root(), &path, word)?;
        }
        Ok(())
    }
}

fn opened_with(site: &Site<'_>) -> Result<Option<(Utf8PathBuf, FileCopy)>> {
    Ok(Deserialize::deserialize(site.notes)?)
}

/// An early halt leaves a file that looks like a spec and is only a result.
pub(super) fn spec_and_results(
    root: &Utf8Path,
    folder: &SpecFolder,
    id: &str,
) -> Result<(Option<Utf8PathBuf>, Vec<Utf8PathBuf>)> {
    let halts = ["unresolved", "ambiguous"].map(|word| format!("{id}-{word}.md"));
    let is_result = |path: &Utf8PathBuf| halts.iter().any(|name| path.file_name() == Some(name));
    let (results, specs): (Vec<_>, Vec<_>) =
        folder.specs(root, id)?.into_iter().partition(is_result);
    Ok((specs.into_iter().next(), results))
}

impl Workflow for SpecStories {
    fn plan(&self) -> Result<Plan> {
        let mut items: Vec<Item> = Vec::new();
        for id in &self.range {
            let mut item = Item::new(id.as_str(), self.story(id).map_or(id, |story| &story.title));
            if let Some(last) = items.last() {
                item.assume_after(last.id.clone());
            }
            item.expected = vec!["build".into()];
            items.push(item);
        }
        if !items.is_empty() {
            items.push(
                self.retrospective().item(items.iter().map(|item| item.id.clone()).collect()),
            );
        }
        Ok(Plan::new(items)?)
    }

    fn open(&self, tree: &Utf8Path, item: &Item) -> Result<Opening> {
        if self.is_retrospective(item) {
            return self.retrospective().open(tree);
        }
        let id = item.id.as_str();
        let read = |path: Utf8PathBuf| FileCopy::read(tree, &path).map(|copy| (path, copy));
        let spec = spec_and_results(tree, &self.folder, id)?.0.map(read).transpose()?;
        if spec.as_ref().is_some_and(|(_, copy)| build::is_done(&copy.text())) {
            return Ok(Opening::Done(None));
        }
        if let Some(closed) = Self::closed(tree, &self.folder, id)? {
            return Ok(Opening::Skipped(closed.to_string()));
        }
        // People may have edited the list since the run began.
        let listed = SpecFolder::load(tree, &self.folder.folder)?;
        let Some(story) = listed.stories.iter().find(|story| story.id == id) else {
            let list = self.folder.folder.join("stories.yaml");
            return Ok(Opening::Skipped(format!("it was removed from {list} after the run began")));
        };
        let is_planned = spec.as_ref().is_some_and(|(_, copy)| build::is_planned(&copy.text()));
        let pause_after_plan =
            !is_planned && (story.spec_checkpoint || self.settings.pause_after_plan);
        Ok(Opening::Work {
            steps: build::steps(&self.settings, &story.id, pause_after_plan, false),
            notes: json!(spec),
            pause_after: self.settings.pause_after(&story.id, story.done_checkpoint),
        })
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        let standing = |item: &&Item| {
            Ok(match Self::is_done(root, &self.folder, item.id.as_str())? {
                _ if self.is_retrospective(item) => Standing::new(State::Unknown, ""),
                true => Standing::new(State::Closed, ""),
                false => Standing::new(State::Open, ""),
            })
        };
        items.iter().map(standing).collect()
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        if self.is_retrospective(site.item) {
            return Ok(self.retrospective().footprint(site.tree.root()));
        }
        let build = self.build(site)?;
        let subject = Subject::new(site.item.id.as_str(), build.spec);
        let mut footprint = Footprint::new(subject, self.settings.message(build.names));
        (footprint.needs_work, footprint.paperwork) = (build.needs_change, build.paperwork);
        footprint.own = self.folder.specs(site.tree.root(), site.item.id.as_str())?;
        footprint.marks = vec![self.folder.folder.join("stories")];
        footprint.caches = build::caches(&self.config, None);
        Ok(footprint)
    }

    fn steps_left(&self, site: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        if self.is_retrospective(site.item) {
            return Ok(unproven.unwrap_or_default());
        }
        let afresh = || build::steps(&self.settings, site.item.id.as_str(), false, false);
        self.build(site)?.with_undone_step(site.tree.root(), unproven.unwrap_or_else(afresh))
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        if self.is_retrospective(site.item) {
            return self.retrospective().brief(site);
        }
        self.build(site)?.brief(site, attempt)
    }

    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()> {
        if self.is_retrospective(site.item) {
            return Ok(());
        }
        let root = site.tree.root();
        let mut own = self.folder.specs(root, site.item.id.as_str())?;
        // The attempt may have renamed or removed a spec, which only git still shows.
        let prefix = format!("{}-", site.item.id.as_str().to_lowercase());
        let mut paths = site.tree.changed()?;
        paths.extend(
            automator_fs::list(&root.join(self.folder.folder.join("stories")))?
                .iter()
                .filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())),
        );
        paths.retain(|path| before.get(path).is_some() && !own.contains(path));
        let (renamed, other_specs): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| {
            path.file_name().is_some_and(|name| name.to_lowercase().starts_with(&prefix))
        });
        own.extend(renamed);

        let planned = Earlier::among(&own, before).filter(|it| build::is_planned(&it.text()));
        if let Some(earlier) = planned {
            earlier.keep_boxes(root, self.build(site)?.spec.as_deref(), end)?;
        }
        if others::is_in_lane(site, self.settings.checkout.as_deref()) {
            for path in &other_specs {
                claims::guard_other(root, path, before, end)?;
            }
        }
        // A story whose spec says `done` is never run, so only its own step may write that.
        let was_done = |path: &Utf8Path| {
            before.get(path).is_some_and(|bytes| build::is_done(Text::decode(bytes).as_str()))
        };
        for path in self.folder.done_specs(root)? {
            if !own.contains(&path) && !was_done(&path) {
                Spec::set_status(root, &path, "draft")?;
                end.remark(format!(
                    "{path} went to `done` during another story's step, and is now a `draft`"
                ));
            }
        }
        Ok(())
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        if self.is_retrospective(site.item) {
            return Ok(self.retrospective().judge(site.tree.root(), end));
        }
        self.build(site)?.judge(site, attempt, end)
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        match mark {
            _ if self.is_retrospective(site.item) => Ok(()),
            Mark::Done => self.finish(site),
            Mark::Redo(change) => self.reopen(site, Some(change)),
            Mark::Undone => self.reopen(site, None),
            Mark::Unproven => self.set_status(site, "in-review"),
            Mark::SetAside(_) => {
                let own = self.folder.specs(site.tree.root(), site.item.id.as_str())?;
                build::put_back_ignored(site, &own, opened_with(site)?.as_ref())
            }
            Mark::Restored | Mark::Skipped => Ok(()),
        }
    }
}
