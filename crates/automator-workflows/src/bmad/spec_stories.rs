//! The stories of a spec folder as a workflow. There is no board: each spec holds its own status.

use std::collections::HashSet;

use automator_core::{Item, Outcome, Plan};
use automator_text::Diagnostic;
use automator_truth::bmad::{Config, ListedStory, Spec, SpecFolder};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};

use super::build::{self, Build};
use super::settings::Names;
use super::{Scope, Settings};
use crate::{Assignment, Brief, End, Files, Message, Opening, Result, Site, Subject, Workflow};

/// What a spec folder adds to the build step's record of the time before an attempt.
const DONE_SPECS: &str = "done_specs";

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

    fn story(&self, id: &str) -> Result<&ListedStory> {
        self.folder.stories.iter().find(|story| story.id == id).ok_or_else(|| {
            let unknown = Diagnostic::new(format!("there is no story `{id}`"))
                .in_file(self.folder.folder.join("stories.yaml"));
            unknown.with_hint("name one of its ids").into()
        })
    }

    fn build(&self, site: &Site<'_>) -> Result<Build<'_>> {
        let story = self.story(site.item.id.as_str())?;
        let (spec, results) = spec_and_results(site.tree.root(), &self.folder, &story.id)?;
        Ok(Build {
            settings: &self.settings,
            config: &self.config,
            names: Names { id: &story.id, key: &story.id, title: &story.title },
            spec,
            results,
            paperwork: vec![self.folder.folder.clone(), self.config.build.implementation.clone()],
            needs_change: !opened_with(site)?.is_some_and(|(_, text)| build::is_under_way(&text)),
            spec_folder: Some(&self.folder.folder),
            invoke_with: story.invoke_dev_with.as_deref(),
        })
    }

    fn set_status(&self, site: &Site<'_>, word: &str) -> Result<()> {
        let Some(path) = self.build(site)?.spec else { return Ok(()) };
        if Spec::read(site.tree.root(), &path)?.status.as_deref() != Some(word) {
            Spec::set_status(site.tree.root(), &path, word)?;
        }
        Ok(())
    }
}

fn opened_with(site: &Site<'_>) -> Result<Option<(Utf8PathBuf, String)>> {
    Ok(Deserialize::deserialize(site.notes)?)
}

/// An early halt leaves a file that looks like a spec and is only a result.
fn spec_and_results(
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
            let mut item = Item::new(id.as_str(), &self.story(id)?.title);
            item.after = items.last().map(|last| last.id.clone()).into_iter().collect();
            item.expected = vec!["build".into()];
            items.push(item);
        }
        Ok(Plan::new(items)?)
    }

    fn open(&self, tree: &Utf8Path, item: &Item) -> Result<Opening> {
        let story = self.story(item.id.as_str())?;
        let read = |path: Utf8PathBuf| build::read_text(tree, &path).map(|text| (path, text));
        let spec = spec_and_results(tree, &self.folder, &story.id)?.0.map(read).transpose()?;
        if spec.as_ref().is_some_and(|(_, text)| build::is_done(text)) {
            return Ok(Opening::default());
        }
        let is_planned = spec.as_ref().is_some_and(|(_, text)| build::is_planned(text));
        let pause_after_plan =
            !is_planned && (story.spec_checkpoint || self.settings.pause_after_plan);
        let mut steps = build::steps(&self.settings, &story.id, pause_after_plan, false);
        steps.extend(self.settings.closing(&story.id, story.done_checkpoint));
        Ok(Opening { steps, notes: json!(spec), ..Opening::default() })
    }

    fn subject(&self, site: &Site<'_>) -> Result<Subject> {
        Ok(Subject { name: site.item.id.to_string(), file: self.build(site)?.spec })
    }

    fn brief(&self, site: &Site<'_>, attempt: &Assignment<'_>) -> Result<Brief> {
        let mut brief = self.build(site)?.brief(site, attempt)?;
        brief.before[DONE_SPECS] = self.watch(site)?;
        Ok(brief)
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, end: &End<'_>) -> Result<Outcome> {
        self.guard(site, &End { before: &end.before[DONE_SPECS], ..end.clone() })?;
        self.build(site)?.judge(site, attempt, end)
    }

    fn watch(&self, site: &Site<'_>) -> Result<Value> {
        Ok(json!(self.folder.done_specs(site.tree.root())?))
    }

    /// A story whose spec says `done` is never run, so only its own step may write that.
    fn guard(&self, site: &Site<'_>, end: &End<'_>) -> Result<()> {
        let (root, mut allowed) =
            (site.tree.root(), HashSet::<Utf8PathBuf>::deserialize(end.before)?);
        allowed.extend(self.files(site)?.own);
        for path in self.folder.done_specs(root)?.iter().filter(|path| !allowed.contains(*path)) {
            Spec::set_status(root, path, "draft")?;
            end.remark(format!(
                "{path} went to `done` during another story's step, and is now a `draft`"
            ));
        }
        Ok(())
    }

    fn finish(&self, site: &Site<'_>) -> Result<Message> {
        self.set_status(site, "done")?;
        Ok(self.settings.message(self.build(site)?.names))
    }

    fn retract(&self, site: &Site<'_>) -> Result<()> {
        self.set_status(site, "in-review")
    }

    fn files(&self, site: &Site<'_>) -> Result<Files> {
        Ok(Files {
            own: self.folder.specs(site.tree.root(), site.item.id.as_str())?,
            kept: Vec::new(),
        })
    }

    fn put_back(&self, site: &Site<'_>, _reason: &str) -> Result<()> {
        build::put_back_ignored(site, &self.files(site)?.own, opened_with(site)?.as_ref())
    }
}
