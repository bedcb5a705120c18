//! The names of the commands, and of the actions of `orchestrator-helper`.

use crate::args::Args;
use crate::call::Call;
use crate::reply::{Answer, Reply};
use crate::stories::{epic_members, epics, keys, range, sprint};
use crate::{
    agents, commit, creation, hook, marker, parse_output, policy, presets, sessions, state, verify,
};

type Command = fn(&Call, Args) -> Answer;

const HELPER_USAGE: &str = "\
Usage: orchestrator-helper ACTION

  sprint-status exists | get KEY | check-epic EPIC
  normalize-key STORY [--to id|prefix|key|json]
  story-file-status STORY
  get-epic-stories EPIC [--state-file FILE]
  check-epic-complete EPIC STORY [--state-file FILE]
  check-blocking STORY
  state-list FOLDER
  state-latest FOLDER [STATUS]
  state-latest-incomplete FOLDER
  state-summary FILE
  state-update FILE --set KEY=VALUE ...
  marker path | create | check | heartbeat | remove
  verify-step STEP STORY [--state-file FILE] [--output-file FILE]
  verify-code-review STORY [--state-file FILE]
  commit-ready STORY
  escalate TRIGGER CONTEXT [--state-file FILE]
  parse-output FILE STEP [--state-file FILE]
  agents-build --state-file FILE --complexity-file FILE --output FILE --config-json JSON
  agents-resolve (--state-file FILE | --agents-file FILE) --story STORY --task STEP
  retro-agent --state-file FILE";

pub(crate) fn named(name: &str) -> Option<Command> {
    Some(match name {
        "agent-config" => presets::command,
        "build-state-doc" => state::build,
        "codex-status-check" => sessions::codex_status,
        "commit-story" => commit::story,
        "derive-project-slug" => sessions::derive_slug,
        "ensure-marker-gitignore" => marker::ensure_ignored,
        "ensure-stop-hook" => hook::ensure,
        "epic-complete" => epics::complete,
        "heartbeat-check" => sessions::heartbeat,
        "list-sessions" => sessions::list,
        "monitor-session" => sessions::monitor,
        "orchestrator-helper" => helper,
        "parse-epic" => epics::parse_epic,
        "parse-story" => epics::parse_story,
        "parse-story-range" => range::parse,
        "remove-stop-hook" => hook::remove,
        "sprint-compare" => sprint::compare,
        "state-metrics" => state::metrics,
        "tmux-status-check" => sessions::tmux_status,
        "tmux-wrapper" => sessions::wrapper,
        "validate-state" => state::validate,
        "validate-story-creation" => creation::command,
        _ => return None,
    })
}

fn helper(call: &Call, args: Args) -> Answer {
    args.help(HELPER_USAGE)?;
    let action: Command = match args.at(0).unwrap_or_default() {
        "agents-build" => agents::build,
        "agents-resolve" => agents::resolve,
        "check-blocking" => epics::blocking,
        "check-epic-complete" => epic_members::is_last,
        "commit-ready" => commit::ready,
        "escalate" => policy::escalate,
        "get-epic-stories" => epic_members::list,
        "marker" => marker::command,
        "normalize-key" => keys::normalize,
        "parse-output" => parse_output::command,
        "retro-agent" => agents::retro,
        "sprint-status" => sprint::command,
        "state-latest" => state::latest,
        "state-latest-incomplete" => state::latest_incomplete,
        "state-list" => state::list,
        "state-summary" => state::summary,
        "state-update" => state::update,
        "story-file-status" => keys::file_status,
        "verify-code-review" => verify::code_review,
        "verify-step" => verify::step,
        _ => return Err(Reply::complaint(HELPER_USAGE)),
    };
    action(call, args.after(1))
}
