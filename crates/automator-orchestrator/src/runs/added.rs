//! Items that people add to the backlog while a run goes on. A run never takes them in by itself.

use automator_core::Ending;
use automator_engine::listed;

use crate::plan::context::Context;
use crate::record::journal::Entry;
use crate::record::writer::RunWriter;
use crate::views::report::next::command_for_added;

/// All that the run's range could hold now, if its kind can tell.
pub(crate) fn backlog(context: &Context) -> Option<Vec<String>> {
    let (ranges, mut work) = (context.spec.ranges?, context.work.data.clone());
    ranges.edit(context.project.root(), &mut work, "all", &[]).ok()
}

/// Tells of them as the run ends.
pub(crate) fn mention_added(writer: &mut RunWriter, context: &Context, ending: Ending) {
    let state = &writer.run_state;
    let Some(known) = &state.setup.backlog else { return };
    let Some(mut added) = backlog(context) else { return };
    added.retain(|item| !known.contains(item) && !state.controls.range.contains(item));
    if added != state.added {
        writer.note(Entry::Added(added));
    }
    let state = &writer.run_state;
    if let Some(command) = command_for_added(state, &context.spec, ending != Ending::Paused) {
        let added = listed(&state.added);
        writer.remark(format!(
            "added since the run began, and not in it: {added}; `{command}` takes that in"
        ));
    }
}
