//! A board or a spec folder as the project's backlog.

use automator_truth::bmad::{Config, SpecFolder};
use camino::{Utf8Path, Utf8PathBuf};

use super::{BoardStory, SpecStories, StoryList, diagnose};
use crate::Result;
use crate::kind::{
    BacklogList, BacklogRow, Backlogs, Chosen, Diagnosis, Fit, FoundBacklog, Selection,
};

pub(super) struct StoryBacklogs;

impl Backlogs for StoryBacklogs {
    fn described(&self) -> &'static str {
        "the sprint-status.yaml that BMAD's configuration leads to, or a folder with its stories.yaml"
    }

    fn fit(&self, root: &Utf8Path, selection: &Selection) -> Fit {
        let board = Config::load(root).map(|config| config.find_board(root).ok());
        let uses_bmad = ["_bmad", ".bmad", "_bmad-output"].iter().any(|it| root.join(it).exists());
        match (&selection.backlog, board) {
            _ if with_spec_folder(root, selection).spec_folder.is_some() => Fit::Yes,
            (Some(path), Ok(Some(board))) if *path == board => Fit::Yes,
            (Some(_), _) => Fit::No,
            // Settings that cannot be read may hide a board, which another backlog must not replace.
            (None, Ok(Some(_)) | Err(_)) => Fit::Yes,
            (None, Ok(None)) if uses_bmad => Fit::Perhaps,
            (None, Ok(None)) => Fit::No,
        }
    }

    /// The spec folders. A board needs no search, since it comes before any other backlog.
    fn find(&self, root: &Utf8Path) -> Vec<FoundBacklog> {
        let Ok(config) = Config::load(root) else { return Vec::new() };
        let is_finished = |folder: SpecFolder| {
            let mut ids = folder.stories.iter().map(|story| &story.id);
            ids.all(|id| matches!(SpecStories::has_work_left(root, &folder, id), Ok(false)))
        };
        let found = |path: Utf8PathBuf| {
            let is_finished = SpecFolder::load(root, &path).is_ok_and(is_finished);
            FoundBacklog::new(path, is_finished)
        };
        let mut all: Vec<_> = SpecFolder::find_all(root, &config).into_iter().map(found).collect();
        // With no work left anywhere, there is nothing to choose, and the last stands for all.
        if all.iter().all(|folder| folder.is_finished) {
            all = Vec::from_iter(all.pop());
        }
        all
    }

    fn list(&self, root: &Utf8Path, selection: &Selection) -> Result<BacklogList> {
        let list = match with_spec_folder(root, selection).spec_folder {
            Some(folder) => StoryList::of_spec_folder(root, &folder)?,
            None => StoryList::read(root)?,
        };
        Ok(BacklogList {
            json: serde_json::to_value(&list)?,
            columns: &["story", "board", "file", "title"],
            rows: list.stories.into_iter().map(row).collect(),
            path: list.sprint_status_file,
            warnings: list.warnings,
        })
    }

    fn choose(&self, root: &Utf8Path, selection: &Selection) -> Result<Chosen> {
        with_spec_folder(root, selection).choose(root)
    }

    fn diagnose(
        &self,
        root: &Utf8Path,
        selection: &Selection,
    ) -> std::result::Result<Vec<Diagnosis>, Diagnosis> {
        diagnose(root, &with_spec_folder(root, selection))
    }
}

/// `--backlog` may name a spec folder, or its list.
fn with_spec_folder(root: &Utf8Path, selection: &Selection) -> Selection {
    const LIST: &str = "stories.yaml";
    let folder = selection.backlog.as_deref().and_then(|path| match path.file_name() {
        Some(LIST) => path.parent(),
        _ => root.join(path).join(LIST).is_file().then_some(path),
    });
    let spec_folder = selection.spec_folder.clone().or(folder.map(Into::into));
    Selection { spec_folder, ..selection.clone() }
}

fn row(story: BoardStory) -> BacklogRow {
    let file = match story.file {
        Some(_) => story.file_status.unwrap_or_else(|| "no status".to_owned()),
        None => "-".to_owned(),
    };
    let (name, is_done) = (story.id.clone().unwrap_or(story.key), story.status == "done");
    BacklogRow::new(story.id, is_done, vec![name, story.status, file, story.title])
}
