//! Splits a user's command into words, and refuses what only a shell could honour.

/// Why a command cannot serve as an agent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// It names no program.
    #[error("the agent command is empty; give a program and its arguments")]
    Empty,
    /// A quote is never closed.
    #[error("the agent command has a quote that is not closed; close it")]
    OpenQuote,
    /// It holds this piece of shell syntax, which would reach the program as a plain word.
    #[error(
        "the agent command runs without a shell, so `{0}` would not work; \
         put it in single quotes if it is plain text, or use a script or `sh -c '...'`"
    )]
    ShellSyntax(String),
}

pub(crate) fn split(command: &str) -> Result<(String, Vec<String>), CommandError> {
    let mut words = shell_words::split(command).map_err(|_| CommandError::OpenQuote)?.into_iter();
    let program = words.next().filter(|word| !word.is_empty()).ok_or(CommandError::Empty)?;
    if let Some(syntax) = shell_syntax(command.trim()) {
        return Err(CommandError::ShellSyntax(syntax));
    }
    match program.split_once('=') {
        Some((name, _)) if !name.contains('/') => {
            Err(CommandError::ShellSyntax(format!("{name}=")))
        }
        _ => Ok((program, words.collect())),
    }
}

fn shell_syntax(command: &str) -> Option<String> {
    let mut chars = command.chars().peekable();
    let (mut quote, mut previous) = (None, ' ');
    while let Some(next) = chars.next() {
        match (quote, next) {
            (Some(open), _) if next == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => drop(chars.next()),
            (None, '\'' | '"') => quote = Some(next),
            (_, '`') => return Some(next.into()),
            (_, '$') if chars.peek().is_some_and(|c| c.is_alphanumeric() || "_{(".contains(*c)) => {
                return Some(next.into());
            }
            (None, '&' | '|' | ';' | '<' | '>' | '(' | ')') => {
                return Some([next].into_iter().chain(chars.next_if_eq(&next)).collect());
            }
            (None, '~' | '#') if previous.is_whitespace() => return Some(next.into()),
            _ => {}
        }
        previous = next;
    }
    None
}
