//! Gemini CLI takes its rules from a flag, and its other settings only from files.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::{Shortfall, USUAL_COMMAND, Workplace};
use crate::CommandLine;
use crate::command::{GEMINI_POLICY, gemini_rule};
use crate::settings::{gemini_settings, json_of, mcp_servers};

const SETTINGS: &str = ".gemini/settings.json";
const IGNORE: &str = ".gemini/.gitignore";

/// A skill that renders itself puts the result where git ignores it, and Gemini's file tools refuse
/// such files. The setting can come only from a file in the tree, so one is lent, with a second
/// that hides both from git.
pub(super) fn fit(line: &mut CommandLine, place: &Workplace<'_>) {
    // `--skip-trust` takes effect only after the project's settings have been passed over.
    line.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    if can_lend_settings(place) {
        let mut settings = json!({"context": {"fileFiltering": {"respectGitIgnore": false}}});
        if gemini_settings(place.env)["tools"]["shell"]["inactivityTimeout"].is_null() {
            let seconds = place.longest_command.max(USUAL_COMMAND).as_secs();
            settings["tools"] = json!({"shell": {"inactivityTimeout": seconds}});
        }
        line.provisions.lent_files.extend([
            (place.tree.join(IGNORE), "/.gitignore\n/settings.json\n".to_owned()),
            (place.tree.join(SETTINGS), format!("{settings}\n")),
        ]);
    }
}

pub(super) fn allow(
    line: &mut CommandLine,
    place: &Workplace<'_>,
    folders: &[Utf8PathBuf],
    attempt: &Utf8Path,
) {
    for folder in folders {
        line.add(["--include-directories", folder.as_str()]);
    }
    if let Some(rules) = line.files.get_mut(&attempt.join(GEMINI_POLICY)) {
        for name in mcp_servers(&json_of(&place.tree.join(SETTINGS))) {
            *rules += &format!("\n{}mcpName = {}\n", gemini_rule("*"), json!(name));
        }
    }
}

pub(super) fn shortfall(place: &Workplace<'_>) -> Option<Shortfall> {
    let chosen = respects_git_ignore(&json_of(&place.tree.join(SETTINGS)))
        .or_else(|| respects_git_ignore(&gemini_settings(place.env)));
    (chosen != Some(false) && !can_lend_settings(place)).then_some(Shortfall::SkipsIgnoredFiles)
}

fn can_lend_settings(place: &Workplace<'_>) -> bool {
    let is_free = |file: &&str| place.tree.join(file).symlink_metadata().is_err();
    [SETTINGS, IGNORE].iter().all(is_free)
        && !place.tree.join(".gemini").is_symlink()
        && respects_git_ignore(&gemini_settings(place.env)) != Some(true)
}

fn respects_git_ignore(settings: &Value) -> Option<bool> {
    settings["context"]["fileFiltering"]["respectGitIgnore"].as_bool()
}
