//! Turns the user's variables towards a lane, and readies them for a check.

use std::collections::BTreeMap;
use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use crate::relocate::Relocation;
use crate::{look, python};

type Variables = BTreeMap<String, String>;

/// Makes Turborepo and Nx run their tasks, unless the user's variables say otherwise. They would
/// replay a result from any worktree with the same tracked files, whatever ignored ones it had.
pub fn forbid_replays(env: &mut BTreeMap<String, String>) {
    for name in ["TURBO_FORCE", "NX_SKIP_NX_CACHE"] {
        env.entry(name.to_owned()).or_insert_with(|| "true".to_owned());
    }
}

/// Makes the variables that point into `checkout` point into `lane`.
///
/// Where a Python environment outside the project has an editable install of the checkout,
/// `PYTHONPATH` puts the lane's code ahead of it.
pub fn point_into_lane(env: &mut BTreeMap<String, String>, checkout: &Utf8Path, lane: &Utf8Path) {
    if checkout == lane {
        return;
    }
    let mut relocation = Relocation::into_lane(checkout, lane);
    for (name, value) in env.iter() {
        // The lane has no copy of a home or a temporary folder that lies in the checkout.
        let folder = Utf8Path::new(value);
        if is_the_users_place(name) && folder.starts_with(checkout) && folder != checkout {
            relocation.add(folder, folder);
        }
    }
    for (_, value) in env.iter_mut().filter(|(name, _)| !is_the_users_place(name)) {
        let moved = relocation.text(value);
        let entries: Vec<_> = moved
            .split(':')
            .map(|entry| moved_behind_link(entry, &relocation).unwrap_or_else(|| entry.to_owned()))
            .collect();
        *value = entries.join(":");
    }

    let mut prefixes = python_prefixes(env);
    prefixes.retain(|prefix| !prefix.starts_with(lane));
    for root in prefixes.iter().flat_map(|prefix| python::editable_roots(prefix)) {
        let moved = relocation.path(root.as_std_path());
        let Some(moved) = moved.as_deref().and_then(Path::to_str) else { continue };
        let search_path = env.entry("PYTHONPATH".to_owned()).or_default();
        if search_path.is_empty() {
            search_path.push_str(moved);
        } else if !search_path.split(':').any(|entry| entry == moved) {
            search_path.extend([":", moved]);
        }
    }
}

fn is_the_users_place(name: &str) -> bool {
    matches!(name, "HOME" | "SSH_AUTH_SOCK" | "TMPDIR" | "TMUX" | "TMUX_TMPDIR")
        || name.starts_with("XDG_")
}

/// A shell that came to the checkout through a link has that other path in its variables.
fn moved_behind_link(entry: &str, relocation: &Relocation) -> Option<String> {
    let path = Path::new(entry);
    if path.is_relative() || relocation.path(path).is_some() {
        return None;
    }
    relocation.path(&path.canonicalize().ok()?)?.into_os_string().into_string().ok()
}

/// The installations from which a Python that is started with these variables may import.
fn python_prefixes(env: &Variables) -> Vec<Utf8PathBuf> {
    let named = ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PYTHONUSERBASE"];
    let mut prefixes: Vec<_> =
        named.iter().filter_map(|name| env.get(*name)).map(Utf8PathBuf::from).collect();
    if let Some(home) = env.get("HOME").map(Utf8Path::new) {
        prefixes.push(home.join(".local"));
        prefixes.extend(look::entries(&home.join("Library/Python")));
    }
    let mut programs =
        env.get("PATH").into_iter().flat_map(|path| path.split(':')).map(Utf8Path::new);
    if let Some(folder) = programs.find(|folder| look::has_any(folder, &["python3", "python"])) {
        if folder.ends_with("shims") {
            // Only running pyenv would tell which of its versions it picks.
            prefixes.extend(look::entries(&folder.with_file_name("versions")));
        } else if folder == "/usr/bin" || folder == "/bin" {
            prefixes.push("/usr/local".into());
        } else {
            prefixes.extend(folder.parent().map(Utf8Path::to_owned));
        }
    }
    prefixes.retain(|prefix| prefix.is_absolute());
    prefixes.sort();
    prefixes.dedup();
    prefixes
}
