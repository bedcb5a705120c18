//! Saves an item's tree after every attempt, so that no later step, crash or clearing can lose it.

mod redact;

use automator_git::{Baseline, Changes, CommitId, Repo, Saved, Saving};
use automator_runs::RunFolder;
use automator_toolchain::{
    Role, copy_into_lane, is_env_file, is_test_file, role_of, was_written_since,
};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;

pub(crate) use self::redact::{new_secrets, text, text_of};
use self::redact::{redaction, save_inner};
use super::base::Base;
use super::left_out::{LeftOut, is_large, leave_out};
use super::workspace::Workspace;
use crate::env_files::remember_env_file;
use crate::file_set::is_under;
use crate::item_record::ItemEntry;
use crate::progress::{Checkpoint, Entry};
use crate::words::digest;
use crate::workflow::Footprint;
use crate::{GateSettings, PathFilter, Result};

/// All that an item has done to its tree, by where it can be kept.
#[derive(Default)]
pub(crate) struct Inventory {
    /// Its `work` is what a commit may hold.
    pub changes: Changes,
    /// New or changed files that git ignores, other than packages and build output.
    pub ignored: Vec<Utf8PathBuf>,
    /// Secrets and files too large for git. They are kept in the run's private folder.
    pub private: Vec<Utf8PathBuf>,
    /// New folders of packages, and tools' output, that git does not ignore. They are not kept.
    pub rebuilt: Vec<Utf8PathBuf>,
    /// Submodules and nested repositories in which anything was done.
    pub repositories: Vec<Utf8PathBuf>,
}

impl Inventory {
    pub fn of(workspace: &Workspace<'_>) -> Result<Self> {
        let base = &workspace.base;
        Self::sort(
            workspace.repo()?,
            base,
            workspace.changes()?,
            &*workspace.engine().gate.is_allowed,
        )
    }

    /// For a tree that is read without the run's policy.
    pub fn of_tree(repo: &Repo, base: &Base) -> Result<Self> {
        Self::sort(repo, base, repo.changes_since(&base.git, |_| false)?, &|_| false)
    }

    /// An ignored file counts if it was written since the base was taken. `is_allowed` paths stay in
    /// the work, whatever they look like.
    pub fn sort(
        repo: &Repo,
        base: &Base,
        mut changes: Changes,
        is_allowed: &PathFilter,
    ) -> Result<Self> {
        let (baseline, since) = (&base.git, base.taken_at());
        let is_large = |path: &Utf8Path| is_large(repo, path);
        let LeftOut { mut private, rebuilt } =
            leave_out(repo, baseline, &mut changes.work, is_allowed)?;

        let role = |path: &Utf8Path| {
            repo.from_top(path).map_or(Role::Other, |path| role_of(repo.top(), &path))
        };
        let is_rebuilt = |path: &Utf8Path| matches!(role(path), Role::Packages | Role::BuildOutput);
        let mut ignored = Vec::new();
        for place in changes.ignored.iter().filter(|place| !is_rebuilt(place)) {
            for path in repo.files_at(place) {
                if !was_written_since(&repo.root().join(&path), since) {
                    continue;
                }
                match role(&path) {
                    Role::Packages | Role::BuildOutput => {}
                    Role::Other if !is_large(&path) && !is_in_repository(&path) => {
                        ignored.push(path)
                    }
                    _ => private.push(path),
                }
            }
        }

        let is_repository = |path: &&Utf8PathBuf| repo.root().join(path).join(".git").exists();
        let mut repositories: Vec<_> = changes.work.iter().filter(is_repository).cloned().collect();
        for path in repo.changed_submodules()? {
            if !repositories.contains(&path) && !baseline.users.contains_key(&path) {
                repositories.push(path);
            }
        }
        Ok(Self { changes, ignored, private, rebuilt, repositories })
    }

    /// Moves with all that a checkpoint would hold.
    pub fn digest(&self, repo: &Repo, baseline: &Baseline) -> String {
        let lists = [&self.changes.work, &self.ignored, &self.private, &self.repositories];
        let prints: Vec<_> =
            lists.into_iter().flatten().map(|path| json!([path, repo.fingerprint(path)])).collect();
        digest(&json!([baseline.head, self.changes.head, prints]))
    }

    pub fn is_empty(&self) -> bool {
        [&self.changes.work, &self.ignored, &self.private, &self.repositories]
            .iter()
            .all(|list| list.is_empty())
    }

    /// Saves all of it for the turn of this name: under the turn's ref, or in its private folder.
    pub fn save(
        &self,
        (repo, checkout): (&Repo, &Repo),
        baseline: &Baseline,
        (run, turn): (&RunFolder, &str),
        earlier: Option<&CommitId>,
        gate: &GateSettings,
    ) -> Result<Saved> {
        for path in self.private.iter().filter_map(|path| repo.from_top(path)) {
            automator_fs::create_private_dir(&private_folder(run, turn))?;
            copy_into_lane(repo.top(), &private_folder(run, turn), &path)?;
        }
        let name = format!("{}/{turn}", run.name());
        let is_tracked = |path: &Utf8Path| {
            baseline.head.as_ref().is_some_and(|head| repo.has_path(head, path).unwrap_or(false))
        };
        let is_private = |path: &Utf8Path| {
            is_under(path, &self.private)
                || is_under(path, &self.changes.uncovered)
                || (is_env_file(path) && !is_tracked(path))
        };
        let (changes, ignored) = (&self.changes, &self.ignored[..]);
        let (tree, files) = ((repo, baseline.head.as_ref()), changes.work.iter().chain(ignored));
        for text in self.env_files(tree, &*gate.is_allowed)? {
            remember_env_file(run, &text)?;
        }
        let gate = &gate.in_tree(repo.root(), run);
        let inner = save_inner(gate, tree, checkout, &self.repositories, (run, turn))?;
        let redaction = redaction(gate, tree, changes.head.as_ref(), files, (run, turn))?;
        let redacted = redaction.originals.as_deref().map(|folder| (&redaction.files[..], folder));
        let saving = Saving { baseline, changes, ignored, inner, earlier, is_private: &is_private };
        Ok(repo.save_redacted(&name, saving, redacted, redaction.drops_commits)?)
    }

