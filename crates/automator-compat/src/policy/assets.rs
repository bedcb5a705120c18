//! The files that a step's settings name.

use std::collections::BTreeMap;

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use crate::call::Call;
use crate::files::{read_text, resolve};
use crate::text::old_hash;

const SKILL_PREFIXES: [&str; 6] = [
    "<skills-root>/",
    "$SKILLS_ROOT/",
    "skills://",
    ".agents/skills/",
    ".claude/skills/",
    ".codex/skills/",
];
const KINDS: [&str; 5] = ["skill", "workflow", "instructions", "checklist", "template"];

/// The files of a step's skill by kind, from the project's root. One that is missing is empty.
pub(super) fn files(
    call: &Call,
    step: &Value,
) -> Result<BTreeMap<&'static str, String>, Diagnostic> {
    let assets = &step["assets"];
    let name = assets["skillName"].as_str().unwrap_or_default();
    let is_name = !name.is_empty() && !name.starts_with('/') && !name.contains("..");
    let folder = call.skill(name).filter(|_| is_name).map(|folder| resolve(&folder));
    let required = assets["required"].as_array().map_or(&[][..], Vec::as_slice);
    if let Some(unknown) = required.iter().find(|kind| !KINDS.iter().any(|known| *kind == known)) {
        return Err(Diagnostic::new(format!("{unknown} cannot be required of a skill")));
    }
    let file = |kind: &'static str| {
        let is_required = required.contains(&kind.into());
        let listed = assets[format!("{kind}Candidates")].as_array().into_iter().flatten();
        let entry = (kind == "skill" || kind == "workflow" && is_required).then_some("SKILL.md");
        let mut names = listed.filter_map(Value::as_str).chain(entry);
        match names.find_map(|name| file_in(folder.as_ref()?, name)) {
            None if is_required => {
                Err(Diagnostic::new(format!("the {kind} file of `{name}` is missing"))
                    .with_hint("install that skill in the project"))
            }
            found => {
                Ok((kind, found.map(|file| call.shown(&file).to_string()).unwrap_or_default()))
            }
        }
    };
    KINDS.into_iter().map(file).collect()
}

fn file_in(folder: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    let file = folder.join(name).canonicalize_utf8().ok()?;
    (file.is_file() && file.starts_with(folder)).then_some(file)
}

fn data_file(call: &Call, written: &str) -> Option<Utf8PathBuf> {
    let written = written.trim().replace('\\', "/");
    if let Some(rest) = SKILL_PREFIXES.iter().find_map(|prefix| written.strip_prefix(prefix)) {
        let (skill, file) = rest.split_once('/').filter(|(skill, _)| *skill != "..")?;
        return file_in(&resolve(&call.skill(skill)?), file);
    }
    call.bundle().iter().chain([&call.root]).find_map(|folder| file_in(folder, &written))
}

/// The path and text of the `template`, `schema` or `contract` file, unless it has gone or has
/// changed since it was pinned.
pub(crate) fn pinned_file(
    call: &Call,
    settings: &Value,
    kind: &str,
) -> Option<(Utf8PathBuf, String)> {
    let file = data_file(call, settings[format!("{kind}File")].as_str()?)?;
    let text = read_text(&file).ok()?.as_str().replace("\r\n", "\n");
    let hash = settings[format!("{kind}Hash")].as_str();
    hash.is_none_or(|hash| hash == old_hash(&text)).then_some((file, text))
}

/// Adds what a snapshot records of a step's files.
pub(super) fn pin(call: &Call, step: &mut Value) -> Result<(), Diagnostic> {
    let is_installed = call.bundle().is_some();
    if is_installed {
        step["assets"]["files"] = json!(files(call, step)?);
    }
    for (block, kind) in [("prompt", "template"), ("parse", "schema"), ("success", "contract")] {
        let Some(written) = step[block][format!("{kind}File")].as_str() else { continue };
        match data_file(call, written) {
            Some(file) => {
                step[block][format!("{kind}Hash")] = old_hash(read_text(&file)?.as_str()).into();
                step[block][format!("{kind}Path")] = file.as_str().into();
            }
            None if !is_installed && written.starts_with("data/") => {}
            None => {
                return Err(Diagnostic::new(format!(
                    "the policy names `{written}`, which is missing"
                ))
                .with_hint("put it in the project, or correct the policy"));
            }
        }
    }
    Ok(())
}
