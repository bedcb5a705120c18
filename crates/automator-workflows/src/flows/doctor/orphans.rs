//! Branches and worktrees that a context names, and that are gone.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use automator_git::Repo;
use automator_runs::flow::{Context, Key};
use automator_truth::flows::Store;

use super::{Check, Doctor, FlowReport, Grade};
use crate::flows::shown;

pub(super) type Pair = (Key, String);

/// Reports each, and gives those that may be pruned: none, if any answer is in doubt.
pub(super) fn examine(doctor: &Doctor, context: &Context, report: &mut FlowReport) -> Vec<Pair> {
    let store = &doctor.store;
    let path = shown(store, context.path());
    let (mut dead, mut is_certain) = (Vec::new(), true);
    for (key, value) in context.pairs().into_iter().collect::<BTreeSet<_>>() {
        let exists = match key {
            Key::Branch => branch_exists(doctor, value),
            Key::Worktree => worktree_exists(store, value),
            _ => continue,
        };
        let state = match exists {
            Ok(true) => continue,
            Ok(false) => {
                dead.push((key, value.to_owned()));
                "is gone".to_owned()
            }
            Err(cause) => {
                is_certain = false;
                format!("cannot be looked up: {cause}")
            }
        };
        report.found(
            Check::Orphan,
            Grade::Warn,
            format!("{path}: the {} `{value}` {state}", key.name()),
        );
    }
    if is_certain { dead } else { Vec::new() }
}

fn branch_exists(doctor: &Doctor, name: &str) -> Result<bool, String> {
    let repo =
        Repo::open(doctor.store.project(), &doctor.git).map_err(|error| error.to_string())?;
    let repo = repo.ok_or("the project is not a git repository")?;
    let [tip] = repo.branch_tips([name]).map_err(|error| error.to_string())?;
    Ok(tip.is_some())
}

fn worktree_exists(store: &Store, path: &str) -> Result<bool, String> {
    let path =
        path.strip_prefix("~/").map_or(store.project().join(path), |rest| store.home().join(rest));
    match path.metadata() {
        Ok(found) => Ok(found.is_dir()),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(false)
        }
        Err(error) => Err(error.to_string()),
    }
}
