use automator_core::{Answer, Cap, Ending, Event, Fault, Outcome, Phase, Plan};
use jiff::SignedDuration;

use crate::sim::{ATTEMPT_TIME, Sim, item, proven, unproven};

fn fault(fault: Fault) -> Outcome {
    Outcome::Faulted { fault }
}

#[test]
fn agents_take_turns_and_a_stronger_model_stays_with_its_agent() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &["a"]), item("c", &[])], true);
    sim.rules.retry_models.insert("claude".into(), "large".to_owned());
    let end = sim.finish(|item, _, _, _| if item == "a" { unproven() } else { proven() });
    assert_eq!(end, (Ending::Paused, "a decision is pending on a".to_owned()));
    assert_eq!(sim.run.item(&"b".into()).unwrap().phase, Phase::Waiting);
    insta::assert_snapshot!(sim.transcript().join("\n"), @r"
    a dev 1 claude/small
    a dev 2 codex/-
    a dev 3 claude/large
    a dev 4 codex/-
    c dev 1 claude/small
    c auto 1 claude/small
    ");
}

#[test]
fn a_failing_check_buys_a_bounded_number_of_fixes() {
    let mut sim = Sim::new(vec![item("a", &[])], false);
    sim.finish(|_, step, _, _| if step == "verify" { unproven() } else { proven() });
    assert_eq!(sim.transcript()[2..], ["a fix 1 claude/small", "a fix 2 claude/small"]);
    assert!(matches!(sim.run.item(&"a".into()).unwrap().phase, Phase::Aside { .. }));
}

#[test]
fn a_limit_switches_agent_and_the_preferred_one_returns() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &[])], true);
    let reset = sim.now + SignedDuration::from_mins(45);
    sim.finish(|_, _, agent, end| match agent {
        "claude" if end < reset => {
            fault(Fault::Timed { reason: "limit".to_owned(), resets_at: Some(reset) })
        }
        _ => proven(),
    });
    assert_eq!(
        sim.transcript()[..4],
        ["a dev 1 claude/small", "a dev 1 codex/-", "a auto 1 codex/-", "b dev 1 claude/small"]
    );
}

#[test]
fn without_a_fallback_work_goes_on_just_after_the_reset() {
    let mut sim = Sim::new(vec![item("a", &[])], false);
    let reset = sim.now + SignedDuration::from_hours(5);
    let limit = Fault::Timed { reason: "limit".to_owned(), resets_at: Some(reset) };
    let (ending, _) =
        sim.finish(|_, _, _, end| if end < reset { fault(limit.clone()) } else { proven() });
    assert_eq!(ending, Ending::Complete);
    assert!((0..=30).contains(&sim.launches()[1].1.duration_since(reset).as_secs()));
}

/// Ends the run with a provider whose model `large` has reached its limit for five days.
fn finish_without_large(sim: &mut Sim) {
    let reset = sim.now + SignedDuration::from_hours(120);
    let mut judge = |state: &automator_core::ItemState, now| {
        let (attempt, current) = state.running().expect("only a running attempt is judged");
        match attempt.worker.as_ref().and_then(|worker| worker.model.as_deref()) {
            Some("large") if now < reset => {
                fault(Fault::ModelLimit { reason: "limit".to_owned(), resets_at: Some(reset) })
            }
            Some("small") if current.step.name == "dev" && attempt.number == 1 => unproven(),
            _ => proven(),
        }
    };
    while sim.tick(&mut judge) {}
}

#[test]
fn a_retry_does_without_its_stronger_model_while_that_is_at_its_limit() {
    let mut sim = Sim::new(vec![item("a", &[])], false);
    sim.rules.retry_models.insert("claude".into(), "large".to_owned());
    finish_without_large(&mut sim);
    let tries = ["a dev 1 claude/small", "a dev 2 claude/large", "a dev 2 claude/small"];
    assert_eq!(sim.transcript()[..3], tries);
}

