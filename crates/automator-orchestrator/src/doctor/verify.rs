//! Tries the project's own checks and hooks before any work.

mod hooks;

use std::collections::BTreeMap;

use automator_engine::{Source, TrialLane};
use automator_git::{Baseline, Repo, Saving};
use automator_policy::Policy;
use automator_runs::safe_name;
use automator_supervisor::Launch;
use automator_workflows::ProjectFiles;
use automator_workflows::kind::{Diagnosis, Grade, listed};
use camino::Utf8Path;
use jiff::Timestamp;

use self::hooks::diagnose_hooks;
use crate::doctor::probe::{failure_of, failure_with_log};
use crate::error::{Error, Result};
use crate::plan::draft::Draft;
use crate::plan::engine::{copied_into_lanes, engine_for};
use crate::plan::preflight::check_reach;
use crate::project::dir::{ProjectDir, lock_tree};
use crate::record::files::RunFiles;
use crate::record::find::find_runs;
use crate::settings::checks::{INSTEAD_OF_FOUND, PlannedCheck};

/// Runs the command `$2` until the process `$1` ends. A supervisor outlives Ctrl-C, and unlike a
/// run's checks, these have nobody to collect them.
const WHILE_WE_LIVE: &str = r#"
(while sleep 1; do kill -0 "$1" || { kill $$; exit; }; done) >/dev/null 2>&1 &
exec /bin/sh -c "$2""#;

/// A run's checks, and where they would run.
pub(crate) struct Trial<'a> {
    pub project: &'a ProjectDir,
    pub policy: &'a Policy,
    pub checks: &'a [PlannedCheck],
    /// The planned run, if there is one. It keeps the lane.
    pub draft: Option<&'a Draft>,
}

impl Trial<'_> {
    pub fn diagnose(&self) -> Vec<Diagnosis> {
        let git = self.project.git().with_deadline(self.policy.timeouts.git.duration());
        let repo = Repo::open(self.project.root(), &git).ok().flatten();
        if self.checks.is_empty() && !repo.as_ref().is_some_and(|repo| self.tries_hooks(repo)) {
            return Vec::new();
        }
        // An agent's changes must never be taken for those of the checks, and undone.
        let lock = repo.as_ref().map(lock_tree);
        if matches!(lock, Some(Err(_))) || may_have_agents_at_work(self.project) {
            let message = "the checks were not tried, since a run is unfinished in this tree";
            return vec![Diagnosis::warn("verify", message, "resume or abort it first")];
        }
        let has_commit = |repo: &&Repo| repo.head().is_ok_and(|head| head.is_some());
        match repo.as_ref().filter(has_commit).filter(|_| !self.policy.workflow.in_place) {
            Some(repo) => self.in_lane(repo).unwrap_or_else(|error| {
                vec![Diagnosis::of("verify", Grade::Fail, error.diagnostic())]
            }),
            None => self.in_place(repo.as_ref()),
        }
    }

    fn in_place(&self, repo: Option<&Repo>) -> Vec<Diagnosis> {
        let baseline = repo.and_then(|repo| repo.baseline(|_| false).ok());
        let env = self.project.host().inherited(self.policy);
        let diagnose = |check: &PlannedCheck| {
            self.before_any_work(check, self.failure(&check.command, self.project.root(), &env))
        };
        let mut checks: Vec<_> = self.checks.iter().map(diagnose).collect();
        if let Some((repo, baseline)) = repo.zip(baseline) {
            // Hooks may rewrite or stash what is uncommitted, and that is the user's.
            checks.extend(self.try_hooks(repo, baseline.users.is_empty()));
            checks.extend(tidy(repo, &baseline).unwrap_or_else(|error| {
                Some(Diagnosis::of("verify", Grade::Warn, error.diagnostic()))
            }));
        }
        checks
    }

    fn in_lane(&self, repo: &Repo) -> Result<Vec<Diagnosis>> {
        check_reach(self.project.root(), self.checks)?;
        let lane = self.make_lane(repo)?;
        let in_lane = |command: &str| self.failure(command, &lane.root, &lane.env);
        if let Some(failure) = self.policy.lanes.setup.as_deref().and_then(in_lane) {
            return Err(Error::refused(
                format!("`lanes.setup` fails in a lane: it {failure}"),
                "mend it, or add `--in-place`",
            ));
        }
        // The changes that an item adopts are not in the lane, and may be what makes a check pass.
        let is_comparable = !self.adopts_changes();
        let mut checks = Vec::new();
        for check in self.checks {
            let command = &check.command;
            checks.push(match in_lane(command) {
                Some(failure) if is_comparable && self.passes_in_checkout(command) => {
                    fails_only_in_a_lane(check, &failure)
                }
                failure => self.before_any_work(check, failure),
            });
        }
        if let Some(tree) = repo.open_worktree(&lane.top())? {
            checks.extend(self.try_hooks(&tree, true));
        }
        if let Some(Ok(mut kept)) = self.draft.map(|draft| draft.trial.lock()) {
            *kept = Some(lane);
        }
        Ok(checks)
    }

    fn tries_hooks(&self, repo: &Repo) -> bool {
        self.policy.git.try_hooks && !repo.commit_hooks().is_empty()
    }

    fn try_hooks(&self, tree: &Repo, with_pre_commit: bool) -> Option<Diagnosis> {
        self.tries_hooks(tree).then(|| diagnose_hooks(tree, self.draft, with_pre_commit))
    }

    fn adopts_changes(&self) -> bool {
        self.draft.is_some_and(|draft| draft.options.adopt_changes.is_some())
    }

    /// A user who names a red check may mean the first item to mend it, and half-done work may be
    /// why one is red. Otherwise every item would be paid for and then set aside.
    fn before_any_work(&self, check: &PlannedCheck, failure: Option<String>) -> Diagnosis {
        let name = name_of(check);
        let Some(failure) = failure else {
            return Diagnosis::pass("verify", format!("{name} passes"));
        };
        let message = format!("{name} fails before any work: it {failure}");
        if check.is_named() || self.adopts_changes() {
            let fix = "mend that first, unless the first story is meant to: nothing is committed until it passes";
            return Diagnosis::warn("verify", message, fix);
        }
        Diagnosis::fail("verify", message, format!("mend that first, {INSTEAD_OF_FOUND}"))
    }

    fn make_lane(&self, checkout: &Repo) -> Result<TrialLane> {
        self.project.claim_store()?;
        let env = self.project.host().inherited(self.policy);
        if let Some(draft) = self.draft {
            // An earlier trial's lane would take this one's folder with it.
            drop(draft.trial.lock().map(|mut earlier| earlier.take()));
            let engine = engine_for(&draft.context, None);
            return Ok(TrialLane::make(&Source::of(&engine)?, &engine.folder, env)?);
        }
        let (files, copy) = (ProjectFiles::default(), copied_into_lanes(self.policy));
        let source = Source { checkout, files: &files, copy: &copy, is_record: &|_| false };
        Ok(TrialLane::make(&source, &self.project.store().run("trial"), env)?)
    }

    fn passes_in_checkout(&self, command: &str) -> bool {
        let env = self.project.host().inherited(self.policy);
        failure_of(self.project, &self.launch(command, self.project.root(), &env)).is_none()
    }

    /// A test runner's last lines are its totals, which name no test, so its whole output is kept.
    fn failure(
        &self,
        command: &str,
        root: &Utf8Path,
        env: &BTreeMap<String, String>,
    ) -> Option<String> {
        let log = self.project.store().path().join(format!("trial-{}.log", safe_name(command)));
        failure_with_log(self.project, &self.launch(command, root, env), Some(&log))
    }

    fn launch(&self, command: &str, root: &Utf8Path, env: &BTreeMap<String, String>) -> Launch {
        let mut launch =
            Launch::shell(WHILE_WE_LIVE, env, root, self.policy.timeouts.verify.duration());
        automator_toolchain::forbid_replays(&mut launch.env);
        launch.args.extend(["sh".to_owned(), std::process::id().to_string(), command.to_owned()]);
        launch
    }
}

