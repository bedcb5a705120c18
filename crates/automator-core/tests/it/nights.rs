//! Seeded nights with random faults, kills and clock jumps, audited from the journal alone.

use std::collections::{BTreeMap, BTreeSet};

use automator_core::{
    Actor, Answer, Ending, Event, Fault, Inferred, Item, ItemId, ItemState, ORDER, Outcome, Phase,
    Record, Run, Status, Stop,
};
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use crate::sim::{Sim, item, proven, unproven};

const STORIES: usize = 40;

fn backlog(rng: &mut Rng) -> Vec<Item> {
    let story = |n: usize| {
        let needs: Vec<String> =
            (0..rng.usize(0..3).min(n)).map(|_| rng.usize(0..n).to_string()).collect();
        item(&n.to_string(), &needs.iter().map(String::as_str).collect::<Vec<_>>())
    };
    (0..STORIES).map(story).collect()
}

/// Most items declare nothing of what they need, and are assumed to need the one before them. The
/// agent that is asked for the order leaves out lines and needs, and makes others up.
fn with_hidden_order(mut items: Vec<Item>, rng: &mut Rng) -> Sim {
    let true_needs = items.iter().map(|item| (item.id.clone(), item.after.clone())).collect();
    let mut draft = Vec::new();
    for (n, item) in items.iter_mut().enumerate().skip(1) {
        let mut line = Inferred::new(item.id.clone(), item.after.clone());
        line.needs.retain(|_| rng.u8(0..4) > 0);
        line.needs
            .extend((rng.u8(0..5) == 0).then(|| rng.usize(0..STORIES + 2).to_string().into()));
        line.files = vec![rng.u8(0..6).to_string()];
        draft.extend((rng.u8(0..10) > 0).then_some(line));
        if rng.u8(0..5) > 0 {
            item.after.clear();
            item.assume_after((n - 1).to_string().into());
        }
    }
    let mut sim = Sim::new(items, rng.bool());
    (sim.draft, sim.true_needs, sim.rules.infers_order) = (draft, true_needs, true);
    sim
}

fn chance(rng: &mut Rng, state: &ItemState, now: Timestamp) -> Outcome {
    let reason = "by chance".to_owned();
    let is_agent = state.current().is_some_and(|current| current.step.actor == Actor::Agent);
    let fault = match rng.u8(0..100) {
        0..10 => return unproven(),
        10 => return Outcome::Blocked { reason },
        11 => return Outcome::Halted { reason },
        12 => return Outcome::Interrupted { reason },
        13..17 if is_agent => Fault::Passing { reason },
        17 if is_agent => Fault::Timed {
            reason,
            resets_at: Some(now + SignedDuration::from_mins(rng.i64(-5..300))),
        },
        18 if is_agent => Fault::Timed { reason, resets_at: None },
        19 if is_agent => Fault::Permanent { reason },
        20 if is_agent => Fault::ContextFull { reason },
        _ => return proven(),
    };
    Outcome::Faulted { fault }
}

/// The process dies, and another replays the journal.
fn kill(sim: &mut Sim) {
    let mut replayed = Run::default();
    sim.journal.iter().for_each(|record| replayed.apply(record));
    assert_eq!(replayed, sim.run);
    sim.run = replayed;
    sim.record(Event::RunResumed);
}

/// A person reads why the run paused, answers what is pending, and resumes.
fn morning(sim: &mut Sim, rng: &mut Rng) {
    let is_pending = |state: &&ItemState| matches!(state.phase, Phase::Aside { .. });
    let pending: Vec<ItemId> =
        sim.run.items().filter(is_pending).map(|state| state.item.id.clone()).collect();
    for item in pending {
        let answer = if rng.u8(0..4) == 0 { Answer::Skip } else { Answer::Retry };
        sim.record(Event::Decided { item, answer, note: None });
    }
    sim.record(Event::RunResumed);
}

