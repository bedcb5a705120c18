//! Real files in a scratch folder.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use automator_fs::{Lock, MAX_TEXT_BYTES, is_inside, read, read_if_present, write_atomic};
use camino::Utf8PathBuf;

fn scratch() -> (tempfile::TempDir, Utf8PathBuf) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = Utf8PathBuf::try_from(folder.path().to_owned()).expect("a UTF-8 path");
    (folder, path)
}

#[test]
fn a_write_keeps_the_link_and_the_mode() {
    let (_guard, root) = scratch();
    fs::write(root.join("real"), "old").unwrap();
    fs::set_permissions(root.join("real"), fs::Permissions::from_mode(0o775)).unwrap();
    symlink("real", root.join("link")).unwrap();
    write_atomic(&root.join("link"), b"new").unwrap();
    assert!(root.join("link").is_symlink());
    assert_eq!(read(&root.join("real")).unwrap(), b"new");
    assert_eq!(root.join("real").metadata().unwrap().permissions().mode() & 0o777, 0o775);
}

#[test]
fn only_regular_files_within_the_limit_are_read() {
    let (_guard, root) = scratch();
    fs::File::create(root.join("big")).unwrap().set_len(MAX_TEXT_BYTES + 1).unwrap();
    assert!(read(&root.join("big")).unwrap_err().to_string().contains("32 MiB"));
    assert!(read(&root).unwrap_err().to_string().contains("not a regular file"));
    assert!(read_if_present(&root.join("big/below")).unwrap().is_none());
}

#[test]
fn a_lock_has_one_holder() {
    let (_guard, root) = scratch();
    let path = root.join("lock");
    assert!(!Lock::is_held(&path) && !path.exists());
    let held = Lock::acquire(&path).unwrap();
    assert!(Lock::is_held(&path));
    assert!(Lock::try_acquire(&path, Duration::ZERO).unwrap().is_none());
    drop(held);
    assert!(Lock::try_acquire(&path, Duration::from_secs(5)).unwrap().is_some());
}

#[test]
fn links_and_dots_do_not_lead_out_of_a_folder() {
    let (_guard, root) = scratch();
    let project = root.join("project");
    fs::create_dir(&project).unwrap();
    symlink(&root, project.join("out")).unwrap();
    assert!(is_inside(&project, "new/file".into()));
    for path in ["out/file", "../file", "new/../../file", root.as_str()] {
        assert!(!is_inside(&project, path.into()), "{path}");
    }
}
