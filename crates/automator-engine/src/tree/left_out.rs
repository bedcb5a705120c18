//! The new files that git would commit, and that no project means to.

use std::collections::BTreeSet;

use automator_agents::SUBAGENT_WORKTREES;
use automator_git::{Baseline, Repo};
use automator_secrets::{Secrets, is_key_file};
use automator_toolchain::{Role, is_env_file, is_test_file, is_test_output, role_of};
use camino::{Utf8Path, Utf8PathBuf};

use crate::file_set::is_under;
use crate::{PathFilter, Result};

/// Common hosts warn of a larger file, and refuse one of twice the size.
pub(super) const LARGEST_FILE: u64 = 50 << 20;
const LARGEST_KEY: u64 = 64 << 10;

pub(super) struct LeftOut {
    /// Secrets and large files.
    pub private: Vec<Utf8PathBuf>,
    /// Folders of packages, caches, and the reports of tests.
    pub rebuilt: Vec<Utf8PathBuf>,
}

/// Takes them out of `work`. What the base tracks already, a project commits on purpose.
pub(super) fn leave_out(
    repo: &Repo,
    baseline: &Baseline,
    work: &mut Vec<Utf8PathBuf>,
    is_allowed: &PathFilter,
) -> Result<LeftOut> {
    let places: BTreeSet<&Utf8Path> = work.iter().flat_map(|path| path.ancestors()).collect();
    let mut rebuilt: Vec<Utf8PathBuf> = Vec::new();
    for place in places.into_iter().filter(|place| place.file_name().is_some()) {
        if !is_under(place, &rebuilt) && is_rebuilt(repo, place) {
            rebuilt.push(place.to_owned());
        }
    }
    let mut private = work.clone();
    private.retain(|path| !is_under(path, &rebuilt) && !is_allowed(path) && is_private(repo, path));
    rebuilt.retain(|place| !work.iter().any(|path| path.starts_with(place) && is_allowed(path)));
    if let Some(head) = &baseline.head {
        let tracked = repo.paths_in(head, &[&private[..], &rebuilt].concat())?;
        private.retain(|path| !tracked.contains(path));
        rebuilt.retain(|path| !tracked.contains(path));
    }
    work.retain(|path| !private.contains(path) && !is_under(path, &rebuilt));
    Ok(LeftOut { private, rebuilt })
}

fn is_rebuilt(repo: &Repo, place: &Utf8Path) -> bool {
    let on_disk = repo.root().join(place);
    // Projects copy code into `vendor` by hand too, and a repository there is a submodule.
    let is_packages =
        || repo.from_top(place).is_some_and(|path| role_of(repo.top(), &path) == Role::Packages);
    is_test_output(repo.root(), place)
        || place.ends_with(SUBAGENT_WORKTREES)
        || (on_disk.is_dir() && is_packages() && !is_in_vendor(place))
}

fn is_in_vendor(place: &Utf8Path) -> bool {
    place.iter().any(|part| part == "vendor")
}

fn is_private(repo: &Repo, path: &Utf8Path) -> bool {
    let place = repo.root().join(path);
    let is_key = || {
        let is_small =
            place.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_KEY);
        is_small && std::fs::read(&place).is_ok_and(|bytes| is_key_file(path, &bytes))
    };
    is_large(repo, path) || (is_env_file(path) && is_private_env(path, &place)) || is_key()
}

/// Projects commit the settings of a stage, such as `.env.test`, and their tests' env files.
fn is_private_env(path: &Utf8Path, place: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_shared = (name.starts_with(".env.") && !name.contains("local")) || is_test_file(path);
    let holds_secret = |text: String| {
        let mut secrets = Secrets::default();
        secrets.learn_env_file(&text);
        !secrets.find("".into(), &text).is_empty()
    };
    !is_shared || std::fs::read_to_string(place).map_or(true, holds_secret)
}

/// Git LFS is made for large files, and puts only a pointer in the commit.
pub(super) fn is_large(repo: &Repo, path: &Utf8Path) -> bool {
    repo.root().join(path).symlink_metadata().is_ok_and(|file| file.len() > LARGEST_FILE)
        && !repo.stores_pointer(path)
}
