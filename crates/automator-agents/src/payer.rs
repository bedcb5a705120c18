//! Who pays for an agent's work.

use std::collections::BTreeMap;

use automator_text::{one_line, shortened};
use serde_json::Value;

use crate::settings::{codex_has_own_provider, gemini_settings};
use crate::{Agent, CommandLine, Dialect};

const CLAUDE_CLOUDS: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

/// The account that an agent's requests are charged to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Payer {
    /// A key, billed by the token.
    ApiKey {
        /// The variable that holds it, unless the CLI has stored it.
        variable: Option<&'static str>,
    },
    /// A subscription, with its usage limits.
    Subscription {
        /// Its name, if the CLI says.
        plan: Option<String>,
    },
    /// A cloud or another provider, which the CLI's settings name.
    Provider,
}

impl Agent {
    /// Who pays, where the environment or the CLI's settings decide that whatever the login.
    pub fn payer_by_settings(&self, env: &BTreeMap<String, String>) -> Option<Payer> {
        let value = |name: &str| env.get(name).map(String::as_str).filter(|it| !it.is_empty());
        let key = |names: &[&'static str]| {
            let variable = names.iter().copied().find(|name| value(name).is_some())?;
            Some(Payer::ApiKey { variable: Some(variable) })
        };
        let is_on = |name: &&str| value(name).is_some_and(|it| !matches!(it, "0" | "false"));
        let subscription = Payer::Subscription { plan: None };
        match self.dialect() {
            Dialect::Claude if CLAUDE_CLOUDS.iter().any(is_on) => Some(Payer::Provider),
            Dialect::Claude => key(&["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"]),
            Dialect::Codex if codex_has_own_provider(env) => Some(Payer::Provider),
            Dialect::Codex => key(&["CODEX_API_KEY"]),
            Dialect::Gemini => {
                match gemini_settings(env)["security"]["auth"]["selectedType"].as_str() {
                    Some("oauth-personal") => Some(subscription),
                    Some("gemini-api-key") => {
                        key(&["GEMINI_API_KEY"]).or(Some(Payer::ApiKey { variable: None }))
                    }
                    Some(_) => Some(Payer::Provider),
                    None => key(&["GEMINI_API_KEY"]),
                }
            }
            Dialect::OpenCode => Some(Payer::Provider),
            Dialect::Plain => None,
        }
    }

    /// The command that shows whose login it is, for [`Agent::read_payer`]. A profile has none: its
    /// flags can name another account, and its program comes from the project's policy.
    pub fn payer_probe(&self) -> Option<CommandLine> {
        let profile = &self.profile;
        let is_stock =
            profile.program.is_none() && profile.args.is_none() && profile.extra_args.is_empty();
        self.login_status().filter(|_| is_stock)
    }

    /// Reads what the payer probe or the login probe printed.
    pub fn read_payer(&self, stdout: &str, stderr: &str) -> Option<Payer> {
        let key = Payer::ApiKey { variable: None };
        if self.dialect() != Dialect::Claude {
            let mut lines = stdout.lines().chain(stderr.lines());
            return match lines.find(|line| line.trim_start().starts_with("Logged in"))? {
                line if line.contains("ChatGPT") => Some(Payer::Subscription { plan: None }),
                line => line.contains("API key").then_some(key),
            };
        }
        let status: Value = serde_json::from_str(stdout).ok()?;
        let plan = status["subscriptionType"].as_str().map(|it| shortened(&one_line(it), 40));
        match status["authMethod"].as_str()? {
            method if method.starts_with("api_key") => Some(key),
            // A key that a helper or the settings supply wins over the login.
            "claude.ai" if status["apiKeySource"].as_str().is_some_and(|it| it != "none") => {
                Some(key)
            }
            "claude.ai" | "oauth_token" => Some(Payer::Subscription { plan }),
            "third_party" => Some(Payer::Provider),
            _ => None,
        }
    }
}
