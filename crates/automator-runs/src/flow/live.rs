//! Writes in one run, under its lock. Each write may be repeated without harm.

use std::fs;

use automator_text::{Diagnostic, one_line};

use super::handoff::pieces;
use super::lock::FolderLock;
use super::saved::Finished;
use super::{
    Arguments, Context, FlowRunError, Identity, Instance, Key, Layout, Question, Saved, context,
    saved,
};

/// A run that this process holds until the value is dropped.
#[derive(Debug)]
pub struct LiveRun {
    instance: Instance,
    _lock: FolderLock,
}

impl Instance {
    /// Takes the run's lock. This changes nothing on disk.
    pub fn lock(&self) -> Result<LiveRun, FlowRunError> {
        match FolderLock::try_acquire(&self.folder)? {
            Some(lock) => Ok(LiveRun { instance: self.clone(), _lock: lock }),
            None => Err(FlowRunError::Live(self.folder.clone())),
        }
    }
}

impl LiveRun {
    /// The run, at its present folder.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Our own record, which [`Runs::start`](super::Runs::start) or [`LiveRun::resume`] wrote.
    pub fn saved(&self) -> Result<Saved, FlowRunError> {
        let gone = || {
            Diagnostic::new("the run's parameters are gone")
                .in_file(self.instance.folder.join(saved::FILE))
                .with_hint("run `flow go` again, with the parameters")
        };
        Ok(self.instance.saved()?.ok_or_else(gone)?)
    }

    fn update(&self, change: impl FnOnce(&mut Saved)) -> Result<(), FlowRunError> {
        let before = self.saved()?;
        let mut saved = before.clone();
        change(&mut saved);
        if saved == before { Ok(()) } else { saved.save(&self.instance.folder) }
    }

    /// Saves the arguments, and writes what a kill left unwritten. It gives notices for the user.
    pub fn resume(&mut self, arguments: Arguments) -> Result<Vec<String>, FlowRunError> {
        if self.instance.saved()?.is_none() {
            let identity = self.instance.identity()?;
            let started = identity.as_ref().and_then(|identity| identity.field("started"));
            Saved::new(started.map(str::to_owned), arguments.clone())
                .save(&self.instance.folder)?;
        }
        self.update(|saved| saved.arguments = arguments)?;
        self.write_finished()
    }

    /// Records a finished step, once for each `attempt`: logs it, fills the identity, and ticks
    /// it. `command` is the resolved one. The run's folder may get a new name. It gives notices
    /// for the user.
    pub fn finish_step(
        &mut self,
        step: u32,
        attempt: &str,
        command: &str,
        handoff: &str,
    ) -> Result<Vec<String>, FlowRunError> {
        let handoff = one_line(handoff);
        // One write decides that the step is done. Whoever comes next can make the other three.
        self.update(|saved| {
            if saved.finished_by.insert(step, attempt.to_owned()).as_deref() == Some(attempt) {
                return;
            }
            let pairs = pieces(&handoff).filter_map(|piece| piece.pair);
            saved.handed_off.extend(pairs.map(|(key, value)| format!("{}={value}", key.name())));
            saved.finishing = Some(Finished { step, command: command.to_owned(), handoff });
        })?;
        self.write_finished()
    }

    fn write_finished(&mut self) -> Result<Vec<String>, FlowRunError> {
        let Some(Finished { step, command, handoff }) = self.saved()?.finishing else {
            return Ok(Vec::new());
        };
        let mut context = Context::read_or_empty(&self.instance.folder)?;
        context.log(step, &command, &handoff);
        context.save()?;
        let notices = self.identify(&handoff)?;
        self.instance.progress()?.set_done(&[step], true)?;
        // After the last step the record stays, to tell a run that was killed before it could be
        // closed from one that is due to start again.
        if !self.instance.progress()?.is_all_ticked() {
            self.update(|saved| saved.finishing = None)?;
        }
        Ok(notices)
    }

    /// Fills the empty fields of `run.md`; the first value wins.
    fn identify(&mut self, handoff: &str) -> Result<Vec<String>, FlowRunError> {
        let Some(mut identity) = self.instance.identity()? else { return Ok(Vec::new()) };
        let (mut notices, mut has_slug) = (Vec::new(), false);
        for (key, value) in pieces(handoff).filter_map(|piece| piece.pair) {
            if key == Key::Slug && !is_folder_name(value) {
                notices.push(format!("the slug `{value}` would leave its folder, and is not used"));
                continue;
            }
            has_slug |= key == Key::Slug;
            if identity.get(key).is_none() {
                identity.set(key.field(), value);
                identity.save()?;
            }
        }
        if has_slug && self.instance.layout == Layout::PerRun {
            notices.extend(self.adopt(&identity)?);
        }
        Ok(notices)
    }

