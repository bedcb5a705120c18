//! Reads a Node project: its package manager, and what its scripts run.

use std::collections::BTreeSet;

use camino::Utf8Path;
use serde_json::Value;

use crate::look::{self, has_any};
use crate::script::Script;

pub(crate) const LOCKS: &[&str] = &[
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "package-lock.json",
    "npm-shrinkwrap.json",
];

const MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

pub(crate) fn is_workspace(folder: &Utf8Path) -> bool {
    has_any(folder, &["pnpm-workspace.yaml"]) || !look::package_json(folder)["workspaces"].is_null()
}

/// The package manager that the files in `folder` name, if they name one.
pub(crate) fn manager_in(folder: &Utf8Path) -> Option<&'static str> {
    let manifest = look::package_json(folder);
    let declared = manifest["packageManager"].as_str().and_then(|text| text.split('@').next());
    if let Some(manager) = MANAGERS.into_iter().find(|manager| Some(*manager) == declared) {
        return Some(manager);
    }
    match LOCKS.iter().copied().find(|name| folder.join(name).exists()) {
        Some("pnpm-lock.yaml") => Some("pnpm"),
        Some("yarn.lock") => Some("yarn"),
        Some("bun.lock" | "bun.lockb") => Some("bun"),
        Some(_) => Some("npm"),
        None => has_any(folder, &["pnpm-workspace.yaml", "node_modules/.pnpm"]).then_some("pnpm"),
    }
}

/// The script `name` of a `package.json`, with its hooks and the scripts that it calls.
pub(crate) fn script(manifest: &Value, name: &str) -> Option<Script> {
    let scripts = manifest["scripts"].as_object()?;
    scripts.get(name)?.as_str()?;
    let (mut script, mut seen) = (Script::default(), BTreeSet::new());
    let mut pending = vec![name.to_owned()];
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        let Some(line) = scripts.get(&name).and_then(Value::as_str) else { continue };
        pending.extend([format!("pre{name}"), format!("post{name}")]);
        let own = Script::of(line);
        for word in own.commands.iter().flat_map(|words| called_by(words)) {
            let word = word.trim_start_matches("npm:");
            match word.split_once('*') {
                Some((start, _)) if !start.is_empty() => {
                    pending.extend(scripts.keys().filter(|it| it.starts_with(start)).cloned());
                }
                _ => pending.push(word.to_owned()),
            }
        }
        script.commands.extend(own.commands);
    }
    Some(script)
}

/// The words of a command that may name other scripts.
fn called_by(words: &[String]) -> &[String] {
    let runners = ["run-s", "run-p", "npm-run-all", "concurrently"];
    let is_caller = |word: &String| MANAGERS.iter().chain(&runners).any(|name| name == word);
    words.iter().position(is_caller).map_or(&[], |at| &words[at + 1..])
}
