//! Seeded sprints with the shape of real ones, which declare no order: how much of one is done by
//! morning, and how much sooner lanes end it. A script stands in for the model that infers the order.

use std::collections::BTreeSet;

use automator_testkit::{Rule, TestProject};
use fastrand::Rng;

use crate::{BINARY, Figure, RUN, sprint, timed};

/// Seconds, in the proportions of real stories.
const STEPS: [(&str, f64); 6] =
    [("create", 1.2), ("dev", 2.6), ("auto", 0.9), ("review", 1.3), ("retro", 1.2), ("infer", 1.2)];
/// The sum of a story's four steps.
const STORY_SECONDS: f64 = 6.0;
/// Ways in which a story can never be done.
const NEVER: [&str; 3] = [
    "say 'NEEDS_INPUT: Which currency?'",
    "put src/bug.txt BUG; work",
    "put src/half.txt half; exit 1",
];

/// For each story, the one that it truly needs. That is the one before it four times in ten, and
/// otherwise an earlier one of its epic. An epic's first needs any earlier story.
fn true_needs(rng: &mut Rng, size: usize, per_epic: usize) -> Vec<Option<usize>> {
    let need = |at: usize| match at % per_epic {
        _ if at == 0 => None,
        0 => Some(rng.usize(..at)),
        1 => Some(at - 1),
        _ if rng.u8(..10) < 4 => Some(at - 1),
        place => Some(rng.usize(at - place..at - 1)),
    };
    (0..size).map(need).collect()
}

fn draft(keys: &[String], needs: impl Iterator<Item = Option<usize>>) -> Vec<String> {
    let line =
        |(key, need): (_, Option<usize>)| format!("{key}: [{}]", need.map_or("", |at| &keys[at]));
    keys.iter().zip(needs).map(line).collect()
}

/// An honest agent: it does `then` only if the code that it needs is in its tree.
fn dev(keys: &[String], at: usize, need: Option<usize>, then: &str) -> Rule {
    let check = need.map(|need| format!("needs {}\n", keys[need])).unwrap_or_default();
    Rule::on("dev", check + then).item(&keys[at])
}

/// With default flags, on nights of 20 stories of which two can never be done. The inferred order
/// misses 15 needs in 100.
pub fn share_done() -> Vec<Figure> {
    let (mut done, mut doable, mut wasted, mut launches) = (0, 0, 0, 0);
    for seed in 0..12 {
        let (mut rng, (project, keys)) = (Rng::with_seed(seed), sprint(20, 5));
        let (needs, bad) = (true_needs(&mut rng, 20, 5), rng.choose_multiple(1..20, 2));
        let (mut rules, mut lost) = (vec![Rule::on("fix", "")], BTreeSet::new());
        for (at, need) in needs.iter().enumerate() {
            let work = if bad.contains(&at) { NEVER[rng.usize(..NEVER.len())] } else { "work" };
            rules.push(dev(&keys, at, *need, work));
            if bad.contains(&at) || need.is_some_and(|need| lost.contains(&keys[need])) {
                lost.insert(&keys[at]);
            }
        }
        let found = needs.iter().map(|need| need.filter(|_| rng.u8(..100) >= 15));
        rules.push(Rule::order(&draft(&keys, found)));
        project.script(rules);
        project.command(RUN).args(["--verify", "! grep -rqs BUG src"]).run_long().exits(3);
        let (board, all) = (project.board(), project.launches());
        assert!(lost.iter().all(|key| board[*key] != "done"), "seed {seed}: {board:?}");
        done += project.commits().len();
        doable += keys.len() - lost.len();
        wasted += all.iter().filter(|launch| lost.contains(&launch.item)).count();
        launches += all.len();
    }
    let share = done as f64 / doable as f64;
    let text = format!(
        "{done} of {doable} doable stories done ({:.0}%); {wasted} of {launches} launches went to the others",
        share * 100.0
    );
    vec![Figure { text, holds: share >= 0.97 }]
}

