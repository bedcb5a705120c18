//! Tries the project's own checks before any work.

use automator_git::{Baseline, Repo};
use automator_policy::Policy;
use automator_supervisor::Launch;
use automator_workflows::kind::{Diagnosis, Grade, listed};
use jiff::Timestamp;

use crate::doctor::probe::failure_of;
use crate::error::Result;
use crate::project::dir::{ProjectDir, lock_tree};
use crate::record::files::RunFiles;
use crate::record::find::find_runs;

/// Runs the command `$2` until the process `$1` ends. A supervisor outlives Ctrl-C, and unlike a
/// run's checks, these have nobody to collect them.
const WHILE_WE_LIVE: &str = r#"
(while sleep 1; do kill -0 "$1" || { kill $$; exit; }; done) >/dev/null 2>&1 &
exec /bin/sh -c "$2""#;

pub(crate) fn diagnose_verify(
    project: &ProjectDir,
    policy: &Policy,
    commands: &[String],
) -> Vec<Diagnosis> {
    if commands.is_empty() {
        let fix = "name them with `--verify CMD`, or in the policy's `verify.commands`";
        return vec![Diagnosis::warn("verify", "no tests will be run before a commit", fix)];
    }
    let repo = Repo::open(project.root(), &project.git()).ok().flatten();
    // An agent's changes must never be taken for those of the checks, and undone.
    let lock = repo.as_ref().map(lock_tree);
    if matches!(lock, Some(Err(_))) || may_have_agents_at_work(project) {
        let message = "the checks were not tried, since a run is unfinished in this tree";
        return vec![Diagnosis::warn("verify", message, "resume or abort it first")];
    }
    let baseline = repo.as_ref().and_then(|repo| repo.baseline(|_| false).ok());
    let mut checks: Vec<_> = commands.iter().map(|it| try_check(project, policy, it)).collect();
    if let Some((repo, baseline)) = repo.zip(baseline) {
        checks.extend(tidy(&repo, &baseline).unwrap_or_else(|error| {
            Some(Diagnosis::of("verify", Grade::Warn, error.diagnostic()))
        }));
    }
    checks
}

/// Agents outlive their run's owner. A flow that has paused holds nothing up.
fn may_have_agents_at_work(project: &ProjectDir) -> bool {
    let is_open = |run: &RunFiles| run.is_live() || run.holds_the_tree();
    find_runs(project).is_ok_and(|(runs, _)| runs.iter().any(is_open))
}

fn try_check(project: &ProjectDir, policy: &Policy, command: &str) -> Diagnosis {
    let (env, deadline) = (project.host().inherited(policy), policy.timeouts.verify.duration());
    let mut launch = Launch::shell(WHILE_WE_LIVE, &env, project.root(), deadline);
    launch.args.extend(["sh".to_owned(), std::process::id().to_string(), command.to_owned()]);
    match failure_of(project, &launch) {
        None => Diagnosis::pass("verify", format!("`{command}` passes")),
        Some(failure) => Diagnosis::warn(
            "verify",
            format!("`{command}` fails before any work: it {failure}"),
            "mend that first, unless the first story is meant to: nothing is committed until it passes",
        ),
    }
}

/// What the checks wrote would make the tree dirty, and so keep the run from starting. A person
/// may have saved a file meanwhile, so it goes under a ref.
fn tidy(repo: &Repo, baseline: &Baseline) -> Result<Option<Diagnosis>> {
    let changes = repo.changes_since(baseline, |_| false)?;
    if changes.work.is_empty() || changes.head != baseline.head {
        return Ok(None);
    }
    let name = format!("checks/{}", Timestamp::now().as_millisecond());
    let saved = repo.save(baseline, &changes.work, &[], &name)?;
    repo.roll_back(baseline, &saved)?;
    Ok(Some(Diagnosis::warn(
        "verify",
        format!(
            "while the checks ran, these changed: {}. That is undone, and saved as {}",
            listed(&changes.work),
            saved.reference
        ),
        "let git ignore what the checks write, or it goes into the stories' commits",
    )))
}
