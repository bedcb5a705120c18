//! Takes up a run again: ours after a pause or a kill, or one that the old tool began.

use automator_core::{Ending, Phase, Status};
use automator_policy::AgentConfig;
use automator_state::{AgentsFile, StateDocument};

use crate::adoption::{foreign_commands, lost_journal, offer_to_current};
use crate::context::{Context, Sources};
use crate::controls::Controls;
use crate::document::read_agents_file;
use crate::good_board::offer_good_board;
use crate::keeper::Keeper;
use crate::ledger::{Entry, Ledger};
use crate::pinned::Pinned;
use crate::preflight::check_signing;
use crate::put_away::put_away;
use crate::work::Work;
use crate::{Edit, Error, Options, Result, Runner, StoredRun};

/// What [`StoredRun::resume`] found.
#[non_exhaustive]
pub enum Resumed {
    /// There is work to do.
    Running(Box<Runner>),
    /// The run was complete already.
    Complete,
}

/// A resume that has been checked, and has written nothing.
pub(crate) struct Intent {
    pub context: Context,
    pub notices: Vec<String>,
    /// The companions and the plan are out of date.
    reshapes: bool,
}

impl StoredRun {
    /// Becomes the run's owner. A live agent is adopted, a result that came meanwhile is collected,
    /// and nothing that is proven is done again.
    pub fn resume(&self, options: &Options) -> Result<Resumed> {
        if self.finish(&self.document()?) == Some(Ending::Complete) {
            return Ok(Resumed::Complete);
        }
        let ownership = self.own()?;
        let document = self.resumable_document()?;
        let mut keeper = Keeper::take_over(self, ownership)?;
        let Intent { context, reshapes, .. } = self.intend(&keeper.ledger, &document, options)?;
        let (tree, adopter) =
            (context.lock_tree()?, context.adopter(options.adopt_changes.as_deref())?);
        let is_first = *keeper.ledger.run.status() == Status::Ready;
        if is_first {
            let adopter = adopter.as_ref().or(keeper.ledger.adopting.as_ref());
            context
                .check_tree(adopter.map(|item| item.as_str()))
                .map_err(|error| offer_to_current(error, &document))?;
        }
        if self.was_killed_while_closing(&keeper.ledger, &document, &context) {
            return self.finish_closing(keeper, &context).map(|()| Resumed::Complete);
        }
        context.repo.iter().try_for_each(check_signing)?;
        context.hide_records()?;
        for patch in [options.policy_patch(), options.private_patch()]
            .into_iter()
            .filter(|patch| *patch != serde_json::json!({}))
        {
            keeper.note(Entry::Flags(patch));
        }
        // The document's values are in force from here on, so only what the options add is written.
        let shown = Controls::read(&document);
        if is_first || shown != keeper.ledger.controls || shown != context.controls {
            keeper.note(Entry::Changed { work: context.work.clone(), controls: shown });
            keeper.change(context.work.clone(), context.controls.clone());
        }
        if reshapes {
            keeper.reshape(&context)?;
            let range = context.controls.range.clone();
            keeper.amend(move |document| Ok(document.set_story_range(&range)?));
        }
        keeper.replan(&context);
        keeper.reconcile(&context, adopter)?;
        Ok(Resumed::Running(Box::new(Runner::new(keeper, context, tree, options.until)?)))
    }

    pub(crate) fn resumable_document(&self) -> Result<StateDocument> {
        let document = self.sound_document()?;
        match self.finish(&document) {
            Some(Ending::Aborted) => Err(Error::refused(
                format!("{} was aborted", self.state_file()),
                "start a new run with `story-automator run`",
            )),
            _ => Ok(document),
        }
    }

