//! A session in tmux's words: the command that makes one, and the line that lists it.

use crate::SessionName;

const PROJECT_OPTION: &str = "@automator-project";

/// What a new session runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewSession {
    /// The session's name.
    pub name: SessionName,
    /// The program and its arguments. No shell reads them. tmux takes about 16 kB in all.
    pub command: Vec<String>,
    /// A tag that [`Server::list`](crate::Server::list) gives back.
    pub project: Option<String>,
}

impl NewSession {
    /// A session with no tag.
    pub fn new(name: SessionName, command: Vec<String>) -> Self {
        Self { name, command, project: None }
    }

    /// The options are set in the same call, since a second would miss a quick program.
    pub(crate) fn arguments(&self, keeps_pane: bool) -> Vec<String> {
        let target = self.name.pane_target();
        let mut args = words(["new-session", "-d", "-s", self.name.as_str()]);
        if keeps_pane {
            args.extend(words(["-x", "200", "-y", "50"]));
        }
        args.push("--".to_owned());
        if self.command.len() == 1 {
            // tmux would hand a lone word to the user's shell.
            args.extend(words(["/bin/sh", "-c", r#"exec "$0""#]));
        }
        args.extend(self.command.iter().map(|word| literal(word)));
        // The user's configuration may end every session that nobody looks at.
        args.extend(words([";", "set-option", "-t", &target, "destroy-unattached", "off"]));
        if let Some(project) = &self.project {
            args.extend(words([
                ";",
                "set-option",
                "-t",
                &target,
                PROJECT_OPTION,
                &encode(project),
            ]));
        }
        if keeps_pane {
            args.extend(words([";", "set-option", "-w", "-t", &target, "remain-on-exit", "on"]));
        }
        args
    }
}

/// A session that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SessionInfo {
    /// Its name.
    pub name: String,
    /// The tag that it was started with.
    pub project: Option<String>,
}

impl SessionInfo {
    pub(crate) fn format() -> String {
        format!("#{{{PROJECT_OPTION}}} #{{session_name}}")
    }

    pub(crate) fn parse(line: &str) -> Option<Self> {
        let (tag, name) = line.split_once(' ')?;
        Some(Self { name: name.to_owned(), project: decode(tag) })
    }
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).into()
}

/// A final `;` would end the tmux command.
fn literal(word: &str) -> String {
    word.strip_suffix(';').map_or_else(|| word.to_owned(), |start| format!("{start}\\;"))
}

/// Hexadecimal comes back from every tmux unchanged, and holds no separator.
fn encode(tag: &str) -> String {
    tag.bytes().map(|byte| format!("{byte:02x}")).collect()
}

fn decode(tag: &str) -> Option<String> {
    let byte = |at| u8::from_str_radix(tag.get(at..at + 2)?, 16).ok();
    let bytes = (0..tag.len()).step_by(2).map(byte).collect::<Option<_>>()?;
    String::from_utf8(bytes).ok().filter(|tag| !tag.is_empty())
}
