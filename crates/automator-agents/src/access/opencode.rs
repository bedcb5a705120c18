//! OpenCode asks before it reads `.env` or leaves the project, and with nobody to answer, it ends
//! its session there.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, json};

use super::{USUAL_COMMAND, Workplace};
use crate::CommandLine;

pub(super) fn fit(line: &mut CommandLine, place: &Workplace<'_>) {
    line.set_time(place, "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", USUAL_COMMAND);
}

pub(super) fn allow(
    line: &mut CommandLine,
    place: &Workplace<'_>,
    folders: &[Utf8PathBuf],
    attempt: &Utf8Path,
) {
    let open: Map<_, _> = folders.iter().map(|it| (format!("{it}/*"), "allow".into())).collect();
    // Under its exact name, the key would replace a rule of the user's and not follow it.
    let settings = json!({
        "permission": {"external_directory*": open},
        "experimental": {"continue_loop_on_deny": true},
    });
    // Either variable adds a layer of settings, and the user may be using one.
    if !place.env.contains_key("OPENCODE_CONFIG_CONTENT") {
        line.set("OPENCODE_CONFIG_CONTENT", &settings.to_string());
    } else if !place.env.contains_key("OPENCODE_CONFIG") {
        let file = attempt.join("opencode.json");
        line.set("OPENCODE_CONFIG", file.as_str());
        line.files.insert(file, format!("{settings}\n"));
    }
}
