//! Tells what somebody wrote by hand into a folder of packages or output from what a tool put there.

use std::collections::VecDeque;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

use crate::look::{self, entries, has_any, pattern};
use crate::python::site_folders;
use crate::role::{OUTPUT_EXTENSIONS, PLAIN_OUTPUT};
use crate::test_code::is_code;
use crate::{Role, role_of};

/// So many entries of one folder are looked at, the outer ones first, however large it is.
const MOST_ENTRIES: usize = 20_000;
/// Nobody writes a larger file by hand.
const LARGEST_FILE: u64 = 256 << 10;
const LONGEST_LINE: usize = 1000;

const NODE_MANIFESTS: &[&str] =
    &["package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
static PYTHON_MANIFEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(pyproject\.toml|setup\.(py|cfg)|Pipfile.*|tox\.ini|.*\.lock|.*requirements.*)$")
});
/// Where the tools that fill a `vendor` folder record that.
const VENDOR_RECORDS: &[&str] = &["modules.txt", "autoload.php", "bundle", "composer"];
/// The tools of these files write to the usual folders without being told.
const BUILDERS: &[&str] = &[
    "CMakeLists.txt",
    "build.gradle",
    "build.gradle.kts",
    "meson.build",
    "pubspec.yaml",
    "settings.gradle",
    "settings.gradle.kts",
];
static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)sourceMappingURL=|@generated|DO NOT EDIT|[Aa]uto-?generated|__webpack_require__")
});

/// What was done by hand at a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ByHand {
    /// Code in a folder that none of the project's tools fills.
    Source,
    /// A package that nothing declares, or a file that does not look like a tool's.
    Added,
    /// A file of an installed package was changed.
    Edited,
}

/// The files and folders in `place`, an ignored folder of packages or output under `root`, that were
/// written by hand from `since` on. Folders that only tools know, such as `target`, have none.
pub fn written_by_hand(
    root: &Utf8Path,
    place: &Utf8Path,
    since: SystemTime,
) -> Vec<(Utf8PathBuf, ByHand)> {
    let mut outermost_first: Vec<_> = place.ancestors().collect();
    outermost_first.reverse();
    let is_tools =
        |part: &&Utf8Path| matches!(role_of(root, part), Role::Packages | Role::BuildOutput);
    let Some(top) = outermost_first.into_iter().find(is_tools) else { return Vec::new() };
    let (folder, place) = (root.join(top), root.join(place));
    let found = match top.file_name().unwrap_or_default() {
        _ if !folder.is_symlink() && has_any(&folder, &["pyvenv.cfg"]) => in_venv(&folder, since),
        _ if folder.is_symlink() || has_any(&folder, &["CACHEDIR.TAG", "CMakeCache.txt"]) => {
            Vec::new()
        }
        "node_modules" => in_packages(&folder, &written_since(&place, since), since),
        "vendor" => in_vendor(&folder, written_since(&place, since), since),
        "coverage" | "log" | "logs" => Vec::new(),
        name if PLAIN_OUTPUT.contains(&name) => in_output(&folder, written_since(&place, since)),
        _ => Vec::new(),
    };
    let relative =
        |(path, how): (Utf8PathBuf, _)| Some((path.strip_prefix(root).ok()?.into(), how));
    found.into_iter().filter_map(relative).collect()
}