    /// The text of each env file that the item has written, also where only its commits have it.
    /// A test's made-up values belong in the test's code too, so its files do not count.
    fn env_files(
        &self,
        (repo, base): (&Repo, Option<&CommitId>),
        is_allowed: &PathFilter,
    ) -> Result<Vec<String>> {
        let counts =
            |path: &Utf8Path| is_env_file(path) && !is_test_file(path) && !is_allowed(path);
        let mut texts = Vec::new();
        for path in self.private.iter().chain(&self.changes.work).chain(&self.ignored) {
            if counts(path) {
                texts.push(text_of(&repo.root().join(path))?);
            }
        }
        // Folders such as `tmp` and `dist` are in no list above, and too large to search whole.
        for folder in self.changes.ignored.iter().chain(&self.rebuilt) {
            for file in automator_fs::list(&repo.root().join(folder)).unwrap_or_default() {
                if counts(&folder.join(file.file_name().unwrap_or_default())) {
                    texts.push(text_of(&file).unwrap_or_default());
                }
            }
        }
        if let Some(head) = self.changes.head.as_ref().filter(|head| Some(*head) != base) {
            let added = repo.added_by_commits(base, head)?.into_iter();
            texts.extend(added.filter(|(path, _)| counts(path)).map(|(_, lines)| lines));
        }
        Ok(texts)
    }

    /// Where [`Inventory::save`] keeps the private files.
    pub fn private_folder(workspace: &Workspace<'_>) -> Utf8PathBuf {
        private_folder(&workspace.engine().folder, &workspace.context.turn_name())
    }
}

/// Git holds no path that has a `.git` in it.
fn is_in_repository(path: &Utf8Path) -> bool {
    path.iter().any(|part| part == ".git")
}

fn private_folder(run: &RunFolder, turn: &str) -> Utf8PathBuf {
    run.kept().join(turn)
}

/// Saves the item's tree, unless the last checkpoint holds exactly that. It runs no hook, and moves
/// neither HEAD nor the index. Gives the checkpoint's ref, with what it holds.
pub(crate) fn checkpoint(
    workspace: &Workspace<'_>,
    footprint: &Footprint,
) -> Result<(Checkpoint, Inventory)> {
    let (context, engine, base) = (workspace.context, workspace.engine(), &workspace.base);
    let (repo, mut inventory) = (workspace.repo()?, Inventory::of(workspace)?);
    // The lane's changes to a file that it was given are no work, and must not be lost either.
    let given = base.given.paths().filter(|path| repo.root().join(path).is_file());
    let given: Vec<_> = given.filter(|path| !inventory.ignored.contains(path)).cloned().collect();
    inventory.ignored.extend(given);

    let (digest, last) =
        (inventory.digest(repo, &base.git), context.turn.borrow().checkpoint.clone());
    if let Some(last) = last.clone().filter(|last| last.digest == digest) {
        return Ok((last, inventory));
    }
    let earlier = last.as_ref().map(|last| &last.commit);
    let turn = (&engine.folder, &*context.turn_name());
    let saved =
        inventory.save((repo, engine.checkout()?), &base.git, turn, earlier, &engine.gate)?;
    if let Some(folder) = saved.originals() {
        context.remark(format!(
            "its checkpoint has no secrets; the files that do are kept whole in {folder}"
        ));
    }
    let has_work = inventory.changes.work.iter().any(|path| workspace.is_work(path, footprint));
    let with_work =
        if has_work { Some(saved.commit.clone()) } else { last.and_then(|last| last.with_work) };
    let checkpoint =
        Checkpoint { commit: saved.commit, reference: saved.reference, digest, with_work };
    context.turn.borrow_mut().checkpoint = Some(checkpoint.clone());
    let item = context.state.item.id.clone();
    note_paperwork(workspace, footprint);
    context.outbox.tell(Entry::Checkpointed { item, checkpoint: checkpoint.clone() });
    Ok((checkpoint, inventory))
}

/// Journals which paths are no work, for those who read the item's change without its workflow.
pub(crate) fn note_paperwork(workspace: &Workspace<'_>, footprint: &Footprint) {
    let (context, paperwork) = (workspace.context, workspace.paperwork(footprint));
    if paperwork != context.record.paperwork {
        let item = context.state.item.id.clone();
        context.outbox.tell(Entry::Item(item, ItemEntry::Paperwork(paperwork)));
    }
}

/// Brings back the private files that were kept beside this saved work. A newer file stays.
pub(crate) fn restore_private(repo: &Repo, run: &RunFolder, saved: &Saved) -> Result<()> {
    let mut parts = saved.reference.rsplit('/');
    let (turn, run_name) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let turn = turn.strip_suffix("-unmerged").unwrap_or(turn);
    let folder = run.path().with_file_name(run_name).join("kept").join(turn);
    for entry in automator_fs::list(&folder)? {
        copy_into_lane(&folder, repo.top(), entry.file_name().unwrap_or_default().into())?;
    }
    Ok(())
}
