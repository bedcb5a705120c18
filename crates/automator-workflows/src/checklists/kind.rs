//! Checklists as a kind of work.

use std::collections::{BTreeSet, HashMap};

use automator_core::{Item, ItemId};
use automator_engine::steps::AUDIT;
use automator_state::Column;
use automator_truth::checklists::{self, Checklist, Dialect, Group};
use camino::Utf8Path;
use serde_json::Value;

use super::backlogs::{Lists, candidates};
use super::marks;
use super::workflow::{Groups, IMPLEMENT};
use crate::kind::{Kind, KindSpec, Loaded, Loading, Role, StepSpec, decode};
use crate::picking::{self, Work};
use crate::{Result, SharedFile, project_context};

const STEPS: &[StepSpec] = &[
    StepSpec::new(IMPLEMENT, Role::Dev, &[Column::Dev]),
    StepSpec::new(AUDIT, Role::Audit, &[Column::Review]),
];

/// The groups of one markdown file of boxes.
#[derive(Clone, Copy, Debug)]
pub struct ChecklistKind;

impl Kind for ChecklistKind {
    fn name(&self) -> &str {
        "checklists"
    }

    fn spec(&self) -> KindSpec {
        KindSpec {
            prompts: &[(IMPLEMENT, include_str!("implement.md"))],
            can_rehearse: true,
            start_command: Some(picking::start_command),
            closing_command: Some(archive_command),
            findings: Some(|view| {
                picking::findings(view, |path| Ok(candidates(&Checklist::read(view.root, path)?)))
            }),
            ranges: Some(&Lists),
            backlogs: Some(&Lists),
            backlog_of: Some(picking::backlog_of),
            ..KindSpec::new(STEPS)
        }
    }

    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded> {
        let (work, Loading { root, policy, .. }): (Work, _) = (decode(work)?, *loading);
        let list = Checklist::read(root, &work.backlog)?;
        let (path, dialect) = (&list.path, list.dialect);
        let mut items = items(&list, loading.range);
        items.extend(work.held_items(|id| title(&list, id)));
        let mut documents = dialect.documents(root, path);
        documents.extend(project_context::find(root, &[]));
        let mut other_lists = checklists::find(root);
        other_lists.retain(|other| other != path);
        let mut loaded = Loaded::new(Groups {
            path: path.clone(),
            dialect,
            name: list.name().to_owned(),
            items,
            held: work.held,
            documents: documents.clone(),
            other_lists,
            checkout: root.to_owned(),
            policy: policy.clone(),
            prompts: loading.prompts.clone(),
        });
        loaded.pipeline = Some(dialect.name());
        loaded.files.shared.push(SharedFile { path: path.clone(), join: marks::join });
        loaded.described_in = [vec![path.clone()], documents.clone()].concat();
        loaded.files.planning = [dialect.folders(path), documents].concat();
        Ok(loaded)
    }
}

fn title(list: &Checklist, id: &str) -> String {
    list.group(id).map_or(id, Group::title).to_owned()
}

fn items(list: &Checklist, range: &[String]) -> Vec<Item> {
    // A group outside the run hands on what it waits for, so the order survives a gap.
    let mut needs: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for group in &list.groups {
        let mut own = BTreeSet::new();
        for needed in group.after() {
            if range.contains(needed) {
                own.insert(needed.as_str());
            } else {
                own.extend(needs.get(needed.as_str()).into_iter().flatten());
            }
        }
        needs.insert(&group.id, own);
    }
    let item = |id: &String| {
        let mut item = Item::new(id.as_str(), title(list, id));
        item.after =
            needs.get(id.as_str()).into_iter().flatten().map(|id| ItemId::from(*id)).collect();
        if let Some(group) = list.group(id) {
            // What a declared group outside the run hands on is no guess either.
            let handed_on = group
                .declared
                .iter()
                .filter(|it| !range.contains(it))
                .filter_map(|it| needs.get(it.as_str()));
            let declared: BTreeSet<&str> = group
                .declared
                .iter()
                .map(String::as_str)
                .chain(handed_on.flatten().copied())
                .collect();
            item.assumed
                .extend(item.after.iter().filter(|it| !declared.contains(it.as_str())).cloned());
        }
        item.expected = vec![IMPLEMENT.into(), AUDIT.into()];
        item
    };
    range.iter().map(item).collect()
}

/// Archiving merges a change into the project's specs, which is for its owner to decide.
fn archive_command(root: &Utf8Path, title: &str) -> Option<String> {
    let list = Checklist::read(root, title.into()).ok()?;
    if list.dialect != Dialect::OpenSpec || list.groups.iter().any(Group::has_work) {
        return None;
    }
    let command = shell_words::join(["openspec", "archive", list.name()]);
    let command = match list.dialect.project_of(&list.path).as_str() {
        "" => command,
        folder => format!("(cd {} && {command})", shell_words::quote(folder)),
    };
    // A job is named by its number alone, since its words could mean something to a shell.
    let jobs = list.groups.iter().flat_map(Group::tasks).filter(|task| task.is_deferred());
    Some(match jobs.map(|task| task.number()).collect::<Option<Vec<_>>>() {
        Some(numbers) if numbers.is_empty() => command,
        Some(numbers) => format!("{command}  # first do and tick {}", numbers.join(", ")),
        None => format!("{command}  # first do and tick the deferred tasks"),
    })
}
