//! A spec folder's `stories.yaml`, which takes the place of a board.

use std::collections::{BTreeSet, HashSet};

use automator_text::Diagnostic;
use automator_text::yaml::{self, Value};
use camino::{Utf8Path, Utf8PathBuf};

use super::limits::{self, MAX_KEY_BYTES, MAX_ROWS};
use super::{Config, disk};

const FIELDS: [&str; 6] =
    ["id", "title", "description", "spec_checkpoint", "done_checkpoint", "invoke_dev_with"];

/// A folder that holds `SPEC.md` and `stories.yaml`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpecFolder {
    /// The folder.
    pub folder: Utf8PathBuf,
    /// Its stories, in run order. There is at least one.
    pub stories: Vec<ListedStory>,
    /// Fields that mean nothing, such as a misspelt checkpoint.
    pub warnings: Vec<Diagnostic>,
}

/// One entry of `stories.yaml`. Its status is that of its [`Spec`](super::Spec).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedStory {
    /// Letters, digits and hyphens.
    pub id: String,
    /// Its title, or its id if it has none.
    pub title: String,
    /// What to build.
    pub description: String,
    /// A person approves the plan before it is implemented.
    pub spec_checkpoint: bool,
    /// The run pauses after this story.
    pub done_checkpoint: bool,
    /// Text to add to the prompt unchanged.
    pub invoke_dev_with: Option<String>,
}

impl SpecFolder {
    /// Reads the `stories.yaml` of a folder inside the project.
    pub fn load(root: &Utf8Path, folder: &Utf8Path) -> Result<Self, Diagnostic> {
        let folder =
            super::config::folder_inside(root, folder.as_str(), "".into()).ok_or_else(|| {
                Diagnostic::new("the spec folder is outside the project")
                    .in_file(folder)
                    .with_hint("name a folder below the project root")
            })?;
        let path = folder.join("stories.yaml");
        let text = disk::read(root, &path)?;
        let (stories, warnings) = parse(text.as_str()).map_err(|problem| problem.in_file(&path))?;
        let warnings = warnings.into_iter().map(|warning| warning.in_file(&path));
        let warnings = warnings.chain(disk::undecoded(&text, &path)).collect();
        Ok(Self { folder, stories, warnings })
    }

    /// The project's spec folders that have a list of stories.
    pub fn find_all(root: &Utf8Path, config: &Config) -> Vec<Utf8PathBuf> {
        let Config { classic, build, .. } = config;
        let parents =
            BTreeSet::from([&classic.output, &build.output, &classic.planning, &build.planning]);
        // These places are guesses, so one that cannot be listed holds nothing.
        let inside =
            |parent: &Utf8PathBuf| disk::list(root, &parent.join("specs")).unwrap_or_default();
        let folders = parents.into_iter().flat_map(inside);
        folders.filter(|folder| root.join(folder).join("stories.yaml").is_file()).collect()
    }

    /// The specs of any story that say that they are done.
    pub fn done_specs(&self, root: &Utf8Path) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let mut files = disk::list(root, &self.folder.join("stories"))?;
        files.retain(|file| super::Spec::read(root, file).is_ok_and(|spec| spec.is_done()));
        Ok(files)
    }

    /// The files `stories/<id>-*.md`. None means not started, and the skill refuses several.
    pub fn specs(&self, root: &Utf8Path, id: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let prefix = format!("{}-", id.to_lowercase());
        let mut files = disk::list(root, &self.folder.join("stories"))?;
        files.retain(|file| disk::lower_stem(file).is_some_and(|stem| stem.starts_with(&prefix)));
        Ok(files)
    }
}

fn parse(text: &str) -> Result<(Vec<ListedStory>, Vec<Diagnostic>), Diagnostic> {
    let document = yaml::decode(text)?;
    let items = document.as_ref().and_then(Value::as_list).filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| {
        Diagnostic::new("the file is not a list of stories")
            .with_hint("start each with `- id: \"1\"`")
    })?;
    limits::within(items.len(), MAX_ROWS, "stories", "split the spec")?;
    let at = |problem: Diagnostic, index: usize| match yaml::scan_items(text).get(index) {
        Some(item) => problem.at(text, item.key_range.start),
        None => problem,
    };
    let (mut stories, mut warnings) = (Vec::new(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        let item = &with_lower_keys(item).map_err(|problem| at(problem, index))?;
        let story = listed(item).map_err(|problem| at(problem, index))?;
        let fields = item.as_map().unwrap_or_default().iter();
        warnings.extend(fields.filter(|(name, _)| !FIELDS.contains(&name.as_str())).map(
            |(name, _)| {
                Diagnostic::new(format!("story {} has the unknown field `{name}`", story.id))
                    .with_hint(format!("the fields are {}", FIELDS.join(", ")))
            },
        ));
        stories.push(story);
    }
    match clash(&stories) {
        Some((index, cause)) => {
            Err(at(Diagnostic::new(cause).with_hint("change one of the ids"), index))
        }
        None => Ok((stories, warnings)),
    }
}

fn with_lower_keys(item: &Value) -> Result<Value, Diagnostic> {
    let mut seen = HashSet::new();
    let fields = item.as_map().unwrap_or_default().iter().map(|(name, value)| {
        let name = name.to_ascii_lowercase();
        if !seen.insert(name.clone()) {
            let problem = Diagnostic::new(format!("this story's `{name}` is given twice"));
            return Err(problem.with_hint("keep one of the two"));
        }
        Ok((name, value.clone()))
    });
    fields.collect::<Result<_, _>>().map(Value::Map)
}

fn listed(item: &Value) -> Result<ListedStory, Diagnostic> {
    let wrong = |name: &str, wanted: &str| {
        Diagnostic::new(format!("this story's `{name}` must be {wanted}")).with_hint("correct it")
    };
    let text = |name| {
        let text = item.get(name).map(|value| value.as_str().ok_or_else(|| wrong(name, "text")));
        text.transpose().map(|text| text.map(str::to_owned))
    };
    let flag = |name| {
        item.get(name)
            .map_or(Some(false), Value::as_bool)
            .ok_or_else(|| wrong(name, "true or false"))
    };
    let is_id = |id: &String| {
        id.len() <= MAX_KEY_BYTES
            && id.starts_with(char::is_alphanumeric)
            && id.chars().all(|c| c.is_alphanumeric() || c == '-')
    };
    let id = text("id")?.filter(is_id).ok_or_else(|| wrong("id", "letters, digits and hyphens"))?;
    Ok(ListedStory {
        title: text("title")?.unwrap_or_else(|| id.clone()),
        description: text("description")?.unwrap_or_default(),
        spec_checkpoint: flag("spec_checkpoint")?,
        done_checkpoint: flag("done_checkpoint")?,
        invoke_dev_with: text("invoke_dev_with")?,
        id,
    })
}

/// Files are found by `<id>-*`, so `3` would also claim the files of `3-2`.
fn clash(stories: &[ListedStory]) -> Option<(usize, String)> {
    let mut ids = HashSet::new();
    if let Some(index) = stories.iter().position(|story| !ids.insert(story.id.to_lowercase())) {
        return Some((index, format!("the id `{}` is given twice", stories[index].id)));
    }
    stories.iter().enumerate().find_map(|(index, ListedStory { id, .. })| {
        let mut starts = id.match_indices('-').map(|(at, _)| &id[..at]);
        let other = starts.find(|start| ids.contains(&start.to_lowercase()))?;
        Some((index, format!("the ids `{other}` and `{id}` would claim the same files")))
    })
}
