//! How long steps take: in this project's earlier runs, and in other projects.

use std::cmp::Reverse;

use automator_core::{StepTimes, Timing};
use automator_state::Column;
use automator_workflows::kind::KindSpec;
use jiff::SignedDuration;

use crate::project::dir::ProjectDir;
use crate::record::journal::RunState;

/// A journal can be long, so no more than these are searched for a run of the same kind.
const MOST_JOURNALS: usize = 8;

/// In the logs of public BMAD projects the median story takes 43 minutes. A fifth of that has
/// passed when it is created, and 63% when its code is written. The split of the rest is a guess.
fn usual_time(column: Column) -> SignedDuration {
    let percent = match column {
        Column::Create => 20,
        Column::Dev => 43,
        Column::Automate => 15,
        Column::Review => 22,
        _ => 0,
    };
    SignedDuration::from_mins(43) * percent / 100
}

/// A step of any kind is taken to last as long as the parts of a story that it stands for.
pub(crate) fn timing_of(spec: &KindSpec, earlier: StepTimes) -> Timing {
    let mut timing = Timing::default();
    timing.earlier = earlier;
    for step in spec.steps.iter().filter(|step| !step.columns.is_empty()) {
        let times = step.columns.iter().map(|&column| usual_time(column));
        timing.usual.insert(step.name.into(), times.fold(SignedDuration::ZERO, |a, b| a + b));
        if step.columns.iter().all(|column| matches!(column, Column::Automate | Column::Review)) {
            timing.follow_code.insert(step.name.into());
        }
    }
    timing
}

/// What the project's runs of this kind have measured. Each run's journal begins with the times of
/// those before it, so the latest one is enough. One that cannot be read costs only an estimate.
pub(crate) fn earlier_times(project: &ProjectDir, kind: &str) -> StepTimes {
    let mut folders = project.store().runs().unwrap_or_default();
    folders.sort_by_cached_key(|folder| {
        Reverse(folder.journal().metadata().and_then(|file| file.modified()).ok())
    });
    let runs = folders.iter().take(MOST_JOURNALS).filter_map(|it| RunState::read(it).ok()?);
    runs.filter(|run| run.work.as_ref().is_some_and(|work| work.kind == kind))
        .map(|run| run.setup.earlier_times.followed_by(run.progress.run.step_times()))
        .find(|times| !times.is_empty())
        .unwrap_or_default()
}