    pub(crate) fn intend(
        &self,
        ledger: &Ledger,
        document: &StateDocument,
        options: &Options,
    ) -> Result<Intent> {
        let mut pinned = self.pinned(document, Some(ledger))?;
        pinned.policy =
            pinned.policy.patched(&options.policy_patch())?.patched(&options.private_patch())?;
        let mut notices = std::mem::take(&mut pinned.notices);
        let (was, mut shown) = (&ledger.controls, Controls::read(document));
        notices.extend(shown.changes_from(was).into_iter().map(|change| {
            format!("the state document was changed directly, and this now applies: {change}")
        }));
        if shown.ai_command != was.ai_command {
            shown.set_ai_command(&shown.ai_command.clone())?;
        }
        let mut work = ledger.work()?.clone();
        let mut controls = self.with_options(&shown, &mut work, options)?;
        let pipeline =
            if let Work::Stories(stories) = &work { Some(stories.pipeline) } else { None };
        if let (Some(Some(began)), Some(asked)) = (pipeline, &options.pipeline)
            && serde_json::json!(began) != *asked
        {
            return Err(Error::refused(
                format!("this run did not begin with the {asked} pipeline"),
                "add `--start-over` to change it",
            ));
        }
        let is_adopted = pipeline == Some(None);
        if is_adopted {
            self.settle_adopted(
                document,
                &mut work,
                &mut controls,
                options.adopt_changes.as_deref(),
            )?;
            notices.extend(lost_journal(document));
            notices.extend(foreign_commands(&pinned, &controls));
            notices.extend(self.old_sessions(document));
        }
        let keeps_agents = controls.has_staff_of(was);
        let agents_file = keeps_agents
            .then(|| read_agents_file(&self.project, &self.path, document))
            .transpose()?
            .flatten();
        let reshapes = agents_file.is_none() || controls.range != was.range;
        let context = self.context(pinned, work, controls, agents_file.as_ref())?;
        context.check_staff()?;
        context.check_git()?;
        if let Some(repo) = context.repo.as_ref().filter(|_| is_adopted) {
            self.check_no_lane_elsewhere(repo)?;
        }
        Ok(Intent { context, notices, reshapes })
    }

    fn with_options(
        &self,
        shown: &Controls,
        work: &mut Work,
        options: &Options,
    ) -> Result<Controls> {
        let edit = Edit {
            skip_automate: options.skip_automate,
            max_parallel: options.max_parallel,
            instructions: options.instructions.clone(),
            ai_command: options.ai_command.clone(),
            ..Edit::default()
        };
        let mut controls = edit.controls(self, shown, work)?;
        if let Some(preset) = &options.preset {
            controls.impose(&self.project.presets()?.config(preset)?)?;
        }
        let chosen = AgentConfig::from_json(&options.agents())?;
        if !chosen.is_empty() {
            controls.impose(&chosen)?;
        }
        Ok(controls)
    }

    pub(crate) fn context(
        &self,
        pinned: Pinned,
        work: Work,
        controls: Controls,
        agents_file: Option<&AgentsFile>,
    ) -> Result<Context> {
        let sources = Sources {
            document: self.path.clone(),
            policy: pinned.policy,
            prompts: pinned.prompts,
            work,
            controls,
            agents_file,
            loaded: None,
        };
        Context::new(&self.project, sources).map_err(|error| {
            match offer_good_board(&self.folder, &error) {
                offer if offer.is_empty() => error,
                offer => {
                    error.diagnostic().clone().with_hint(format!("mend the board{offer}")).into()
                }
            }
        })
    }

    fn was_killed_while_closing(
        &self,
        ledger: &Ledger,
        document: &StateDocument,
        context: &Context,
    ) -> bool {
        let is_settled = |item: &automator_core::Item| {
            ledger.run.item(&item.id).is_some_and(|state| {
                state.phase == Phase::Skipped
                    || (state.phase == Phase::Done && !context.workflow().has_work_left(item))
            })
        };
        let was_edited = crate::document::position(document) == ledger.position
            && document.lifecycle() != Some(automator_state::Lifecycle::Complete);
        matches!(ledger.run.status(), Status::Ended(Ending::Complete, _))
            && !was_edited
            && context.plan.items().iter().all(is_settled)
    }

    fn finish_closing(&self, mut keeper: Keeper, context: &Context) -> Result<()> {
        // Written again only if it is behind, or a record that is committed would be committed twice.
        if !self.path.exists()
            || crate::document::position(&self.document()?) < keeper.ledger.position
        {
            keeper.amend(|_| Ok(()));
            keeper.save()?;
        }
        put_away(self, context.repo.as_ref(), Ending::Complete, context.record_to_commit())
            .map(drop)
    }
}
