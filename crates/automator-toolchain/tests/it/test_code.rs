use automator_toolchain::TestChange::{self, Deleted, Edited, Removed, Skipped};
use automator_toolchain::{adds_tests, is_test_file, test_change};

const JS: &str = "import { a } from './a';\nit('adds', () => {\n  expect(a(1)).toBe(2);\n});\n";
const PY: &str = "def test_a():\n    assert a(1) == 2\n    assert a(2) == 3\n";
const RUST: &str = r##"/// ```
/// assert_eq!(a(), 7);
/// ```
fn a() -> u8 { 1 }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        let _: (&'static str, char) = (r#"}"}"#, '}');
        assert_eq!(a(), 2);
    }
}

fn b() -> u8 { 3 }
"##;

#[track_caller]
fn check(path: &str, before: &str, edits: &[(&str, &str, Option<TestChange>)]) {
    for (old, new, expected) in edits {
        assert!(before.contains(old), "{old}");
        let after = before.replacen(old, new, 1);
        assert_eq!(test_change(path.into(), before, Some(&after)), *expected, "{after}");
    }
    let resaved = format!("\u{feff}{}", before.replace('\n', "\r\n"));
    assert_eq!(test_change(path.into(), before, Some(&resaved)), None);
    assert_eq!(test_change(path.into(), before, None), Some(Deleted));
}

#[test]
fn tests_are_known_by_their_paths() {
    let tests = "tests/total.sh a/b.test.tsx b.spec.js a/__tests__/b.js a/test_b.py a_test.go \
                 src/test/java/A.java A.Tests/B.cs CartTest.kt src/tests.rs spec/a.rb conftest.py \
                 a/__snapshots__/b.snap pkg/testdata/a.md tests/data/a.json";
    for path in tests.split(' ') {
        assert!(is_test_file(path.into()), "{path}");
    }
    let others = "src/latest.py contest.go Latest.java tests/README.md specs/a.md test test.md \
                  _bmad/tests/test_a.py .claude/skills/a/tests/a.py node_modules/a/b.test.js";
    for path in others.split(' ') {
        assert!(!is_test_file(path.into()), "{path}");
    }
}

#[test]
fn a_weakened_test_is_told_from_an_added_one() {
    let more = "{ a, b } from './a';\n// New.\nit('b', () => {\n  expect(b()).toBe(1);\n});";
    check(
        "a.test.js",
        JS,
        &[
            ("{ a } from './a';", more, None),
            ("import { a } from './a';", "", Some(Edited)),
            ("it(", "it.skip(", Some(Skipped)),
            ("});", "});\nit('says it.skip', () => {});", None),
            ("it(", "xit(", Some(Skipped)),
            ("  expect", "  return;\n  expect", Some(Skipped)),
            ("  expect", "  // expect", Some(Removed)),
            ("  expect(a(1)).toBe(2);", "/*\n  expect(a(1)).toBe(2);\n*/", Some(Removed)),
            ("toBe(2)", "toBe(3)", Some(Edited)),
        ],
    );
    check(
        "test_a.py",
        PY,
        &[
            ("def", "@pytest.mark.xfail\ndef", Some(Skipped)),
            ("test_a", "was_a", Some(Removed)),
            ("== 3\n", "== 3\n    assert a(3) == 4\n", None),
        ],
    );
    check(
        "tests/total.sh",
        "! grep BUG src\n",
        &[
            ("! grep BUG src", "exit 0", Some(Skipped)),
            ("src", "src || true", Some(Skipped)),
            ("! grep", "# ! grep", Some(Removed)),
            ("! grep BUG src", "true", Some(Edited)),
            ("src\n", "src\ntest -f a || exit 1\n", None),
        ],
    );
    check("a.snap", "total: 1\n", &[("1", "2", Some(Edited)), ("\n", "\nit.skip(\n", None)]);
}

#[test]
fn only_the_tests_of_a_mixed_file_count() {
    check(
        "src/a.rs",
        RUST,
        &[
            ("{ 1 }", "{ 2 }", None),
            ("{ 3 }", "{ 4 }", None),
            ("    #[test]", "    #[test]\n    fn new() {}\n    #[test]", None),
            ("#[test]", "#[ignore]\n#[test]", Some(Skipped)),
            ("#[test]", "", Some(Removed)),
            ("/// ```", "/// ```ignore", Some(Removed)),
            ("a(), 2", "a(), 1", Some(Edited)),
        ],
    );
    let vitest = "if (import.meta.vitest) {\n  it('}', () => expect(a).toBe(2))\n}\nlet a = 1\n";
    check("a.ts", vitest, &[("= 1", "= 2", None), ("(2)", "(1)", Some(Edited))]);
    let doctest = "def a():\n    \"\"\"\n    >>> a()\n    2\n    \"\"\"\n    return 1\n";
    check("a.py", doctest, &[("return 1", "return 3", None), ("2", "1", Some(Edited))]);
    assert_eq!(test_change("src/a.rs".into(), "fn a() { assert!(b) }", None), None);
}

#[test]
fn a_file_that_is_cut_anywhere_is_still_read() {
    let text = RUST.replace("adds", "é'é").replace("'}'", "'\\é'");
    for (at, _) in text.char_indices() {
        assert_eq!(test_change("a.rs".into(), &text[..at], Some(&text[..at])), None);
    }
}

#[test]
fn new_cases_and_assertions_are_added_tests() {
    assert!(adds_tests("tests/pay.sh".into(), None, "true\n"));
    assert!(adds_tests("a.test.js".into(), None, JS));
    assert!(adds_tests("src/a.rs".into(), Some("fn a() {}"), RUST));
    assert!(adds_tests("test_a.py".into(), Some(PY), &PY.replace('3', "4")));
    assert!(!adds_tests("test_a.py".into(), Some(PY), &format!("import os\n# Why.\n{PY}")));
    assert!(!adds_tests("src/a.rs".into(), Some(RUST), &RUST.replace("{ 1 }", "{ assert!(b) }")));
    assert!(!adds_tests("tests/__init__.py".into(), None, ""));
    assert!(!adds_tests("tests/fixtures/a.js".into(), None, JS));
}
