//! A real terminal, for menus and live displays: a pane on a tmux server of its own.

use shell_words::{join, quote};

use crate::TestProject;
use crate::wait::poll;

/// The program under test on a terminal of 120 by 40. The screen stays readable after its end.
#[derive(Debug)]
pub struct Terminal<'a> {
    project: &'a TestProject,
    server: String,
}

impl TestProject {
    /// Starts the program under test on a terminal.
    pub fn terminal(&self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Terminal<'_> {
        let server = format!("terminal-{}", self.next_serial());
        let script = self.dir.join(&server);
        let line = format!("{} {}", quote(self.binary.as_str()), join(args));
        let path = quote(&self.env()["PATH"]).into_owned();
        // The shell outlasts Ctrl-C and the program, since tmux cannot be trusted with an exit code.
        let body = format!(
            "unset TMUX TMUX_PANE\ntrap : INT\nPATH={path} {line}\necho $? >\"$0.code\"\nwhile read -r _; do :; done"
        );
        self.write_script(&script, &body);
        let start = ["-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "40"];
        self.tmux_on(&server, start.into_iter().chain(["/bin/sh", script.as_str()]));
        Terminal { project: self, server }
    }
}

impl Terminal<'_> {
    fn tmux<'b>(&self, args: impl IntoIterator<Item = &'b str>) -> String {
        self.project.tmux_on(&self.server, args)
    }

    /// Presses keys, by tmux's names: `Enter`, `Down`, `C-c`, `q`.
    pub fn press(&self, keys: &[&str]) -> &Self {
        self.tmux(["send-keys", "--"].into_iter().chain(keys.iter().copied()));
        self
    }

    /// Types text, and no Enter.
    pub fn type_text(&self, text: &str) -> &Self {
        let bytes: Vec<_> = text.bytes().map(|byte| format!("{byte:02x}")).collect();
        self.tmux(["send-keys", "-H"].into_iter().chain(bytes.iter().map(String::as_str)));
        self
    }

    /// Changes the terminal's size.
    pub fn resize(&self, columns: u16, rows: u16) -> &Self {
        self.tmux(["resize-window", "-x", &columns.to_string(), "-y", &rows.to_string()]);
        self
    }

    /// What is on the screen and what has scrolled off it, with wrapped lines joined.
    pub fn screen(&self) -> String {
        self.tmux(["capture-pane", "-p", "-J", "-S", "-"]).trim_end().to_owned()
    }

    /// Waits until these words are on the screen.
    #[track_caller]
    pub fn wait_for(&self, words: &str) -> &Self {
        let seen = poll(|| self.screen().contains(words).then_some(()));
        assert!(seen.is_some(), "waited in vain for {words:?} on:\n{}", self.screen());
        self
    }

    /// Waits for the program's end, and gives its exit code.
    #[track_caller]
    pub fn wait(&self) -> i32 {
        let file = self.project.dir.join(format!("{}.code", self.server));
        let code = poll(|| std::fs::read_to_string(&file).ok()?.trim().parse().ok());
        let Some(code) = code else { panic!("it did not end:\n{}", self.screen()) };
        code
    }

    /// Closes the terminal under the program, as a dropped connection would.
    pub fn hang_up(self) {
        self.tmux(["kill-server"]);
    }
}
