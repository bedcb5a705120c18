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
use crate::{Error, Options, Preview, Result, Selection, StoredRun};

impl StoredRun {
    /// Plans a new run of this one's unfinished stories, with today's policy. What `options`
    /// leave unset is as in this run, permissions aside.
    ///
    /// Nothing is written until the preview [starts](Preview::start). That aborts this run and keeps
    /// its document as a backup. All work stays.
    pub fn start_over(&self, options: Options) -> Result<Preview> {
        drop(self.own()?);
        let document = self.document()?;
        if Self::kind(&document) != "stories" {
            return Err(Error::refused(
                "only a run of stories can start over",
                "use `story-automator abort`, and start it again",
            ));
        }
        let options =
            Options { replaces: Some(self.path.clone()), ..self.carried_over(&document, options)? };
        let spec_folder = document.scalar(SPEC_FOLDER).map(Utf8PathBuf::from);
        self.project.plan(
            &Selection { stories: document.story_range(), spec_folder, ..Selection::default() },
            &options,
        )
    }

    /// Makes way for a new run, and returns the backup.
    pub(crate) fn retire(&self) -> Result<Utf8PathBuf> {
        drop(self.own()?);
        self.stop(Stop::Abort)?;
        let backup = Utf8PathBuf::from(format!(
            "{}.backup-{}",
            self.path,
            Timestamp::now().strftime("%Y%m%d-%H%M%S")
        ));
        std::fs::rename(&self.path, &backup).map_err(FsError::on("move", &self.path))?;
        self.set_closed(true)?;
        Ok(self.project.shown(&backup))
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
        options.max_parallel.get_or_insert(controls.max_parallel);
        ledger.iter().for_each(|ledger| options.inherit(&ledger.flags));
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
