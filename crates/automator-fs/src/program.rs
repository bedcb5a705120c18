//! Finds a program on a `PATH` that the caller gives.

use std::env::{join_paths, split_paths};
use std::ffi::OsStr;
use std::path::PathBuf;

use camino::Utf8Path;

/// The executable file that `program` names, by the folders of `path`.
///
/// Relative entries of `path`, and a `program` with a slash, start at `folder`. Without a folder,
/// relative entries are passed over, so that the result is the same wherever it is run.
pub fn find_program(
    program: &str,
    path: impl AsRef<OsStr>,
    folder: Option<&Utf8Path>,
) -> Option<PathBuf> {
    // `which` would expand `~` by this process's `HOME`, which need not be the caller's.
    let entries: Vec<PathBuf> = split_paths(&path)
        .filter(|entry| entry.is_absolute() || (folder.is_some() && !entry.starts_with("~")))
        .collect();
    // Joined, no entry would read as one empty entry, which means the working folder.
    let path = if entries.is_empty() { None } else { join_paths(entries).ok() };
    which::which_in(program, path, folder.unwrap_or(Utf8Path::new("/"))).ok()
}

#[cfg(test)]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    use camino::Utf8Path;

    use super::find_program;

    #[test]
    fn relative_entries_count_only_with_a_folder() {
        let temporary = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(temporary.path()).unwrap();
        for (folder, mode) in [("plain", 0o644), ("bin", 0o755)] {
            let file = root.join(folder).join("tool");
            fs::create_dir(root.join(folder)).unwrap();
            fs::write(&file, "").unwrap();
            fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        }
        let bin = root.join("bin");
        let tool = Some(bin.join("tool").into_std_path_buf());

        assert_eq!(find_program("tool", format!("{root}/plain:{bin}"), None), tool);
        assert_eq!(find_program("tool", "plain:bin", Some(root)), tool);
        assert_eq!(find_program("tool", "plain:", Some(&bin)), tool);
        assert_eq!(find_program("./bin/tool", "~", Some(root)), tool);
        assert_eq!(find_program("tool", bin.strip_prefix("/").unwrap(), None), None);
        assert_eq!(find_program("tool", "~", Some(&bin)), None);
    }
}
