//! Questions to a CLI that cost no tokens.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::settings::codex_has_own_provider;
use crate::{Agent, CommandLine, Dialect};

/// The answer to a login probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Login {
    /// It has credentials. The provider may still reject them.
    Yes,
    /// It has none.
    No,
    /// The answer is in no form that we know.
    Unreadable,
}

impl Agent {
    /// The command that prints the version, for [`read_version`]. A plain agent has none.
    pub fn version_probe(&self) -> Option<CommandLine> {
        let mut line = self.bare_command();
        line.add(["--version"]);
        (self.dialect() != Dialect::Plain).then_some(line)
    }

    /// The command that shows the login, for [`Agent::read_login`].
    ///
    /// There is none if the CLI has no such command, or may work without a login: `env`, the
    /// profile or Codex's settings can name a key or another provider.
    pub fn login_probe(&self, env: &BTreeMap<String, String>) -> Option<CommandLine> {
        let has_own_flags = self.profile.args.is_some() || !self.profile.extra_args.is_empty();
        if has_own_flags || (self.dialect() == Dialect::Codex && !codex_needs_login(env)) {
            return None;
        }
        self.login_status()
    }

    pub(crate) fn login_status(&self) -> Option<CommandLine> {
        let mut line = self.bare_command();
        match self.dialect() {
            // A release without this command refuses the flag, and does not take it for a prompt.
            Dialect::Claude => line.add(["auth", "status", "--json"]),
            Dialect::Codex => line.add(["login", "status"]),
            _ => return None,
        }
        Some(line)
    }

    /// Reads what the login probe printed, whatever its exit code.
    pub fn read_login(&self, stdout: &str, stderr: &str) -> Login {
        let answer = match self.dialect() {
            Dialect::Claude => serde_json::from_str::<Value>(stdout)
                .ok()
                .and_then(|status| status["loggedIn"].as_bool()),
            _ => stdout.lines().chain(stderr.lines()).find_map(|line| match line.trim() {
                "Not logged in" => Some(false),
                line => line.starts_with("Logged in").then_some(true),
            }),
        };
        answer.map_or(Login::Unreadable, |yes| if yes { Login::Yes } else { Login::No })
    }
}

fn codex_needs_login(env: &BTreeMap<String, String>) -> bool {
    const CREDENTIALS: [&str; 3] = ["CODEX_ACCESS_TOKEN", "CODEX_API_KEY", "OPENAI_API_KEY"];
    !codex_has_own_provider(env) && !CREDENTIALS.iter().any(|name| env.contains_key(*name))
}

/// Finds the version, such as `2.1.358`, in what a version probe printed.
pub fn read_version(output: &str) -> Option<String> {
    let is_version = |word: &&str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.contains('.')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
    };
    let mut words = output.split_whitespace().map(|word| word.trim_start_matches('v'));
    words.find(is_version).map(str::to_owned)
}
