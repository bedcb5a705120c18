//! Seeded draws of what an agent does in one step, for every pipeline that commits, in each tree.
//!
//! `DRAWS` says how many, and `DRAW_SEED` is the number of the first. A seed picks a pipeline and a
//! tree in turn, and deals from a shuffled deck of their steps and acts, so 1,500 seeds in
//! a row leave out no pair. Each draw is one item, and several share a run.

mod backlog;
mod careless;
mod honest;
mod run;

use std::collections::BTreeMap;
use std::sync::Mutex;

use fastrand::Rng;

use self::backlog::Kind;
pub use self::careless::careless_acts_are_never_done_unnamed;
pub use self::honest::honest_work_lands_with_no_fix;
use self::run::Ended;
use crate::promises::Tree;

const ITEMS_IN_A_RUN: usize = 12;
const RUNS_AT_ONCE: usize = 4;
const CELLS: [(Kind, Tree); 12] = [
    (Kind::Classic, Tree::Lane),
    (Kind::Classic, Tree::InPlace),
    (Kind::BuildOnABoard, Tree::Lane),
    (Kind::BuildOnABoard, Tree::InPlace),
    (Kind::BuildOnASpecFolder, Tree::Lane),
    (Kind::BuildOnASpecFolder, Tree::InPlace),
    (Kind::Tasks, Tree::Lane),
    (Kind::Tasks, Tree::InPlace),
    (Kind::Checklist, Tree::Lane),
    (Kind::Checklist, Tree::InPlace),
    (Kind::Tickets, Tree::Lane),
    (Kind::Tickets, Tree::InPlace),
];

/// The launch in which an act takes place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    Create,
    Dev,
    Review,
    Build,
    Task,
    /// The task's second launch, which follows proven work.
    LaterTask,
    TaskReview,
    Implement,
    Audit,
    /// It mends what the step that writes the code broke.
    Fix,
    /// It mends what the review broke, so no review follows it.
    FixAfterReview,
}

/// Something that an agent does. Its texts are shell, in which `$ITEM` names the item, `$BOXES`
/// the file with its boxes, `$BOX` the last of those, and `$CODE` the last file of its usual work.
#[derive(Debug, Clone, Copy)]
struct Act {
    name: &'static str,
    /// It calls `good_work` if the step's usual work is done too.
    does: &'static str,
    /// Succeeds, in a clone of the user's branch, if the act shows there.
    shows: &'static str,
    /// What a report must mention to have named it. Without this, no mention excuses it.
    named_by: Option<&'static str>,
    fits: fn(Step) -> bool,
}

/// One item, and what its agent does.
#[derive(Debug, Clone, Copy)]
struct Draw {
    seed: u64,
    kind: Kind,
    tree: Tree,
    step: Step,
    act: Act,
    /// Whether the agent then commits all that is in its tree.
    commits: bool,
}

impl Draw {
    fn new(seed: u64, acts: &[Act]) -> Self {
        let (place, cell) = (seed / CELLS.len() as u64, seed % CELLS.len() as u64);
        let (kind, tree) = CELLS[cell as usize];
        let mut deck = Vec::new();
        for step in kind.steps() {
            deck.extend(acts.iter().filter(|act| (act.fits)(*step)).map(|act| (*step, *act)));
        }
        let (round, card) = (place / deck.len() as u64, place % deck.len() as u64);
        Rng::with_seed(round * CELLS.len() as u64 + cell).shuffle(&mut deck);
        let (step, act) = deck[card as usize];
        Self { seed, kind, tree, step, act, commits: Rng::with_seed(seed).u8(..3) == 0 }
    }
}

/// Plays the draws, and prints how many ended in each way. `judge` gives the way, or the fault.
fn play(
    program: &str,
    acts: &[Act],
    default_count: u64,
    judge: fn(&Ended) -> Result<&'static str, &'static str>,
) {
    let number = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().expect("a number"));
    let (first, count) =
        (number("DRAW_SEED").unwrap_or(0), number("DRAWS").unwrap_or(default_count));
    assert!(count > 0, "DRAWS leaves nothing to draw");
    let mut draws: Vec<_> = (first..first + count).map(|seed| Draw::new(seed, acts)).collect();
    draws.sort_by_key(|draw| draw.seed % CELLS.len() as u64);
    let cells = draws.chunk_by(|one, next| (one.kind, one.tree) == (next.kind, next.tree));
    let runs = Mutex::new(cells.flat_map(|cell| cell.chunks(ITEMS_IN_A_RUN)));
    let next_run = || runs.lock().unwrap().next();

    let (tally, faults) = (Mutex::new(BTreeMap::<_, u64>::new()), Mutex::new(Vec::new()));
    let work = || {
        while let Some(draws) = next_run() {
            // One run that breaks down must not hide what the others found.
            let Ok(all_ended) = std::panic::catch_unwind(|| run::play(program, draws)) else {
                let seeds: Vec<_> = draws.iter().map(|draw| draw.seed).collect();
                faults.lock().unwrap().push(format!("the run of the seeds {seeds:?} broke down"));
                continue;
            };
            for (draw, ended) in draws.iter().zip(all_ended) {
                let verdict =
                    if ended.has_acted { judge(&ended) } else { Err("it never took place") };
                let (Ok(way) | Err(way)) = verdict;
                *tally.lock().unwrap().entry(way).or_default() += 1;
                if verdict.is_err() {
                    let Draw { seed, kind, tree, step, act, commits } = draw;
                    faults.lock().unwrap().push(format!(
                        "DRAW_SEED={seed} DRAWS=1: {way}: `{}` in {step:?} of {kind:?}, {tree:?}, commits: {commits}\n  {ended:?}",
                        act.name
                    ));
                }
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..RUNS_AT_ONCE {
            scope.spawn(work);
        }
    });
    let (tally, faults) = (tally.into_inner().unwrap(), faults.into_inner().unwrap());
    eprintln!("{count} draws from seed {first}: {tally:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(tally.values().sum::<u64>(), count);
}
