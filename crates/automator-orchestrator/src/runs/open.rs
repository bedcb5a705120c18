//! A folder in which a person tries an item's work, and its agent's conversation there.

use std::process::Command;
use std::sync::Arc;

use automator_agents::Dialect;
use automator_core::Phase;
use automator_engine::open_item;
use automator_supervisor::{Session, State};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use shell_words::quote;

use crate::error::{Error, Result};
use crate::plan::engine::engine_for;
use crate::plan::preflight::not_installed;
use crate::record::files::RunFiles;
use crate::record::items::CommittingRun;
use crate::runs::load::context_to_look_at;
use crate::runs::requests::Request;
use crate::runs::send::send_request;
use crate::views::attempts::read_attempts;

/// A folder with an item's work, ready to run. As JSON, it is what `open --json` prints.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Opened {
    /// The item.
    pub item: String,
    /// The project's root in that folder, as an absolute path.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub path: Utf8PathBuf,
    /// What the folder is, and so what becomes of edits there.
    pub place: Place,
    /// What else to know, as of an install that failed.
    pub remarks: Vec<String>,
}

/// What an [`Opened`] folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Place {
    /// A copy of work that is set aside. The next decision takes edits in.
    SetAside,
    /// The tree in which the item is worked on. Edits become part of its work.
    UnderWay,
    /// The user's checkout, which has the item's commit.
    Checkout,
    /// A copy to look at. Edits stay there.
    Copy,
}

/// The conversation of an item's last agent.
#[derive(Clone)]
pub struct Conversation {
    words: Vec<String>,
    env: std::collections::BTreeMap<String, String>,
}

impl Conversation {
    /// The command that opens it on a terminal, with its tools at work in `folder`.
    pub fn command(&self, folder: &Utf8Path) -> Command {
        let mut command = Command::new(&self.words[0]);
        let args =
            self.words[1..].iter().map(|word| if word == FOLDER { folder.as_str() } else { word });
        command.args(args).current_dir(folder).env_clear().envs(&self.env).env("PWD", folder);
        command
    }
}

/// Stands for the folder among an agent's arguments, until that is known.
const FOLDER: &str = "{{folder}}";

/// The arguments that open a conversation, if the CLI finds one from another folder than its own.
fn reopening(dialect: Dialect, conversation: &str) -> Option<Vec<String>> {
    let args: &[&str] = match dialect {
        Dialect::Claude => &["--resume", conversation],
        Dialect::Codex => &["-C", FOLDER, "resume", "--no-daemon", conversation],
        _ => return None,
    };
    Some(args.iter().map(|arg| (*arg).to_owned()).collect())
}

pub(crate) fn open(stored: &RunFiles, name: &str) -> Result<Opened> {
    let run = CommittingRun::read(stored)?;
    let state = run.item(name)?;
    let (item, engine) = (&state.item.id, Arc::new(engine_for(&context_to_look_at(&run)?, None)));
    let journal = |entry| send_request(stored, Request::Item(item.clone(), entry)).map(drop);
    let Some(opened) = open_item((&engine, &run.state.progress), state, journal)? else {
        return Err(Error::refused(
            format!("{item} has no work to open now"),
            "`story-automator status` shows how far it is",
        ));
    };
    let place = match state.phase {
        Phase::Aside { .. } if stored.ending().is_none() => Place::SetAside,
        Phase::Ready | Phase::Running(_) => Place::UnderWay,
        _ if opened.root == engine.root => Place::Checkout,
        _ => Place::Copy,
    };
    Ok(Opened { item: item.to_string(), path: opened.root, place, remarks: opened.remarks })
}

pub(crate) fn conversation(stored: &RunFiles, name: &str) -> Result<Conversation> {
    let run = CommittingRun::read(stored)?;
    let (state, context) = (run.item(name)?, context_to_look_at(&run)?);
    let (item, word) = (&state.item.id, quote(state.item.id.as_str()));
    if stored.is_live()
        && !matches!(state.phase, Phase::Aside { .. } | Phase::Done | Phase::Skipped)
    {
        let hint = format!("`story-automator tell {word} TEXT` reaches its agents");
        return Err(Error::refused(format!("the run is still at work on {item}"), hint));
    }
    for attempt in read_attempts(stored)?.iter().rev().filter(|it| *item == it.item.as_str()) {
        let session = Session::at(stored.folder.attempt(attempt.id, &attempt.item, &attempt.step));
        let Some(name) = attempt.agent.as_deref().filter(|_| session.state() == State::Ended)
        else {
            continue;
        };
        let Some(id) = session.wait().map_err(Error::failed)?.report.conversation else { continue };
        let agent = context.agent_set.agent(&name.into())?;
        let Some(args) = reopening(agent.dialect(), &id) else { continue };
        let (host, root) = (stored.project.host(), stored.project.root());
        let program =
            host.which(agent.program(), root).ok_or_else(|| not_installed(agent.program()))?;
        let words = [program.into_string()].into_iter().chain(args).collect();
        return Ok(Conversation { words, env: host.env.clone() });
    }
    let cause = format!("{item} has no conversation to open; only Claude Code and Codex leave one");
    Err(Error::refused(cause, format!("`story-automator logs {word}` shows what its agents said")))
}