fn night(seed: u64) -> Sim {
    let mut rng = Rng::with_seed(seed);
    let items = backlog(&mut rng);
    let mut sim =
        if rng.bool() { with_hidden_order(items, &mut rng) } else { Sim::new(items, rng.bool()) };
    sim.rules.lanes = [1, 1, 3, 8][rng.usize(0..4)];
    sim.rules.overlaps = rng.bool();
    sim.rules.queues_landings = seed.is_multiple_of(2);
    let mut luck = rng.fork();
    for _ in 0..50_000 {
        if !sim.tick(&mut |state, now| chance(&mut luck, state, now)) {
            match sim.run.status() {
                Status::Ended(Ending::Complete, _) => return sim,
                Status::Ended(_, reason) => assert!(!reason.is_empty() && sim.jobs.is_empty()),
                other => panic!("stopped at {other:?}"),
            }
            morning(&mut sim, &mut rng);
            continue;
        }
        match rng.u16(0..1000) {
            _ if matches!(sim.run.status(), Status::Ended(..)) => {}
            0..3 => kill(&mut sim),
            3..8 => sim.now += SignedDuration::from_mins(rng.i64(-120..600)),
            8 => sim.record(Event::StopRequested { stop: Stop::Pause, reason: "asked".to_owned() }),
            9 => sim.rules.lanes = rng.usize(1..5),
            _ => {}
        }
    }
    panic!("night {seed} does not end");
}

/// Checks the promises against the journal, without the engine's own state.
fn audit(seed: u64, sim: &Sim) {
    let mut needs = BTreeMap::<&ItemId, Vec<&ItemId>>::new();
    for item in sim.run.pinned_plan().items() {
        needs.insert(&item.id, item.after.iter().filter(|id| !item.assumed.contains(id)).collect());
    }
    let (mut proven, mut settled, mut saved, mut running) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
    let mut offered = BTreeSet::new();
    for Record { event, .. } in &sim.journal {
        let holds = match event {
            Event::ItemStarted { item, .. } => {
                offered.remove(item);
                needs[item].iter().all(|need| settled.contains(need) || offered.contains(need))
            }
            Event::ItemParked { item, .. } => {
                offered.remove(item);
                true
            }
            Event::NeedsFound { item, needs: found } => {
                needs.entry(item).or_default().extend(found);
                !found.is_empty()
            }
            Event::ItemDone { item } if *item == ORDER => true,
            Event::AttemptStarted { item, step, .. } => {
                let is_early = *step == "commit"
                    && needs.get(item).into_iter().flatten().any(|need| !settled.contains(need));
                let is_repeat =
                    *step != "fix" && *step != "offer" && proven.contains(&(item, step.as_str()));
                let is_second_commit = *step == "commit"
                    && !sim.rules.queues_landings
                    && running.values().any(|other| *other == "commit");
                !is_early
                    && !is_repeat
                    && !is_second_commit
                    && running.insert(item, step.as_str()).is_none()
            }
            Event::AttemptEnded { item, step, outcome, .. } => {
                if matches!(outcome, Outcome::Proven(_)) {
                    proven.insert((item, step.as_str()));
                    offered.extend((*step == "offer").then_some(item));
                }
                running.remove(item).is_some()
            }
            Event::ItemSetAside { item, .. } => {
                offered.remove(item);
                saved.insert(item)
            }
            Event::Decided { item, answer, .. } => {
                saved.remove(item) && (*answer == Answer::Retry || settled.insert(item))
            }
            Event::ItemDone { item } => {
                ["dev", "verify", "commit"].iter().all(|step| proven.contains(&(item, *step)))
                    && needs[item].iter().all(|need| settled.contains(need))
                    && sim.true_needs.get(item).into_iter().flatten().all(|it| settled.contains(it))
                    && settled.insert(item)
            }
            Event::RunEnded { ending, .. } => {
                running.is_empty() && (*ending != Ending::Complete || settled.len() == STORIES)
            }
            _ => true,
        };
        assert!(holds, "night {seed} broke a promise at {event:?}");
    }
}

#[test]
fn a_thousand_nights_keep_every_promise() {
    for seed in 0..1000 {
        audit(seed, &night(seed));
    }
}

#[test]
fn every_event_comes_back_from_json() {
    for record in (0..5).flat_map(|seed| night(seed).journal) {
        let text = serde_json::to_string(&record).unwrap();
        assert_eq!(serde_json::from_str::<Record>(&text).unwrap(), record);
    }
}
