//! Tells which files belong to which story, by their names alone.

use std::collections::{HashMap, HashSet};

use automator_fs::FsError;
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use walkdir::{DirEntry, WalkDir};

use super::config::folder_inside;
use super::{Board, Config, Status, StoryId, disk};

const MAX_DEPTH: usize = 4;
const SKIPPED_FOLDERS: [&str; 9] = [
    "archive",
    "archived",
    "node_modules",
    "planning",
    "planning-artifacts",
    "reviews",
    "story-automator",
    "test-artifacts",
    "tests",
];
/// A name that adds only these words to a story's id or key is a note about the story.
const NOTE_WORDS: [&str; 14] = [
    "atdd",
    "checklist",
    "code",
    "context",
    "dev",
    "findings",
    "notes",
    "qa",
    "report",
    "results",
    "review",
    "summary",
    "test",
    "validation",
];
const SPEC_PREFIX: &str = "spec-";
const RESULT_PREFIXES: [&str; 2] = ["bmad-build-auto-result-", "bmad-dev-auto-result-"];

/// Finds the files of a board's stories. Each call looks at the disk afresh and opens no file.
#[derive(Clone, Debug)]
pub struct StorySearch {
    /// The first of these that has a file for a story settles the matter.
    folders: Vec<Utf8PathBuf>,
    config: Config,
    /// Keys by their lower case.
    keys: HashMap<String, String>,
    /// The key of each id's only live story.
    owners: HashMap<StoryId, Option<String>>,
    epics: HashSet<String>,
    /// Files that have the number of a story, and are another's.
    strangers: HashSet<Utf8PathBuf>,
}

impl StorySearch {
    /// Prepares the search for the stories of `board`, which was read from `board_file`.
    pub(super) fn new(
        root: &Utf8Path,
        config: &Config,
        board_file: &Utf8Path,
        board: &Board,
    ) -> Self {
        let (classic, location) = (&config.classic, board.story_location.as_deref());
        let hinted = location.and_then(|folder| folder_inside(root, folder, &classic.output));
        let others =
            [hinted, board_file.parent().map(Utf8Path::to_owned), Some(classic.output.clone())];
        let mut folders = vec![classic.implementation.clone()];
        for folder in others.into_iter().flatten() {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        let mut owners = HashMap::new();
        for row in board.stories().iter().filter(|row| row.status != Status::Retired) {
            if let Some(id) = row.id.clone() {
                owners
                    .entry(id)
                    .and_modify(|key| *key = None)
                    .or_insert_with(|| Some(row.key.clone()));
            }
        }
        let keys = board.stories().iter().map(|row| (row.key.to_lowercase(), row.key.clone()));
        let epics = board.epics().iter().filter_map(|row| row.epic.clone()).collect();
        Self {
            folders,
            config: config.clone(),
            keys: keys.collect(),
            owners,
            epics,
            strangers: HashSet::new(),
        }
    }

    pub(super) fn leave_out(&mut self, strangers: impl Iterator<Item = Utf8PathBuf>) {
        self.strangers.extend(strangers);
    }

    /// Where the create step writes a story's file.
    pub fn new_story_file(&self, key: &str) -> Utf8PathBuf {
        self.config.classic.implementation.join(format!("{}.md", key.replace('/', "-")))
    }

    /// Every file that claims to be this story's, with the one named by its key first.
    pub fn story_files(&self, root: &Utf8Path, key: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        for folder in &self.folders {
            if let Some(files) = self.story_files_in(root, folder, Some(key))?.remove(key) {
                return Ok(files);
            }
        }
        Ok(Vec::new())
    }

    /// The specs that the build skill wrote for this story, `-2` and later tries last.
    pub fn specs(&self, root: &Utf8Path, key: &str) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        self.build_files(root, &[SPEC_PREFIX], Some(key))
    }

