//! git, tmux, the disk, hooks that the old tool left, and the notice channel.

use automator_git::Version;
use automator_policy::Policy;
use automator_text::Text;
use automator_workflows::kind::Diagnosis;
use camino::Utf8Path;
use serde_json::Value;

use crate::doctor::failed_check;
use crate::doctor::versions::{OLDEST_TMUX, diagnose_version};
use crate::plan::preflight::{check_identity, check_signing};
use crate::project::dir::ProjectDir;

const MIB: u64 = 1 << 20;
/// Logs, worktrees and a project's own builds soon take this much.
const ROOM_FOR_A_NIGHT: u64 = 1024 * MIB;
const HOOK_FILES: [&str; 3] =
    [".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json"];

pub(crate) fn diagnose_git(project: &ProjectDir) -> Diagnosis {
    let needed = format!("install git {} or later", Version::MINIMUM);
    let found = match project.git().version() {
        Ok(found) => found,
        Err(error) => return Diagnosis::fail("git", error, needed),
    };
    let can_commit = |repo| check_identity(&repo).and_then(|()| check_signing(&repo));
    match project.repo(&project.git()).and_then(can_commit) {
        Err(error) => failed_check("git", &error),
        Ok(()) if found < Version::MINIMUM => {
            Diagnosis::fail("git", format!("git {found} is too old"), needed)
        }
        Ok(()) => Diagnosis::pass("git", format!("git {found}, with an identity")),
    }
}

pub(crate) fn diagnose_tmux(project: &ProjectDir) -> Diagnosis {
    let message = match project.host().tmux().map(|server| server.version()) {
        None => "tmux is not installed, so agents run detached and `attach` shows none".into(),
        Some(Err(error)) => error.to_string(),
        Some(Ok(found)) => return diagnose_version("tmux", "tmux", &found, OLDEST_TMUX),
    };
    Diagnosis::warn("tmux", message, format!("install tmux {OLDEST_TMUX} or later"))
}

/// Looks at the fuller of the project's disk and that of the run's private files.
pub(crate) fn diagnose_disk(project: &ProjectDir) -> Diagnosis {
    let places = [project.root(), project.store().path()];
    let Some((free, place)) = places.into_iter().filter_map(free_space).min() else {
        return Diagnosis::warn("disk", "the free space is unknown", "look with `df`");
    };
    let message = format!("only {} MiB are free at {place}", free / MIB);
    match free {
        0..MIB => Diagnosis::fail("disk", message, "free some space"),
        MIB..ROOM_FOR_A_NIGHT => Diagnosis::warn("disk", message, "free some space"),
        _ => Diagnosis::pass("disk", format!("{} GiB free", free / (1024 * MIB))),
    }
}

pub(crate) fn diagnose_old_hooks(project: &ProjectDir) -> Vec<Diagnosis> {
    let files = HOOK_FILES.into_iter().filter(|file| has_old_hook(&project.root().join(file)));
    let warning = |file| {
        Diagnosis::warn(
            "hooks",
            format!(
                "{file} has the stop hook of the older story automator. Runs need none, and \
                     it can keep your own sessions from ending during one"
            ),
            format!("run `story-automator remove-stop-hook --settings {file}`"),
        )
    };
    let warnings: Vec<_> = files.map(warning).collect();
    if warnings.is_empty() { vec![Diagnosis::pass("hooks", "no old stop hook")] } else { warnings }
}

pub(crate) fn diagnose_notices(project: &ProjectDir, policy: &Policy) -> Vec<Diagnosis> {
    let command = policy.notify.command.iter().map(|_| Diagnosis::pass("notices", "a command"));
    let webhook = policy.notify.webhook_env.iter().map(|name| match project.host().var(name) {
        Some(_) => Diagnosis::pass("notices", format!("the webhook in {name}")),
        None => Diagnosis::warn(
            "notices",
            format!("the variable {name} is not set, so no notice can go to the webhook"),
            format!("export {name} with the webhook's URL"),
        ),
    });
    let mut checks: Vec<_> = command.chain(webhook).collect();
    if checks.is_empty() {
        checks.push(Diagnosis::pass("notices", "none; `--notify CMD` would tell you of a pause"));
    }
    checks
}

/// The bytes that are free at a path, or at the nearest folder above it that exists.
fn free_space(path: &Utf8Path) -> Option<(u64, &Utf8Path)> {
    let place = path.ancestors().find(|place| place.exists())?;
    // Some network and virtual file systems report no size at all.
    let disk = rustix::fs::statvfs(place.as_std_path()).ok().filter(|disk| disk.f_blocks > 0)?;
    Some((disk.f_bavail.saturating_mul(disk.f_frsize), place))
}

fn has_old_hook(file: &Utf8Path) -> bool {
    let bytes = automator_fs::read(file).unwrap_or_default();
    let settings: Value =
        automator_text::json::parse(Text::decode(&bytes).as_str()).unwrap_or_default();
    let entries = settings["hooks"]["Stop"].as_array().into_iter().flatten();
    let handlers = entries.filter_map(|entry| entry["hooks"].as_array()).flatten();
    handlers.filter_map(|handler| handler["command"].as_str()).any(|command| {
        command.contains(" stop-hook") && command.replace('_', "-").contains("story-automator")
    })
}
