//! Wherever a flow is cut off, the doctor and a resume repeat no step and lose no context.

use std::fs;

use automator_core::Outcome;
use automator_truth::flows::Scope;
use automator_workflows::Prompts;
use automator_workflows::flows::doctor::{Fixing, Grade};
use automator_workflows::flows::{FlowRun, Request};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::lab::{Attempt, Lab, NOW, request};

/// The files that record a finished step, in the order in which they are written.
const RECORDS: [&str; 3] = ["context.md", "run.md", "progress.md"];

#[derive(Clone, Copy, Debug)]
enum Cut {
    Never,
    BeforeLaunch,
    AfterFailure,
    AfterQuestion,
    /// While the result is recorded, after so many of the [`RECORDS`].
    Recording(usize),
    AfterRecording,
}

#[derive(Clone, Debug)]
struct Scene {
    pair: &'static str,
    cut: Cut,
    /// The engine's journal survives, and so it asks again. Otherwise a new `flow go` resumes.
    journal: bool,
}

fn scene() -> impl Strategy<Value = Scene> {
    let pairs =
        ["", "slug=one", "slug=two", "branch=kept", "branch=main", "branch=gone", "worktree=x"];
    let cuts =
        [Cut::Never, Cut::BeforeLaunch, Cut::AfterFailure, Cut::AfterQuestion, Cut::AfterRecording];
    let cut = prop_oneof![select(cuts.to_vec()), (0..=RECORDS.len()).prop_map(Cut::Recording)];
    (select(pairs.to_vec()), cut, any::<bool>()).prop_map(|(pair, cut, journal)| Scene {
        pair,
        cut,
        journal,
    })
}

fn recover(lab: &Lab, run: FlowRun, journal: bool) -> FlowRun {
    let description = run.description().clone();
    drop(run);
    let report = lab.doctor().fix(NOW, &mut |event| assert!(!matches!(event, Fixing::Failed(_))));
    assert_eq!(report.count(Grade::Fail), 0, "{report:?}");
    assert!(report.flows[0].due.is_empty());
    let run = match journal {
        true => description.reopen(Prompts::default()).unwrap(),
        false => lab.go(&Request::new("ship")),
    };
    assert_eq!(run.description().id, description.id);
    run
}

/// Leaves the files as a kill would, after the first `written` of the [`RECORDS`].
fn record_in_part(lab: &Lab, run: &FlowRun, attempt: &Attempt, report: &str, written: usize) {
    let folder = attempt.brief.subject.file.clone().unwrap();
    let before = RECORDS.map(|name| fs::read(folder.join(name)).ok());
    // A folder in the context's place stops the recording after its first write.
    let obstacle = folder.join(RECORDS[0]);
    automator_fs::remove_if_present(&obstacle).unwrap();
    fs::create_dir(&obstacle).unwrap();
    assert!(lab.judge(run, attempt, true, report).is_err());
    fs::remove_dir(&obstacle).unwrap();
    before[0].iter().for_each(|bytes| fs::write(&obstacle, bytes).unwrap());
    if written == 0 {
        return;
    }
    let intent = fs::read(folder.join("run.json")).unwrap();
    lab.judge(run, attempt, true, report).unwrap();
    let status = automator_workflows::flows::status(&lab.store, "ship", None).unwrap();
    let folder = lab.store.project().join(status.run.unwrap().folder);
    fs::write(folder.join("run.json"), intent).unwrap();
    for (name, bytes) in RECORDS.iter().zip(before).skip(written) {
        fs::write(folder.join(name), bytes.unwrap()).unwrap();
    }
}

/// Plays one step to its end, and adds to `facts` what every later prompt must hold once.
fn play(
    lab: &Lab,
    mut run: FlowRun,
    number: usize,
    scene: &Scene,
    facts: &mut Vec<String>,
) -> FlowRun {
    let answer = format!("answer to {number}.");
    let (first_try, note) = match scene.cut {
        Cut::BeforeLaunch => (Some(None), None),
        Cut::AfterFailure => (Some(Some("I gave up.")), None),
        Cut::AfterQuestion => (Some(Some("NEEDS_INPUT: Which?")), Some(answer.as_str())),
        _ => (None, None),
    };
    if let Some(report) = first_try {
        let attempt = lab.next(&run, None).unwrap();
        report.map(|report| lab.judge(&run, &attempt, true, report).unwrap());
        run = recover(lab, run, scene.journal);
    }
    let attempt = lab.next(&run, note).unwrap();
    facts.extend(note.map(|answer| format!("answered: {answer}")));
    assert_eq!(attempt.brief.subject.name, number.to_string(), "a step is repeated or left out");
    for fact in facts.iter() {
        assert_eq!(
            attempt.brief.prompt.matches(fact).count(),
            1,
            "{fact} in {}",
            attempt.brief.prompt
        );
    }
    let report = format!("HANDOFF: result=of-{number}; {}", scene.pair);
    facts.push(format!("result=of-{number}"));
    match scene.cut {
        Cut::Recording(written) => record_in_part(lab, &run, &attempt, &report, written),
        _ => drop(lab.judge(&run, &attempt, true, &report).unwrap()),
    }
    if matches!(scene.cut, Cut::Recording(_) | Cut::AfterRecording) {
        run = recover(lab, run, scene.journal);
        if scene.journal {
            assert!(matches!(lab.judge(&run, &attempt, true, &report), Ok(Outcome::Proven(_))));
        }
    }
    run
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_step_is_repeated_and_no_context_is_lost(
        scenes in prop::collection::vec(scene(), 1..5),
        scope in select(vec![Scope::Local, Scope::Global]),
        new_run: bool,
    ) {
        let lab = Lab::with_steps(scope, scenes.iter().map(|_| "/work {{input}}"));
        lab.init_git();
        let (definition, mut request) = (lab.store.find("ship", None).unwrap(), request("it"));
        let contents = definition.contents().unwrap();
        request.new_run = new_run;
        let (mut run, mut facts) = (lab.go(&request), vec!["input = it".to_owned()]);
        for (number, scene) in (1..).zip(&scenes) {
            run = play(&lab, run, number, scene, &mut facts);
        }
        prop_assert!(lab.next(&run, None).is_none());
        prop_assert_eq!(run.close().unwrap().status.unwrap(), "Complete");
        drop(run);
        prop_assert_eq!(lab.doctor().diagnose().count(Grade::Pass), 6);
        prop_assert_eq!(lab.store.find("ship", None).unwrap().contents().unwrap(), contents);
    }
}
