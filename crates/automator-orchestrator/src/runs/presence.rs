//! The marker of a live run, with its heartbeat.

use automator_runs::Marker;
use automator_state::timestamp;
use camino::Utf8PathBuf;
use jiff::{SignedDuration, Timestamp};

use crate::error::Result;
use crate::plan::context::Context;
use crate::record::journal::RunState;

const HEARTBEAT: SignedDuration = SignedDuration::from_secs(55);

pub(super) struct Presence {
    /// `None` for work that does not take over the tree, of which several runs may be live.
    path: Option<Utf8PathBuf>,
    marker: Marker,
    written: Option<Timestamp>,
}

impl Presence {
    pub fn new(context: &Context) -> Self {
        let places: Vec<_> =
            Marker::places().iter().map(|place| context.project.root().join(place)).collect();
        let has_skills = |place: &&Utf8PathBuf| place.with_file_name("skills").is_dir();
        let path =
            places.iter().find(has_skills).or(places.first()).filter(|_| context.spec.commits);
        let mut marker = Marker::default();
        (marker.state_file, marker.project_slug) = (
            context.project.shown(&context.document).into_string(),
            context.project.store().slug().to_owned(),
        );
        (marker.created_at, marker.pid, marker.marker_version) =
            (timestamp(Timestamp::now()), std::process::id(), Some(1));
        Self { path: path.cloned(), marker, written: None }
    }

    pub fn show(&mut self, run_state: &RunState) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let (now, mut marker) = (Timestamp::now(), self.marker.clone());
        marker.epic.clone_from(&run_state.setup.label);
        if let Some(state) = run_state.progress.run.open_items().find(|state| !state.item.extra) {
            marker.current_story = state.item.id.to_string();
        }
        marker.stories_remaining = run_state.progress.run.items_left().count();
        let is_fresh =
            self.written.is_some_and(|written| now.duration_since(written).abs() < HEARTBEAT);
        if marker != self.marker || !is_fresh || !path.exists() {
            marker.heartbeat = timestamp(now);
            marker.write(path)?;
            (self.marker, self.written) = (marker, Some(now));
        }
        Ok(())
    }
}
