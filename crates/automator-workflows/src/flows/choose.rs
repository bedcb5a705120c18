//! What a `flow go` would do. Nothing here writes.

use automator_runs::flow::{Arguments, Context, Instance, Key, Layout, Ownership};
use automator_text::{Diagnostic, one_line};
use automator_truth::flows::{
    Definition, INPUT, Parameters, Scope, Step, StepFile, Store, placeholders, resolve,
};

use super::{instances_of, joined, runs_of};
use crate::flows::error::{FlowError, Result};

/// The arguments of `flow go`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The flow's name.
    pub name: String,
    /// Searches only this scope.
    pub scope: Option<Scope>,
    /// The words after the name.
    pub input: Vec<String>,
    /// Each `--set`, as `name=value`.
    pub set: Vec<String>,
    /// The words to forward to every step.
    pub flags: Vec<String>,
    /// Starts a run beside any others.
    pub new_run: bool,
    /// Resumes the run with this folder name.
    pub run: Option<String>,
}

/// Why a `flow go` cannot begin. Nothing was written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// These parameters need values. On a terminal, ask and try again.
    #[error("{}", lacking(.0))]
    Missing(Vec<String>),
    /// Anything else.
    #[error(transparent)]
    Other(#[from] FlowError),
}

fn lacking(names: &[String]) -> String {
    let how = |name: &String| match name.as_str() {
        INPUT => "`input` (the words after the flow's name)".to_owned(),
        name => format!("`{name}` (`--set {name}=VALUE`)"),
    };
    format!("the flow needs a value for {}", joined(names.iter().map(how)))
}

/// Which run a `flow go` works on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// A new one. A finished run in its folder is archived first.
    Start(Layout),
    /// This unfinished one.
    Resume(Instance),
}

/// A `flow go` that can begin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The definition.
    pub definition: Definition,
    /// The run.
    pub(super) action: Action,
    /// The run's checklist.
    pub steps: Vec<Step>,
    /// The parameters and flags, saved ones included.
    pub arguments: Arguments,
    /// What to tell the user.
    pub notices: Vec<String>,
    pub(super) store: Store,
    /// The log of a run in the oldest layout, which the new run takes over.
    pub(super) context: String,
}

impl Request {
    /// A request without parameters, for either scope.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Checks the request, and chooses the run.
    ///
    /// The runs with the [ids](Choice::id) in `killed` lost their engine in mid-run. They are
    /// unfinished whatever their checklists say, since an agent may have ticked those.
    pub fn choose(&self, store: &Store, killed: &[String]) -> std::result::Result<Choice, Refusal> {
        let choice = self.choice(store, killed)?;
        let open = choice.steps.iter().filter(|step| !step.done);
        let mut missing = placeholders(open.map(|step| step.command.as_str()));
        missing.retain(|name| !choice.arguments.parameters.contains_key(name));
        if missing.is_empty() { Ok(choice) } else { Err(Refusal::Missing(missing)) }
    }

    fn choice(&self, store: &Store, killed: &[String]) -> Result<Choice> {
        let arguments = self.arguments()?;
        let definition = store.find(&self.name, self.scope)?;
        let action = self.action(store, &definition, &arguments, killed)?;
        let notices = definition.notice().into_iter().collect();
        let (store, steps, context) = (store.clone(), Vec::new(), String::new());
        let mut choice = Choice { definition, action, steps, arguments, notices, store, context };
        match choice.action.clone() {
            Action::Start(_) => choice.take_definition(self.new_run)?,
            Action::Resume(instance) => choice.take_run(&instance)?,
        }
        choice.check_steps()?;
        Ok(choice)
    }