    /// Gives a provisional run its lasting name, by one rename so that no kill splits its files.
    fn adopt(&mut self, identity: &Identity) -> Result<Option<String>, FlowRunError> {
        let is_adopted = identity.field("adopted").is_some_and(|v| v.eq_ignore_ascii_case("true"));
        let slug = identity.get(Key::Slug).filter(|slug| !is_adopted && is_folder_name(slug));
        let Some(slug) = slug else { return Ok(None) };
        let name = format!("{}-{}", self.instance.flow, slug.to_lowercase().replace(' ', "-"));
        let target = self.instance.folder.with_file_name(&name);
        if target != self.instance.folder {
            // A rename fails by itself if the name is taken meanwhile by a folder with files.
            let renamed = match target.symlink_metadata() {
                Ok(_) => Err("it is taken".to_owned()),
                Err(_) => fs::rename(&self.instance.folder, &target).map_err(|e| e.to_string()),
            };
            if let Err(cause) = renamed {
                let old = self.instance.name();
                return Ok(Some(format!("the run stays `{old}`; it cannot be `{name}`: {cause}")));
            }
            self.instance.folder = target;
        }
        if let Some(mut identity) = self.instance.identity()? {
            identity.set("instance", &name);
            identity.set("adopted", "true");
            identity.save()?;
        }
        Ok(Some(format!("the run is now called `{name}`")))
    }

    /// Ticks a step that is not to run, and says so below the checklist.
    pub fn skip(&self, step: u32) -> Result<(), FlowRunError> {
        self.instance.progress()?.skip(step)
    }

    /// Takes back ticks, and a `Complete`, that no report has earned. It says which ticks.
    pub fn reopen(&self, steps: &[u32]) -> Result<Vec<u32>, FlowRunError> {
        self.instance.progress()?.set_complete(false)?;
        self.instance.progress()?.set_done(steps, false)
    }

    /// Records a question once for each `attempt`, and says how many the step has now asked.
    pub fn ask(&self, step: u32, attempt: &str, text: &str) -> Result<usize, FlowRunError> {
        self.update(|saved| {
            if !saved.questions.iter().any(|asked| asked.step == step && asked.attempt == attempt) {
                let (attempt, text) = (attempt.to_owned(), one_line(text));
                saved.questions.push(Question { step, attempt, text, answer: None });
            }
        })?;
        let questions = self.saved()?.questions;
        Ok(questions.iter().filter(|asked| asked.step == step && !asked.text.is_empty()).count())
    }

    /// Records the answer to a step's latest question, here and in the context.
    pub fn answer(&self, step: u32, answer: &str) -> Result<(), FlowRunError> {
        let mut question = String::new();
        self.update(|saved| {
            let latest = saved.questions.iter_mut().rfind(|asked| asked.step == step);
            match latest.filter(|asked| asked.answer.as_deref().is_none_or(|old| old == answer)) {
                Some(asked) => {
                    asked.answer = Some(answer.to_owned());
                    question.clone_from(&asked.text);
                }
                None => {
                    let (attempt, text, answer) =
                        (String::new(), String::new(), Some(answer.into()));
                    saved.questions.push(Question { step, attempt, text, answer });
                }
            }
        })?;
        let mut context = Context::read_or_empty(&self.instance.folder)?;
        context.note(&match question.as_str() {
            "" => format!("The user's note for step {step}: {answer}"),
            question => format!("Step {step} asked: {question} The user answered: {answer}"),
        });
        context.save()
    }

    /// Sets the status to `Complete`, and nothing else.
    pub fn mark_complete(&self) -> Result<(), FlowRunError> {
        self.instance.progress()?.set_complete(true)
    }

    /// Ends a run whose steps are all done: the status becomes `Complete`, and the context goes.
    pub fn close(&self) -> Result<(), FlowRunError> {
        automator_fs::remove_if_present(&self.instance.folder.join(context::FILE))?;
        self.mark_complete()?;
        self.update(|saved| saved.finishing = None)
    }
}

fn is_folder_name(slug: &str) -> bool {
    !(slug.contains(['/', '\\']) || slug.contains("..") || slug == ".")
}
