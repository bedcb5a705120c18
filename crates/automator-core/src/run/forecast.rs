//! The scheduler's choices, played ahead with each step at its mean time.
//!
//! It leaves out what nobody can know yet: failures, limits, conflicts and an order still to be
//! inferred.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use jiff::{SignedDuration, Timestamp};

use super::pace::{Length, Pace};
use super::{ItemState, Run};
use crate::{ItemId, StepName, Timing};

/// The work that a run has left, to be laid out on any number of lanes.
pub struct Schedule<'a> {
    run: &'a Run,
    /// The items that are neither done nor skipped, in the plan's order.
    nodes: Vec<Node<'a>>,
    is_measured: bool,
}

struct Node<'a> {
    state: &'a ItemState,
    position: usize,
    time: Length,
    steps: Length,
    needs: Vec<usize>,
    dependants: Vec<usize>,
    apart_from: BTreeSet<usize>,
}

impl<'a> Schedule<'a> {
    /// `waived` names the steps that the run leaves out.
    pub fn new(
        run: &'a Run,
        now: Timestamp,
        timing: &Timing,
        waived: &BTreeMap<StepName, String>,
    ) -> Self {
        let pace = Pace::new(run, timing, waived);
        let left: Vec<_> = run.items().enumerate().filter(|(_, it)| !it.is_settled()).collect();
        let places: BTreeMap<&ItemId, usize> =
            left.iter().enumerate().map(|(at, (_, state))| (&state.item.id, at)).collect();
        let find = |ids: &[ItemId]| -> Vec<usize> {
            ids.iter().filter_map(|id| places.get(id).copied()).collect()
        };
        let node = |&(position, state): &(usize, &'a ItemState)| Node {
            state,
            position,
            time: pace.time_left(state, now),
            steps: pace.steps_left(state),
            needs: find(&state.item.after),
            dependants: Vec::new(),
            apart_from: BTreeSet::new(),
        };
        let mut nodes: Vec<Node<'a>> = left.iter().map(node).collect();
        for (at, (_, state)) in left.iter().enumerate() {
            for need in nodes[at].needs.clone() {
                nodes[need].dependants.push(at);
            }
            for other in find(&state.item.apart_from) {
                nodes[at].apart_from.insert(other);
                nodes[other].apart_from.insert(at);
            }
        }
        Self { run, nodes, is_measured: pace.is_measured() }
    }

    /// Whether its times come from this project, and not only from the usual ones.
    pub fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// How long it is until the last item has landed. Extras are left out.
    pub fn time(&self, lanes: usize, overlaps: bool) -> SignedDuration {
        let millis = Play::new(self, lanes, overlaps, |node| node.time).finish();
        SignedDuration::from_millis(i64::try_from(millis).unwrap_or(i64::MAX))
    }