    fn arguments(&self) -> std::result::Result<Arguments, Diagnostic> {
        let mut arguments = Arguments::default();
        arguments.flags.clone_from(&self.flags);
        let input = Some(self.input.join(" ")).filter(|words| !words.trim().is_empty());
        arguments.parameters.extend(input.map(|words| (INPUT.to_owned(), words)));
        for binding in &self.set {
            let is_name = |name: &str| placeholders([format!("{{{{{name}}}}}").as_str()]) == [name];
            let Some((name, value)) = binding.split_once('=').filter(|(name, _)| is_name(name))
            else {
                return Err(Diagnostic::new(format!(
                    "`--set {}` binds no parameter",
                    one_line(binding)
                ))
                .with_hint("write `--set NAME=VALUE`; a name has letters, digits, `_` and `-`"));
            };
            let earlier = arguments.parameters.insert(name.to_owned(), value.to_owned());
            if earlier.is_some_and(|earlier| earlier != value) {
                let message = format!("the parameter `{name}` is given twice");
                return Err(Diagnostic::new(message).with_hint("give it once"));
            }
        }
        Ok(arguments)
    }

    fn action(
        &self,
        store: &Store,
        definition: &Definition,
        given: &Arguments,
        killed: &[String],
    ) -> Result<Action> {
        if self.new_run && self.run.is_some() {
            let problem = Diagnostic::new("`--run` and `--new-run` exclude each other");
            return Err(problem.with_hint("give one of them").into());
        }
        if self.new_run {
            return Ok(Action::Start(Layout::PerRun));
        }
        let mut unfinished = Vec::new();
        for instance in instances_of(store, definition.location())? {
            let is_wanted = self.run.as_ref().is_none_or(|name| name == instance.name());
            let was_killed = || {
                instance
                    .saved()
                    .is_ok_and(|saved| saved.is_some_and(|saved| killed.contains(&saved.id)))
            };
            if is_wanted && (instance.is_live() || !instance.is_finished()? || was_killed()) {
                unfinished.push(instance);
            }
        }
        let instance = match (unfinished.as_slice(), &self.run) {
            ([], None) => return start_in_shared_folder(store, definition),
            ([], Some(name)) => {
                let problem =
                    Diagnostic::new(format!("no unfinished run is called `{}`", one_line(name)));
                return Err(problem.with_hint("`flow status` lists the runs").into());
            }
            ([only], _) => only,
            (several, _) => only_match(several, given)?,
        };
        if instance.is_live() {
            // A look at the lock holds it for a moment, so make sure.
            instance.lock()?;
        }
        Ok(Action::Resume(instance.clone()))
    }
}

/// The shared folder may hold an unfinished run of the other scope's flow of this name.
fn start_in_shared_folder(store: &Store, definition: &Definition) -> Result<Action> {
    for instance in runs_of(store, definition.location()).instances()? {
        if instance.layout() == Layout::PerFlow && !instance.is_finished()? {
            let message = "this unfinished run belongs to the flow of that name in the other scope";
            let hint = "resume it with or without `--global`, or start another with `--new-run`";
            return Err(Diagnostic::new(message).in_file(instance.folder()).with_hint(hint).into());
        }
    }
    Ok(Action::Start(Layout::PerFlow))
}

/// Of several runs, the one that the arguments single out.
fn only_match<'a>(several: &'a [Instance], given: &Arguments) -> Result<&'a Instance> {
    let mut matching = Vec::new();
    for instance in several.iter().filter(|_| *given != Arguments::default()) {
        let branch = instance.identity()?.and_then(|run| run.get(Key::Branch).map(str::to_owned));
        let is_match = match instance.saved()? {
            Some(saved) => difference(&saved.arguments, given).is_none(),
            None => branch.is_some_and(|branch| {
                given.flags.contains(&format!("--branch={branch}"))
                    || given.flags.windows(2).any(|pair| pair == ["--branch", &branch])
            }),
        };
        matching.extend(is_match.then_some(instance));
    }
    if let [only] = matching.as_slice() {
        return Ok(only);
    }
    let names = joined(several.iter().map(|instance| format!("`{}`", instance.name())));
    Err(Diagnostic::new(format!("several runs are unfinished: {names}"))
        .with_hint("choose one with `--run NAME`, or start another with `--new-run`")
        .into())
}

