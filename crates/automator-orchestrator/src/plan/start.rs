//! Whether the run that has been drafted may begin now.

use crate::error::{Error, Result};
use crate::plan::draft::Draft;
use crate::plan::preflight::{
    check_git, check_nothing_unmerged, check_reach, dirty_tree, find_adopter,
};
use crate::record::files::RunFiles;
use crate::record::find::find_runs;

pub(crate) fn check_start(draft: &Draft) -> Result<()> {
    let Draft { context, options, .. } = &draft;
    check_no_unfinished_run(draft)?;
    check_git(context)?;
    check_nothing_unmerged(context)?;
    if !context.is_in_place() {
        check_reach(context.project.root(), &context.planned_checks())?;
    }
    let adopter = find_adopter(context, options.adopt_changes.as_deref())?;
    let dirty = dirty_tree(context, adopter.as_ref().map(|item| item.as_str()))?;
    dirty.map_or(Ok(()), |dirty| Err(dirty.into()))
}

pub(crate) fn check_no_unfinished_run(draft: &Draft) -> Result<()> {
    let context = &draft.context;
    if !context.spec.commits {
        return Ok(());
    }
    let takes_the_tree =
        |run: &RunFiles| draft.replaces.as_ref() != Some(&run.path) && run.holds_the_tree();
    let Some(run) = find_runs(&context.project)?.0.into_iter().find(takes_the_tree) else {
        return Ok(());
    };
    let (state, next) = match run.is_live() {
        true => ("is running", "follow it with `story-automator watch`"),
        false => ("is unfinished", "go on with `story-automator resume`"),
    };
    Err(Error::refused(
        format!("{} {state}", run.state_file()),
        format!("{next}, or end it with `story-automator abort`"),
    ))
}
