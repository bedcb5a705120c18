//! One listed folder of a project, and which folders are not the project's own code.

use std::collections::VecDeque;
use std::os::unix::fs::PermissionsExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Role, look, role_of};

/// A subfolder with more holds data, not a project.
const MAX_ENTRIES: usize = 2000;
/// How far down a walk over a project goes: enough for `src/services/api`.
const MAX_DEPTH: usize = 3;
/// How many folders one walk over a project may list.
const MAX_WALKED: usize = 200;
/// How many folders one search for a file may list.
const MAX_SEARCHED: usize = 40;

/// Folders of samples, of other people's code, and of suites that need a server.
const NOT_OWN: &[&str] = &[
    "3rdparty",
    "archive",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "bmad",
    "cypress",
    "demo",
    "demos",
    "deps",
    "doc",
    "docs",
    "example",
    "examples",
    "extern",
    "external",
    "fixture",
    "fixtures",
    "fuzz",
    "patches",
    "playground",
    "playwright",
    "sample",
    "samples",
    "site-packages",
    "template",
    "templates",
    "test-data",
    "test_data",
    "testdata",
    "third-party",
    "third_party",
    "thirdparty",
    "vendored",
    "venv",
];

pub(crate) struct Folder<'a> {
    pub root: &'a Utf8Path,
    /// From the root; empty for the root itself.
    pub path: Utf8PathBuf,
    pub files: Vec<String>,
    /// Links are not among them.
    subfolders: Vec<String>,
}

impl<'a> Folder<'a> {
    /// `None` for packages, build output, another repository, and what cannot be listed.
    pub fn open(root: &'a Utf8Path, path: Utf8PathBuf) -> Option<Self> {
        let place = root.join(&path);
        let is_foreign = || {
            matches!(role_of(root, &path), Role::Packages | Role::BuildOutput)
                || place.join(".git").exists()
        };
        if path != "" && is_foreign() {
            return None;
        }
        let (mut files, mut subfolders) = (Vec::new(), Vec::new());
        let limit = if path == "" { usize::MAX } else { MAX_ENTRIES };
        for entry in place.read_dir_utf8().ok()?.take(limit).flatten() {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let names = if is_folder { &mut subfolders } else { &mut files };
            names.push(entry.file_name().to_owned());
        }
        files.sort_unstable();
        subfolders.sort_unstable();
        Some(Self { root, path, files, subfolders })
    }

    /// Visits the project's own folders, outer ones first. `visit` says whether to go below a folder.
    pub fn walk(root: &'a Utf8Path, mut visit: impl FnMut(&Folder) -> bool) {
        let mut pending = VecDeque::from([Utf8PathBuf::new()]);
        for _ in 0..MAX_WALKED {
            let Some(path) = pending.pop_front() else { break };
            let Some(folder) = Folder::open(root, path) else { continue };
            if visit(&folder) && folder.path.iter().count() < MAX_DEPTH {
                pending.extend(folder.own_subfolders());
            }
        }
    }

    pub fn place(&self) -> Utf8PathBuf {
        self.root.join(&self.path)
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.iter().any(|name| name == file)
    }

    pub fn first_of<'n>(&self, files: &[&'n str]) -> Option<&'n str> {
        files.iter().copied().find(|file| self.has(file))
    }

    pub fn text(&self, file: &str) -> String {
        look::text(&self.place().join(file))
    }

    /// How to start a script in this folder. One that was committed on Windows is not executable.
    pub fn script_call(&self, file: &str) -> Option<String> {
        let mode = self.place().join(file).metadata().ok()?.permissions().mode();
        Some(if mode & 0o100 == 0 { format!("sh {file}") } else { format!("./{file}") })
    }

    pub fn is_among_tests(&self) -> bool {
        self.path.iter().any(is_named_for_tests)
    }

    pub fn own_subfolders(&self) -> impl Iterator<Item = Utf8PathBuf> {
        // React Native and Flutter generate these, and they need an SDK.
        let is_app = self.first_of(&["package.json", "pubspec.yaml"]).is_some();
        self.visible_subfolders().filter(move |path| {
            let name = path.file_name().unwrap_or_default().to_lowercase();
            let is_generated = is_app && matches!(name.as_str(), "android" | "ios");
            let is_e2e = name.split(['-', '_', '.']).any(|word| word == "e2e");
            !is_generated && !is_e2e && !NOT_OWN.contains(&name.as_str())
        })
    }

    /// The folders, one or two levels down, that hold `file`. Samples are among them.
    pub fn members_with(&self, file: &str) -> Vec<Utf8PathBuf> {
        let has_file = |path: &Utf8PathBuf| self.root.join(path).join(file).is_file();
        let mut members = Vec::new();
        for path in self.visible_subfolders().take(MAX_SEARCHED) {
            if has_file(&path) {
                members.push(path);
            } else if let Some(group) = Folder::open(self.root, path) {
                members.extend(group.visible_subfolders().take(MAX_SEARCHED).filter(has_file));
            }
        }
        members
    }

    fn visible_subfolders(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let names = self.subfolders.iter().filter(|name| !name.starts_with(['.', '_']));
        names.map(|name| self.path.join(name))
    }

    /// A file in or below this folder, from this folder. `enters` chooses the folders below.
    pub fn search(
        &self,
        is_wanted: impl Fn(&Folder, &str) -> bool,
        enters: impl Fn(&Folder) -> bool,
    ) -> Option<Utf8PathBuf> {
        let mut pending = VecDeque::from([self.path.clone()]);
        for _ in 0..MAX_SEARCHED {
            let folder = Folder::open(self.root, pending.pop_front()?);
            let Some(folder) = folder.filter(|it| it.path == self.path || enters(it)) else {
                continue;
            };
            if let Some(name) = folder.files.iter().find(|name| is_wanted(&folder, name)) {
                return Some(folder.path.strip_prefix(&self.path).ok()?.join(name));
            }
            for path in folder.own_subfolders() {
                if path.iter().any(is_named_for_tests) {
                    pending.push_front(path);
                } else {
                    pending.push_back(path);
                }
            }
        }
        None
    }
}

fn is_named_for_tests(name: &str) -> bool {
    name.eq_ignore_ascii_case("test") || name.eq_ignore_ascii_case("tests")
}
