//! Codex needs a feature switched on, and runs a project's hooks only once it trusts the project.

use automator_text::{Diagnostic, check_toml_size};
use camino::Utf8Path;
use toml_edit::{DocumentMut, Item};

use super::settings::{self, Edit, Handler, Problem};
use crate::call::Call;
use crate::files::{lock_beside, read_text};
use crate::reply::{Reply, ok, unusable};

pub(super) const HOOKS: &str = ".codex/hooks.json";

pub(super) fn ensure(call: &Call, handler: &Handler) -> Result<Reply, Problem> {
    let (hooks_file, config_file) = (call.root.join(HOOKS), call.root.join(".codex/config.toml"));
    let _lock = lock_beside(&hooks_file).map_err(|it| Problem::io(&hooks_file, unusable(it)))?;
    // Both are read first, so that a broken one leaves the other as it was.
    let config = with_feature(&config_file)?;
    let hooks = settings::with_handler(&hooks_file, handler, Some("Looking for stories left"))?;
    config.save()?;
    hooks.save()?;
    let changed = hooks.is_change() || config.is_change();
    let users_file = call.path(call.var("CODEX_HOME").unwrap_or("~/.codex")).join("config.toml");
    let trusted = [&config_file, &users_file].iter().any(|file| trusts(file, &call.root));
    let (reason, state) = match (changed, trusted) {
        (true, _) => ("codex_hook_configured", "configured"),
        (false, true) => ("already_configured", "verified"),
        (false, false) => ("pending_trust", "pending_trust"),
    };
    let message = match (changed, trusted) {
        (_, false) => "Start Codex anew, and trust this project and its hook when it asks.",
        (true, true) => "Start Codex anew, and trust the hook when it asks.",
        (false, true) => "Nothing to do.",
    };
    ok! {
        "changed": changed,
        "reason": reason,
        "provider": "codex",
        "path": &hooks_file,
        "hooksPath": &hooks_file,
        "configPath": &config_file,
        "hooksChanged": hooks.is_change(),
        "configChanged": config.is_change(),
        "hooksReason": hooks.reason,
        "configReason": config.reason,
        "trusted": trusted,
        "verificationState": state,
        "message": message,
    }
}

fn with_feature(file: &Utf8Path) -> Result<Edit, Problem> {
    let mut edit = Edit::open(file, "")?;
    let text = edit.text.as_str();
    check_toml_size(text).map_err(|problem| edit.problem("invalid_toml", problem))?;
    let mut config: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| {
        let problem = Diagnostic::new(cause.message()).with_hint("correct the TOML");
        edit.problem("invalid_toml", problem.at(text, cause.span().map_or(0, |span| span.start)))
    })?;
    let Some(features) = config.entry("features").or_insert(toml_edit::table()).as_table_like_mut()
    else {
        let cause = Diagnostic::new("`features` must be a table").with_hint("correct the TOML");
        return Err(edit.problem("invalid_features_table", cause));
    };
    let had_old_name = features.remove("codex_hooks").is_some();
    let is_on = features.get("hooks").and_then(Item::as_bool) == Some(true);
    if !is_on {
        features.insert("hooks", toml_edit::value(true));
    }
    if had_old_name || !is_on {
        edit.text.replace(0..text.len(), &config.to_string().replace("\r\n", "\n"));
    }
    Ok(edit.because("hooks_enabled", "already_enabled"))
}

fn trusts(file: &Utf8Path, root: &Utf8Path) -> bool {
    let level = || {
        let text = read_text(file).ok().filter(|text| check_toml_size(text.as_str()).is_ok())?;
        let config: DocumentMut = text.as_str().parse().ok()?;
        Some(config.get("projects")?.get(root.as_str())?.get("trust_level")?.as_str()? == "trusted")
    };
    level().unwrap_or(false)
}
