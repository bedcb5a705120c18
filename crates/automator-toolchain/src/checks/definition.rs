//! Notices a change to what the checks run, as opposed to the tests themselves.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use crate::look::{self, pattern};
use crate::node;
use crate::recipes::{Recipes, TEST_TARGETS, runner_of};
use crate::test_code::{code_lines, items_from};

/// Files that hold nothing but the definition of checks.
static WHOLE_FILES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)^(
            (jest|vitest|karma|ava|playwright|cypress)([.-][\w-]+)*\.(config|conf|workspace|setup)\.[\w.]+
          | setupTests\.\w+ | \.mocharc(\.\w+)? | \.nycrc(\.\w+)? | \.c8rc(\.\w+)?
          | \.?pytest\.(ini|toml) | tox\.(ini|toml) | noxfile\.py | conftest\.py | \.coveragerc
          | nextest\.toml | phpunit\.xml(\.dist)? | \.rspec | [\w.-]*\.runsettings
          | (run[-_]?)?tests?\.sh
        )$",
    )
});
static VITE_BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\btest\s*:\s*\{"));
static GRADLE_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m-u)^\s*(tasks\.)?(test\s*[{.]|testOptions|testing\s*\{|\w+\s*[(<]+\s*["']?[tT]est\b)"#,
    )
});

const NODE_SETTINGS: &[&str] = &["ava", "c8", "jest", "mocha", "nyc", "tap", "vitest"];
const PYTHON_SECTIONS: &[&str] =
    &["[tool.pytest", "[tool:pytest", "[tool.tox", "[tox:", "[testenv", "[tool.coverage"];
const CARGO_KEYS: &[&str] = &["autotests", "default-members", "doctest", "harness", "test"];
const MAVEN_MARKS: &[&str] =
    &["<skipTests", "<maven.test.", "<testFailureIgnore", "<testSourceDir"];

/// Whether this edit of `path` changes what the checks run or how they judge. `after` is `None`
/// for a deleted file. Dependencies, comments and line ends do not count.
pub fn changes_checks(path: &Utf8Path, before: &str, after: Option<&str>) -> bool {
    let (name, after) = (path.file_name().unwrap_or_default(), after.unwrap_or_default());
    if name == "package.json" {
        return changes_package(before, after);
    }
    if let Some(runner) = runner_of(name) {
        return changes_recipes(&Recipes::parse(runner, before), &Recipes::parse(runner, after));
    }
    definition(path, name, before) != definition(path, name, after)
}

/// A new script changes no check, and neither does one that replaces a placeholder.
fn changes_package(before: &str, after: &str) -> bool {
    let (before, after) = (look::json(before), look::json(after));
    let scripts = before["scripts"].as_object().into_iter().flatten().map(|(name, _)| name);
    let mut test_scripts = scripts.filter(|name| {
        name.split([':', '-', '_']).any(|word| matches!(word, "test" | "tests" | "unit"))
    });
    let is_changed = |name: &String| {
        let old = node::script(&before, name).filter(|script| !script.is_placeholder());
        // A script's words do not tell `&&` from `||`.
        let is_rewritten = before["scripts"][name] != after["scripts"][name];
        old.is_some() && (is_rewritten || old != node::script(&after, name))
    };
    test_scripts.any(is_changed) || NODE_SETTINGS.iter().any(|key| before[key] != after[key])
}

fn changes_recipes(before: &Recipes, after: &Recipes) -> bool {
    let mut targets = TEST_TARGETS.iter().filter(|name| before.targets.contains_key(**name));
    targets.any(|name| before.lines_of(name) != after.lines_of(name))
}

/// The lines of a file that define checks.
fn definition(path: &Utf8Path, name: &str, text: &str) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = |text: &str| code_lines(path, text);
    match name {
        "pyproject.toml" | "setup.cfg" => settings(lines(text), |section, _| {
            PYTHON_SECTIONS.iter().any(|start| section.starts_with(start))
        }),
        "Cargo.toml" => settings(lines(text), |section, key| {
            let is_list = section.contains("dependencies") || section == "[features]";
            section == "[[test]]"
                || section == "[workspace]" && key == "exclude"
                || !is_list && CARGO_KEYS.contains(&key)
        }),
        "pom.xml" => {
            let plugins =
                text.split("<plugin>").filter_map(|it| Some(it.split_once("</plugin>")?.0));
            let runners =
                plugins.filter(|it| it.contains("-surefire-") || it.contains("-failsafe-"));
            let switches =
                text.lines().filter(|it| MAVEN_MARKS.iter().any(|mark| it.contains(mark)));
            runners.chain(switches).flat_map(lines).collect()
        }
        "build.gradle" | "build.gradle.kts" => lines(&items_from(&GRADLE_BLOCK, text)),
        _ if name.starts_with("vite.config.") => lines(&items_from(&VITE_BLOCK, text)),
        _ if WHOLE_FILES.is_match(name) => lines(text),
        _ => Vec::new(),
    }
}

/// The lines of a TOML or INI file that `is_wanted` takes, given their section and their key.
fn settings(mut lines: Vec<String>, is_wanted: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let (mut section, mut key) = (String::new(), String::new());
    lines.retain(|line| {
        if line.starts_with('[') && !line.contains(',') {
            (section, key) = (line.clone(), String::new());
        } else if let Some((name, _)) = line.split_once('=') {
            name.trim().clone_into(&mut key);
        }
        is_wanted(&section, &key)
    });
    lines
}
