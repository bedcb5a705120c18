//! The test target of a Makefile or a justfile.

use super::finding::{Finding, Language};
use crate::folder::Folder;
use crate::recipes::{Recipes, TEST_TARGETS, runner_of};
use crate::script::Script;

pub(super) fn find(folder: &Folder) -> Option<Finding> {
    folder.files.iter().find_map(|file| in_file(folder, file))
}

fn in_file(folder: &Folder, file: &str) -> Option<Finding> {
    let runner = runner_of(file)?;
    let recipes = Recipes::parse(runner, &folder.text(file));
    let name = TEST_TARGETS.iter().copied().find(|name| runs_tests(&recipes, name))?;
    let is_phony = recipes
        .targets
        .get(".PHONY")
        .is_some_and(|phony| phony.needs.iter().any(|need| need == name || need.starts_with('$')));
    // Beside a folder `test`, make would call the target up to date and run nothing.
    let is_shadowed = runner == "make" && !is_phony && folder.place().join(name).is_dir();
    let command = format!("{runner} {}{name}", if is_shadowed { "-B " } else { "" });
    Some(Finding::new(folder, file, &command).covering(Language::Any))
}

fn runs_tests(recipes: &Recipes, name: &str) -> bool {
    let Some(target) = recipes.targets.get(name) else { return false };
    let needs_argument =
        target.parameters.iter().any(|it| !it.starts_with('*') && !it.contains('='));
    let lines = recipes.lines_of(name);
    let script = Script::of(&lines.join("\n"));
    // `check` is the GNU name for the tests, and elsewhere often a linter.
    let is_linter = name == "check" && !script.words().any(|word| word.contains("test"));
    // A target that only fails is a check that is red, unless it says that it has no tests.
    let says_it_is_empty = lines.iter().map(|line| line.to_lowercase()).any(|line| {
        ["no test", "not implemented", "todo"].iter().any(|words| line.contains(words))
    });
    let fails = lines.iter().any(|line| line.ends_with("exit 1") || line.ends_with("false"));
    let is_placeholder = script.is_placeholder() && (says_it_is_empty || !fails);
    !(needs_argument || is_linter || is_placeholder || script.watches() || script.needs_a_server())
}