    /// The result files that the build skill wrote for this story before it had a spec.
    ///
    /// With `None`, those that name no story, as when they are named by the time. Only having
    /// appeared during an attempt ties such a file to a story.
    pub fn results(
        &self,
        root: &Utf8Path,
        key: Option<&str>,
    ) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        self.build_files(root, &RESULT_PREFIXES, key)
    }

    pub(super) fn all_story_files(&self, root: &Utf8Path) -> Result<Claims<'_>, Diagnostic> {
        let mut all = Claims::new();
        for folder in self.folders.iter().rev() {
            all.extend(self.story_files_in(root, folder, None)?);
        }
        Ok(all)
    }

    /// Each story's specs, the latest first.
    pub(super) fn all_specs(&self, root: &Utf8Path) -> Result<Claims<'_>, Diagnostic> {
        let mut all = Claims::new();
        for file in disk::list(root, &self.config.build.implementation)?.into_iter().rev() {
            let stem = disk::lower_stem(&file).unwrap_or_default();
            if let Some(key) = stem.strip_prefix(SPEC_PREFIX).and_then(|slug| self.owner(slug)) {
                all.entry(key).or_default().push(file);
            }
        }
        Ok(all)
    }

    /// With `only`, other stories' files may be left out.
    fn story_files_in(
        &self,
        root: &Utf8Path,
        folder: &Utf8Path,
        only: Option<&str>,
    ) -> Result<Claims<'_>, Diagnostic> {
        let is_anothers = |name: &str| {
            let named = disk::stem(name).and_then(|stem| self.keys.get(stem));
            only.zip(named).is_some_and(|(only, named)| only != named)
        };
        let mut claims = Claims::new();
        for file in self.markdown_below(root, folder, is_anothers)? {
            let stem = disk::lower_stem(&file).filter(|_| !self.strangers.contains(&file));
            let Some(stem) = stem else { continue };
            // Far from the artifacts, a number in a name is too weak a claim.
            let is_near = *folder == self.folders[0] || file.iter().any(|part| part == "stories");
            let by_id = || self.owner(&stem).filter(|_| is_near && !self.is_note(&stem));
            if let Some(key) = self.keys.get(&stem).map(String::as_str).or_else(by_id) {
                claims.entry(key).or_default().push(file);
            }
        }
        for (key, files) in claims.iter_mut().filter(|(_, files)| files.len() > 1) {
            let key = Some(key.to_lowercase());
            files.sort_by_key(|file| {
                (disk::lower_stem(file) != key, file.iter().count(), file.clone())
            });
        }
        Ok(claims)
    }

    fn markdown_below(
        &self,
        root: &Utf8Path,
        folder: &Utf8Path,
        is_unwanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let (start, planning) = (root.join(folder), root.join(&self.config.classic.planning));
        if !start.is_dir() {
            return Ok(Vec::new());
        }
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_skipped = entry.file_type().is_dir()
                && (entry.path() == planning
                    || SKIPPED_FOLDERS
                        .contains(&name.trim_start_matches('_').to_lowercase().as_str()));
            entry.depth() == 0 || !(name.starts_with('.') || is_skipped || is_unwanted(&name))
        };
        let mut files = Vec::new();
        for entry in WalkDir::new(&start).max_depth(MAX_DEPTH).into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() => {
                    let below =
                        entry.path().strip_prefix(&start).ok().and_then(Utf8Path::from_path);
                    files.extend(below.map(|below| folder.join(below)));
                }
                Err(error) if error.depth() == 0 => {
                    return Err(disk::failure(&FsError::on("list", folder)(error.into()), folder));
                }
                // An agent may remove a subfolder while it is being read.
                Ok(_) | Err(_) => {}
            }
        }
        Ok(files)
    }

    fn build_files(
        &self,
        root: &Utf8Path,
        prefixes: &[&str],
        key: Option<&str>,
    ) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
        let mut files = disk::list(root, &self.config.build.implementation)?;
        files.retain(|file| {
            let stem = disk::lower_stem(file).unwrap_or_default();
            let slug = prefixes.iter().find_map(|prefix| stem.strip_prefix(prefix));
            slug.is_some_and(|slug| self.owner(slug) == key) && !self.strangers.contains(file)
        });
        Ok(files)
    }

    /// The story whose whole key starts this name, or else the one whose id does.
    fn owner(&self, name: &str) -> Option<&str> {
        self.split(name).map(|(key, _)| key)
    }

    fn split<'a>(&self, name: &'a str) -> Option<(&str, &'a str)> {
        let cuts =
            std::iter::once(name.len()).chain(name.rmatch_indices(['-', '.']).map(|cut| cut.0));
        let by_key = |at| self.keys.get(&name[..at]).map(|key| (key.as_str(), &name[at..]));
        cuts.into_iter().find_map(by_key).or_else(|| {
            let name = name.strip_prefix("story-").unwrap_or(name);
            let (id, rest) = StoryId::leading(name, |epic| self.epics.contains(epic))?;
            Some((self.owners.get(&id)?.as_deref()?, rest))
        })
    }

    fn is_note(&self, name: &str) -> bool {
        let added = self.split(name).map_or("", |(_, rest)| rest);
        let mut words =
            added.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).peekable();
        words.peek().is_some() && words.all(|word| NOTE_WORDS.contains(&word))
    }
}

/// Files by the key of their story.
type Claims<'a> = HashMap<&'a str, Vec<Utf8PathBuf>>;
