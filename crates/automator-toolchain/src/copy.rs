//! Gives a lane its own copy of something that the checkout keeps beside the code.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use automator_fs::{FsError, TEMPORARY_NAME};
use camino::{Utf8Component, Utf8Path};
use walkdir::WalkDir;

use crate::python::is_editable_finder;
use crate::relocate::Relocation;
use crate::{Role, role_of};

/// Where agents keep whole working trees of their own.
const WORKTREES: &[&str] = &[
    ".claude/worktrees",
    ".codex/worktrees",
    ".cursor/worktrees",
    ".gemini/worktrees",
    ".opencode/worktrees",
    ".worktrees",
];

/// No launcher or record of an installer's is larger.
const REWRITE_LIMIT: u64 = 1 << 20;

/// Copies the file or folder `path` from the checkout `from` to the lane `to`.
///
/// Files are cloned where the file system can, and keep their modes and times. One that is in the
/// lane already is replaced only by a newer one. Links, and what installers wrote about the
/// checkout's place, lead into the lane afterwards. It is safe to repeat after a kill.
pub fn copy_into_lane(from: &Utf8Path, to: &Utf8Path, path: &Utf8Path) -> Result<(), FsError> {
    let is_plain = |part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir);
    if !path.components().all(is_plain) {
        let cause = io::Error::new(io::ErrorKind::InvalidInput, "it is not inside the project");
        return Err(FsError::on("copy", path)(cause));
    }
    // A trailing slash would make the system follow a link.
    let path = path.components().as_path();
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(to).map_err(FsError::on("create", to))?;
    if from == to
        || !automator_fs::is_inside(to, folder)
        || from.join(path).symlink_metadata().is_err()
    {
        return Ok(());
    }
    fs::create_dir_all(to.join(folder)).map_err(FsError::on("create", &to.join(folder)))?;

    let mut relocation = Relocation::into_lane(from, to);
    let mut source = from.join(path);
    if let Ok(real) = source.canonicalize_utf8()
        && relocation.path(real.as_std_path()).is_none()
        && (real.is_file() || !matches!(role_of(from, path), Role::BuildOutput | Role::Other))
    {
        // Through a link, the lane would write to the user's own files.
        relocation.add(&real, &to.join(path));
        source = real;
    }
    Copier { checkout: from, lane: to, relocation }.copy_tree(&source, path)
}

struct Copier<'a> {
    checkout: &'a Utf8Path,
    lane: &'a Utf8Path,
    relocation: Relocation,
}

