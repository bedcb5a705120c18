//! Ties a store to one project, wherever that project moves.
//!
//! | File | Meaning |
//! |---|---|
//! | `story-automator-stores/ID.json`, in the git folder | A mark, which names a store |
//! | `identity.json`, in the store | The claim: the mark's id, and where the project was last seen |
//! | `identity.link`, in the store | A hard link to the mark, if both are on one file system |
//!
//! A copy of a project has its marks too, so a mark proves nothing without the claim. Marks are
//! only ever added, because several projects and state directories may share one git folder.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::SystemTime;

use automator_fs::{FsError, Lock};
use camino::{Utf8Path, Utf8PathBuf};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::checkout::Checkout;

const VERSION: u32 = 1;
const MARKS: &str = "story-automator-stores";
const CLAIM: &str = "identity.json";
const LINK: &str = "identity.link";

#[derive(Serialize, Deserialize)]
struct Mark {
    version: u32,
    /// The name of the store's folder.
    store: String,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    version: u32,
    id: String,
    root: Utf8PathBuf,
    below_top: Utf8PathBuf,
    device: u64,
    folder: FolderId,
}

/// What a folder keeps when it is renamed, and its copy does not get. The device is no part of
/// it, because a restart can renumber devices.
#[derive(PartialEq, Serialize, Deserialize)]
struct FolderId {
    inode: u64,
    /// Tells apart folders that had the same inode in turn. Some file systems do not record it.
    created: Option<Timestamp>,
}

impl FolderId {
    fn of(folder: &Metadata) -> Self {
        let created = folder.created().ok().and_then(|time| time.try_into().ok());
        Self { inode: folder.ino(), created }
    }
}

/// How a project stands to the folder that claimed a store. Either owns it, the original first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    /// The folder that claimed it is gone, and this one took its place: it was moved to another
    /// file system, or restored from a backup.
    Successor,
    /// It is the very folder that claimed it, under any name.
    Original,
}

impl Claim {
    fn relation(&self, store: &Utf8Path, project: &Checkout) -> Option<Relation> {
        let mark = fs::metadata(mark_path(project, &self.id)).ok()?;
        let here = fs::metadata(&project.root).ok()?;
        let rival = self.marked_folder_at_root().filter(|there| !is_same_file(there, &here));
        if FolderId::of(&here) == self.folder {
            // A file system's snapshot of a folder has the id of that folder.
            let is_snapshot = rival.is_some_and(|there| FolderId::of(&there) == self.folder);
            return (!is_snapshot).then_some(Relation::Original);
        }
        if rival.is_some() || project.below_top != self.below_top {
            return None;
        }
        let original_is_gone = match fs::metadata(store.join(LINK)) {
            // The original's mark counts as a second link, wherever it has been renamed to.
            Ok(link) if !is_same_file(&link, &mark) => link.nlink() == 1,
            // A move within a file system would have kept the folder's id.
            _ => project.root == self.root || here.dev() != self.device,
        };
        original_is_gone.then_some(Relation::Successor)
    }

    /// The folder at the path where the project was last seen, if it has this claim's mark.
    fn marked_folder_at_root(&self) -> Option<Metadata> {
        let has_mark = mark_path(&Checkout::around(&self.root)?, &self.id).exists();
        fs::metadata(&self.root).ok().filter(|_| has_mark)
    }
}

/// Whether any project has claimed this store.
pub(crate) fn is_claimed(store: &Utf8Path) -> bool {
    read::<Claim>(&store.join(CLAIM)).is_some()
}

/// The store among `stores` that this project has claimed.
pub(crate) fn claimed_store(stores: &Utf8Path, project: &Checkout) -> Option<Utf8PathBuf> {
    let marks = automator_fs::list(&project.git_folder.join(MARKS)).ok()?;
    let owned = marks.iter().filter_map(|path| {
        let store = stores.join(read::<Mark>(path)?.store);
        let claim: Claim = read(&store.join(CLAIM))?;
        Some((claim.relation(&store, project)?, claim.id, store))
    });
    // A copy that has a store of its own keeps it when the original is deleted: its id is later.
    owned.max().map(|(_, _, store)| store)
}

/// Gives `store` to the project, or records the new place of the project that has it.
pub(crate) fn claim(store: &Utf8Path, project: &Checkout) -> Result<(), FsError> {
    automator_fs::create_private_dir(store)?;
    let _lock = Lock::acquire_folder(store)?;
    let refusal = |cause: &str| FsError::on("claim", store)(io::Error::other(cause));
    let id = match read::<Claim>(&store.join(CLAIM)) {
        // The mark comes first: a claim without its mark would shut the project out of its store.
        None => add_mark(store, project)?,
        Some(claim) if claim.version > VERSION => {
            return Err(refusal("a later release of story-automator has claimed it"));
        }
        Some(claim) if claim.relation(store, project).is_some() => claim.id,
        Some(claim) => {
            return Err(refusal(&format!("it belongs to the project last at `{}`", claim.root)));
        }
    };
    let here = fs::metadata(&project.root).map_err(FsError::on("read", &project.root))?;
    let claim = Claim {
        version: VERSION,
        id,
        root: project.root.clone(),
        below_top: project.below_top.clone(),
        device: here.dev(),
        folder: FolderId::of(&here),
    };
    write_if_changed(&store.join(CLAIM), &claim)?;
    automator_fs::remove_if_present(&store.join(LINK))?;
    // This fails across file systems, where `relation` does without it.
    let _ = fs::hard_link(mark_path(project, &claim.id), store.join(LINK));
    Ok(())
}

/// Returns the mark's id. Ids sort by age.
fn add_mark(store: &Utf8Path, project: &Checkout) -> Result<String, FsError> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let id = format!("{:020}-{}", now.as_nanos(), std::process::id());
    let mark = Mark { version: VERSION, store: store.file_name().unwrap_or_default().to_owned() };
    write_if_changed(&mark_path(project, &id), &mark)?;
    Ok(id)
}

fn mark_path(project: &Checkout, id: &str) -> Utf8PathBuf {
    project.git_folder.join(MARKS).join(format!("{id}.json"))
}

fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

/// A damaged record counts as missing, which leaves the store to be found by its path.
fn read<T: DeserializeOwned>(path: &Utf8Path) -> Option<T> {
    serde_json::from_slice(&automator_fs::read(path).ok()?).ok()
}

/// A project that has not moved is claimed again without a sync, and on a full disk.
fn write_if_changed(path: &Utf8Path, record: &impl Serialize) -> Result<(), FsError> {
    let bytes =
        serde_json::to_vec(record).map_err(|cause| FsError::on("write", path)(cause.into()))?;
    if automator_fs::read(path).is_ok_and(|stored| stored == bytes) {
        return Ok(());
    }
    automator_fs::write_atomic(path, &bytes)
}
