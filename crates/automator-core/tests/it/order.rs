//! Assumed, inferred and answered dependencies.

use automator_core::{Answer, Ending, Event, Inferred, Item, Outcome, Phase, Tries};

use crate::sim::{Sim, item, proven, steps, unproven};

/// Each item is assumed to need the one before it.
fn chain(mut items: Vec<Item>, draft: &[(&str, &[&str])]) -> Sim {
    for at in 1..items.len() {
        let before = items[at - 1].id.clone();
        items[at].assume_after(before);
    }
    let mut sim = Sim::new(items, false);
    sim.rules.infers_order = true;
    let line = |(id, needs): &(&str, &[&str])| Inferred::new((*id).into(), item(id, needs).after);
    sim.draft = draft.iter().map(line).collect();
    sim
}

fn unless_it_is(bad: &str, item: &str) -> Outcome {
    if item == bad { Outcome::Blocked { reason: "which currency?".to_owned() } } else { proven() }
}

fn done(sim: &Sim) -> Vec<&str> {
    let done = sim.journal.iter().filter_map(|record| match &record.event {
        Event::ItemDone { item } if sim.run.plan().items().iter().any(|it| it.id == *item) => {
            Some(item.as_str())
        }
        _ => None,
    });
    done.collect()
}

fn launches_of(sim: &Sim, start: &str) -> usize {
    sim.transcript().iter().filter(|launch| launch.starts_with(start)).count()
}

#[test]
fn one_lane_asks_for_no_order_while_all_goes_well() {
    let mut sim = chain(vec![item("a", &[]), item("b", &[])], &[("b", &[])]);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    assert_eq!(launches_of(&sim, "(order)"), 0);
}

#[test]
fn a_set_aside_holds_only_what_is_declared_or_inferred_to_need_it() {
    let mut items = ["a", "b", "c", "d", "e"].map(|id| item(id, &[]));
    (items[2].after, items[4].implied) = (vec!["a".into()], vec!["a".into()]);
    let mut sim = chain(items.into(), &[("b", &["a"]), ("c", &[]), ("d", &[]), ("e", &[])]);
    let end = sim.finish(|item, _, _, _| unless_it_is("a", item));
    assert_eq!(end, (Ending::Paused, "a decision is pending on a".to_owned()));
    assert_eq!((done(&sim), launches_of(&sim, "(order) infer")), (vec!["d"], 1));
    let released: Vec<_> = sim.run.releases().map(|(line, _)| line.item.as_str()).collect();
    assert_eq!(released, ["c", "d", "e"]);
}

#[test]
fn an_item_that_was_released_in_error_waits_unasked_and_then_goes_on() {
    let mut sim = chain(vec![item("a", &[]), item("b", &[])], &[("b", &[])]);
    sim.true_needs.insert("b".into(), vec!["a".into()]);
    assert_eq!(sim.finish(|item, _, _, _| unless_it_is("a", item)).1, "a decision is pending on a");
    assert_eq!(sim.run.item(&"b".into()).unwrap().phase, Phase::Waiting);
    sim.record(Event::Decided { item: "a".into(), answer: Answer::Retry, note: None });
    sim.record(Event::RunResumed);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    assert_eq!((done(&sim), launches_of(&sim, "b dev 1")), (vec!["a", "b"], 2));
}

#[test]
fn an_inferred_line_that_closes_a_cycle_gives_way() {
    let mut items = vec![item("a", &[]), item("b", &["c"]), item("c", &[])];
    items[2].assume_after("a".into());
    let mut sim = Sim::new(items, false);
    (sim.rules.infers_order, sim.rules.lanes) = (true, 2);
    sim.draft = vec![Inferred::new("c".into(), vec!["b".into()])];
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    assert_eq!(done(&sim), ["a", "c", "b"]);
}

#[test]
fn an_open_item_waits_for_a_dependency_that_was_taken_back() {
    let mut sim = chain(vec![item("a", &[]), item("b", &[])], &[]);
    sim.finish(|item, step, _, _| match (item, step) {
        ("b", "auto") => Outcome::Halted { reason: "stop".to_owned() },
        _ => proven(),
    });
    sim.record(Event::ItemReopened { item: "a".into() });
    sim.record(Event::RunResumed);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    assert_eq!((done(&sim), launches_of(&sim, "b dev")), (vec!["a", "a", "b"], 1));
}

#[test]
fn a_free_lane_goes_to_an_item_that_collides_with_none() {
    let items = vec![item("a", &[]), item("b", &[]), item("c", &[])];
    let mut sim = chain(items, &[("a", &[]), ("b", &[]), ("c", &[])]);
    for (line, file) in sim.draft.iter_mut().zip(["src/cart", "src/cart/total.rs", "src/carts"]) {
        line.files = vec![file.to_owned()];
    }
    sim.rules.lanes = 2;
    sim.finish(|_, _, _, _| proven());
    assert_eq!(done(&sim), ["a", "c", "b"]);
}

fn overlapping() -> Sim {
    let mut sim = chain(vec![item("a", &[]), item("b", &[]), item("c", &[])], &[]);
    (sim.rules.infers_order, sim.rules.overlaps, sim.rules.lanes) = (false, true, 3);
    sim
}

#[test]
fn with_overlap_the_next_item_starts_on_the_offer_and_lands_after_it() {
    let mut sim = overlapping();
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    let launches = sim.launches();
    let start = |of: &str| launches.iter().find(|(launch, _)| launch.starts_with(of)).unwrap().1;
    assert_eq!((start("b dev"), done(&sim)), (start("a auto"), vec!["a", "b", "c"]));
}

#[test]
fn what_stands_on_an_item_that_is_set_aside_waits_and_buys_no_step_again() {
    let mut sim = overlapping();
    let end = sim.finish(|item, step, _, _| match step {
        "commit" => unless_it_is("a", item),
        _ => proven(),
    });
    assert_eq!((end.1.as_str(), done(&sim)), ("a decision is pending on a", vec![]));
    sim.record(Event::Decided { item: "a".into(), answer: Answer::Skip, note: None });
    sim.record(Event::RunResumed);
    sim.tick(&mut |_, _| proven());
    assert_eq!(sim.run.item(&"b".into()).unwrap().lost_footing, ["a"]);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    assert_eq!((done(&sim), launches_of(&sim, "b dev")), (vec!["b", "c"], 1));
}

#[test]
fn an_item_that_keeps_conflicting_is_not_overtaken_again() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &[])], false);
    sim.rules.lanes = 2;
    let [dev, auto, _, mut commit] = steps().try_into().unwrap();
    commit.repairs = vec![dev.clone(); 3];
    commit.repairs[0].tries = Tries::Total(3);
    // The second item is ready to land while the first is being mended for the second time.
    for (lane, id, steps) in
        [(1, "a", vec![commit.clone()]), (2, "b", [vec![auto; 6], vec![commit]].concat())]
    {
        sim.record(Event::ItemStarted { item: id.into(), lane: Some(lane) });
        sim.record(Event::ItemOpened { item: id.into(), steps, baseline: ().into() });
    }
    let mut conflicts = 0..2;
    sim.finish(|item, step, _, _| match (item, step) {
        ("a", "commit") if conflicts.next().is_some() => unproven(),
        _ => proven(),
    });
    assert_eq!(done(&sim), ["a", "b"]);
}
