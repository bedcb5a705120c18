//! Questions on a terminal. Each has a flag too, and Escape or Ctrl-C leaves everything as it was.

use std::io::{self, IsTerminal};

use automator_orchestrator::{Diagnostic, Error, Result, one_line};
use dialoguer::{Confirm, Input, Select};

use crate::app::App;

fn cancelled() -> Error {
    Diagnostic::new("cancelled; nothing was changed").into()
}

/// Agents cost money, so only a person or `--yes` starts them.
pub fn require_a_person(app: &App) -> Result<()> {
    if app.is_interactive() {
        return Ok(());
    }
    Err(Diagnostic::new("this would start agents, and there is no terminal to ask on")
        .with_hint("add `--yes`")
        .into())
}

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    Confirm::new()
        .with_prompt(question)
        .default(default)
        .interact_opt()
        .ok()
        .flatten()
        .ok_or_else(cancelled)
}

/// A second thought after warnings, for a user who has agreed to the run. If the terminal has
/// closed since, that agreement stands, as `--yes` would.
pub fn start_all_the_same() -> Result<bool> {
    match confirm("Start all the same?", false) {
        Err(_) if !io::stdin().is_terminal() => Ok(true),
        answer => answer,
    }
}

/// The first option is the default.
pub fn choose<T: Clone>(question: &str, options: &[(impl AsRef<str>, T)]) -> Result<T> {
    let labels = options.iter().map(|(label, _)| one_line(label.as_ref()));
    let chosen = Select::new().with_prompt(question).items(labels).default(0).interact_opt();
    chosen
        .ok()
        .flatten()
        .and_then(|index| options.get(index))
        .map(|(_, value)| value.clone())
        .ok_or_else(cancelled)
}

/// `None` for an empty answer.
pub fn text(question: &str) -> Result<Option<String>> {
    let answer: String = Input::new()
        .with_prompt(question)
        .allow_empty(true)
        .interact_text()
        .map_err(|_| cancelled())?;
    Ok(Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty()))
}
