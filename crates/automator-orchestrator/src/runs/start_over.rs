//! Gives a run up in favour of a new one over the same stories.

use automator_git::Repo;
use camino::Utf8PathBuf;

use crate::error::{Error, Result};
use crate::plan::draft::{Draft, Proposal};
use crate::project::dir::ProjectDir;
use crate::record::document::{kind_of, read_controls};
use crate::record::files::RunFiles;
use crate::record::journal::RunState;
use crate::runs::adoption::check_no_secret_is_lost;
use crate::settings::controls::Controls;
use crate::settings::options::Options;

pub(crate) fn start_over(stored: &RunFiles, mut options: Options) -> Result<Draft> {
    drop(stored.own()?);
    let document = stored.document()?;
    let Some(ranges) = stored.spec(&document).ranges else {
        return Err(Error::refused(
            "only a run of stories can start over",
            "use `story-automator abort`, and start it again",
        ));
    };
    let (project, run_state) = (&stored.project, stored.run_state().ok().flatten());
    let mut stack = run_state.as_ref().map(|it| it.flags.inherited()).unwrap_or_default();
    let controls = match &run_state {
        Some(it) => read_controls(&document, &it.controls, &stored.secrets(it)),
        None => Controls::read(&document),
    };
    stack.push(controls.layer());
    stack.push(options.layer());
    options = options.or_delivery(run_state.as_ref().and_then(|it| it.setup.delivery.as_ref()));
    if let (None, Some(run_state)) = (&options.adopt_changes, run_state) {
        options.adopt_changes = item_with_partial_work(project, run_state)?;
    }
    let proposal =
        Proposal::new(&kind_of(&document), ranges.choose_again(project.root(), &document)?);
    let draft = Draft::new(project, proposal, stack.effective(project)?, stack, &options)?;
    check_no_secret_is_lost(&draft.context)?;
    Ok(Draft { replaces: Some(stored.path.clone()), ..draft })
}

/// The item that is open in the user's tree, if the tree holds its work and nothing else.
fn item_with_partial_work(project: &ProjectDir, run_state: RunState) -> Result<Option<String>> {
    let Some(repo) = Repo::open(project.root(), &project.git())? else { return Ok(None) };
    let (records, touched) = (
        project.records(None),
        run_state.progress.clean_stop.map(|stop| stop.touched).unwrap_or_default(),
    );
    let is_known = |path: &Utf8PathBuf| records.holds(path) || touched.contains(path);
    if touched.is_empty() || !repo.changed_paths()?.iter().all(is_known) {
        return Ok(None);
    }
    let open =
        run_state.progress.run.open_items().find(|state| state.lane.is_none() && !state.item.extra);
    Ok(open.map(|state| state.item.id.to_string()))
}
