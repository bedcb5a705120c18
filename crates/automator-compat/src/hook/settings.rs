//! Our handler in a file of hooks. Claude Code and Codex share the shape.

use automator_text::{Diagnostic, Text, json};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::{COMMAND, json_edit};
use crate::call::Call;
use crate::files::read_if_present;
use crate::json::{Json, object};
use crate::layout::Provider;
use crate::reply::{Reply, error, unusable, words};

pub(super) struct Handler {
    pub command: String,
    pub timeout: u32,
}

/// Why a file is left alone.
pub(super) struct Problem {
    code: &'static str,
    file: Utf8PathBuf,
    cause: Diagnostic,
}

/// A file's next content, which is not saved yet.
pub(super) struct Edit {
    file: Utf8PathBuf,
    before: Option<Text>,
    pub text: Text,
    pub reason: &'static str,
}

impl Problem {
    pub fn reply(self, provider: Provider) -> Reply {
        let answer = error(self.code).with("path", self.file).with("provider", provider.name());
        Reply::failure(answer.with("message", words(&self.cause)))
    }

    pub fn io(file: &Utf8Path, cause: Diagnostic) -> Self {
        Self { code: "io_error", file: file.into(), cause }
    }
}

impl Edit {
    /// Starts from the file, or from `empty` if there is none.
    pub fn open(file: &Utf8Path, empty: &str) -> Result<Self, Problem> {
        let before = read_if_present(file).map_err(|cause| Problem::io(file, cause))?;
        let text = before.clone().unwrap_or_else(|| empty.into());
        Ok(Self { file: file.into(), before, text, reason: "created" })
    }

    /// Says what was done to a file that existed.
    pub fn because(self, changed: &'static str, unchanged: &'static str) -> Self {
        let reason = if self.is_change() { changed } else { unchanged };
        Self { reason: if self.before.is_some() { reason } else { self.reason }, ..self }
    }

    pub fn is_change(&self) -> bool {
        self.before.as_ref() != Some(&self.text)
    }

    pub fn save(&self) -> Result<(), Problem> {
        if !self.is_change() {
            return Ok(());
        }
        automator_fs::write_atomic(&self.file, &self.text.encode())
            .map_err(|cause| Problem::io(&self.file, unusable(cause)))
    }

    pub fn problem(&self, code: &'static str, cause: Diagnostic) -> Problem {
        Problem { code, file: self.file.clone(), cause }
    }

    fn settings(&self) -> Result<Value, Problem> {
        let text = self.text.as_str();
        let all: Value = json::parse(text).map_err(|cause| self.problem("invalid_json", cause))?;
        let (code, cause) = match (all.get("hooks"), all.pointer("/hooks/Stop")) {
            _ if !all.is_object() => ("invalid_json_object", "the file must hold an object"),
            (Some(hooks), _) if !hooks.is_object() => {
                ("invalid_hooks_object", "`hooks` must be an object")
            }
            (_, Some(stop)) if !stop.is_array() => {
                ("invalid_stop_hooks", "`hooks.Stop` must be a list")
            }
            _ => return Ok(all),
        };
        Err(self.problem(code, Diagnostic::new(cause).with_hint("correct it, and try again")))
    }

    fn change(&mut self, change: impl FnOnce(&mut Text) -> Option<()>) -> Result<(), Problem> {
        let cause =
            || Diagnostic::new("the file cannot be changed safely").with_hint("edit it by hand");
        change(&mut self.text).ok_or_else(|| self.problem("invalid_json", cause()))?;
        self.settings().map(drop)
    }
}

