//! Gives a lane what the user's checkout has and no commit holds. The lane gets copies, so nothing
//! that is written in it reaches the user's files.

use std::fs::File;
use std::time::SystemTime;

use automator_fs::FsError;
use automator_git::{CommitId, Fingerprints, Repo, Uncommitted};
use automator_toolchain::{AGENT_SETTINGS, Role, copy_into_lane, is_env_file, role_of};
use camino::{Utf8Path, Utf8PathBuf};

use super::lane::Lane;
use super::shared::joined;
use super::workspace::newest_change;
use crate::beside::beside;
use crate::file_set::{FileSet, is_under, put, remove_whole};
use crate::workflow::{Cache, Footprint, ProjectFiles};
use crate::{Engine, PathFilter, Result};

/// What lanes are made from.
pub struct Source<'a> {
    /// The user's checkout.
    pub checkout: &'a Repo,
    /// The files that the work declares.
    pub files: &'a ProjectFiles,
    /// Further paths that git ignores.
    pub copy: &'a [Utf8PathBuf],
    /// See [`Engine::is_record`].
    pub is_record: &'a PathFilter,
}

impl<'a> Source<'a> {
    /// What this run's lanes are made from.
    pub fn of(engine: &'a Engine) -> Result<Self> {
        Ok(Self {
            checkout: engine.checkout()?,
            files: &engine.files,
            copy: &engine.lanes.copy,
            is_record: &*engine.is_record,
        })
    }
}

/// A lane that is ready for an item.
pub(crate) struct Furnished {
    pub repo: Repo,
    /// What the checkout had beyond its commit.
    pub checkout: Uncommitted,
    /// The lane was made just now, and has the checkout's packages.
    pub is_new: bool,
    /// Where a folder went that stood in the lane's place.
    pub moved: Option<Utf8PathBuf>,
}

/// Makes the lane a clean checkout of `commit`, with the ignored files that the work needs. A lane
/// that exists keeps its packages and build output. The caller [finishes](Lane::finish) it.
pub(crate) fn furnish(
    source: &Source<'_>,
    lane: &Lane<'_>,
    commit: &CommitId,
    footprint: &Footprint,
) -> Result<Furnished> {
    let checkout = source.checkout;
    // On a large repository, each of these looks takes most of the time of an opening.
    let (warm, users) = beside(|| clear(lane, commit), || checkout.uncommitted());
    let (users, warm) = (users?, warm?);
    let is_new = warm.is_none();
    let (repo, ignored_in_lane, moved) = match warm {
        Some((repo, ignored)) => (repo, ignored, None),
        None => lane.make(commit).map(|(repo, moved)| (repo, Vec::new(), moved))?,
    };
    automator_git::sync_submodules(&repo, checkout, &[])?;
    for path in tools_and_settings(source, &users, is_new)? {
        copy(checkout, &repo, &path)?;
    }
    let planning = planning_paths(source, footprint);
    let mut ignored = within(&users.ignored, &planning);
    ignored.extend(within(&ignored_in_lane, &planning));
    ignored.sort();
    ignored.dedup();
    for path in ignored {
        mirror(source, &repo, &path, &users.ignored)?;
    }
    Ok(Furnished { repo, checkout: users, is_new, moved })
}

/// Gives an open lane what the user has changed of its ignored files. Packages are many, and are
/// looked at only when asked for.
pub(crate) fn refresh(source: &Source<'_>, lane: &Repo, with_packages: bool) -> Result<()> {
    let users = source.checkout.uncommitted()?;
    let paths = tools_and_settings(source, &users, with_packages)?;
    paths.iter().try_for_each(|path| copy(source.checkout, lane, path))
}

/// Brings a whole lane to `commit`, and gives it with what git ignores in it.
fn clear(lane: &Lane<'_>, commit: &CommitId) -> Result<Option<(Repo, Vec<Utf8PathBuf>)>> {
    let Some(repo) = lane.open()? else { return Ok(None) };
    let found = repo.uncommitted()?;
    let is_clear = found.head.as_ref() == Some(commit)
        && found.branch.as_ref() == Some(&lane.branch)
        && found.edited.is_empty()
        && found.untracked.is_empty()
        && repo.operation_in_progress().is_none();
    if !is_clear {
        repo.clear_to(commit, &lane.branch)?;
    }
    Ok(Some((repo, found.ignored)))
}

/// Packages are copied once, since the lane then installs its own. The rest is copied again when
/// the user's is newer.
fn tools_and_settings(
    source: &Source<'_>,
    users: &Uncommitted,
    is_new: bool,
) -> Result<Vec<Utf8PathBuf>> {
    let checkout = source.checkout;
    let role = |path: &Utf8Path| {
        checkout.from_top(path).map_or(Role::Other, |path| role_of(checkout.top(), &path))
    };
    let is_needed = |path: &&Utf8PathBuf| match role(path) {
        Role::Packages => is_new,
        Role::Secret | Role::AgentSettings => true,
        Role::BuildOutput | Role::Other => false,
    };
    let mut paths: Vec<_> = users.ignored.iter().filter(is_needed).cloned().collect();
    let mut named = source.copy.to_vec();
    named.extend(AGENT_SETTINGS.iter().map(Utf8PathBuf::from));
    named.extend(checkout.hooks_in_tree());
    named.retain(|path| is_new || role(path) != Role::Packages);
    paths.extend(within(&users.ignored, &named));
    paths.extend(users.untracked.iter().filter(|path| is_env_file(path)).cloned());
    paths.sort();
    paths.dedup();
    paths.retain(|path| !(source.is_record)(path));
    Ok(paths)
}

