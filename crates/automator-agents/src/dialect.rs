use camino::Utf8Path;
use serde::{Deserialize, Serialize};

/// The flags that a CLI takes and the events that it prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// OpenCode.
    OpenCode,
    /// Any command: its stdout is its report, and its exit code says how it went.
    #[default]
    Plain,
}

/// When a figure becomes known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reported {
    /// Not at all, so no cap on it can hold.
    Never,
    /// When a step ends, so a cap holds only between steps.
    After,
    /// While a step runs, to us or to the CLI's own cap.
    During,
}

/// What a CLI says of its consumption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UsageReporting {
    /// The price.
    pub cost: Reported,
    /// The tokens.
    pub tokens: Reported,
}

impl Dialect {
    /// The dialects that have a built-in agent.
    pub const BUILT_IN: &[Self] = &[Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode];

    /// The name in policy and on the command line, which is also the CLI's program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
            Self::Plain => "plain",
        }
    }

    /// The reverse of [`Dialect::name`], in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let mut all = Self::BUILT_IN.iter().copied().chain([Self::Plain]);
        all.find(|dialect| dialect.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Which usage the CLI reports, and when.
    pub fn usage_reporting(self) -> UsageReporting {
        let (cost, tokens) = match self {
            Self::Claude | Self::OpenCode => (Reported::During, Reported::During),
            Self::Codex => (Reported::Never, Reported::During),
            Self::Gemini => (Reported::Never, Reported::After),
            Self::Plain => (Reported::Never, Reported::Never),
        };
        UsageReporting { cost, tokens }
    }

    /// The words that must open a prompt to load the skill `name`, whose entry file is `entry`.
    ///
    /// A CLI that has no such syntax is told to read the file. An unknown name is no error to
    /// any CLI, so look for the file first.
    pub fn skill_opening(self, name: &str, entry: &Utf8Path, arguments: &str) -> String {
        let sigil = match self {
            Self::Claude => '/',
            Self::Codex => '$',
            _ => return skill_by_path(entry, arguments),
        };
        format!("{sigil}{name} {arguments}").trim_end().to_owned()
    }

    pub(crate) fn skill_folders(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &[".claude/skills"],
            Self::Codex => &[".agents/skills", ".codex/skills"],
            Self::Gemini => &[".agents/skills", ".gemini/skills"],
            Self::OpenCode => &[".opencode/skills", ".claude/skills", ".agents/skills"],
            Self::Plain => &[
                ".agents/skills",
                ".claude/skills",
                ".codex/skills",
                ".gemini/skills",
                ".opencode/skills",
            ],
        }
    }
}

/// The opening of a prompt that makes any agent follow a skill, wherever its entry file lies.
fn skill_by_path(entry: &Utf8Path, arguments: &str) -> String {
    let opening = format!("Read the whole of `{entry}` and follow its instructions.");
    match arguments.trim() {
        "" => opening,
        arguments => format!("{opening} Its arguments are: {arguments}"),
    }
}
