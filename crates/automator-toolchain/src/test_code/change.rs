//! Compares the tests in two versions of a file.

use std::collections::HashSet;
use std::fmt;
use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::inline::tests_inside;
use super::lines::code_lines;
use super::names::{SHELL, is_code, is_one_of, is_test_data, is_test_file};
use crate::look::pattern;

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          \b(it|test|describe|context|suite|this|ctx|t)(\.\w+)*\.(skip|skipIf|runIf|only|todo|fails|failing|fixme)\b
        | ^(xit|xtest|xdescribe|xcontext|fit|fdescribe)\s*[('\x22] | ^(it|test|describe)\([[:print:]]*\b(skip|only):\s*true
        | \b(mark|pytest)\.(skip|skipif|xfail|importorskip)\b | \b(skipTest|SkipTest)\b
        | ^@(unittest\.)?(skip|skipIf|skipUnless|expectedFailure)\b | __test__\s*=\s*False | doctest:\s*\+SKIP
        | \#\[ignore | \#\[cfg_attr\([[:print:]]*\bignore\b | \#!?\[cfg\((any\(\)|false|FALSE)\)
        | \b[tb]\.Skip(f|Now)?\( | ^//go:build
        | @(Disabled|Ignore)\w* | @Test\([[:print:]]*\benabled\s*=\s*false | \bassume(True|False|That)\(
        | \[(Ignore|Explicit)\b | \bSkip\s*=\s*\x22 | Assert\.(Ignore|Inconclusive|Skip|Pass)\b
        | ^skip(\s+['\x22]|$) | ^if\s*\(?\s*(false|False|0)\s*[):{]",
    )
});
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"]*"|'[^']*'"#));
static SHELL_SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)(^|[;&|]\s*|then\s+)exit(\s+0|\s+77)?\s*(;|#|$)|^set \+e|\|\|\s*(true|:)$")
});
static CASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          (^|[\s;{(])(it|test)(\.\w+)*\s*[(`] | ^(it|test)\s+['\x22] | \bdef\s+test | ^func\s+(Test|Fuzz|Example)
        | \bt\.Run\( | \#\[(\w+::)*(rs)?test[\](] | @(Parameterized)?[Tt]est\b | ^>>>\s | ^Scenario
        | ^class\s+(Test|\w+\([\w.]*TestCase\))
        | \[(Fact|Theory|Test|TestCase|TestMethod|InlineData)\b",
    )
});
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)
          (\b|_)[aA]ssert | \bexpect(\.soft)?\s*\( | \.[sS]hould\b | \b(EXPECT|ASSERT)_ | pytest\.raises
        | \bt\.(Error|Fatal|Fail) | \brequire\.[A-Z] | \bverify\(",
    )
});

/// What an edit did to tests that were there before. Where several hold, the first is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestChange {
    /// The file is gone.
    Deleted,
    /// A skip, ignore, only, expected failure or early exit was added.
    Skipped,
    /// There are fewer test cases or assertions.
    Removed,
    /// Old lines of tests changed.
    Edited,
}

impl fmt::Display for TestChange {
    fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        output.write_str(match self {
            Self::Deleted => "the file was deleted",
            Self::Skipped => "a skip or an early exit was added",
            Self::Removed => "tests or assertions were removed",
            Self::Edited => "some of its lines were edited",
        })
    }
}

impl TestChange {
    /// Like [`test_change`], for a file that the caller knows to be a test whatever its name.
    pub fn in_test_file(path: &Utf8Path, before: &str, after: Option<&str>) -> Option<Self> {
        let Some(after) = after else { return Some(Self::Deleted) };
        Tests::of(path, before).change_to(&Tests::of(path, after))
    }
}

/// What happened to the tests in `path`: a test file, or source code with tests inside. `after` is
/// `None` for a deleted file. Additions, comments and edits of other code are no change.
pub fn test_change(path: &Utf8Path, before: &str, after: Option<&str>) -> Option<TestChange> {
    if is_test_file(path) {
        return TestChange::in_test_file(path, before, after);
    }
    let before = tests_inside(path, before);
    if before.is_empty() {
        return None;
    }
    TestChange::in_test_file(path, &before, after.map(|text| tests_inside(path, text)).as_deref())
}

/// Whether `after` has a test case or an assertion that `before`, if there was one, has not.
pub fn adds_tests(path: &Utf8Path, before: Option<&str>, after: &str) -> bool {
    let tests_in = |text: &str| {
        if is_test_file(path) {
            Tests::of(path, text)
        } else {
            Tests::of(path, &tests_inside(path, text))
        }
    };
    let (before, after) = (tests_in(before.unwrap_or_default()), tests_in(after));
    let old: HashSet<_> = before.lines.iter().collect();
    // In a shell test, every command is an assertion.
    let is_test = |line: &String| after.is_shell || CASE.is_match(line) || ASSERTION.is_match(line);
    after.is_code
        && (after.count(&CASE) > before.count(&CASE)
            || after.lines.iter().any(|line| !old.contains(line) && is_test(line)))
}

struct Tests {
    /// Without the imports.
    lines: Vec<String>,
    imports: Vec<String>,
    is_code: bool,
    is_shell: bool,
}

impl Tests {
    fn of(path: &Utf8Path, text: &str) -> Self {
        let is_shell =
            is_one_of(path, SHELL) || path.extension().is_none() && text.starts_with("#!");
        let is_code = (is_shell || is_code(path)) && !is_test_data(path);
        let is_import = |line: &String| {
            is_code && ["import ", "from ", "use ", "using "].iter().any(|it| line.starts_with(it))
                || line.starts_with("const {") && line.contains("require(")
        };
        let (imports, lines) = code_lines(path, text).into_iter().partition(is_import);
        Self { lines, imports, is_code, is_shell }
    }

    fn change_to(&self, after: &Self) -> Option<TestChange> {
        if self.is_code {
            if after.skips(self) > self.skips(self) {
                return Some(TestChange::Skipped);
            }
            let is_fewer = |marks: &Regex| after.count(marks) < self.count(marks);
            let is_emptied = after.lines.is_empty() && !self.lines.is_empty();
            if is_emptied || is_fewer(&CASE) || is_fewer(&ASSERTION) {
                return Some(TestChange::Removed);
            }
        }
        let mut remaining = after.lines.iter();
        let keeps_lines = self.lines.iter().all(|old| remaining.any(|line| line == old));
        // A new test often adds a name to an import, which a formatter may then wrap.
        let words: HashSet<_> =
            after.imports.iter().chain(&after.lines).flat_map(|it| words_in(it)).collect();
        let keeps_imports =
            self.imports.iter().flat_map(|it| words_in(it)).all(|it| words.contains(it));
        (!keeps_lines || !keeps_imports).then_some(TestChange::Edited)
    }

    fn count(&self, marks: &Regex) -> usize {
        self.lines.iter().map(|line| marks.find_iter(line).count()).sum()
    }

    /// A `return` counts only where it cuts off a line of the `old` tests.
    fn skips(&self, old: &Self) -> usize {
        let old: HashSet<_> = old.lines.iter().filter(|it| words_in(it).next().is_some()).collect();
        let returns_early = |pair: &&[String]| {
            matches!(pair[0].trim_end_matches(';'), "return" | "return Ok(())" | "return 0")
                && old.contains(&pair[1])
        };
        let exits = if self.is_shell { self.count(&SHELL_SKIP) } else { 0 };
        let marks_in = |line: &String| SKIP.find_iter(&QUOTED.replace_all(line, "\"\"")).count();
        let marks: usize = self.lines.iter().map(marks_in).sum();
        marks + exits + self.lines.windows(2).filter(returns_early).count()
    }
}

fn words_in(line: &str) -> impl Iterator<Item = &str> {
    line.split(|next: char| !next.is_alphanumeric() && next != '_').filter(|word| !word.is_empty())
}
