//! Directing the scripted agent, and reading its record of launches.

use std::collections::BTreeMap;
use std::fs;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};
use shell_words::{join, quote};

use crate::TestProject;
use crate::project::SYSTEM_PATH;
use crate::wait::wait_for_some;

/// What the scripted agent does in place of its usual good work.
///
/// The snippet is POSIX shell, run with `set -e` in the agent's folder. Unless it calls `exit` or a
/// fault, the agent then ends well, so an empty one is an agent that does nothing. It has `$STEP`,
/// `$ITEM`, `$FILE`, `$ATTEMPT`, `$AGENT`, `$ARTIFACTS` and `$LAB` ([`TestProject::dir`]), and:
///
/// | Command | Does |
/// |---|---|
/// | `work` | The step's usual work |
/// | `put PATH TEXT` | Writes a line to a new file, and its folders |
/// | `say TEXT` | Adds a line to the final report |
/// | `gate NAME` | Waits for [`TestProject::open_gate`] |
/// | `needs KEY` | Ends with `WAITS_FOR` unless that story's code is in its tree |
/// | `board STATUS [KEY]`, `story STATUS` | Sets the status on the board, or in the story's file |
/// | `blocked CONDITION` | Ends a `build` as blocked |
/// | `tick_group [NUMBER]` | Ticks the boxes of a checklist's numbered group |
/// | `verdict WORD` | Writes a task's review |
/// | `usage_limit SECONDS`, `lost_login`, `overload`, `full_context` | Fails as the CLI would |
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Rule {
    snippet: String,
    step: String,
    item: String,
    agent: String,
    times: Option<u32>,
}

impl Rule {
    /// A rule for every launch that works on an item.
    pub fn new(snippet: impl Into<String>) -> Self {
        Self { snippet: snippet.into(), ..Self::default() }
    }

    /// A rule for the launches of one step.
    pub fn on(step: &str, snippet: impl Into<String>) -> Self {
        Self { step: step.to_owned(), ..Self::new(snippet) }
    }

    /// Has the `infer` step answer with these lines, such as `1.2: [1.1]`.
    pub fn order(lines: &[impl AsRef<str>]) -> Self {
        let lines: String = lines.iter().map(|line| format!("  {}\n", line.as_ref())).collect();
        let reply = format!("```yaml\nversion: 1\nstories:\n{lines}```");
        Self::on("infer", format!("say {}", quote(&reply)))
    }

    /// Limits it to one item, as `STORY_AUTOMATOR_ITEM` names it.
    pub fn item(self, item: &str) -> Self {
        Self { item: item.to_owned(), ..self }
    }

    /// Limits it to `scripted`, `claude` or `codex`.
    pub fn agent(self, agent: &str) -> Self {
        Self { agent: agent.to_owned(), ..self }
    }

    /// Has the agent take this long before it begins.
    pub fn after(self, seconds: f64) -> Self {
        Self { snippet: format!("sleep {seconds}\n{}", self.snippet), ..self }
    }

    /// Limits it to so many uses.
    pub fn times(self, times: u32) -> Self {
        Self { times: Some(times), ..self }
    }
}

/// One start of the scripted agent. Probes, such as `--version`, are not recorded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Launch {
    /// `STORY_AUTOMATOR_STEP`.
    pub step: String,
    /// `STORY_AUTOMATOR_ITEM`.
    pub item: String,
    /// `STORY_AUTOMATOR_FILE`.
    pub file: Utf8PathBuf,
    /// `STORY_AUTOMATOR_ATTEMPT`, or 0 without one.
    pub attempt: u32,
    /// The name under which it was started.
    pub agent: String,
    /// Its process id.
    pub pid: u32,
    /// Its working folder.
    pub cwd: Utf8PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its environment.
    pub env: BTreeMap<String, String>,
    /// Its stdin.
    pub prompt: String,
    /// When it started.
    pub time: SystemTime,
}

