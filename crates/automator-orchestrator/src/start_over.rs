//! Gives a run up in favour of a new one over the same stories.

use automator_core::Stop;
use automator_fs::FsError;
use automator_git::Repo;
use automator_policy::{AgentConfig, Agents, Level, Step};
use automator_state::StateDocument;
use camino::Utf8PathBuf;
use jiff::Timestamp;

use crate::controls::Controls;
use crate::document::SPEC_FOLDER;
use crate::{Options, Result, Selection, StoredRun};

impl StoredRun {
    /// Aborts the run and keeps its document as a backup. All work stays.
    ///
    /// Returns the backup's path, and what to [plan](crate::Project::plan) the new run with: the
    /// same stories, and `options` filled in with the old run's agent, checks and instructions.
    pub fn start_over(&self, options: Options) -> Result<(Utf8PathBuf, Selection, Options)> {
        drop(self.own()?);
        let document = self.document()?;
        let options = self.carried_over(&document, options)?;
        self.stop(Stop::Abort)?;
        let backup = Utf8PathBuf::from(format!(
            "{}.backup-{}",
            self.path,
            Timestamp::now().strftime("%Y%m%d-%H%M%S")
        ));
        std::fs::rename(&self.path, &backup).map_err(FsError::on("move", &self.path))?;
        self.set_closed(true)?;
        let spec_folder = document.scalar(SPEC_FOLDER).map(Utf8PathBuf::from);
        let selection =
            Selection { stories: document.story_range(), spec_folder, ..Selection::default() };
        Ok((self.project.shown(&backup), selection, options))
    }

    fn carried_over(&self, document: &StateDocument, mut options: Options) -> Result<Options> {
        let (controls, ledger) = (Controls::read(document), self.ledger().ok().flatten());
        let agents = AgentConfig::from_json(&controls.agent_config).unwrap_or_default();
        if options.agent.is_none() && options.ai_command.is_none() && options.preset.is_none() {
            let was = agents.resolve(Step::Dev, Level::Medium, "");
            match was.primary.as_str() {
                "" => {}
                Agents::COMMAND => options.ai_command = Some(controls.ai_command),
                _ => options.agent = Some(was.primary),
            }
            (options.fallback, options.model) =
                (options.fallback.or(was.fallback), options.model.or(was.model));
        }
        options.skip_automate.get_or_insert(controls.skip_automate);
        options.instructions.get_or_insert(controls.instructions);
        if let Ok(pinned) = self.pinned(document, ledger.as_ref()) {
            options.verify = options
                .verify
                .or(Some(pinned.policy.verify.commands).filter(|commands| !commands.is_empty()));
        }
        // The partial work goes on with its story, if the tree holds nothing else.
        let Some((ledger, repo)) =
            ledger.zip(Repo::open(self.project.root(), &self.project.git())?)
        else {
            return Ok(options);
        };
        let (records, touched) = (
            self.project.records(None),
            ledger.clean_stop.map(|stop| stop.touched).unwrap_or_default(),
        );
        if !touched.is_empty()
            && repo
                .changed_paths()?
                .iter()
                .all(|path| records.holds(path) || touched.contains(path))
        {
            let open =
                ledger.run.open_items().find(|state| state.lane.is_none() && !state.item.extra);
            options.adopt_changes =
                options.adopt_changes.or(open.map(|state| state.item.id.to_string()));
        }
        Ok(options)
    }
}
