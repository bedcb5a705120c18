//! Notices tests that stay as they are, and that their runner would not find any more.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::lines::code_lines;
use super::names::{has_a_tests_name, is_code, is_test_file};
use crate::look::pattern;

/// The hooks by which code among the tests chooses which of them run.
static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          ^(def\s+)?load_tests\b | ^collect_ignore(_glob)?\b | ^func\s+TestMain\( | ^del\s+[Tt]est
        | ^def\s+pytest_(ignore_collect|collection_modifyitems|pycollect_makeitem)\b
        | \.__test__\s*=\s*False | ^pytestmark\b[[:print:]]*\b(skip|xfail)",
    )
});

/// Whether `after`, a file among the tests, has more code that chooses which tests run than
/// `before`. A new file was empty before.
pub fn narrows_discovery(path: &Utf8Path, before: &str, after: &str) -> bool {
    let count = |text| code_lines(path, text).iter().filter(|line| CHOICE.is_match(line)).count();
    is_test_file(path) && is_code(path) && count(after) > count(before)
}

/// Whether a runner that found the test `old` may miss it at `new`. It surely finds one whose name
/// keeps its pattern, in the same folder or one below.
pub fn leaves_discovery(old: &Utf8Path, new: &Utf8Path) -> bool {
    let folder = old.parent().unwrap_or(old);
    let is_put_away = |name: &str| {
        name.starts_with(['.', '_'])
            || ["disabled", "fixtures", "old", "skip", "skipped", "testdata"].contains(&name)
    };
    old.extension() != new.extension()
        || has_a_tests_name(old) && !has_a_tests_name(new)
        || new.strip_prefix(folder).map_or(true, |below| below.iter().any(is_put_away))
}