impl Copier<'_> {
    fn copy_tree(&self, source: &Utf8Path, path: &Utf8Path) -> Result<(), FsError> {
        let mut walk = WalkDir::new(source).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let place = error.path().unwrap_or(source.as_std_path()).to_owned();
                    allow_if_vanished(&place, error.into())?;
                    continue;
                }
            };
            let below = entry.path().strip_prefix(source).unwrap_or(entry.path());
            let name: PathBuf = path.as_std_path().components().chain(below.components()).collect();
            let is_folder_made = self
                .copy_entry(entry.path(), &name)
                .or_else(|cause| allow_if_vanished(entry.path(), cause).map(|()| false))?;
            if entry.file_type().is_dir() && !is_folder_made {
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

    /// Says whether the lane now has a folder here that is to be filled.
    fn copy_entry(&self, source: &Path, name: &Path) -> io::Result<bool> {
        let found = source.symlink_metadata()?;
        if source == self.lane || is_left_out(name, &found) {
            return Ok(false);
        }
        let destination = self.lane.as_std_path().join(name);
        if let Ok(present) = destination.symlink_metadata() {
            if present.is_dir() {
                return Ok(found.is_dir());
            }
            if found.modified()? <= present.modified()? {
                return Ok(false);
            }
            if found.is_dir() {
                fs::remove_file(&destination)?;
            }
        }
        if found.is_dir() {
            fs::create_dir(&destination)?;
            // We must be able to fill the folder, and later to remove it.
            let mode = found.permissions().mode() | 0o700;
            fs::set_permissions(&destination, Permissions::from_mode(mode))?;
        } else if found.is_file() || found.is_symlink() {
            // Half a file under its real name would pass for the lane's own after a kill.
            let partial =
                destination.with_file_name([TEMPORARY_NAME.0, "copy", TEMPORARY_NAME.1].concat());
            let _ = fs::remove_file(&partial);
            if found.is_symlink() {
                symlink(self.link_target(source, &destination)?, &partial)?;
            } else {
                self.copy_file(source, &found, name, &partial)?;
            }
            fs::rename(partial, destination)?;
        }
        Ok(found.is_dir())
    }

    fn copy_file(
        &self,
        source: &Path,
        found: &Metadata,
        name: &Path,
        copy: &Path,
    ) -> io::Result<()> {
        match self.rewritten(source, found, name)? {
            Some(text) => {
                fs::write(copy, text)?;
                fs::set_permissions(copy, found.permissions())?;
            }
            // This clones on APFS, Btrfs and XFS.
            None => drop(fs::copy(source, copy)?),
        }
        File::open(copy)?.set_modified(found.modified()?)
    }

    /// The lane's version of a file in which installers write absolute paths.
    fn rewritten(
        &self,
        source: &Path,
        found: &Metadata,
        name: &Path,
    ) -> io::Result<Option<String>> {
        let Some(name) = Utf8Path::from_path(name) else { return Ok(None) };
        let is_script = matches!(name.parent().and_then(Utf8Path::file_name), Some("bin" | ".bin"));
        if !(is_script || is_install_record(name))
            || found.len() > REWRITE_LIMIT
            || role_of(self.checkout, name) != Role::Packages
        {
            return Ok(None);
        }
        Ok(match String::from_utf8(fs::read(source)?) {
            Ok(text) if text.contains('\0') || self.relocation.text(&text) == text => None,
            Ok(text) if is_script => Some(self.relocation.script(&text)),
            Ok(text) => Some(self.relocation.text(&text)),
            Err(_) => None,
        })
    }

    fn link_target(&self, source: &Path, destination: &Path) -> io::Result<PathBuf> {
        let written = source.read_link()?;
        let target = resolve_beside(source, &written);
        let moved = self
            .relocation
            .path(&target)
            .or_else(|| self.relocation.path(&source.canonicalize().ok()?));
        let wanted = moved.unwrap_or(target);
        Ok(if resolve_beside(destination, &written) == wanted { written } else { wanted })
    }
}

fn is_install_record(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    matches!(name, "pyvenv.cfg" | "direct_url.json" | ".modules.yaml")
        || matches!(path.extension(), Some("pth" | "egg-link"))
        || name.starts_with(".pnpm-workspace-state")
        || path.ends_with(".bundle/config")
        || path.extension() == Some("py") && is_editable_finder(name)
}

fn is_left_out(path: &Path, found: &Metadata) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Python trusts compiled code while its source has the same time and size, as a rewritten
    // file may.
    let is_stale = name.ends_with(".pyc")
        && (is_editable_finder(&name) || path.with_file_name("").ends_with("bin/__pycache__"));
    // A `.git` that is not a folder leads to a repository of the user's.
    let is_pointer = name == ".git" && !found.is_dir();
    is_stale || is_pointer || WORKTREES.iter().any(|folder| path.ends_with(folder))
}

/// Where a link at `link` to `target` leads, whether or not anything is there.
fn resolve_beside(link: &Path, target: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for component in link.with_file_name("").join(target).components() {
        if component == Component::ParentDir {
            path = path.canonicalize().unwrap_or(path);
            path.pop();
        } else {
            path.push(component);
        }
    }
    path
}

/// The user's tools go on working in the checkout while we copy.
fn allow_if_vanished(source: &Path, cause: io::Error) -> Result<(), FsError> {
    let error = FsError::on("copy", Utf8Path::new(&*source.to_string_lossy()))(cause);
    if error.is_not_found() && source.symlink_metadata().is_err() { Ok(()) } else { Err(error) }
}
