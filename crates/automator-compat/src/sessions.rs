//! Sessions on the user's own tmux server, where the old step files look for them.

mod command;
mod files;
mod monitor;
mod spawn;
mod status;

use std::collections::BTreeMap;

use automator_agents::PARENT_MARKERS;
use automator_runs::Store;
use automator_tmux::{Server, SessionName, TmuxError};
use camino::Utf8Path;

use self::files::Files;
pub(crate) use self::monitor::monitor;
pub(crate) use self::status::{codex_status, heartbeat, tmux_status};
use crate::args::Args;
use crate::call::Call;
use crate::json::Json;
use crate::layout::Provider;
use crate::reply::{Answer, Reply, error, ok};
use crate::text::old_hash;

const USAGE: &str = "\
Usage: tmux-wrapper ACTION

  spawn STEP EPIC STORY --command COMMAND [--cycle N] [--agent AGENT]
  build-cmd STEP STORY [--agent AGENT] [--model MODEL] [--state-file FILE] [INSTRUCTION ...]
  name STEP EPIC STORY [--cycle N]
  list [--project-only]
  exists SESSION
  kill SESSION
  kill-all [--project-only]
  project-slug | project-hash | story-suffix STORY
  agent-type | agent-cli [--model MODEL] | skill-prefix";

pub(crate) fn wrapper(call: &Call, args: Args) -> Answer {
    args.help(USAGE)?;
    let rest = args.after(1);
    rest.help(USAGE)?;
    let agent =
        || call.var("AI_AGENT").and_then(Provider::named).unwrap_or_else(|| call.provider());
    let listed = || {
        let slug = rest.has("--project-only").then(|| slug(&call.root));
        names(call, slug.as_deref())
    };
    let line = match (args.at(0).unwrap_or_default(), rest.words().count()) {
        ("spawn", 3..) => spawn::spawn(call, rest)?,
        ("build-cmd", 2..) => return command::build(call, rest),
        ("name", 3..) => spawn::name(call, rest)?,
        ("list", _) => listed()?.join("\n"),
        ("exists", 1..) => {
            let exists = exists(call, rest.at(0).unwrap_or_default())?;
            return Ok(Reply::line(exists).exit_on(!exists));
        }
        ("kill", 1..) => {
            return kill(call, rest.at(0).unwrap_or_default()).map(|()| Reply::default());
        }
        ("kill-all", _) => {
            let names = listed()?;
            names.iter().try_for_each(|name| kill(call, name))?;
            format!("Killed {} sessions", names.len())
        }
        ("project-slug", _) => slug(&call.root),
        ("project-hash", _) => old_hash(call.root.as_str()),
        ("story-suffix", 1..) => rest.at(0).unwrap_or_default().replace('.', "-"),
        ("agent-type", _) => agent().name().into(),
        ("agent-cli", _) => command::with_model(command::cli(agent()), rest.value("--model")),
        ("skill-prefix", _) => if agent() == Provider::Codex { "none" } else { "bmad-" }.into(),
        _ => return Err(Reply::complaint(USAGE)),
    };
    Ok(Reply::line(line))
}

pub(crate) fn derive_slug(call: &Call, args: Args) -> Answer {
    args.help("Usage: derive-project-slug [--project-root FOLDER]")?;
    let given = args.value("--project-root").unwrap_or(call.cwd.as_str());
    ok! {"slug": slug(&call.resolved(given)), "projectRoot": given}
}

pub(crate) fn list(call: &Call, args: Args) -> Answer {
    args.help("Usage: list-sessions --slug SLUG")?;
    let slug = args.value("--slug").ok_or_else(|| Reply::error("missing_slug"))?;
    if call.find_program("tmux").is_none() {
        let none = Json::Array(Vec::new());
        return Ok(error("tmux_not_found").with("sessions", none).with("count", 0_u32).into());
    }
    let names =
        names(call, Some(slug)).map_err(|it| Reply::explained("tmux_failed", it.stderr.trim()))?;
    let count = names.len();
    ok! {"sessions": names, "count": count}
}

/// The caller's environment, less what would make an agent take itself for the caller's child.
pub(crate) fn child_environment(call: &Call) -> BTreeMap<String, String> {
    let mut env = call.env.clone();
    env.retain(|name, _| !PARENT_MARKERS.contains(&name.as_str()));
    let own = [("STORY_AUTOMATOR_CHILD", "true"), ("CLAUDECODE", ""), ("BASH_ENV", "")];
    env.extend(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
    env
}

fn slug(root: &Utf8Path) -> String {
    Store::new(root, root).slug().to_owned()
}

fn server(call: &Call) -> Server {
    Server::users_default("tmux", &call.env).keeping_panes()
}

/// Without tmux there are no sessions. A tmux that does not answer is another matter.
fn or_none<T: Default>(answer: Result<T, TmuxError>) -> Result<T, Reply> {
    match answer {
        Err(TmuxError::CannotRun { .. }) => Ok(T::default()),
        other => other.map_err(Reply::complaint),
    }
}

/// With this project's slug, the sessions that another project of that slug started are left out.
fn names(call: &Call, wanted: Option<&str>) -> Result<Vec<String>, Reply> {
    let prefix = wanted.map_or_else(|| "sa-".to_owned(), |slug| format!("sa-{slug}-"));
    let is_own_slug = wanted == Some(&slug(&call.root));
    let mut sessions = or_none(server(call).list())?;
    sessions.retain(|it| !is_own_slug || it.project.as_ref().is_none_or(|root| call.root == *root));
    Ok(sessions.into_iter().map(|it| it.name).filter(|name| name.starts_with(&prefix)).collect())
}

fn exists(call: &Call, name: &str) -> Result<bool, Reply> {
    Ok(or_none(server(call).list())?.iter().any(|session| session.name == name))
}

/// The output stays, since the step files read it after they have killed the session.
fn kill(call: &Call, name: &str) -> Result<(), Reply> {
    let files = Files::of(call, name)?;
    if let Some(session) = files.session() {
        session.stop().and_then(|()| session.wait()).map_err(Reply::complaint)?;
    }
    files.save_output(call)?;
    // A name that tmux would spell otherwise must not end the session that has that spelling.
    let target = SessionName::new(name);
    if target.as_str() == name {
        or_none(server(call).kill(&target))?;
    }
    files.remove();
    Ok(())
}
