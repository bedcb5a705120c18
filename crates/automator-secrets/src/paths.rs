//! Knows the places where projects keep made-up credentials on purpose.

use camino::Utf8Path;

const WORDS: &[&str] = &[
    "conftest",
    "cypress",
    "dummy",
    "e2e",
    "example",
    "examples",
    "fake",
    "fixture",
    "fixtures",
    "mock",
    "mocks",
    "sample",
    "samples",
    "snap",
    "snapshots",
    "spec",
    "test",
    "testdata",
    "testing",
    "tests",
];

/// Whether a folder's or the file's name says that it is a test, a fixture or an example.
pub(crate) fn is_test_or_example(path: &Utf8Path) -> bool {
    let mut names = path.iter().peekable();
    let mut is_java_package = false;
    while let Some(name) = names.next() {
        let is_file = names.peek().is_none();
        // `com/example` is the package of every generated Java project, and `spec-login.md` is a plan.
        let is_misleading =
            (is_java_package && name == "example") || (is_file && name.starts_with("spec"));
        if !is_misleading && says_so(name) {
            return true;
        }
        is_java_package = matches!(name, "com" | "org");
    }
    false
}

fn says_so(name: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| {
        WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
            || word.ends_with("Test")
            || word.ends_with("Tests")
    })
}
