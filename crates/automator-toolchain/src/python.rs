//! Finds a project's Python environment, and the source folders that it imports from.

use std::sync::LazyLock;

use automator_fs::is_inside;
use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

use crate::look::{self, has_any};

/// A module and its place, as the finders of setuptools and of `editables` write them.
static MAPPING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"'([A-Za-z0-9_.]+)'[:,] '(/[^']+)'").expect("the pattern is valid")
});

/// Whether a file of this name is the import hook of an editable install.
pub(crate) fn is_editable_finder(name: &str) -> bool {
    name.starts_with('_') && name.contains("_editable")
}

/// The folders that editable installs under `prefix` make importable.
pub(crate) fn editable_roots(prefix: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut roots = Vec::new();
    for file in site_folders(prefix).iter().flat_map(|folder| look::entries(folder)) {
        match file.extension() {
            Some("pth" | "egg-link") => {
                let text = look::text(&file);
                let folders = text.lines().filter(|line| line.starts_with('/'));
                roots.extend(folders.map(|line| Utf8PathBuf::from(line.trim_end())));
            }
            Some("py") if file.file_name().is_some_and(is_editable_finder) => {
                for found in MAPPING.captures_iter(&look::text(&file)) {
                    let place = Utf8Path::new(found[2].trim_end_matches("/__init__.py"));
                    let depth = found[1].split('.').count();
                    roots.extend(place.ancestors().nth(depth).map(Utf8Path::to_owned));
                }
            }
            _ => {}
        }
    }
    roots
}

pub(crate) fn site_folders(prefix: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut versions = look::entries(&prefix.join("lib"));
    versions.retain(|folder| {
        folder
            .file_name()
            .is_some_and(|name| name.starts_with("python") || name.starts_with("pypy"))
    });
    versions
        .iter()
        .flat_map(|folder| [folder.join("site-packages"), folder.join("dist-packages")])
        .collect()
}

pub(crate) fn nearest_venv<'a>(
    root: &Utf8Path,
    from: &'a Utf8Path,
) -> Option<(&'a Utf8Path, String)> {
    from.ancestors().find_map(|folder| Some((folder, venv_in(root, folder)?)))
}

pub(crate) fn venv_in(root: &Utf8Path, folder: &Utf8Path) -> Option<String> {
    let entries = look::entries(&root.join(folder));
    let mut names = [".venv"].into_iter().chain(entries.iter().filter_map(|path| path.file_name()));
    let is_venv =
        |path: &Utf8Path| has_any(&root.join(path), &["pyvenv.cfg"]) && is_inside(root, path);
    names.find(|name| is_venv(&folder.join(name))).map(str::to_owned)
}