fn planning_paths(source: &Source<'_>, footprint: &Footprint) -> Vec<Utf8PathBuf> {
    let mut paths = source.files.planning.clone();
    paths.extend(source.files.shared_paths());
    paths.extend(footprint.own.iter().cloned());
    // The root itself would stand for all that git ignores.
    paths.retain(|path| path.is_relative() && path.file_name().is_some());
    paths
}

/// The places that lie in both lists.
fn within(listed: &[Utf8PathBuf], wanted: &[Utf8PathBuf]) -> Vec<Utf8PathBuf> {
    let inner = listed.iter().filter(|path| is_under(path, wanted));
    inner.chain(wanted.iter().filter(|path| is_under(path, listed))).cloned().collect()
}

fn copy(checkout: &Repo, lane: &Repo, path: &Utf8Path) -> Result<()> {
    match checkout.from_top(path) {
        Some(path) if checkout.top().join(&path).symlink_metadata().is_ok() => {
            Ok(copy_into_lane(checkout.top(), lane.top(), &path)?)
        }
        _ => Ok(()),
    }
}

/// Makes an ignored file or folder in the lane what it is in the checkout, where it is of record.
fn mirror(
    source: &Source<'_>,
    lane: &Repo,
    path: &Utf8Path,
    ignored: &[Utf8PathBuf],
) -> Result<()> {
    let checkout = source.checkout;
    let stamp = |repo: &Repo, file: &Utf8Path| {
        let found = repo.root().join(file).symlink_metadata().ok()?;
        Some((found.len(), found.modified().ok()?))
    };
    for file in lane.files_at(path) {
        if stamp(lane, &file) != stamp(checkout, &file) {
            remove_whole(lane.root(), &file)?;
        }
    }
    if is_under(path, ignored) && !(source.is_record)(path) {
        copy(checkout, lane, path)?;
    }
    Ok(())
}

/// What a lane got of the user's uncommitted planning files.
#[derive(Default)]
pub(crate) struct Planning {
    pub given: FileSet,
    pub uncommitted_shared: Vec<Utf8PathBuf>,
    pub borrowed: Fingerprints,
}

/// Lays the user's uncommitted planning files over the lane's commit. `is_on_branch` says that the
/// checkout is on the run's branch; edits on another one are not meant for this run.
pub(crate) fn hand_over_planning(
    source: &Source<'_>,
    (lane, users): (&Repo, &Uncommitted),
    footprint: &Footprint,
    is_on_branch: bool,
) -> Result<Planning> {
    let (checkout, mut planning) = (source.checkout, Planning::default());
    let (edited, untracked) =
        if is_on_branch { (&users.edited[..], &users.untracked[..]) } else { (&[][..], &[][..]) };
    let read = |repo: &Repo, path| automator_fs::read_if_present(&repo.root().join(path));
    for file in &source.files.shared {
        let path = &file.path;
        let bytes = if is_under(path, &users.ignored) || untracked.contains(path) {
            planning.uncommitted_shared.push(path.clone());
            read(checkout, path)?
        } else if let Some(head) = users.head.as_ref().filter(|_| edited.contains(path)) {
            joined(file, checkout.file_at(head, path)?, read(lane, path)?, read(checkout, path)?)
        } else {
            continue;
        };
        put(&lane.root().join(path), bytes.as_deref())?;
        planning.given.insert(path.clone(), bytes.unwrap_or_default());
    }
    let (mut wanted, shared) = (planning_paths(source, footprint), source.files.shared_paths());
    wanted.extend(AGENT_SETTINGS.iter().map(Utf8PathBuf::from));
    for path in edited.iter().chain(untracked) {
        if is_under(path, &wanted) && !shared.contains(path) && !(source.is_record)(path) {
            automator_fs::remove_if_present(&lane.root().join(path))?;
            copy(checkout, lane, path)?;
            planning.borrowed.insert(path.clone(), lane.fingerprint(path));
        }
    }
    footprint.caches.iter().try_for_each(|cache| date_cache(checkout, lane, cache))?;
    Ok(planning)
}

/// A checkout gives all files new times, so a cache is dated to be as valid as the user's is.
fn date_cache(checkout: &Repo, lane: &Repo, cache: &Cache) -> Result<()> {
    let path = lane.root().join(&cache.path);
    let made = checkout.root().join(&cache.path).metadata().and_then(|file| file.modified());
    let Some(made) = made.ok().filter(|_| path.is_file() && !cache.sources.is_empty()) else {
        return Ok(());
    };
    let is_stale = newest_change(checkout, &cache.sources).is_some_and(|change| change > made);
    let time = if is_stale { SystemTime::UNIX_EPOCH } else { SystemTime::now() };
    let file = File::open(&path).map_err(FsError::on("open", &path))?;
    Ok(file.set_modified(time).map_err(FsError::on("date", &path))?)
}
