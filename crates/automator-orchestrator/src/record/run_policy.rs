//! The policy and the prompts that a run keeps to, from its snapshot.

use automator_policy::{Pin, Policy, Snapshot, Syntax};
use automator_state::{StateDocument, key};
use automator_text::Diagnostic;
use automator_workflows::Prompts;
use automator_workflows::kind::told;

use crate::error::Result;
use crate::record::files::RunFiles;
use crate::record::journal::{RunState, Setup};
use crate::settings::delivery::Delivery;

/// In the run's private folder. Git ignores an unfinished run's snapshot, so `git clean -x` takes it
/// and no commit has it.
const SPARE_SNAPSHOT: &str = "spare-policy-snapshot.json";

/// The rules that a run began with.
pub(crate) struct RunPolicy {
    pub policy: Policy,
    pub prompts: Prompts,
    pub notices: Vec<String>,
    pub delivery: Option<Delivery>,
}

pub(crate) fn prompts_of(snapshot: &Snapshot) -> Prompts {
    let mut prompts = Prompts::default();
    for (name, prompt) in &snapshot.prompts {
        match prompt.syntax {
            Syntax::Minijinja => prompts.set(name, &prompt.text),
            _ => prompts.set_placeholders(name, &prompt.text),
        }
    }
    prompts
}

fn offer_spare_snapshot(stored: &RunFiles, problem: Diagnostic, hash: &str) -> Diagnostic {
    if Snapshot::load(stored.folder.path(), SPARE_SNAPSHOT, hash).is_err() {
        return problem;
    }
    problem.with_hint(format!("copy {} to its place", stored.folder.path().join(SPARE_SNAPSHOT)))
}

pub(crate) fn named_snapshot(
    stored: &RunFiles,
    document: &StateDocument,
) -> Result<Option<(String, String)>> {
    let [file, hash, version] =
        [key::POLICY_SNAPSHOT_FILE, key::POLICY_SNAPSHOT_HASH, key::POLICY_VERSION]
            .map(|key| document.scalar(key));
    match Pin::of(file.as_deref(), hash.as_deref(), version.as_deref(), document.legacy_policy()) {
        Ok(Pin::Snapshot { file, hash }) => Ok(Some((file, hash))),
        Ok(_) => Ok(None),
        Err(problem) => Err(problem.in_file(stored.state_file()).into()),
    }
}

/// The snapshot rules: one that is missing or changed is a failure, never a fallback.
pub(crate) fn load_run_policy(
    stored: &RunFiles,
    document: &StateDocument,
    run_state: Option<&RunState>,
) -> Result<RunPolicy> {
    let (named, began) = (
        named_snapshot(stored, document)?,
        run_state.and_then(|run_state| run_state.setup.snapshot.as_ref()),
    );
    let mut notices = Vec::new();
    let base = if stored.path.starts_with(stored.folder.path()) {
        stored.folder.path()
    } else {
        stored.project.root()
    };
    let load = |(file, hash): &(String, String)| {
        Snapshot::load(base, file, hash)
            .map(|snapshot| snapshot.with_built_in(&Prompts::built_in()))
            .map_err(|problem| offer_spare_snapshot(stored, problem, hash))
    };
    // A kill may have come between a reload and the document.
    let is_behind = run_state.is_some_and(|it| it.earlier_snapshots.contains(&named));
    let snapshot = match (&named, began) {
        (_, Some(current)) if is_behind => Some(load(current)?),
        (Some(named), Some(began)) if named != began => {
            load(named)?;
            let other = Diagnostic::new("it names another policy snapshot than the run began with")
                .in_file(stored.state_file());
            return Err(other
                .with_hint(format!("put back {} with hash {}", began.0, began.1))
                .into());
        }
        (None, Some(began)) => {
            notices.push(format!(
                "the document reads as legacy, but the run began with {}, which still rules",
                began.0
            ));
            Some(load(began)?)
        }
        (named, _) => named.as_ref().map(load).transpose()?,
    };
    let (mut policy, prompts) = snapshot
        .as_ref()
        .map_or_else(Default::default, |snapshot| (snapshot.policy.clone(), prompts_of(snapshot)));
    match &snapshot {
        Some(snapshot) => notices.extend(told(&snapshot.notices)),
        None => notices.push(
            "legacy mode: this run has no policy snapshot, so the built-in defaults apply"
                .to_owned(),
        ),
    }
    if let Some(run_state) = run_state {
        if let Some(whole) = &run_state.setup.whole_policy {
            policy.clone_from(whole);
        }
        policy = run_state.flags.over(policy)?;
    }
    let delivery = run_state.and_then(|run_state| run_state.setup.delivery.clone());
    Ok(RunPolicy { policy, prompts, notices, delivery })
}

pub(crate) fn drop_spare_snapshot(stored: &RunFiles) -> Result<()> {
    automator_fs::remove_if_present(&stored.folder.path().join(SPARE_SNAPSHOT))?;
    Ok(())
}

/// Copies the snapshot, which has just been written or verified, if it lies in the project.
pub(crate) fn keep_spare_snapshot(stored: &RunFiles, setup: &Setup) -> Result<()> {
    let spare = stored.folder.path().join(SPARE_SNAPSHOT);
    let Some((file, _)) = setup.snapshot.as_ref().filter(|_| !spare.exists()) else {
        return Ok(());
    };
    let bytes = automator_fs::read_if_present(&stored.project.root().join(file))?;
    Ok(bytes.map_or(Ok(()), |bytes| automator_fs::write_private(&spare, &bytes))?)
}
