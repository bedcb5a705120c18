//! The command that runs a Python project's tests.

use camino::Utf8Path;
use shell_words::quote;

use super::finding::{Finding, Language};
use crate::folder::Folder;
use crate::look::has_any;
use crate::python::nearest_venv;

const MANIFESTS: &[&str] = &[
    "pytest.ini",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "setup.py",
    "manage.py",
    "Pipfile",
    "requirements-dev.txt",
    "requirements-test.txt",
    "requirements.txt",
];

const MANAGERS: [(&str, &str); 4] =
    [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("pdm.lock", "pdm"), ("Pipfile", "pipenv")];

/// What pytest would collect although it is not the project's, or needs a server.
const NOT_COLLECTED: &[&str] = &["_bmad", "bmad", "e2e", "examples", "third_party", "vendor"];

pub(super) fn find(folder: &Folder) -> Option<Finding> {
    let manifest = folder.first_of(MANIFESTS);
    if manifest.is_none() && folder.path != "" {
        return None;
    }
    let manifests = MANIFESTS.iter().filter(|file| folder.has(file));
    let settings = manifests.map(|file| folder.text(file)).collect::<Vec<_>>().join("\n");
    let enters = |below: &Folder| {
        below.is_among_tests() || manifest.is_some() && below.first_of(MANIFESTS).is_none()
    };
    // The runners fail where there is no test.
    let test = folder.search(holds_tests, enters)?;
    let source = manifest.unwrap_or(test.as_str());
    let (python, sample) = (interpreter(folder), folder.text(test.as_str()));
    let uses_pytest = settings.contains("pytest")
        || folder.first_of(&["pytest.ini", "conftest.py"]).is_some()
        || sample.contains("pytest")
        || !sample.contains("TestCase");
    if uses_pytest {
        return Some(pytest(folder, source, &python, &settings));
    }
    if folder.has("manage.py") {
        return Some(Finding::new(folder, "manage.py", &format!("{python} manage.py test")));
    }
    let command = format!("{python} -m unittest{}", discovery(folder, &test));
    Some(Finding::new(folder, source, &command))
}

fn holds_tests(folder: &Folder, name: &str) -> bool {
    let is_django = name == "tests.py" && folder.has("__init__.py");
    let is_named = name.starts_with("test_") && name.ends_with(".py") || name.ends_with("_test.py");
    (is_named || is_django) && folder.text(name).contains("def test")
}

fn pytest(folder: &Folder, source: &str, python: &str, settings: &str) -> Finding {
    let test_paths = test_paths(settings);
    let strays = if test_paths.is_empty() { NOT_COLLECTED } else { &[] };
    let mut command = format!("{python} -m pytest");
    for stray in strays.iter().chain(&["tests/e2e"]) {
        if folder.place().join(stray).is_dir() {
            command.push_str(&format!(" --ignore={stray}"));
        }
    }
    let finding = Finding::new(folder, source, &command);
    if test_paths.is_empty() {
        return finding.covering(Language::Python);
    }
    test_paths.iter().fold(finding, |finding, path| finding.covering_in(Language::Python, path))
}

/// The top folders of pytest's `testpaths`, in TOML or in INI.
fn test_paths(settings: &str) -> Vec<&str> {
    let mut lines = settings.lines().skip_while(|line| !line.starts_with("testpaths"));
    let first = lines.next().and_then(|line| Some(line.split_once('=')?.1));
    let lines = first.into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    let words = lines.flat_map(|line| line.split([' ', '\t', ',', '"', '\'', '[', ']']));
    words.filter_map(|word| word.split('/').find(|part| !["", "."].contains(part))).collect()
}

/// unittest looks only in packages, unless it is told where to start.
fn discovery(folder: &Folder, test: &Utf8Path) -> String {
    let is_package = |path: &Utf8Path| has_any(&folder.place().join(path), &["__init__.py"]);
    let start = test.ancestors().skip(1).find(|path| *path != "" && !is_package(path));
    let mut flags = start.map_or_else(String::new, |it| format!(" -s {}", quote(it.as_str())));
    if !test.file_name().is_some_and(|name| name.starts_with("test")) {
        flags.push_str(" -p '*_test.py'");
    }
    if flags.is_empty() { flags } else { format!(" discover{flags}") }
}

fn interpreter(folder: &Folder) -> String {
    let manager = folder.path.ancestors().find_map(|above| {
        MANAGERS.iter().find(|(file, _)| has_any(&folder.root.join(above), &[file]))
    });
    if let Some((_, manager)) = manager {
        return format!("{manager} run python");
    }
    let Some((above, venv)) = nearest_venv(folder.root, &folder.path) else {
        return "python3".to_owned();
    };
    let up = "../".repeat(folder.path.iter().count() - above.iter().count());
    format!("{up}{}/bin/python", quote(&venv))
}
