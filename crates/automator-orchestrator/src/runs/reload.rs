//! Gives a paused run today's policy, in a new snapshot.

use automator_policy::{Origin, Policy, Snapshot};
use automator_state::key;
use automator_workflows::Prompts;
use automator_workflows::kind::listed;
use jiff::Timestamp;
use serde_json::json;

use crate::error::Result;
use crate::plan::context::Context;
use crate::record::files::RunFiles;
use crate::record::journal::{Entry, RunState};
use crate::record::run_policy::{RunPolicy, drop_spare_snapshot, prompts_of};
use crate::record::writer::RunWriter;
use crate::runs::begin::write_snapshot;
use crate::settings::layers::is_control;

/// Puts today's policy and prompts in `run_policy`, under the run's flags, and gives their snapshot.
pub(crate) fn reload(
    stored: &RunFiles,
    run_state: &RunState,
    run_policy: &mut RunPolicy,
) -> Result<Snapshot> {
    let (project, mut stack) = (&stored.project, run_state.flags.clone());
    stack.push(run_state.controls.layer());
    let spec = project.kinds().spec(&run_state.work()?.kind);
    let mut built_in = Prompts::built_in();
    built_in.extend(spec.prompts.iter().map(|&(name, text)| (name.into(), text.into())));
    let mut snapshot =
        Snapshot::capture(project.root(), &stack.effective(project)?.policy, &built_in)?;
    // Looking again would let the run's own items change what judges them.
    snapshot.policy.verify.found.clone_from(&run_policy.policy.verify.found);
    run_policy.policy = run_state.flags.over(snapshot.policy.clone())?;
    run_policy.prompts = prompts_of(&snapshot);
    run_policy.notices.push(
        "today's policy applies from here on, under the run's flags; its agent, model, instructions and lanes change only by a flag or `edit`".to_owned(),
    );
    Ok(snapshot)
}

/// Says which values of the policy file the run does not follow, if there are any.
pub(crate) fn ignored_changes(
    stored: &RunFiles,
    run_state: &RunState,
    in_force: &Policy,
) -> Option<String> {
    let (today, in_force) = (run_state.flags.settings(&stored.project).ok()?, json!(in_force));
    let changed = today.into_iter().filter(|setting| {
        let pinned = setting.key.split('.').try_fold(&in_force, |place, part| place.get(part));
        setting.origin == Origin::File
            && !is_control(&setting.key)
            && pinned != Some(&setting.value)
    });
    let keys: Vec<String> = changed.map(|setting| setting.key).collect();
    (!keys.is_empty()).then(|| {
        format!(
            "the run keeps to its snapshot, from which the policy file differs in {}; `resume --reload-policy` pins a new one",
            listed(&keys)
        )
    })
}

/// The file comes first: a journal that names a missing snapshot could never be resumed.
pub(crate) fn pin(writer: &mut RunWriter, context: &Context, snapshot: Snapshot) -> Result<()> {
    let mut setup = writer.run_state.setup.clone();
    write_snapshot(context, snapshot, Timestamp::now(), &mut setup)?;
    drop_spare_snapshot(&writer.stored)?;
    let file = setup.snapshot.clone().unwrap_or_default().0;
    writer.note(Entry::Reloaded { setup });
    writer.remark(format!("The policy was reloaded, and is pinned as {file}"));
    Ok(())
}

/// Has the state document name the snapshot in force, also after a kill that followed a reload.
pub(crate) fn show_snapshot(writer: &mut RunWriter) {
    let has_reloaded = !writer.run_state.earlier_snapshots.is_empty();
    if let Some((file, hash)) = writer.run_state.setup.snapshot.clone().filter(|_| has_reloaded) {
        writer.amend(move |document| {
            document.set(key::POLICY_SNAPSHOT_FILE, file.as_str())?;
            document.set(key::POLICY_SNAPSHOT_HASH, hash.as_str())?;
            Ok(document.set(key::LEGACY_POLICY, false)?)
        });
    }
}
