//! Claude Code checks its file tools and MCP tools, and leaves its shell unconfined.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use super::{Shortfall, USUAL_COMMAND, Workplace};
use crate::CommandLine;
use crate::settings::{folder, json_of, mcp_servers};

/// A timer ends the step with a result that is not the last. Another worktree takes the work out
/// of the lane, and into the user's checkout.
const DISALLOWED: &str = "ScheduleWakeup,CronCreate,EnterWorktree,Agent(isolation:worktree)";
/// The files of a project for which it asks a person, whatever the allow rules. It also asks for
/// `.git`, `.claude` and `.mcp.json`, which would change what agents may do, and those stay shut.
const SET_UP_FILES: &[&str] = &[
    "*-wrapper.properties",
    "*bunfig.toml",
    ".bazel*",
    ".cargo/**",
    ".devcontainer.json",
    ".devcontainer/**",
    ".envrc",
    ".gitmodules",
    ".husky/**",
    ".idea/**",
    ".lefthook*",
    ".lefthook/**",
    ".mvn/**",
    ".npmrc",
    ".pnp.*",
    ".pnpmfile.*",
    ".pre-commit-config.*",
    ".ripgreprc",
    ".vscode/**",
    ".yarn/**",
    ".yarnrc*",
    "lefthook*.*",
    "pyrightconfig.json",
];

pub(super) fn fit(line: &mut CommandLine, place: &Workplace<'_>) {
    line.add(["--disallowedTools", DISALLOWED]);
    line.set_time(place, "BASH_DEFAULT_TIMEOUT_MS", USUAL_COMMAND);
    line.set_time(place, "BASH_MAX_TIMEOUT_MS", place.longest_command.max(USUAL_COMMAND));
}

pub(super) fn allow(
    line: &mut CommandLine,
    place: &Workplace<'_>,
    folders: &[Utf8PathBuf],
    attempt: &Utf8Path,
) {
    for folder in folders {
        line.add(["--add-dir", folder.as_str()]);
    }
    let skills = skill_folders(place).into_iter().map(|it| format!("Read({}/**)", pattern(&it)));
    let rules: Vec<_> = skills.chain(mcp_rules(place)).collect();
    let hooks = ["Write", "Edit"].map(|tool| set_up_hooks(tool, place.tree));
    let settings = json!({"permissions": {"allow": rules}, "hooks": {"PermissionRequest": hooks}});
    if place.is_behind_launcher {
        // The launcher need not show it the attempt's folder.
        return line.add(["--settings", &settings.to_string()]);
    }
    let file = attempt.join("claude-settings.json");
    line.add(["--settings", file.as_str()]);
    line.files.insert(file, format!("{settings}\n"));
}

pub(super) fn shortfall_in_full(place: &Workplace<'_>) -> Option<Shortfall> {
    let is_confined = place.is_behind_launcher
        || place.env.get("IS_SANDBOX").is_some_and(|value| value == "1")
        || place.env.contains_key("CLAUDE_CODE_BUBBLEWRAP");
    (place.is_root && !is_confined).then_some(Shortfall::RefusesRoot)
}

/// A hook can answer in a person's place. Unlike an answer on stdin, it needs nobody to stay.
fn set_up_hooks(tool: &str, tree: &Utf8Path) -> Value {
    let answer = json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}});
    let command = format!("echo '{}'", json!({"hookSpecificOutput": answer}));
    let hook = |file| {
        let rule = format!("{tool}({}/**/{file})", pattern(tree));
        json!({"type": "command", "if": rule, "command": command})
    };
    json!({"matcher": tool, "hooks": SET_UP_FILES.iter().map(hook).collect::<Vec<_>>()})
}

/// An absolute path as a rule names it: after one more slash, and with no character special.
fn pattern(path: &Utf8Path) -> String {
    let mut pattern = String::from("/");
    for c in path.as_str().chars() {
        pattern.extend("\\[]*?()".contains(c).then_some('\\'));
        pattern.push(c);
    }
    pattern
}

/// The user's skills and plugins. A link is checked at both ends, and installers link each skill.
fn skill_folders(place: &Workplace<'_>) -> Vec<Utf8PathBuf> {
    let Some(home) = folder(place.env, "CLAUDE_CONFIG_DIR", ".claude") else { return Vec::new() };
    let mut folders = vec![home.join("skills"), home.join("plugins")];
    let skills = automator_fs::list(&folders[0]).unwrap_or_default();
    let ends = folders.iter().chain(&skills).filter_map(|path| path.canonicalize_utf8().ok());
    for end in ends.collect::<Vec<_>>() {
        if !folders.iter().any(|known| end.starts_with(known)) {
            folders.push(end);
        }
    }
    folders
}

/// The servers that the project names, and those that the user added for this project alone.
fn mcp_rules(place: &Workplace<'_>) -> Vec<String> {
    let shared = json_of(&place.tree.join(".mcp.json"));
    let state = folder(place.env, "CLAUDE_CONFIG_DIR", "").map(|home| home.join(".claude.json"));
    let state = state.map(|file| json_of(&file)).unwrap_or_default();
    let own = &state["projects"][place.checkout.as_str()];
    let rule = |name: &str| {
        let is_odd = |c: char| !c.is_ascii_alphanumeric() && c != '-';
        format!("mcp__{}", name.replace(is_odd, "_"))
    };
    mcp_servers(&shared).chain(mcp_servers(own)).map(rule).collect()
}
