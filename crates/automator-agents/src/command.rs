//! A command line, and each CLI's flags for running headless.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::Dialect;

/// Variables by which an agent marks its children. A prefix rule would also drop settings.
pub const PARENT_MARKERS: &[&str] = &[
    "AGENT",
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "GEMINI_CLI_NO_RELAUNCH",
    "GEMINI_CLI_TRUST_WORKSPACE",
    "OPENCODE",
    "OPENCODE_PID",
];

const CLAUDE_TOOLS: &str = "Bash,Agent,Task,Skill,WebFetch,WebSearch";
const GEMINI_TOOLS: [&str; 4] =
    ["run_shell_command", "activate_skill", "web_fetch", "google_web_search"];
pub(crate) const GEMINI_POLICY: &str = "gemini-policy.toml";
/// Gemini expands the `~`, and minds no missing folder.
const GEMINI_USERS_RULES: &str = "~/.gemini/policies";

/// What an agent may do without asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Permissions {
    /// What skills need unattended: edits, the shell, subagents, skills and the web.
    #[default]
    Default,
    /// Everything, with the CLI's own checks turned off.
    Full,
}

/// The settings of one launch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A private folder for [`CommandLine::files`], such as the attempt's own.
    pub folder: Utf8PathBuf,
    /// The model; the CLI's own choice without it. A plain agent gets `STORY_AUTOMATOR_MODEL`.
    pub model: Option<String>,
    /// What the agent may do.
    pub permissions: Permissions,
    /// Git's folders, if the skill commits. A linked worktree has two.
    pub git_folders: Vec<Utf8PathBuf>,
    /// The most that the step may cost, for a CLI that has a flag for it.
    pub max_cost_usd: Option<f64>,
}

impl Options {
    /// The default permissions and nothing else.
    pub fn new(folder: impl Into<Utf8PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            model: None,
            permissions: Permissions::Default,
            git_folders: Vec::new(),
            max_cost_usd: None,
        }
    }
}

/// What must be on disk while an agent runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Provisions {
    /// Its private `TMPDIR`, which is removed afterwards.
    pub temp: Option<Utf8PathBuf>,
    /// Caches, which stay. A sandbox can open only a folder that exists.
    pub caches: Vec<Utf8PathBuf>,
    /// New files in its tree, which are removed afterwards unless it changed them.
    pub lent_files: BTreeMap<Utf8PathBuf, String>,
}

/// What to run. The prompt goes on stdin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommandLine {
    /// The program.
    pub program: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Variables to add to the environment.
    pub env: BTreeMap<String, String>,
    /// Files that the arguments name, with their text. They must be written first.
    pub files: BTreeMap<Utf8PathBuf, String>,
    /// What the program will print.
    pub dialect: Dialect,
    /// What must be on disk while it runs.
    pub provisions: Provisions,
    /// The CLI itself, for a question about its records, unless something else starts it.
    pub own_program: Option<String>,
}

impl CommandLine {
    /// The whole environment: `inherited`, less the [`PARENT_MARKERS`], plus our own variables.
    pub fn environment(&self, inherited: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let kept = inherited.iter().filter(|(name, _)| !PARENT_MARKERS.contains(&name.as_str()));
        kept.chain(&self.env).map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub(crate) fn add<const N: usize>(&mut self, args: [&str; N]) {
        self.args.extend(args.map(str::to_owned));
    }

    pub(crate) fn add_mode(&mut self) {
        match self.dialect {
            Dialect::Claude => self.add(["-p", "--output-format", "stream-json", "--verbose"]),
            Dialect::Codex => self.add([
                "exec",
                "--json",
                // A flow may run outside a repository.
                "--skip-git-repo-check",
                "-c",
                r#"approval_policy="never""#,
            ]),
            Dialect::Gemini => self.add(["-o", "stream-json", "--skip-trust"]),
            Dialect::OpenCode => self.add(["run", "--format", "json"]),
            Dialect::Plain => {}
        }
    }

    pub(crate) fn add_full_permissions(&mut self) {
        match self.dialect {
            Dialect::Claude => self.add(["--dangerously-skip-permissions"]),
            Dialect::Codex => self.add(["--dangerously-bypass-approvals-and-sandbox"]),
            Dialect::Gemini => self.add(["--approval-mode", "yolo"]),
            // Its newer name, `--auto`, is refused by the oldest release.
            Dialect::OpenCode => self.add(["--dangerously-skip-permissions"]),
            Dialect::Plain => {}
        }
    }

    pub(crate) fn add_default_permissions(&mut self, options: &Options) {
        match self.dialect {
            Dialect::Claude => {
                // With `-p`, all else is denied without a prompt. Only new releases have a flag
                // that says so, and the others refuse it.
                self.add(["--permission-mode", "acceptEdits", "--allowedTools", CLAUDE_TOOLS]);
            }
            Dialect::Codex => {
                self.add(["-s", "workspace-write"]);
                self.add(["-c", "sandbox_workspace_write.network_access=true"]);
                for folder in &options.git_folders {
                    self.add(["--add-dir", folder.as_str()]);
                }
            }
            Dialect::Gemini => {
                let policy = options.folder.join(GEMINI_POLICY);
                // The flag replaces the user's folder of rules, unless that is named too.
                self.add(["--policy", GEMINI_USERS_RULES, "--policy", policy.as_str()]);
                self.add(["--approval-mode", "auto_edit"]);
                self.files.insert(policy, GEMINI_TOOLS.map(gemini_rule).join("\n"));
            }
            Dialect::OpenCode | Dialect::Plain => {}
        }
    }

    pub(crate) fn add_model(&mut self, model: &str) {
        match self.dialect {
            Dialect::Claude => self.add(["--model", model]),
            Dialect::Plain => self.set("STORY_AUTOMATOR_MODEL", model),
            _ => self.add(["-m", model]),
        }
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }
}

/// Allows a tool at the lowest priority, so that the user's own rules win.
pub(crate) fn gemini_rule(tool: &str) -> String {
    let syntax = "allowRedirection = true\nallowCommandSubstitution = true";
    format!("[[rule]]\ntoolName = \"{tool}\"\ndecision = \"allow\"\npriority = 0\n{syntax}\n")
}
