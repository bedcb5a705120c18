//! The real agent CLIs and the real BMAD installer, as `cargo xtask test-agents` provides them.

use std::{env, fs};

use camino::Utf8PathBuf;
use serde_json::json;

use crate::{ModelServer, TestProject};

const KEY: &str = "made-up";

/// A real agent CLI.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RealCli {
    /// Claude Code with an API key.
    Claude,
    /// Claude Code with a subscription. Only so does it report a usage limit as one.
    ClaudeSubscription,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// OpenCode.
    OpenCode,
}

impl RealCli {
    /// The name of its program, and of the built-in agent.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude | Self::ClaudeSubscription => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
        }
    }
}

impl TestProject {
    /// Puts a real CLI on `PATH` and points it at `server`, with a made-up key, a default model
    /// and no retries, so that a scripted fault ends it at once.
    ///
    /// A reply of `Reply::Shell("scripted </dev/null")` has the CLI do the step's usual work.
    pub fn use_real(&self, cli: RealCli, server: &ModelServer) {
        self.link_tools();
        self.link_program(cli.name(), &tools().join("agents/node_modules/.bin").join(cli.name()));
        self.set_env("SHELL", "/bin/bash");
        // Codex runs its commands in a login shell, which resets `PATH`.
        self.write(self.home().join(".profile"), format!("PATH={}/bin:$PATH\n", self.dir));
        let url = server.url();
        match cli {
            RealCli::Claude => self.set_up_claude(&url, "ANTHROPIC_API_KEY"),
            RealCli::ClaudeSubscription => self.set_up_claude(&url, "CLAUDE_CODE_OAUTH_TOKEN"),
            RealCli::Codex => self.set_up_codex(&url),
            RealCli::Gemini => self.set_up_gemini(&url),
            RealCli::OpenCode => self.set_up_opencode(&url),
        }
    }

    /// Runs the installer of a real BMAD release for Claude Code and Codex. It commits nothing.
    #[track_caller]
    pub fn install_bmad(&self, version: &str, more_args: &[&str]) {
        self.link_tools();
        let installer = tools().join(format!("bmad-{version}/node_modules/.bin/bmad-method"));
        let args = "install --directory . --modules bmm --tools claude-code,codex --user-name Test --output-folder _bmad-output --yes";
        let install = self.invoke(installer.as_str(), args.split(' ')).args(more_args);
        // It asks the registry for a newer release, and would keep trying.
        install.env("npm_config_offline", "true").run().success();
    }

    /// Puts the real OpenSpec on `PATH`, and sets it up for Claude Code and Codex. It commits nothing.
    #[track_caller]
    pub fn install_openspec(&self) {
        self.link_tools();
        self.link_program("openspec", &self.tool("openspec/node_modules/.bin/openspec"));
        self.set_env("DO_NOT_TRACK", "1");
        self.sh("openspec init --tools claude,codex");
    }

    /// Sets the real Spec Kit up for Claude Code and Codex. It commits nothing.
    #[track_caller]
    pub fn install_spec_kit(&self) {
        assert_isolated();
        let init = "init --here --force --non-interactive --ignore-agent-tools --integration claude --script sh";
        for args in [init, "integration install codex"] {
            let specify = self.invoke("python3", [self.tool("spec-kit/bin/specify")]);
            let specify = specify.env("PYTHONPATH", self.tool("spec-kit").as_str());
            specify.args(args.split(' ')).run().success();
        }
    }

    /// Puts the installed tools on `PATH`: Node.js and uv, and for `test-full` npm, pnpm and Cargo.
    pub fn link_tools(&self) {
        assert_isolated();
        for entry in tools().join("bin").read_dir_utf8().unwrap().flatten() {
            self.link_program(entry.file_name(), entry.path());
        }
    }

    /// The folder in which `test-full` has installed this tool.
    pub fn tool(&self, name: &str) -> Utf8PathBuf {
        tools().join(name)
    }

    /// The folder of the Python packages that can be installed without a network.
    pub fn wheels(&self) -> Utf8PathBuf {
        tools().join("wheels")
    }

    fn set_envs(&self, variables: &[(&str, &str)]) {
        variables.iter().for_each(|(key, value)| self.set_env(key, *value));
    }

    fn set_up_claude(&self, url: &str, credential: &str) {
        self.remove_env("ANTHROPIC_API_KEY");
        self.set_envs(&[
            (credential, KEY),
            ("ANTHROPIC_BASE_URL", url),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("DISABLE_TELEMETRY", "1"),
        ]);
    }

    fn set_up_codex(&self, url: &str) {
        let config = format!(
            r#"model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"#
        );
        self.write(self.home().join(".codex/config.toml"), config);
        self.set_env("SCRIPTED_KEY", KEY);
    }

    fn set_up_gemini(&self, url: &str) {
        let settings = json!({
            "general": {"maxAttempts": 1},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        });
        self.write(self.home().join(".gemini/settings.json"), settings.to_string());
        self.set_envs(&[
            ("GEMINI_API_KEY", KEY),
            ("GEMINI_TELEMETRY_ENABLED", "false"),
            ("GOOGLE_GEMINI_BASE_URL", url),
        ]);
    }

    fn set_up_opencode(&self, url: &str) {
        let config = json!({
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": {"baseURL": format!("{url}/v1")}}},
            "share": "disabled",
        });
        self.write(self.home().join(".config/opencode/opencode.json"), config.to_string());
        self.set_envs(&[
            ("ANTHROPIC_API_KEY", KEY),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
        ]);
    }
}

fn tools() -> Utf8PathBuf {
    env::var("STORY_AUTOMATOR_TOOLS").expect("run this test with `cargo xtask test-agents`").into()
}

/// Real CLIs run only where they can reach nothing but the test's own server.
fn assert_isolated() {
    let devices = fs::read_to_string("/proc/self/net/dev").unwrap_or_default();
    let routes = fs::read_to_string("/proc/self/net/route").unwrap_or_default();
    assert!(
        devices.contains("lo:")
            && routes.lines().count() <= 1
            && !rustix::process::geteuid().is_root(),
        "real CLIs run without a network and without root: use `cargo xtask test-agents`"
    );
}
