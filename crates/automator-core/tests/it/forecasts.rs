//! What a schedule foretells, against what the scheduler then does.

use std::collections::BTreeMap;

use automator_core::{Item, Schedule, Timing};
use fastrand::Rng;
use jiff::SignedDuration;

use crate::sim::{Sim, item, proven};

fn minutes(sim: &Sim, lanes: usize, overlaps: bool) -> i64 {
    let schedule = Schedule::new(&sim.run, sim.now, &sim.rules.timing, &sim.rules.waived);
    schedule.time(lanes, overlaps).as_mins()
}

/// Each item has 20 minutes of `dev`, and then 10 of `auto`.
fn by_usual_times(mut items: Vec<Item>) -> Sim {
    items.iter_mut().for_each(|item| item.expected = vec!["dev".into(), "auto".into()]);
    let mut sim = Sim::new(items, false);
    let usual = [("dev", 20), ("auto", 10)];
    sim.rules.timing.usual =
        usual.map(|(step, minutes)| (step.into(), SignedDuration::from_mins(minutes))).into();
    sim.rules.timing.follow_code.insert("auto".into());
    sim
}

fn chain(length: usize) -> Vec<Item> {
    (1..=length).map(|n| item(&n.to_string(), &[&(n - 1).to_string()])).collect()
}

/// The timing of a project that has had one simulated item, which takes 40 minutes.
fn after_one_run() -> Timing {
    let mut sim = Sim::new(chain(1), false);
    sim.finish(|_, _, _, _| proven());
    let mut timing = Timing::default();
    timing.earlier = timing.earlier.followed_by(sim.run.step_times());
    timing
}

#[test]
fn a_chain_gains_from_overlap_and_not_from_lanes() {
    let mut sim = by_usual_times(chain(4000));
    assert_eq!([1, 8].map(|lanes| minutes(&sim, lanes, false)), [120_000; 2]);
    assert_eq!([1, 2].map(|lanes| minutes(&sim, lanes, true)), [120_000, 80_010]);
    sim.rules.waived = BTreeMap::from([("auto".into(), String::new())]);
    assert_eq!(minutes(&sim, 2, true), 80_000);
}

#[test]
fn items_that_must_stay_apart_take_turns() {
    let mut items = vec![item("a", &[]), item("b", &[]), item("c", &[])];
    assert_eq!(minutes(&by_usual_times(items.clone()), 3, true), 30);
    items[0].apart_from = vec!["c".into()];
    assert_eq!(minutes(&by_usual_times(items), 3, true), 60);
}

#[test]
fn measured_times_take_over_and_work_under_way_counts() {
    let mut sim = by_usual_times(chain(3));
    assert_eq!(minutes(&sim, 1, false), 90);
    // The earlier run had 10 minutes of `dev` and 30 of the rest. `auto` stays half of `dev`.
    sim.rules.timing.earlier = after_one_run().earlier;
    assert_eq!(minutes(&sim, 1, false), 3 * 45);
    let start = sim.now;
    while sim.now < start + SignedDuration::from_mins(50) {
        sim.tick(&mut |_, _| proven());
    }
    assert_eq!(minutes(&sim, 1, false), 3 * 40 - 50);
}

#[test]
fn only_measured_times_keep_an_item_from_starting() {
    let launches = |mut sim: Sim| {
        sim.rules.until = Some(sim.now + SignedDuration::from_mins(15));
        sim.finish(|_, _, _, _| proven());
        sim.launches().len()
    };
    assert_eq!(launches(by_usual_times(chain(2))), 2);
    let mut sim = Sim::new(chain(2), false);
    sim.rules.timing = after_one_run();
    assert_eq!(launches(sim), 0);
}

#[test]
fn a_run_takes_as_long_as_its_schedule_said() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut items: Vec<Item> = (0..12).map(|n| item(&n.to_string(), &[])).collect();
        for (at, item) in items.iter_mut().enumerate().skip(1) {
            item.after.extend(rng.bool().then(|| rng.usize(..at).to_string().into()));
        }
        let mut sim = Sim::new(items, false);
        (sim.rules.lanes, sim.rules.timing) = (rng.usize(1..=3), after_one_run());
        let (start, foretold) = (sim.now, minutes(&sim, sim.rules.lanes, false));
        sim.finish(|_, _, _, _| proven());
        // A simulated commit takes ten minutes, and the schedule has no queue for commits.
        let late = sim.now.duration_since(start).as_mins() - foretold;
        let most = if sim.rules.lanes == 1 { 0 } else { 40 };
        assert!(late.abs() <= most, "seed {seed}: {late} minutes late");
    }
}
