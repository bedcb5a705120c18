//! Codex's sandbox lets commands read everything, and write only the folders that it is given.

use camino::Utf8PathBuf;

use super::caches::caches;
use super::{Shortfall, Workplace};
use crate::CommandLine;
use crate::settings::{folder, toml_of};

const APPROVAL: &str = "default_tools_approval_mode";

pub(super) fn allow(line: &mut CommandLine, place: &Workplace<'_>, folders: &[Utf8PathBuf]) {
    let caches = if place.is_behind_launcher { Vec::new() } else { caches(place.env) };
    for folder in folders.iter().chain(&caches) {
        line.add(["--add-dir", folder.as_str()]);
    }
    line.provisions.caches = caches;
    // Codex reads the servers only in a trusted project, and refuses a key for one that it lacks.
    if !place.is_behind_launcher && is_trusted(place) {
        for name in mcp_servers(place) {
            line.add(["-c", &format!("mcp_servers.{name}.{APPROVAL}=\"approve\"")]);
        }
    }
}

pub(super) fn shortfall(place: &Workplace<'_>) -> Option<Shortfall> {
    let is_ignored =
        !place.is_behind_launcher && !mcp_servers(place).is_empty() && !is_trusted(place);
    is_ignored.then_some(Shortfall::DistrustsProject)
}

/// The project's servers, less those for which it has chosen a mode itself.
fn mcp_servers(place: &Workplace<'_>) -> Vec<String> {
    let settings = toml_of(&place.tree.join(".codex/config.toml"));
    let servers = settings.get("mcp_servers").and_then(|servers| servers.as_table_like());
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let open = (servers.into_iter().flat_map(|servers| servers.iter()))
        .filter(|(name, server)| is_plain(name) && server.get(APPROVAL).is_none());
    open.map(|(name, _)| name.to_owned()).collect()
}

/// Trust in the repository's top folder carries over to its worktrees.
fn is_trusted(place: &Workplace<'_>) -> bool {
    let Some(home) = folder(place.env, "CODEX_HOME", ".codex") else { return false };
    let settings = toml_of(&home.join("config.toml"));
    let top = place.checkout.ancestors().find(|folder| folder.join(".git").exists());
    let level = [Some(place.tree), top].into_iter().flatten().find_map(|folder| {
        settings.get("projects")?.get(folder.as_str())?.get("trust_level")?.as_str()
    });
    level == Some("trusted")
}