/// What is given now, and was otherwise when the run began.
fn difference(saved: &Arguments, given: &Arguments) -> Option<String> {
    let changed = given.parameters.iter().find_map(|(name, value)| {
        let old = saved.parameters.get(name).filter(|old| *old != value)?;
        Some(format!("`{name}` = `{}`", one_line(old)))
    });
    let other_flags = !given.flags.is_empty() && given.flags != saved.flags;
    changed.or(other_flags.then(|| match saved.flags.join(" ").as_str() {
        "" => "no flags".to_owned(),
        flags => format!("the flags `{}`", one_line(flags)),
    }))
}

impl Choice {
    fn take_definition(&mut self, new_run: bool) -> Result<()> {
        self.definition.runnable()?;
        let location = self.definition.location();
        self.steps = self.definition.steps().to_vec();
        let done = self.steps.iter().filter(|step| step.done).count();
        if done == 0 {
            return Ok(());
        }
        // A global definition's ticks may be any project's.
        let is_under_way = done < self.steps.len() && !self.definition.is_complete();
        let is_ours = location.scope == Scope::Local && !new_run;
        if is_under_way && is_ours && runs_of(&self.store, location).is_unused()? {
            let context = Context::read(&location.folder)?;
            self.context = context.map(|log| log.as_str().to_owned()).unwrap_or_default();
            self.notices.push(format!("continuing after the {done} step(s) ticked in flow.md"));
        } else {
            self.steps.iter_mut().for_each(|step| step.done = false);
            self.notices
                .push("the ticks in flow.md are an older run's; every step runs".to_owned());
        }
        Ok(())
    }

    fn take_run(&mut self, instance: &Instance) -> Result<()> {
        let progress = instance.progress()?;
        let lines = progress.steps().iter();
        self.steps = lines.map(|line| Step::new(line.number, &line.command, line.done)).collect();
        instance.identity()?;
        if let Some(saved) = instance.saved()? {
            if let Some(old) = difference(&saved.arguments, &self.arguments) {
                return Err(Diagnostic::new(format!("the unfinished run was started with {old}"))
                    .in_file(instance.folder())
                    .with_hint("resume it without arguments, or start another with `--new-run`")
                    .into());
            }
            let given = std::mem::replace(&mut self.arguments, saved.arguments);
            self.arguments.parameters.extend(given.parameters);
        }
        let lines = |steps: &[Step]| -> Vec<_> {
            steps.iter().map(|step| (step.number, step.command.clone())).collect()
        };
        if lines(&self.steps) != lines(self.definition.steps()) {
            let notice =
                "the definition has changed since this run began; the run keeps its own steps";
            self.notices.push(notice.to_owned());
        }
        if let Some(context) = instance.context()?
            && let Ownership::Foreign(difference) = instance.ownership(&context)?
        {
            self.notices.push(format!("the context has {difference}; see `flow doctor`"));
        }
        Ok(())
    }

    /// Reads every open step's file now, so that a bad one is refused before anything is spent.
    fn check_steps(&mut self) -> Result<()> {
        let files = self.definition.location().step_files()?;
        let Arguments { parameters, flags, .. } = &self.arguments;
        for step in self.steps.iter().filter(|step| !step.done) {
            let number = step.number;
            match files.binary_search_by_key(&number, |(number, _)| *number) {
                Ok(at) => StepFile::read(&files[at].1)?.problem().map_or(Ok(()), Err)?,
                Err(_) => self
                    .notices
                    .push(format!("step {number} has no file; it gets the standard prompt")),
            }
            let replaced = resolve(&step.command, parameters, flags).notices;
            self.notices.extend(replaced.iter().map(|notice| format!("step {number}: {notice}")));
        }
        self.notices.extend(unused(parameters, &self.steps));
        Ok(())
    }
}

fn unused(parameters: &Parameters, steps: &[Step]) -> Option<String> {
    let used = placeholders(steps.iter().map(|step| step.command.as_str()));
    let unused: Vec<_> = parameters.keys().filter(|name| !used.contains(name)).collect();
    (!unused.is_empty()).then(|| format!("no step's command uses: {}", joined(unused)))
}