/// Agents outlive their run's owner. A flow that has paused holds nothing up.
fn may_have_agents_at_work(project: &ProjectDir) -> bool {
    let is_open = |run: &RunFiles| run.is_live() || run.holds_the_tree();
    find_runs(project).is_ok_and(|(runs, _)| runs.iter().any(is_open))
}

fn name_of(check: &PlannedCheck) -> String {
    let command = &check.command;
    if check.is_named() {
        format!("`{command}`")
    } else {
        format!("`{command}` ({})", check.source())
    }
}

fn fails_only_in_a_lane(check: &PlannedCheck, failure: &str) -> Diagnosis {
    let message =
        format!("{} passes in your checkout and fails in a lane: it {failure}", name_of(check));
    let mut fix = "commit what it needs, name ignored files in `lanes.copy` or a command in `lanes.setup`, or add `--in-place`".to_owned();
    if !check.is_named() {
        fix = format!("{fix}; or {INSTEAD_OF_FOUND}");
    }
    Diagnosis::fail("verify", message, fix)
}

/// What the checks wrote would make the tree dirty, and so keep the run from starting. A person
/// may have saved a file meanwhile, so it goes under a ref.
fn tidy(repo: &Repo, baseline: &Baseline) -> Result<Option<Diagnosis>> {
    // A secret must be under no ref.
    let changes = repo.changes_since(baseline, automator_toolchain::is_env_file)?;
    if changes.work.is_empty() || changes.head != baseline.head {
        return Ok(None);
    }
    let name = format!("checks/{}", Timestamp::now().as_millisecond());
    let saved = repo.save(
        &name,
        Saving {
            baseline,
            changes: &changes,
            ignored: &[],
            inner: Vec::new(),
            earlier: None,
            is_private: &|_| false,
        },
    )?;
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