#[test]
fn items_that_need_other_models_pass_one_that_waits_for_its_own() {
    let mut sim = Sim::new(["big", "huge", "a", "b"].map(|id| item(id, &[])).into(), false);
    sim.rules = automator_core::Rules::new(|item, _| {
        let model = if item.as_str().len() > 1 { "large" } else { "small" };
        automator_core::Crew::new(automator_core::Worker::new("claude", Some(model.into())), None)
    });
    finish_without_large(&mut sim);
    let done = sim.journal.iter().filter_map(|record| match &record.event {
        Event::ItemDone { item } => Some(item.as_str()),
        _ => None,
    });
    assert_eq!(done.collect::<Vec<_>>(), ["a", "b", "big", "huge"]);
}

#[test]
fn an_outage_backs_off_from_seconds_and_ends_in_a_pause() {
    let mut sim = Sim::new(vec![item("a", &[])], false);
    let end = sim.finish(|_, _, _, _| fault(Fault::Passing { reason: "overloaded".to_owned() }));
    assert_eq!(end, (Ending::Paused, "claude cannot work: overloaded".to_owned()));
    let launches = sim.launches();
    assert_eq!(launches[1].1.duration_since(launches[0].1 + ATTEMPT_TIME).as_secs(), 2);
    assert!(launches.iter().all(|(launch, _)| launch == "a dev 1 claude/small"));
    sim.record(Event::RunResumed);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
}

#[test]
fn a_context_that_always_fills_cannot_spend_for_ever() {
    let mut sim = Sim::new(vec![item("a", &[])], false);
    sim.finish(|_, _, _, _| fault(Fault::ContextFull { reason: "too long".to_owned() }));
    assert_eq!(sim.launches().len(), 5);
}

#[test]
fn a_budget_stops_launches_but_not_the_commit() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &[])], false);
    sim.rules.run_cap = Cap::new(Some(2.0), None);
    assert!(sim.finish(|_, _, _, _| proven()).1.contains("budget"));
    let phases: Vec<_> = sim.run.items().map(|state| state.phase.clone()).collect();
    assert_eq!(phases, [Phase::Done, Phase::Waiting]);
}

#[test]
fn no_item_starts_that_is_unlikely_to_end_in_time() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &[]), item("c", &[])], false);
    sim.rules.until = Some(sim.now + SignedDuration::from_mins(100));
    assert_eq!(sim.finish(|_, _, _, _| proven()).1, "c is unlikely to end by the time limit");
}

#[test]
fn skipping_releases_what_was_held() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &["a"])], false);
    sim.finish(|_, _, _, _| Outcome::Blocked { reason: "which currency?".to_owned() });
    assert_eq!(sim.launches().len(), 1);
    sim.record(Event::Decided { item: "a".into(), answer: Answer::Skip, note: None });
    sim.record(Event::RunResumed);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
}

#[test]
fn an_open_item_that_leaves_the_plan_has_its_work_saved() {
    let mut sim = Sim::new(vec![item("a", &[]), item("b", &["a"])], false);
    sim.finish(|_, _, _, _| Outcome::Halted { reason: "stop".to_owned() });
    sim.record(Event::Planned { items: Plan::new(vec![item("b", &["a"])]).unwrap() });
    sim.record(Event::RunResumed);
    assert_eq!(sim.finish(|_, _, _, _| proven()).0, Ending::Complete);
    assert!(matches!(sim.run.item(&"a".into()).unwrap().phase, Phase::Aside { .. }));
}

#[test]
fn lanes_take_the_longest_chain_first_and_keep_overlapping_items_apart() {
    let mut items =
        vec![item("short", &[]), item("clash", &[]), item("long", &[]), item("tail", &["long"])];
    items[0].apart_from = vec!["long".into()];
    let mut sim = Sim::new(items, false);
    sim.rules.lanes = 3;
    sim.finish(|_, _, _, _| proven());
    let start = sim.launches()[0].1;
    let first: Vec<_> = sim
        .launches()
        .into_iter()
        .filter(|(_, at)| *at == start)
        .map(|(launch, _)| launch)
        .collect();
    assert_eq!(first, ["clash dev 1 claude/small", "long dev 1 claude/small"]);
}
