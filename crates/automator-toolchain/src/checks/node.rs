//! The test script of a `package.json`.

use serde_json::Value;

use super::finding::{Finding, Language};
use crate::folder::Folder;
use crate::script::Script;
use crate::{look, node};

/// The likeliest first.
const TEST_SCRIPTS: &[&str] = &[
    "test",
    "test:unit",
    "test-unit",
    "unit",
    "unit-test",
    "unit-tests",
    "test:run",
    "test:ci",
    "test-ci",
    "test:once",
    "tests",
    "test:all",
    "test:jest",
    "test:vitest",
];

/// They watch unless `CI` is set.
const WATCH_OUTSIDE_CI: &[&[&str]] =
    &[&["craco", "test"], &["react-app-rewired", "test"], &["react-scripts", "test"]];

/// They run the scripts of a workspace's members, which may watch unless `CI` is set.
const CALL_MEMBERS: &[&[&str]] = &[
    &["lerna"],
    &["nx"],
    &["turbo"],
    &["pnpm", "-r"],
    &["pnpm", "--recursive"],
    &["--filter"],
    &["--workspaces"],
    &["workspaces"],
    &["-ws"],
];

const OTHER_RUNNERS: [(Language, &[&str]); 5] = [
    (Language::Python, &["pytest"]),
    (Language::Rust, &["cargo", "test"]),
    (Language::Go, &["go", "test"]),
    (Language::Dotnet, &["dotnet", "test"]),
    (Language::Any, &["make", "test"]),
];

pub(super) fn find(folder: &Folder) -> Option<Finding> {
    let file = folder.first_of(&["package.json"])?;
    let manifest = look::package_json(&folder.place());
    let (script, command) = TEST_SCRIPTS.iter().find_map(|name| {
        let script = node::script(&manifest, name)?;
        let command = command_for(folder, &manifest, name, &script)?;
        Some((script, command))
    })?;
    let mut finding = Finding::new(folder, file, &command);
    if node::is_workspace(&folder.place()) || folder.has("lerna.json") {
        finding = finding.covering(Language::Node);
    }
    for (language, _) in OTHER_RUNNERS.iter().filter(|(_, words)| script.runs(words)) {
        finding = finding.covering(*language);
    }
    for subfolder in entered_folders(&script) {
        finding = finding.covering_in(Language::Any, subfolder);
    }
    Some(finding)
}

fn command_for(folder: &Folder, manifest: &Value, name: &str, script: &Script) -> Option<String> {
    if script.is_placeholder() || script.needs_a_server() {
        return None;
    }
    let calls_members = script.runs_any(CALL_MEMBERS);
    if calls_members && !suits_all_members(folder, script) {
        return None;
    }
    let flags = flags_to_run_once(manifest, script);
    let own = Script::of(manifest["scripts"][name].as_str()?);
    // Flags reach only the last command of the script itself.
    let last = Script { commands: own.commands.last().cloned().into_iter().collect() };
    if flags != flags_to_run_once(manifest, &last) || flags.is_none() && script.watches() {
        return None;
    }
    let manager = folder.path.ancestors().find_map(|it| node::manager_in(&folder.root.join(it)));
    let manager = manager.unwrap_or("npm");
    // `bun test` is Bun's own runner, not the script.
    let run = if name == "test" && manager != "bun" { "" } else { "run " };
    let vitest_watches =
        script.runs(&["vitest"]) && !script.runs_any(&[&["vitest", "run"], &["vitest", "--run"]]);
    let needs_ci = calls_members || vitest_watches || script.runs_any(WATCH_OUTSIDE_CI);
    let ci = if needs_ci { "CI=true " } else { "" };
    let command = format!("{ci}{manager} {run}{name}");
    Some(match flags {
        Some(flags) if manager == "npm" => format!("{command} -- {flags}"),
        Some(flags) => format!("{command} {flags}"),
        None => command,
    })
}

/// Whether each script of a member that `caller` names ends by itself and needs no server. If one
/// does not, the members are taken one by one.
fn suits_all_members(folder: &Folder, caller: &Script) -> bool {
    folder.members_with("package.json").iter().all(|member| {
        let manifest = look::package_json(&folder.root.join(member));
        caller.words().filter_map(|name| node::script(&manifest, name)).all(|script| {
            let watches = script.watches() || flags_to_run_once(&manifest, &script).is_some();
            !watches && !script.needs_a_server()
        })
    })
}

/// The flags that keep a runner from watching, where it needs some.
fn flags_to_run_once(manifest: &Value, script: &Script) -> Option<&'static str> {
    let is_told = script.words().any(|word| {
        ["--watch=false", "--no-watch", "--watchAll=false", "--single-run"].contains(&word)
    });
    if is_told {
        None
    } else if script.runs(&["jest", "--watchAll"]) {
        Some("--watchAll=false")
    } else if script.runs(&["jest", "--watch"]) {
        Some("--watch=false")
    } else if script.runs(&["karma", "start"]) {
        Some("--single-run")
    } else if script.runs(&["ng", "test"]) {
        let opens_chrome = !manifest["devDependencies"]["karma-chrome-launcher"].is_null()
            && !script.words().any(|word| word.starts_with("--browsers"));
        Some(if opens_chrome { "--watch=false --browsers=ChromeHeadless" } else { "--watch=false" })
    } else {
        None
    }
}

/// The folders in which the script runs other commands, as in `npm test --prefix web`.
fn entered_folders(script: &Script) -> Vec<&str> {
    let words: Vec<_> = script.words().flat_map(|word| word.split('=')).collect();
    let enters = |pair: &&[&str]| ["cd", "--prefix", "--cwd", "--dir", "-C"].contains(&pair[0]);
    // `cd api && … && cd ../web` names a neighbour of the first.
    let folders =
        words.windows(2).filter(enters).map(|pair| pair[1].trim_start_matches(['.', '/']));
    folders.filter(|folder| !folder.is_empty()).collect()
}