pub(super) fn with_handler(
    file: &Utf8Path,
    Handler { command, timeout }: &Handler,
    status_message: Option<&str>,
) -> Result<Edit, Problem> {
    let mut edit = Edit::open(file, "{}\n")?;
    let all = edit.settings()?;
    let wanted = object! {"type": "command", "command": command, "timeout": *timeout}
        .with_some("statusMessage", status_message);
    // The quoting may differ from the old helper's, which is no reason for a restart.
    let is_wanted = |line: &str| shell_words::split(line).ok() == shell_words::split(command).ok();
    let found = handlers(&all, |line| is_wanted(line) || is_ours(line, None));
    if found.is_empty() {
        let entry = object! {"hooks": vec![wanted]};
        let (path, value): (&[&str], Json) = match (all.get("hooks"), all.pointer("/hooks/Stop")) {
            (None, _) => (&["hooks"], object! {"Stop": vec![entry]}),
            (_, None) => (&["hooks", "Stop"], vec![entry].into()),
            _ => (&["hooks", "Stop", "next"], entry),
        };
        edit.change(|text| json_edit::set(text, path, &value))?;
        return Ok(edit.because("added", "already_configured"));
    }
    for (group, index) in found {
        let old = &all["hooks"]["Stop"][group]["hooks"][index];
        for key in ["type", "command", "timeout", "statusMessage"] {
            let is_right = |value: &&Json| match key {
                "command" => old[key].as_str().is_some_and(is_wanted),
                "statusMessage" => old[key].is_string(),
                _ => old[key] == value.to_value(),
            };
            if let Some(value) = wanted.get(key).filter(|value| !is_right(value)) {
                let path = ["hooks", "Stop", &group.to_string(), "hooks", &index.to_string(), key];
                edit.change(|text| json_edit::set(text, &path, value))?;
            }
        }
    }
    Ok(edit.because("hook_normalized", "already_configured"))
}

/// What held nothing but our handler goes with it.
pub(super) fn without_handlers(file: &Utf8Path, call: &Call) -> Result<Edit, Problem> {
    let mut edit = Edit::open(file, "{}\n")?;
    loop {
        let all = edit.settings()?;
        let found = handlers(&all, |line| is_ours(line, Some(&call.executable)));
        let Some(&(group, index)) = found.last() else { return Ok(edit) };
        let stop = &all["hooks"]["Stop"];
        let sizes = [
            stop[group]["hooks"].as_array().map(Vec::len),
            stop.as_array().map(Vec::len),
            all["hooks"].as_object().map(|events| events.len()),
        ];
        let depth = [5, 3, 2, 1][sizes.iter().take_while(|size| **size == Some(1)).count()];
        let path = ["hooks", "Stop", &group.to_string(), "hooks", &index.to_string()];
        edit.change(|text| json_edit::remove(text, &path[..depth]))?;
    }
}

/// The group and the place in it of each handler whose command fits.
fn handlers(all: &Value, fits: impl Fn(&str) -> bool) -> Vec<(usize, usize)> {
    let items = |list: &Value| 0..list.as_array().map_or(0, Vec::len);
    let stop = &all["hooks"]["Stop"];
    let places =
        items(stop).flat_map(|group| items(&stop[group]["hooks"]).map(move |at| (group, at)));
    places
        .filter(|&(group, at)| stop[group]["hooks"][at]["command"].as_str().is_some_and(&fits))
        .collect()
}

fn is_ours(line: &str, executable: Option<&Utf8Path>) -> bool {
    let words = shell_words::split(line).unwrap_or_default();
    let has_env = words.first().is_some_and(|word| Utf8Path::new(word).ends_with("env"));
    let is_setting = |word: &&str| has_env && (word.contains('=') || word.starts_with('-'));
    let words = words.iter().map(String::as_str).skip(has_env.into()).skip_while(is_setting);
    let name = |program| Utf8Path::file_name(Utf8Path::new(program)).unwrap_or_default();
    match words.collect::<Vec<_>>()[..] {
        [program, COMMAND, ..] => {
            name(program) == "story-automator" || executable.is_some_and(|own| own == program)
        }
        [program, "-m", "story_automator", COMMAND, ..] => name(program).starts_with("python"),
        _ => false,
    }
}
