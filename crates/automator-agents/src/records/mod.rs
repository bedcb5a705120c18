//! What a CLI's own records say and its stream does not: that a subagent is at work, and what that
//! costs. The formats are internal, so anything that is not understood counts as not said.

mod codex;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::settings::folder;
use crate::stream::facts::{sum, tokens};
use crate::{Dialect, Recorded};

/// Where a CLI keeps its records.
#[derive(Debug)]
pub struct Records(Source);

#[derive(Debug)]
enum Source {
    Codex(codex::Rollouts),
    Gemini(Utf8PathBuf),
    OpenCode,
}

impl Records {
    /// `None` for an agent whose stream says all that it knows.
    pub fn of(dialect: Dialect, env: &BTreeMap<String, String>) -> Option<Self> {
        Some(Self(match dialect {
            Dialect::Codex => {
                let sessions = folder(env, "CODEX_HOME", ".codex")?.join("sessions");
                Source::Codex(codex::Rollouts::new(sessions))
            }
            Dialect::Gemini => {
                Source::Gemini(folder(env, "GEMINI_CLI_HOME", ".")?.join(".gemini/tmp"))
            }
            Dialect::OpenCode => Source::OpenCode,
            Dialect::Claude | Dialect::Plain => return None,
        }))
    }

    /// Whether a look starts the CLI's program, which takes seconds.
    pub fn is_costly(&self) -> bool {
        matches!(self.0, Source::OpenCode)
    }

    /// Reads them. `ask` runs the CLI's program with these arguments, and gives its stdout.
    pub fn look(
        &mut self,
        conversation: &str,
        ask: impl FnOnce(&[&str]) -> Option<String>,
    ) -> Option<Recorded> {
        // It goes into a path or a query.
        if !conversation.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return None;
        }
        match &mut self.0 {
            Source::Codex(rollouts) => Some(rollouts.look(conversation)),
            Source::Gemini(projects) => Some(gemini_subagents(projects, conversation)),
            Source::OpenCode => opencode_subagents(&ask(&[
                "db",
                &opencode_query(conversation),
                "--format",
                "json",
            ])?),
        }
    }
}

/// Each subagent writes a file in `PROJECT/chats/CONVERSATION/`.
fn gemini_subagents(projects: &Utf8Path, conversation: &str) -> Recorded {
    let list = |folder: &Utf8Path| automator_fs::list(folder).unwrap_or_default();
    let files =
        list(projects).into_iter().flat_map(|it| list(&it.join("chats").join(conversation)));
    let size = files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    Recorded { size, ..Recorded::default() }
}

fn opencode_query(conversation: &str) -> String {
    format!(
        "with recursive below(id) as (select id from session where parent_id = '{conversation}' \
         union select session.id from session, below where session.parent_id = below.id) \
         select cost, tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, \
         tokens_cache_write from session where id in below"
    )
}

fn opencode_subagents(answer: &str) -> Option<Recorded> {
    let mut recorded = Recorded::default();
    for row in serde_json::from_str::<Vec<Value>>(answer).ok()? {
        let mut usage = tokens(
            sum([&row["tokens_input"], &row["tokens_cache_write"]]),
            row["tokens_cache_read"].as_u64(),
            sum([&row["tokens_output"], &row["tokens_reasoning"]]),
        );
        usage.cost_usd = row["cost"].as_f64();
        recorded.subagents += usage;
    }
    Some(recorded)
}