/// By the inode's time, which unlike the file's own no copy or unpacking can set back.
pub fn was_written_since(path: &Utf8Path, since: SystemTime) -> bool {
    let since = since.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let written = path.symlink_metadata().ok().and_then(|file| {
        Some(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
    });
    written.is_some_and(|written| written >= since)
}

/// Tools keep their caches under names that start with a dot.
fn written_since(place: &Utf8Path, since: SystemTime) -> Vec<Utf8PathBuf> {
    if place.is_file() {
        return Vec::from_iter(was_written_since(place, since).then(|| place.to_owned()));
    }
    let (mut files, mut folders, mut seen) = (Vec::new(), VecDeque::from([place.to_owned()]), 0);
    while let Some(folder) = folders.pop_front().filter(|_| seen < MOST_ENTRIES) {
        for entry in folder.read_dir_utf8().into_iter().flatten().flatten().take(MOST_ENTRIES) {
            seen += 1;
            match entry.file_type() {
                _ if entry.file_name().starts_with('.') || entry.file_name() == "__pycache__" => {}
                Ok(kind) if kind.is_dir() => folders.push_back(entry.into_path()),
                Ok(kind) if kind.is_file() && was_written_since(entry.path(), since) => {
                    files.push(entry.into_path());
                }
                _ => {}
            }
        }
    }
    files.sort();
    files
}

/// An install writes a package's `package.json` with the rest of it, and an edit does not.
fn in_packages(
    folder: &Utf8Path,
    written: &[Utf8PathBuf],
    since: SystemTime,
) -> Vec<(Utf8PathBuf, ByHand)> {
    let (mut found, mut new) = (Vec::new(), Vec::new());
    for file in written {
        let is_package = |place: &&Utf8Path| {
            let parent = place.parent().and_then(Utf8Path::file_name).unwrap_or_default();
            parent == "node_modules" || parent.starts_with('@')
        };
        let Some(package) = file.ancestors().find(is_package) else { continue };
        let manifest = package.join("package.json");
        if package == file {
            found.extend(is_code(file).then(|| (file.clone(), ByHand::Added)));
        } else if manifest.exists() && !was_written_since(&manifest, since) {
            found.push((file.clone(), ByHand::Edited));
        } else if !new.contains(&package) {
            new.push(package);
        }
    }
    if new.is_empty() {
        return found;
    }
    // A workspace keeps its lock file at the top, and a package declares those that it needs.
    let project = folder.ancestors().skip(1).take(4);
    let manifests = project.flat_map(|it| NODE_MANIFESTS.iter().map(|name| it.join(name)));
    let mut declared: Vec<_> = manifests.map(|file| look::text(&file)).collect();
    for manifest in new.iter().map(|package| look::package_json(package)) {
        let keys = ["dependencies", "optionalDependencies", "peerDependencies"];
        declared.extend(keys.map(|key| manifest[key].to_string()));
    }
    for package in new {
        let name = package.as_str().rsplit("node_modules/").next().unwrap_or_default();
        let forms = [format!("\"{name}\":"), format!("/{name}\""), format!("{name}@")];
        if !declared.iter().any(|text| forms.iter().any(|form| text.contains(form))) {
            found.push((package.to_owned(), ByHand::Added));
        }
    }
    found
}

/// An installer leaves a `.dist-info` folder for each package, which says what that one needs.
fn in_venv(folder: &Utf8Path, since: SystemTime) -> Vec<(Utf8PathBuf, ByHand)> {
    let mut new: Vec<_> = site_folders(folder).iter().flat_map(|site| entries(site)).collect();
    new.retain(|it| it.extension() == Some("dist-info") && was_written_since(it, since));
    if new.is_empty() {
        return Vec::new();
    }
    let mut declared = String::from("pip setuptools wheel\n");
    let project = folder.parent().map(entries).unwrap_or_default();
    for place in project.iter().filter(|it| PYTHON_MANIFEST.is_match(it.file_name().unwrap_or("")))
    {
        let files = if place.is_dir() { entries(place) } else { vec![place.clone()] };
        declared.extend(files.iter().map(|file| look::text(file) + "\n"));
    }
    for metadata in new.iter().map(|package| look::text(&package.join("METADATA"))) {
        let needs = metadata.lines().filter(|line| line.starts_with("Requires-Dist:"));
        declared.extend(needs.filter(|it| !it.contains("extra ==")).map(|it| format!("{it}\n")));
    }
    let plain = |text: &str| text.to_lowercase().replace(['-', '.'], "_");
    let declared = plain(&declared);
    let words: Vec<_> = declared.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    new.retain(|package| {
        let name = package.file_name().and_then(|it| it.split('-').next()).unwrap_or_default();
        has_any(package, &["REQUESTED"]) && !words.contains(&plain(name).as_str())
    });
    new.into_iter().map(|package| (package, ByHand::Added)).collect()
}

fn in_vendor(
    folder: &Utf8Path,
    mut written: Vec<Utf8PathBuf>,
    since: SystemTime,
) -> Vec<(Utf8PathBuf, ByHand)> {
    if VENDOR_RECORDS.iter().any(|name| was_written_since(&folder.join(name), since)) {
        return Vec::new();
    }
    written.retain(|file| !file.starts_with(folder.join("bundle")));
    let is_managed = has_any(folder, VENDOR_RECORDS);
    let how = |file: &Utf8Path| match (is_managed, is_code(file)) {
        (true, _) => ByHand::Edited,
        (false, true) => ByHand::Source,
        (false, false) => ByHand::Added,
    };
    written.into_iter().map(|file| (file.clone(), how(&file))).collect()
}

fn in_output(folder: &Utf8Path, written: Vec<Utf8PathBuf>) -> Vec<(Utf8PathBuf, ByHand)> {
    let Some(project) = folder.parent().filter(|_| !written.is_empty()) else { return Vec::new() };
    let is_built = is_built(project, folder.file_name().unwrap_or_default());
    let mut found = Vec::new();
    for file in written.into_iter().filter(|file| is_code(file) || !is_built) {
        let below = file.strip_prefix(folder).unwrap_or(&file);
        if !(looks_generated(&file) || is_built && has_source(project, below)) {
            let how = if is_code(&file) && !is_built { ByHand::Source } else { ByHand::Added };
            found.push((file, how));
        }
    }
    found
}

/// Whether the project has a build that may write to its folder of this name.
fn is_built(project: &Utf8Path, name: &str) -> bool {
    let manifest = look::package_json(project);
    let mut scripts = manifest["scripts"].as_object().into_iter().flatten();
    let mentions = |file: &&str| look::text(&project.join(file)).contains(name);
    has_any(project, BUILDERS)
        || scripts.any(|(script, _)| script.contains("build") || script.contains("compile"))
        || ["Makefile", "justfile", "tsconfig.json", "pyproject.toml"].iter().any(mentions)
}

fn looks_generated(file: &Utf8Path) -> bool {
    if file.extension().is_some_and(|it| it == "map" || OUTPUT_EXTENSIONS.contains(&it))
        || file.as_str().ends_with(".d.ts")
        || Utf8PathBuf::from(format!("{file}.map")).exists()
        || !file.metadata().is_ok_and(|it| (1..=LARGEST_FILE).contains(&it.len()))
    {
        return true;
    }
    let text = look::text(file);
    text.contains('\0')
        || GENERATED.is_match(&text)
        || text.lines().any(|line| line.len() > LONGEST_LINE)
}

/// Whether the project has a file of the same stem at this path, or at an end of it such as `a/b` of
/// `esm/a/b`.
fn has_source(project: &Utf8Path, path: &Utf8Path) -> bool {
    let folders: Vec<_> = path.parent().into_iter().flatten().collect();
    let is_source = |file: &Utf8PathBuf| file.file_stem() == path.file_stem() && file.is_file();
    (0..=folders.len()).any(|skipped| {
        let end = Utf8PathBuf::from_iter(&folders[skipped..]);
        let places = ["", "src", "lib"].map(|start| project.join(start).join(&end));
        places.iter().any(|place| entries(place).iter().any(is_source))
    })
}