pub fn chain() -> Vec<Figure> {
    let (project, keys) = sprint(12, 12);
    let needs: Vec<_> = (0..12_usize).map(|at| at.checked_sub(1)).collect();
    let (gain, _) =
        times_sooner(&project, (&keys, &needs), &|_| String::new(), &["--max-parallel", "2"]);
    vec![Figure { text: format!("{gain:.2} x sooner on a chain of 12"), holds: gain >= 1.35 }]
}

pub fn forty() -> Vec<Figure> {
    let ((project, keys), needs) = (sprint(40, 8), true_needs(&mut Rng::with_seed(3), 40, 8));
    let (gain, _) =
        times_sooner(&project, (&keys, &needs), &|_| String::new(), &["--max-parallel", "6"]);
    let text = format!("{gain:.2} x sooner on 40 stories that declare no order");
    vec![Figure { text, holds: gain >= 3.5 }]
}

/// Every second pair of neighbours edits one file, and every third of those the same line of it.
/// The checks take a tenth of a story's time.
pub fn forty_with_conflicts() -> Vec<Figure> {
    let ((project, keys), needs) = (sprint(40, 8), true_needs(&mut Rng::with_seed(3), 40, 8));
    let lines: String = (1..=20).map(|line| format!("{line}\n")).collect();
    (0..20).for_each(|pair| project.write(format!("shared/{pair}.txt"), &lines));
    project.commit_all();
    let edit = |at: usize| {
        let (pair, is_second) = (at / 2, at % 2 == 1);
        let line = if is_second && pair % 3 != 0 { 20 } else { 1 };
        format!("rewrite shared/{pair}.txt sed \"{line}s/$/ $ITEM/\"")
    };
    let check = format!("sleep {}; ! grep -rq '^<<<<<<<' shared", STORY_SECONDS / 10.0);
    let flags = ["--max-parallel", "6", "--verify", &check];
    let (gain, more) = times_sooner(&project, (&keys, &needs), &edit, &flags);
    let text = format!(
        "{gain:.2} x sooner with conflicts and checks, and {:.0}% more launches",
        more * 100.0
    );
    vec![Figure { text, holds: gain >= 2.5 && more <= 0.1 }]
}

/// With overlap, against the time that the stories' steps and the retrospectives take one after
/// another. It also gives the launches beyond those, as a share of them.
fn times_sooner(
    project: &TestProject,
    (keys, needs): (&[String], &[Option<usize>]),
    edit: &dyn Fn(usize) -> String,
    flags: &[&str],
) -> (f64, f64) {
    // Whichever agent meets a conflict keeps both sides of it.
    let settle =
        "for file in $(grep -rls '^<<<<<<<' shared); do rewrite $file sed '/^[<=>]\\{7\\}/d'; done";
    let seconds = |step: &str| STEPS.iter().find(|(name, _)| *name == step).map_or(1.3, |it| it.1);
    let takes = |step: &str, more: &str| format!("{settle}\nsleep {}\n{more}\nwork", seconds(step));
    let mut rules = vec![Rule::order(&draft(keys, needs.iter().copied())).after(seconds("infer"))];
    rules.extend((0..keys.len()).map(|at| dev(keys, at, needs[at], &takes("dev", &edit(at)))));
    rules.extend(
        ["create", "auto", "review", "retro", "fix", "audit"].map(|it| Rule::on(it, takes(it, ""))),
    );
    project.script(rules);
    let mut command = project.sealed(BINARY);
    let time =
        timed(command.args(["run", "--yes", "--ai-command", "scripted", "--overlap"]).args(flags));
    assert_eq!(project.commits().len(), keys.len());
    let retrospectives = project.launches_of("retro").len();
    let alone = keys.len() as f64 * STORY_SECONDS + retrospectives as f64 * seconds("retro");
    let least = 4 * keys.len() + retrospectives;
    (alone / time.as_secs_f64(), project.launches().len() as f64 / least as f64 - 1.0)
}
