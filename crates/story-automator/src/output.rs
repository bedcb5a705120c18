//! Everything that is printed goes through here: control characters are removed, colour follows
//! the terminal and `NO_COLOR`, and a closed pipe or terminal ends nothing.

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use automator_orchestrator::{Diagnostic, Error, legible, printable};
use serde::Serialize;
use serde_json::json;

use crate::exit::Exit;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();

pub struct Output {
    pub is_json: bool,
    /// Why stdout is cut short, if its reader still expects the rest.
    lost: OnceLock<io::Error>,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, lost: OnceLock::new() }
    }

    /// Words for people. With `--json` they go to stderr.
    pub fn say(&self, text: impl AsRef<str>) {
        self.styled(&[(Style::new(), text.as_ref())]);
    }

    /// One line of several styles.
    pub fn styled(&self, parts: &[(Style, &str)]) {
        let line: String = parts
            .iter()
            .map(|(style, text)| format!("{style}{}{style:#}", printable(text)))
            .collect();
        if self.is_json {
            let _ = writeln!(anstream::stderr(), "{line}");
        } else {
            self.note_loss(writeln!(anstream::stdout(), "{line}"));
        }
    }

    /// Text of our own, exactly as it is.
    pub fn verbatim(&self, text: &str) {
        self.note_loss(io::stdout().write_all(text.as_bytes()));
    }

    fn note_loss(&self, written: io::Result<()>) {
        use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        if let Err(error) = written
            && matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
        {
            let _ = self.lost.set(error);
        }
    }

    /// The last word: a command whose output found no room has not succeeded.
    pub fn finish(&self, exit: Exit) -> Exit {
        let Some(cause) = self.lost.get() else { return exit };
        let problem = Diagnostic::new(format!("cannot write the output: {cause}"))
            .with_hint("make room, or send it elsewhere; the command's other work stands");
        let _ = writeln!(anstream::stderr(), "{}", render(&problem));
        if exit == Exit::Done { Exit::Failed } else { exit }
    }

    pub fn warn(&self, text: &str) {
        let style = YELLOW.bold();
        let _ = writeln!(anstream::stderr(), "{style}warning{style:#}: {}", printable(text));
    }

    /// Words for people that a script which reads stdout must not get.
    pub fn aside(&self, text: &str) {
        let _ = writeln!(anstream::stderr(), "{}", printable(text));
    }

    /// What to do next.
    pub fn next(&self, text: &str) {
        self.styled(&[(BOLD, "Next: "), (Style::new(), text)]);
    }

    pub fn json(&self, value: &impl Serialize) {
        // JSON escapes the control characters of ASCII, and leaves the eight-bit ones.
        let escape = |c: char| {
            if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }
        };
        let text = serde_json::to_string(value)
            .unwrap_or_else(|error| json!({"error": {"message": error.to_string()}}).to_string());
        let text =
            if text.contains(char::is_control) { text.chars().map(escape).collect() } else { text };
        self.note_loss(writeln!(io::stdout(), "{}", legible(&text)));
    }

    /// Prints `value` with `--json`, and otherwise lets `show` print it.
    pub fn either<T: Serialize>(&self, value: &T, show: impl FnOnce(&T)) {
        if self.is_json { self.json(value) } else { show(value) }
    }

    pub fn error(&self, error: &Error) -> Exit {
        let diagnostic = error.diagnostic();
        let _ = writeln!(anstream::stderr(), "{}", render(diagnostic));
        if self.is_json {
            let line = diagnostic.position().map(|position| position.line);
            self.json(&json!({"error": {"message": diagnostic.message(), "file": diagnostic.path(), "line": line, "hint": diagnostic.hint()}}));
        }
        if matches!(error, Error::Refused(_)) { Exit::Refused } else { Exit::Failed }
    }
}

fn render(diagnostic: &Diagnostic) -> String {
    let path = diagnostic.path().map(|path| printable(path.as_str()));
    let excerpt = diagnostic.excerpt().map(printable);
    let mut group = Group::with_title(Level::ERROR.primary_title(printable(diagnostic.message())));
    group = match (&path, diagnostic.position(), &excerpt) {
        (path, Some(position), Some(line)) => {
            let start = line
                .char_indices()
                .nth(position.column - 1)
                .map_or(line.len(), |(offset, _)| offset);
            let snippet = Snippet::source(line).line_start(position.line).path(path.as_ref());
            group.element(snippet.annotation(AnnotationKind::Primary.span(start..start)))
        }
        (Some(path), ..) => group.element(Origin::path(path)),
        _ => group,
    };
    let text = Renderer::styled().render(&[group]);
    match diagnostic.hint() {
        Some(hint) => format!("{text}\n{BOLD}hint{BOLD:#}: {}", printable(hint)),
        None => text,
    }
}
