//! The little that we need to know of each CLI's own settings. They are only read.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use toml_edit::DocumentMut;

const CODEX_SYSTEM_SETTINGS: [&str; 2] =
    ["/etc/codex/config.toml", "/etc/codex/managed_config.toml"];

/// The folder that `variable` names, or else `usual` in the home folder.
pub(crate) fn folder(
    env: &BTreeMap<String, String>,
    variable: &str,
    usual: &str,
) -> Option<Utf8PathBuf> {
    let named = |name| env.get(name).map(Utf8PathBuf::from).filter(|path| path.is_absolute());
    named(variable).or_else(|| Some(named("HOME")?.join(usual)))
}

/// A file that is missing or unreadable says nothing.
fn text_of(file: &Utf8Path) -> String {
    let bytes = automator_fs::read(file).unwrap_or_default();
    automator_text::Text::decode(&bytes).as_str().to_owned()
}

pub(crate) fn json_of(file: &Utf8Path) -> Value {
    serde_json::from_str(&text_of(file)).unwrap_or_default()
}

pub(crate) fn toml_of(file: &Utf8Path) -> DocumentMut {
    let text = text_of(file);
    automator_text::check_toml_size(&text).ok().and_then(|()| text.parse().ok()).unwrap_or_default()
}

/// The names of the MCP servers in JSON settings.
pub(crate) fn mcp_servers(settings: &Value) -> impl Iterator<Item = &str> {
    settings["mcpServers"]
        .as_object()
        .into_iter()
        .flat_map(|servers| servers.keys())
        .map(String::as_str)
}

/// Any line that chooses another provider counts, whichever profile it is in.
pub(crate) fn codex_has_own_provider(env: &BTreeMap<String, String>) -> bool {
    let own = folder(env, "CODEX_HOME", ".codex").map(|home| home.join("config.toml"));
    let chooses = |line: &str| {
        let line = line.split('#').next().unwrap_or_default();
        line.contains("model_provider") && !line.contains("\"openai\"")
    };
    let mut files = own.into_iter().chain(CODEX_SYSTEM_SETTINGS.map(Utf8PathBuf::from));
    files.any(|file| text_of(&file).lines().any(chooses))
}

pub(crate) fn gemini_settings(env: &BTreeMap<String, String>) -> Value {
    let file = folder(env, "GEMINI_CLI_HOME", "").map(|home| home.join(".gemini/settings.json"));
    file.map(|file| json_of(&file)).unwrap_or_default()
}
