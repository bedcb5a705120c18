//! Knows what test runners, editors and their like leave behind, where no rule of git's says so.

use std::io::Read;

use camino::Utf8Path;

use crate::look::has_any;
use crate::test_code::is_test_data;

/// Only tools write these. Names such as `build` and `dist` are also people's.
const NAMES: &[&str] = &[
    ".DS_Store",
    ".coverage",
    ".eslintcache",
    ".gradle",
    ".hypothesis",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nyc_output",
    ".phpunit.cache",
    ".phpunit.result.cache",
    ".pytest_cache",
    ".rspec_status",
    ".ruff_cache",
    ".tox",
    ".turbo",
    "__pycache__",
    "debug.log",
    "htmlcov",
    "nohup.out",
    "npm-debug.log",
    "playwright-report",
    "surefire-reports",
    "yarn-error.log",
];
const EXTENSIONS: &[&str] = &["gcda", "gcno", "lcov", "profraw", "pyc", "trx", "tsbuildinfo"];
/// A folder of one of these names is output if it holds one of the files.
const FOLDERS: &[(&str, &[&str])] = &[
    (
        "coverage",
        &["lcov.info", "coverage-final.json", "lcov-report", "prettify.js", ".resultset.json"],
    ),
    ("test-results", &[".last-run.json"]),
    ("target", &["maven-status", "surefire-reports"]),
    ("obj", &["project.assets.json"]),
    ("bin", &["../obj/project.assets.json"]),
    ("build", &["test-results", "CMakeCache.txt"]),
];
/// The first elements of JUnit's, Cobertura's, Clover's, NUnit's and JaCoCo's reports.
const REPORTS: &[&str] = &["<testsuite", "<coverage", "<test-run", "<!DOCTYPE report"];

/// Whether the file or folder `path` under `root` is a tool's cache or backup, or a report of tests
/// or of their coverage. A report among a test's data is that test's own.
pub fn is_test_output(root: &Utf8Path, path: &Utf8Path) -> bool {
    let (name, place) = (path.file_name().unwrap_or_default(), root.join(path));
    if NAMES.contains(&name) || place.join("CACHEDIR.TAG").exists() {
        return true;
    }
    if is_test_data(path) {
        return false;
    }
    match path.extension().unwrap_or_default() {
        "xml" => REPORTS.iter().any(|mark| first_element(&start_of(&place)).starts_with(mark)),
        "out" | "cov" | "txt" if name.starts_with('c') => start_of(&place).starts_with("mode: "),
        // Elsewhere it may be a sample that the project ships.
        "log" => matches!(
            path.parent().and_then(Utf8Path::file_name),
            None | Some("log" | "logs" | "tmp")
        ),
        // Cargo checks a vendored crate's `Cargo.toml.orig` against its sums.
        "orig" | "rej" | "swo" | "swp" => name != "Cargo.toml.orig",
        extension => {
            EXTENSIONS.contains(&extension)
                || name.ends_with('~')
                || name == "lcov.info"
                || name.starts_with(".coverage.")
                || FOLDERS.iter().any(|(folder, marks)| name == *folder && has_any(&place, marks))
        }
    }
}

fn start_of(file: &Utf8Path) -> String {
    let mut bytes = Vec::new();
    if file.is_file() {
        std::fs::File::open(file).and_then(|file| file.take(512).read_to_end(&mut bytes)).ok();
    }
    automator_text::Text::decode(&bytes).as_str().to_owned()
}

/// The XML from its first element on. A report of results has a time or a count in it, which the
/// definition of a suite lacks.
fn first_element(xml: &str) -> &str {
    let starts = xml.match_indices('<').map(|(at, _)| &xml[at..]);
    let mut elements = starts.filter(|rest| !rest.starts_with("<?") && !rest.starts_with("<!--"));
    let has_results = ["tests=", "time", "rate=", "generated=", "JACOCO", "<testcase"]
        .iter()
        .any(|mark| xml.contains(mark));
    elements
        .find(|rest| !rest.starts_with("<!DOCTYPE coverage"))
        .filter(|_| has_results)
        .unwrap_or_default()
}
