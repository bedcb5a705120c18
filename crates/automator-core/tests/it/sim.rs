//! An owner for a run whose jobs take simulated time.

use std::collections::BTreeMap;

use automator_core::{
    Actor, Crew, Ending, Event, Inferred, Item, ItemId, ItemState, Job, Outcome, Phase, Plan,
    Proof, Record, Rules, Run, Status, Step, Tries, Usage, WhenSpent, Worker,
};
use jiff::{SignedDuration, Timestamp};

pub const ATTEMPT_TIME: SignedDuration = SignedDuration::from_mins(10);

pub struct Sim {
    pub run: Run,
    pub rules: Rules,
    pub journal: Vec<Record>,
    pub now: Timestamp,
    /// What each job under way will report, and when. Like an agent, it outlives a kill.
    pub jobs: BTreeMap<Job, (Timestamp, Event)>,
    /// What the agent that is asked for the order answers.
    pub draft: Vec<Inferred>,
    /// What each item's agent finds that it cannot do without.
    pub true_needs: BTreeMap<ItemId, Vec<ItemId>>,
}

pub fn proven() -> Outcome {
    Outcome::Proven(Proof::new("it is there"))
}

pub fn unproven() -> Outcome {
    Outcome::Unproven { reason: "nothing changed".to_owned() }
}

pub fn item(id: &str, after: &[&str]) -> Item {
    let mut item = Item::new(id, id);
    item.after = after.iter().map(|id| ItemId::from(*id)).collect();
    item.expected = vec!["dev".into()];
    item
}

pub fn steps() -> Vec<Step> {
    let agent = |name, tries, spent| Step::new(name, Actor::Agent, tries, spent);
    let mut verify = Step::new("verify", Actor::Checks, Tries::Total(1), WhenSpent::SetAside);
    verify.repairs = vec![agent("fix", Tries::PerAgent(2), WhenSpent::SetAside)];
    vec![
        agent("dev", Tries::PerAgent(2), WhenSpent::SetAside),
        agent("auto", Tries::Total(1), WhenSpent::Skip),
        verify,
        Step::new("commit", Actor::Git, Tries::Total(1), WhenSpent::Pause),
    ]
}

impl Sim {
    pub fn new(items: Vec<Item>, fallback: bool) -> Self {
        let rules = Rules::new(move |_, _| {
            let primary = Worker::new("claude", Some("small".to_owned()));
            Crew::new(primary, fallback.then(|| Worker::new("codex", None)))
        });
        let now = Timestamp::constant(1_800_000_000, 0);
        let mut sim = Self {
            run: Run::default(),
            rules,
            journal: Vec::new(),
            now,
            jobs: BTreeMap::new(),
            draft: Vec::new(),
            true_needs: BTreeMap::new(),
        };
        sim.record(Event::Planned { items: Plan::new(items).expect("a plan") });
        sim.record(Event::RunStarted);
        sim
    }

    pub fn record(&mut self, event: Event) {
        let record = Record::new(self.now, event);
        self.run.apply(&record);
        self.journal.push(record);
    }

    /// One decision, or else one wait. `false` once the run has ended.
    pub fn tick(&mut self, judge: &mut dyn FnMut(&ItemState, Timestamp) -> Outcome) -> bool {
        if let Some(event) = self.run.decide(self.now, &self.rules) {
            self.record(event);
            return true;
        }
        for job in self.run.outstanding() {
            if !self.jobs.contains_key(&job) {
                let report = self.perform(&job, judge);
                self.jobs.insert(job, report);
            }
        }
        if matches!(self.run.status(), Status::Ended(..)) {
            return false;
        }
        let due = self.jobs.iter().map(|(job, (at, _))| (*at, job.clone())).min();
        match (due, self.run.wake_at(self.now)) {
            (Some((at, job)), wake) if wake.is_none_or(|wake| at <= wake) => {
                self.now = self.now.max(at);
                let (_, event) = self.jobs.remove(&job).expect("a job");
                self.told_before(&event).into_iter().for_each(|told| self.record(told));
                self.record(event);
            }
            (_, wake) => self.now = wake.expect("the run is stuck in silence"),
        }
        true
    }