    /// How many of the agents' steps follow one another, if all take equally long.
    pub fn steps_in_a_row(&self, lanes: usize, overlaps: bool) -> usize {
        Play::new(self, lanes, overlaps, |node| node.steps).finish() as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Milestone {
    /// Other items may start on this one's work.
    Offered,
    Landed,
}

/// An item that has a lane.
struct Open {
    lands_at: u64,
    /// The open items whose work it is built on.
    footing: BTreeSet<usize>,
    /// The items that are ready, and must not run beside it.
    keeps_out: Vec<usize>,
}

/// One pass through a schedule.
struct Play<'a> {
    schedule: &'a Schedule<'a>,
    lanes: usize,
    overlaps: bool,
    length: fn(&Node<'_>) -> Length,
    now: u64,
    /// For each item that has not started, how many of its needs still hold it.
    unmet: Vec<Option<usize>>,
    ready: BinaryHeap<(usize, Reverse<usize>)>,
    open: BTreeMap<usize, Open>,
    coming: BinaryHeap<Reverse<(u64, Milestone, usize)>>,
}

impl<'a> Play<'a> {
    fn new(
        schedule: &'a Schedule<'a>,
        lanes: usize,
        overlaps: bool,
        length: fn(&Node<'_>) -> Length,
    ) -> Self {
        let nodes = &schedule.nodes;
        let mut play = Self {
            schedule,
            lanes: lanes.max(1),
            overlaps,
            length,
            now: 0,
            unmet: nodes.iter().map(|node| Some(node.needs.len())).collect(),
            ready: BinaryHeap::new(),
            open: BTreeMap::new(),
            coming: BinaryHeap::new(),
        };
        let has_lane = |at: &usize| schedule.run.open.contains(&nodes[*at].state.item.id);
        let mut under_way: Vec<usize> = (0..nodes.len()).filter(has_lane).collect();
        under_way.sort_by_key(|&at| nodes[at].state.stands_on.len());
        for at in under_way {
            play.start(at, play.footing_for(at));
        }
        for at in 0..nodes.len() {
            if play.unmet[at] == Some(0) {
                play.queue(at);
            }
        }
        play
    }

    /// Returns when the last item lands.
    fn finish(mut self) -> u64 {
        loop {
            self.fill_lanes();
            let Some(&Reverse((time, ..))) = self.coming.peek() else { return self.now };
            self.now = time;
            while let Some(&Reverse((time, milestone, at))) = self.coming.peek()
                && time == self.now
            {
                self.coming.pop();
                self.reach(milestone, at);
            }
        }
    }

    fn queue(&mut self, at: usize) {
        let urgency = self.schedule.run.urgency(self.schedule.nodes[at].position, self.lanes);
        self.ready.push((urgency, Reverse(at)));
    }

    fn fill_lanes(&mut self) {
        while self.open.len() < self.lanes
            && let Some((_, Reverse(at))) = self.ready.pop()
        {
            let (footing, apart_from) = (self.footing_for(at), &self.schedule.nodes[at].apart_from);
            let clashes = |other: &usize| apart_from.contains(other) && !footing.contains(other);
            match self.open.iter_mut().find(|(other, _)| clashes(other)) {
                Some((_, open)) => open.keeps_out.push(at),
                None => self.start(at, footing),
            }
        }
    }

    fn footing_for(&self, at: usize) -> BTreeSet<usize> {
        let needs = self.schedule.nodes[at].needs.iter();
        let below =
            needs.filter_map(|need| Some(self.open.get(need)?.footing.iter().chain([need])));
        below.flatten().copied().filter(|below| self.open.contains_key(below)).collect()
    }

    fn start(&mut self, at: usize, footing: BTreeSet<usize>) {
        let length = (self.length)(&self.schedule.nodes[at]);
        let below = footing.iter().map(|below| self.open[below].lands_at);
        let lands_at = below.fold(self.now.saturating_add(length.whole()), u64::max);
        let offers = self.overlaps && length.rest > 0;
        let offers_at = if offers { self.now.saturating_add(length.code) } else { lands_at };
        self.coming.push(Reverse((offers_at, Milestone::Offered, at)));
        self.coming.push(Reverse((lands_at, Milestone::Landed, at)));
        self.unmet[at] = None;
        self.open.insert(at, Open { lands_at, footing, keeps_out: Vec::new() });
    }

    fn reach(&mut self, milestone: Milestone, at: usize) {
        let (nodes, has_landed) = (&self.schedule.nodes, milestone == Milestone::Landed);
        // An extra never starts on work that has not landed.
        let freed =
            nodes[at].dependants.iter().filter(|&&it| nodes[it].state.item.extra == has_landed);
        for &next in freed {
            self.unmet[next] = self.unmet[next].map(|count| count - 1);
            if self.unmet[next] == Some(0) {
                self.queue(next);
            }
        }
        if has_landed && let Some(open) = self.open.remove(&at) {
            open.keeps_out.into_iter().for_each(|next| self.queue(next));
        }
    }
}