impl Launch {
    fn read(record: &Utf8Path) -> Option<Self> {
        let text = |extension| {
            Some(
                String::from_utf8_lossy(&fs::read(record.with_extension(extension)).ok()?)
                    .into_owned(),
            )
        };
        let call = text("call")?;
        let fields: Vec<_> = call.split_terminator('\0').collect();
        let [agent, pid, cwd, args @ ..] = fields.as_slice() else { return None };
        let env: BTreeMap<String, String> = (text("env")?.split('\0'))
            .filter_map(|variable| variable.split_once('='))
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        let given = |name| env.get(&format!("STORY_AUTOMATOR_{name}")).cloned().unwrap_or_default();
        Some(Self {
            step: given("STEP"),
            item: given("ITEM"),
            file: given("FILE").into(),
            attempt: given("ATTEMPT").parse().unwrap_or(0),
            agent: (*agent).to_owned(),
            pid: pid.parse().ok()?,
            cwd: cwd.into(),
            args: args.iter().map(|arg| (*arg).to_owned()).collect(),
            prompt: text("prompt")?,
            time: record.metadata().ok()?.modified().ok()?,
            env,
        })
    }
}

impl TestProject {
    pub(crate) fn install_agent(&self) {
        self.write(self.dir.join("agent/agent.sh"), include_str!("agent.sh"));
        fs::create_dir(self.dir.join("agent/launches")).unwrap();
        self.set_artifacts(crate::backlog::ARTIFACTS);
        self.set_spec_folder("");
        self.script([]);
        for name in ["scripted", "claude", "codex"] {
            let lab = quote(self.dir.as_str());
            self.program(
                name,
                &format!("LAB={lab} AGENT={name} TOOLS={SYSTEM_PATH}\n. \"$LAB/agent/agent.sh\""),
            );
        }
    }

    /// Tells the agent, and [`TestProject::board`], in which folder the board is.
    pub fn set_artifacts(&self, folder: &str) {
        self.write(self.dir.join("agent/artifacts"), format!("{folder}\n"));
    }

    /// The folder of the board and the story files, relative to the root.
    pub fn artifacts(&self) -> Utf8PathBuf {
        self.read(self.dir.join("agent/artifacts")).trim_end_matches('\n').into()
    }

    /// Makes `build` write its specs under this folder, as it does for a `stories.yaml`.
    pub fn set_spec_folder(&self, folder: &str) {
        self.write(self.dir.join("agent/spec-folder"), format!("{folder}\n"));
    }

    /// Replaces the agent's rules. A launch follows the first that fits and is not used up.
    pub fn script(&self, rules: impl IntoIterator<Item = Rule>) {
        let mut lines = String::new();
        for Rule { snippet, step, item, agent, times } in rules {
            let path = self.dir.join(format!("agent/rule-{}", self.next_serial()));
            self.write(&path, snippet + "\n");
            let times = times.map(|times| times.to_string()).unwrap_or_default();
            lines += &(join(["rule", path.as_str(), &step, &item, &agent, &times]) + "\n");
        }
        let fresh = self.dir.join("agent/rules.new");
        self.write(&fresh, lines);
        fs::rename(fresh, self.dir.join("agent/rules")).unwrap();
    }

    /// Lets every agent pass that calls `gate NAME`, now or later.
    pub fn open_gate(&self, name: &str) {
        self.write(self.dir.join(format!("agent/open-{name}")), "");
    }

    /// Waits until an agent has reached `gate NAME`.
    #[track_caller]
    pub fn wait_at_gate(&self, name: &str) {
        crate::wait_for(&format!("an agent at the gate {name}"), || {
            self.dir.join(format!("agent/reached-{name}")).exists()
        });
    }

    /// All launches, in order.
    pub fn launches(&self) -> Vec<Launch> {
        let records = (1..).map(|number| self.dir.join(format!("agent/launches/{number}")));
        records
            .take_while(|record| record.exists())
            .filter_map(|record| Launch::read(&record))
            .collect()
    }

    /// The launches of one step, in order.
    pub fn launches_of(&self, step: &str) -> Vec<Launch> {
        self.launches().into_iter().filter(|launch| launch.step == step).collect()
    }

    /// Waits until a step has been launched, and gives its first launch.
    #[track_caller]
    pub fn wait_for_launch(&self, step: &str) -> Launch {
        wait_for_some(&format!("a launch of {step}"), || self.launches_of(step).into_iter().next())
    }

    /// Each launch that works on an item, as `STEP ITEM`, in order.
    pub fn steps(&self) -> Vec<String> {
        let launches = self.launches().into_iter().filter(|launch| launch.step != "infer");
        launches.map(|launch| format!("{} {}", launch.step, launch.item)).collect()
    }
}