    /// What a job tells ahead of its answer.
    fn told_before(&self, answer: &Event) -> Option<Event> {
        let Event::AttemptEnded { item, outcome, .. } = answer else { return None };
        let state = self.run.item(item)?;
        match outcome {
            Outcome::Proven(_) if state.is_inference() => {
                Some(Event::OrderInferred { lines: self.draft.clone() })
            }
            Outcome::Waiting { .. } => {
                Some(Event::NeedsFound { item: item.clone(), needs: self.lacking(state) })
            }
            _ => None,
        }
    }

    fn lacking(&self, state: &ItemState) -> Vec<ItemId> {
        let needs = self.true_needs.get(&state.item.id).into_iter().flatten();
        needs.filter(|need| state.missing.contains(need)).cloned().collect()
    }

    fn perform(
        &self,
        job: &Job,
        judge: &mut dyn FnMut(&ItemState, Timestamp) -> Outcome,
    ) -> (Timestamp, Event) {
        let state = |id| self.run.item(id).expect("an item");
        match job {
            Job::Open(id) => {
                let left: Vec<Step> = state(id).remaining().cloned().collect();
                let mut steps = if left.is_empty() { steps() } else { left };
                if self.rules.overlaps && !steps.iter().any(|step| step.offers) {
                    let mut offer =
                        Step::new("offer", Actor::Checks, Tries::Total(2), WhenSpent::SetAside);
                    offer.offers = true;
                    let after_dev =
                        steps.iter().position(|step| step.name == "dev").map(|at| at + 1);
                    steps.insert(after_dev.unwrap_or(0), offer);
                }
                (self.now, Event::ItemOpened { item: id.clone(), steps, baseline: ().into() })
            }
            Job::Attempt(id, attempt) => {
                let step = &state(id).current().expect("a step").step;
                let mut usage = Usage::default();
                usage.cost_usd = (step.actor == Actor::Agent).then_some(1.0);
                let end = self.now + ATTEMPT_TIME;
                let outcome = match self.lacking(state(id)).first() {
                    Some(need) => Outcome::Waiting { reason: format!("it needs {need}") },
                    None => judge(state(id), end),
                };
                let (item, step) = (id.clone(), step.name.clone());
                (end, Event::AttemptEnded { item, step, attempt: *attempt, outcome, usage })
            }
            Job::SetAside(id) => {
                let (item, saved_ref) = (id.clone(), Some(format!("refs/{id}")));
                let event = match state(id).phase.clone() {
                    Phase::SettingAside { reason } => {
                        Event::ItemSetAside { item, reason, saved_ref }
                    }
                    Phase::Parking { reason } => Event::ItemParked { item, reason, saved_ref },
                    other => panic!("nothing is to be saved at {other:?}"),
                };
                (self.now, event)
            }
            _ => (
                self.now,
                Event::RunEnded { ending: Ending::Complete, reason: "all done".to_owned() },
            ),
        }
    }

    /// Runs to the end, asking `judge` about each attempt by its item, step and agent.
    pub fn finish(
        &mut self,
        mut judge: impl FnMut(&str, &str, &str, Timestamp) -> Outcome,
    ) -> (Ending, String) {
        let mut ask = |state: &ItemState, end| {
            let Phase::Running(attempt) = &state.phase else { panic!("not running") };
            let agent = attempt.worker.as_ref().map_or("", |worker| worker.agent.as_str());
            judge(
                state.item.id.as_str(),
                state.current().expect("a step").step.name.as_str(),
                agent,
                end,
            )
        };
        while self.tick(&mut ask) {}
        let Status::Ended(ending, reason) = self.run.status().clone() else { panic!("not ended") };
        (ending, reason)
    }

    /// Each agent's launch as `item step number agent/model`, with its time.
    pub fn launches(&self) -> Vec<(String, Timestamp)> {
        let launch = |record: &Record| match &record.event {
            Event::AttemptStarted { item, step, number, worker: Some(worker), .. } => {
                let model = worker.model.as_deref().unwrap_or("-");
                Some((format!("{item} {step} {number} {}/{model}", worker.agent), record.time))
            }
            _ => None,
        };
        self.journal.iter().filter_map(launch).collect()
    }

    pub fn transcript(&self) -> Vec<String> {
        self.launches().into_iter().map(|(launch, _)| launch).collect()
    }
}
