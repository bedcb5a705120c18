//! Tells a test file by its path.

use camino::Utf8Path;

use crate::AGENT_SETTINGS;

pub(super) const SHELL: &[&str] = &["bash", "bats", "sh", "zsh"];
pub(super) const SCRIPT: &[&str] = &["cjs", "cts", "js", "jsx", "mjs", "mts", "ts", "tsx"];
/// Their test classes are named like `CartTest`.
const CLASSES: &[&str] = &["cs", "fs", "groovy", "java", "kt", "php", "scala", "swift", "vb"];
const OTHER_CODE: &[&str] =
    &["c", "cc", "cpp", "dart", "ex", "exs", "feature", "go", "lua", "py", "rb", "rs", "zig"];

const TEST_FOLDERS: &[&str] =
    &["__test__", "__tests__", "androidtest", "commontest", "cypress", "e2e", "test", "tests"];
const DATA_FOLDERS: &[&str] = &[
    "__fixtures__",
    "__mocks__",
    "__snapshots__",
    "fixtures",
    "test-data",
    "test_data",
    "testdata",
];
const NOT_OWN: &[&str] =
    &["__pycache__", "_bmad", "_bmad-output", "node_modules", "site-packages", "vendor"];

/// Whether `path`, from the project's root, is a test, or a snapshot, fixture or helper of tests.
pub fn is_test_file(path: &Utf8Path) -> bool {
    let folders = || path.parent().into_iter().flatten();
    if folders().any(|name| NOT_OWN.contains(&name))
        || AGENT_SETTINGS.iter().any(|name| path.starts_with(name))
    {
        return false;
    }
    if is_test_data(path) {
        return true;
    }
    if folders().any(is_test_folder) {
        let is_note = matches!(path.extension(), Some("md" | "rst"));
        return !is_note && !path.file_name().is_some_and(|name| name.starts_with(".git"));
    }
    // A `spec` folder as often holds documents.
    is_code(path) && (has_a_tests_name(path) || folders().any(|it| matches!(it, "spec" | "specs")))
}

/// Whether it is what tests read or compare with.
pub(crate) fn is_test_data(path: &Utf8Path) -> bool {
    matches!(path.extension(), Some("ambr" | "golden" | "snap"))
        || path.parent().into_iter().flatten().any(|name| DATA_FOLDERS.contains(&name))
}

/// Whether its extension is that of a programming language.
pub fn is_code(path: &Utf8Path) -> bool {
    [SHELL, SCRIPT, CLASSES, OTHER_CODE].iter().any(|extensions| is_one_of(path, extensions))
}

pub(super) fn is_one_of(path: &Utf8Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.contains(&extension))
}

fn is_test_folder(name: &str) -> bool {
    let lower = name.to_lowercase();
    TEST_FOLDERS.contains(&lower.as_str())
        || ["-tests", "_tests", ".tests", ".test"].iter().any(|end| lower.ends_with(end))
        || name.ends_with("Tests")
        || name == "integrationTest"
}

pub(super) fn has_a_tests_name(path: &Utf8Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| stem.ends_with(ending));
    match path.extension().unwrap_or_default() {
        "bats" | "feature" => true,
        "go" => ends_with(&["_test"]),
        "rb" => ends_with(&["_spec", "_test"]),
        "py" => {
            stem.starts_with("test_")
                || ends_with(&["_test"])
                || ["conftest", "tests"].contains(&stem)
        }
        // A Rust file of any other name may mix code and tests.
        "rs" => stem == "tests" || ends_with(&["_test", "_tests"]),
        _ if is_one_of(path, CLASSES) => ends_with(&["Test", "Tests", "IT", "Spec"]),
        _ if is_one_of(path, SCRIPT) => {
            stem == "test"
                || ends_with(&[".test", ".spec", "_test", "-spec", ".cy", ".test-d", ".e2e"])
        }
        _ => stem.starts_with("test_") || ends_with(&["_test", "-test", ".test", "_spec"]),
    }
}
