//! What the gate tells agents and people, where it refuses nothing.

use automator_core::GateRecord;
use automator_git::Changes;
use camino::Utf8PathBuf;

use super::commands::commands;
use super::edits::{Edit, edits};
use super::{clean, earlier_work, lock_versions, old_tests};
use crate::file_set::is_under;
use crate::tree::{Inventory, Workspace};
use crate::words::{bounded, listed, shown};
use crate::workflow::{Footprint, Tree};
use crate::{Result, steps};

/// The part of a prompt that says what will judge the work. It is empty if nothing will.
pub fn what_judges(commands: &[String], hooks: &[&str]) -> String {
    let mut lines = Vec::new();
    if !commands.is_empty() {
        lines.push(
            "These must pass, from the project's root, on exactly the files that git will commit:"
                .to_owned(),
        );
        lines.extend(commands.iter().map(|command| format!("- `{command}`")));
    }
    if !hooks.is_empty() {
        lines.push(format!("The commit must pass these git hooks: {}.", hooks.join(", ")));
    }
    section("What judges this work", &lines)
}

fn section(title: &str, lines: &[String]) -> String {
    if lines.is_empty() { String::new() } else { format!("\n\n## {title}\n{}", lines.join("\n")) }
}

/// What the engine adds to the prompt of the item's current step.
pub(crate) fn facts(workspace: &Workspace<'_>) -> Result<String> {
    let state = &workspace.context.state;
    let Some(repo) = workspace.repo.as_ref().filter(|_| !state.item.extra) else {
        return Ok(String::new());
    };
    let mut facts = what_judges(&commands(workspace), &repo.commit_hooks());
    // A workflow's own prompts name the file themselves.
    if state.current().is_some_and(|current| !steps::is_workflows(&current.step)) {
        let rules = workspace.engine().files.rules.iter();
        let lines: Vec<_> = rules.map(|file| format!("The code must keep to `{file}`.")).collect();
        facts += &section("The project's rules", &lines);
    }
    if state.current().is_some_and(|current| steps::is_review(&current.step)) {
        let changes = Inventory::of(workspace)?.changes;
        let mut lines = noticed(workspace, &changes, &edits(workspace, &changes)?)?;
        if workspace.context.turn.borrow().seen.tests_fail_without_it == Some(false) {
            lines.push("the checks also pass with its tests on the code as it was before, so those tests may prove nothing".to_owned());
        }
        let lines: Vec<_> = lines.iter().map(|line| format!("- {line}")).collect();
        facts += &section("Judge whether the work calls for each of these", &lines);
    }
    Ok(facts)
}

fn noticed(workspace: &Workspace<'_>, changes: &Changes, edits: &[Edit]) -> Result<Vec<String>> {
    let mut touched = workspace.context.turn.borrow().seen.weakened.clone();
    touched.extend(old_tests::touched(workspace, edits));
    let mut lines = shown(touched.into_iter().map(|(path, what)| format!("{path}: {what}")));
    lines.extend(earlier_work::noticed(workspace, changes)?);
    lines.extend(lock_versions::noticed(workspace)?);
    let mut places = Vec::from_iter(
        workspace.base.git.hand_written.union(&workspace.base.git.maybe_hand_written),
    );
    places
        .retain(|place| is_under(place, &changes.ignored) && workspace.root().join(place).exists());
    if !places.is_empty() {
        lines.push(bounded(&format!(
            "no install or build seems to make these, and no clone will have them; they are kept in {}: {}",
            Inventory::private_folder(workspace),
            listed(&places)
        )));
    }
    let pointers = clean::new_pointers(edits);
    if !pointers.is_empty() {
        lines.push(bounded(&format!(
            "these hold a Git LFS pointer in the place of their content: {}",
            listed(&pointers)
        )));
    }
    Ok(lines)
}

/// For the report, once the item has passed.
pub(crate) fn record(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
    edits: &[Edit],
) -> Result<GateRecord> {
    let mut record = GateRecord::default();
    record.noticed = noticed(workspace, &inventory.changes, edits)?;
    record.left_out = left_out(workspace, footprint, inventory);
    record.noticed.extend(record.left_out.clone());
    let is_only_saved = !ignored_work(workspace, footprint, inventory).is_empty();
    let last = workspace.context.turn.borrow().checkpoint.clone();
    record.kept_ref =
        last.filter(|_| is_only_saved && workspace.base.lane.is_some()).map(|last| last.reference);
    let flaky = workspace.context.turn.borrow().seen.flaky.clone();
    record.flaky = flaky.iter().map(|check| super::checks::flaky(check)).collect();
    record.checks = super::commands::names(workspace);
    record.tests_fail_without_it = workspace.context.turn.borrow().seen.tests_fail_without_it;
    Ok(record)
}

/// What the item has written that its commit will not hold.
fn left_out(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Vec<String> {
    let turn = workspace.context.turn.borrow();
    let saved = turn.checkpoint.as_ref().map_or("", |last| last.reference.as_str());
    let ignored = ignored_work(workspace, footprint, inventory);
    let mut unseen = inventory.repositories.clone();
    unseen.retain(|path| !inventory.changes.work.contains(path));
    let kept = Inventory::private_folder(workspace);
    let lists = [
        (
            &ignored,
            match workspace.base.lane {
                Some(_) => format!("git ignores these, so they are only in the checkpoint {saved}"),
                None => {
                    "git ignores these, so they stay in your checkout and the commit lacks them"
                        .to_owned()
                }
            },
        ),
        (
            &unseen,
            format!(
                "git is told not to look into these, so their changes are only in the checkpoint {saved}"
            ),
        ),
        (
            &inventory.private,
            format!("secrets and large files are not committed, and are kept in {kept}"),
        ),
        (&inventory.rebuilt, "packages and tools' output are not committed".to_owned()),
        (
            &inventory.changes.uncovered,
            "a `.gitignore` no longer hides these, which are left uncommitted".to_owned(),
        ),
    ];
    let lists = lists.into_iter().filter(|(paths, _)| !paths.is_empty());
    lists.map(|(paths, what)| bounded(&format!("{what}: {}", listed(paths)))).collect()
}

fn ignored_work(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
    inventory: &Inventory,
) -> Vec<Utf8PathBuf> {
    let is_work =
        |path: &&Utf8PathBuf| workspace.is_work(path, footprint) && !is_under(path, &footprint.own);
    inventory.ignored.iter().filter(is_work).cloned().collect()
}
