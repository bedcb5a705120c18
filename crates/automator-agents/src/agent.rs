use camino::Utf8PathBuf;

use crate::{CommandError, Dialect, words};

/// A program that takes a prompt on stdin and works in its folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    name: String,
    pub(crate) profile: Profile,
}

/// How an agent differs from the built-in one of its dialect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The dialect that it speaks.
    pub base: Dialect,
    /// The program. The default is the dialect's, or for a plain agent the profile's name.
    pub program: Option<String>,
    /// Arguments in place of ours for the mode and the permissions. Model and cap still follow.
    pub args: Option<Vec<String>>,
    /// Arguments after ours.
    pub extra_args: Vec<String>,
    /// Folders in the project where it finds skills, in place of the dialect's.
    pub skill_folders: Option<Vec<Utf8PathBuf>>,
}

impl Profile {
    /// A profile that changes nothing yet.
    pub fn new(base: Dialect) -> Self {
        Self { base, ..Self::default() }
    }
}

impl Agent {
    /// `claude`, `codex`, `gemini` or `opencode`.
    pub fn built_in(name: &str) -> Option<Self> {
        let dialect = Dialect::named(name).filter(|dialect| *dialect != Dialect::Plain)?;
        Some(Self::from_profile(dialect.name(), Profile::new(dialect)))
    }

    /// An agent that policy describes.
    pub fn from_profile(name: &str, profile: Profile) -> Self {
        Self { name: name.to_owned(), profile }
    }

    /// Any command, split into words as a shell would and run without one.
    pub fn from_command(command: &str) -> Result<Self, CommandError> {
        let (program, args) = words::split(command)?;
        let name = program.rsplit('/').next().unwrap_or_default().to_owned();
        let profile = Profile { program: Some(program), args: Some(args), ..Profile::default() };
        Ok(Self { name, profile })
    }

    /// The built-in agent that an old state document's stock `aiCommand` stands for.
    ///
    /// The command's flags are dropped, so it never widens permissions.
    pub fn from_stock_command(command: &str) -> Option<Self> {
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            [name @ "claude", "--dangerously-skip-permissions"]
            | [name @ "codex", "exec", "--full-auto"] => Self::built_in(name),
            _ => None,
        }
    }

    /// The name to show: the built-in's, the profile's or the program's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The dialect that it speaks.
    pub fn dialect(&self) -> Dialect {
        self.profile.base
    }

    /// The program, as a name to find on `PATH` or as a path.
    pub fn program(&self) -> &str {
        match (&self.profile.program, self.dialect()) {
            (Some(program), _) => program,
            (None, Dialect::Plain) => &self.name,
            (None, dialect) => dialect.name(),
        }
    }

    /// The folders, relative to the project, that hold its `NAME/SKILL.md` files.
    pub fn skill_folders(&self) -> Vec<Utf8PathBuf> {
        let usual = || self.dialect().skill_folders().iter().map(Utf8PathBuf::from).collect();
        self.profile.skill_folders.clone().unwrap_or_else(usual)
    }
}
