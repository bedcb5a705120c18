//! Finds a project's lists, shows one, and chooses the groups of a run.

use automator_state::StateDocument;
use automator_text::Diagnostic;
use automator_truth::checklists::{self, Checklist, Dialect, Group};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::Value;

use crate::Result;
use crate::kind::{
    BacklogList, BacklogRow, Backlogs, Chosen, Diagnosis, Fit, FoundBacklog, Grade, Ranges,
    Selection, told,
};
use crate::picking::{self, Candidate, Picked};

/// As JSON, it is what `stories --json` prints for a checklist.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct GroupList {
    /// The list.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub backlog: Utf8PathBuf,
    /// `openspec`, `spec-kit`, `kiro` or `checklist`.
    pub format: &'static str,
    /// What is odd about the list.
    pub warnings: Vec<String>,
    /// Its groups, in the file's order.
    pub stories: Vec<ListedGroup>,
}

/// One group of a checklist.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListedGroup {
    /// Its number, or else the words of its heading.
    pub id: String,
    /// Its heading, without the number.
    pub title: String,
    /// `open`, `blocked`, `done`, or `for-a-person` if each open box is deferred.
    pub status: &'static str,
    /// How many of its boxes are open.
    pub open: usize,
    /// How many are ticked.
    pub done: usize,
    /// The groups that it waits for.
    pub after: Vec<String>,
}

impl ListedGroup {
    fn of(group: &Group) -> Self {
        let status = match (group.has_work(), group.open()) {
            (true, _) if group.blocked.is_some() => "blocked",
            (true, _) => "open",
            (false, 0) => "done",
            (false, _) => "for-a-person",
        };
        Self {
            id: group.id.clone(),
            title: group.title().to_owned(),
            status,
            open: group.open(),
            done: group.done(),
            after: group.after().cloned().collect(),
        }
    }

    fn row(&self) -> BacklogRow {
        let boxes = format!("{}/{}", self.done, self.done + self.open);
        let cells = vec![self.id.clone(), self.status.to_owned(), boxes, self.title.clone()];
        BacklogRow::new(Some(self.id.clone()), self.open == 0, cells)
    }
}

pub(super) struct Lists;

impl Backlogs for Lists {
    fn described(&self) -> &'static str {
        "the tasks.md of OpenSpec (openspec/changes/), Spec Kit (specs/) or Kiro (.kiro/specs/), or any markdown file of boxes"
    }

    fn fit(&self, root: &Utf8Path, selection: &Selection) -> Fit {
        let list = selection.backlog.as_deref().and_then(|path| checklists::list_at(root, path));
        if list.is_some() { Fit::Yes } else { Fit::No }
    }

    fn find(&self, root: &Utf8Path) -> Vec<FoundBacklog> {
        let found = |path: Utf8PathBuf| match Checklist::read(root, &path) {
            Ok(list) if list.groups.is_empty() && list.doubt.is_none() => None,
            Ok(list) => {
                let is_finished = list.doubt.is_none() && !list.groups.iter().any(Group::has_work);
                Some(FoundBacklog::new(path, is_finished))
            }
            Err(_) => Some(FoundBacklog::new(path, false)),
        };
        checklists::find(root).into_iter().filter_map(found).collect()
    }

    fn list(&self, root: &Utf8Path, selection: &Selection) -> Result<BacklogList> {
        let list = read(root, selection)?;
        let shown = GroupList {
            format: list.dialect.name(),
            warnings: told(list.doubt.iter().chain(&list.warnings)),
            stories: list.groups.iter().map(ListedGroup::of).collect(),
            backlog: list.path,
        };
        Ok(BacklogList {
            json: serde_json::to_value(&shown)?,
            columns: &["group", "status", "boxes", "title"],
            rows: shown.stories.iter().map(ListedGroup::row).collect(),
            path: shown.backlog,
            warnings: shown.warnings,
        })
    }

    fn choose(&self, root: &Utf8Path, selection: &Selection) -> Result<Chosen> {
        let list = read(root, selection)?;
        pick(root, &list, selection)?.into_chosen(list.name())
    }

    fn diagnose(
        &self,
        root: &Utf8Path,
        selection: &Selection,
    ) -> std::result::Result<Vec<Diagnosis>, Diagnosis> {
        let list =
            read(root, selection).map_err(|it| Diagnosis::of("backlog", Grade::Fail, &it))?;
        let (path, total) = (&list.path, list.groups.len());
        let open = list.groups.iter().filter(|group| group.has_work()).count();
        let summary = format!("{path}: {open} of {total} groups unfinished");
        let fix = "settle it, and take its `_Blocked:` note out of the list";
        Ok(picking::diagnoses(summary, &list.warnings, pick(root, &list, selection), fix))
    }
}

impl Ranges for Lists {
    fn edit(
        &self,
        root: &Utf8Path,
        work: &mut Value,
        text: &str,
        _: &[String],
    ) -> Result<Vec<String>> {
        let selection = picking::edited_selection(work, text)?;
        pick(root, &read(root, &selection)?, &selection)?.into_range(work)
    }

    fn choose_again(&self, root: &Utf8Path, document: &StateDocument) -> Result<Chosen> {
        self.choose(root, &picking::selection_of(document))
    }
}

/// A list without a box is refused, since it would look finished.
fn read(root: &Utf8Path, selection: &Selection) -> std::result::Result<Checklist, Diagnostic> {
    let named = selection.backlog.clone().unwrap_or_default();
    let list = Checklist::read(root, &checklists::list_at(root, &named).unwrap_or(named))?;
    if !list.groups.is_empty() {
        return Ok(list);
    }
    Err(list.doubt.unwrap_or_else(|| {
        Diagnostic::new("the file has no boxes")
            .in_file(list.path)
            .with_hint("write each task as `- [ ] What to do`, under a heading for each commit")
    }))
}

pub(super) fn candidates(list: &Checklist) -> Vec<Candidate> {
    let candidate = |group: &Group| Candidate {
        id: group.id.clone(),
        is_finished: !group.has_work(),
        hold: group.blocked.as_ref().map(|why| format!("is blocked ({why})")),
        declared: group.declared.clone(),
        assumed: group.assumed.clone(),
    };
    list.groups.iter().map(candidate).collect()
}

fn pick(root: &Utf8Path, list: &Checklist, selection: &Selection) -> Result<Picked> {
    list.doubt.clone().map_or(Ok(()), Err)?;
    if !selection.epics.is_empty() || selection.positions.is_some() {
        let problem = Diagnostic::new("a checklist has no epics or positions").in_file(&list.path);
        return Err(problem.with_hint("name its groups by id, or none for all").into());
    }
    if list.dialect == Dialect::Kiro && list.groups.iter().any(Group::has_work) {
        checklists::check_approval(root, &list.path)?;
    }
    let mut picked = picking::pick(&list.path, &candidates(list), &selection.stories)?;
    picked.warnings.extend(told(&list.warnings));
    let deferred = list.groups.iter().flat_map(Group::tasks).filter(|task| task.is_deferred());
    picked.warnings.extend(deferred.map(|task| format!("left for a person: {}", task.label)));
    Ok(picked)
}
