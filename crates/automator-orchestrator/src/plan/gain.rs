//! What more lanes would gain, if every step took equally long and none failed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use automator_core::Item;
use serde::Serialize;

/// How long a run is with some number of lanes.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gain {
    /// The number of lanes.
    pub lanes: usize,
    /// The agents' steps that follow one another.
    pub steps: usize,
    /// How many times as fast as one lane that is, at best.
    pub speedup: f64,
}

struct Node {
    steps: usize,
    needs: usize,
    dependants: Vec<usize>,
    /// The steps on the longest chain that starts here.
    chain: usize,
}

/// For one lane, for `chosen`, and for each doubling that still gains something.
pub(crate) fn gains(items: &[Item], steps: impl Fn(&Item) -> usize, chosen: usize) -> Vec<Gain> {
    let nodes = graph(items, steps);
    let (alone, least) = (length(&nodes, 1), nodes.iter().map(|it| it.chain).max().unwrap_or(0));
    let doublings = (1..=6).map(|power| 1 << power).take_while(|n| length(&nodes, n / 2) > least);
    let counts: BTreeSet<usize> = doublings.chain([1, chosen]).collect();
    let gain = |lanes| {
        let steps = length(&nodes, lanes);
        Gain { lanes, steps, speedup: alone.max(1) as f64 / steps.max(1) as f64 }
    };
    counts.into_iter().map(gain).collect()
}

fn graph(items: &[Item], steps: impl Fn(&Item) -> usize) -> Vec<Node> {
    let places: BTreeMap<_, _> = items.iter().enumerate().map(|(at, it)| (&it.id, at)).collect();
    let node = |item| Node { steps: steps(item), needs: 0, dependants: Vec::new(), chain: 0 };
    let mut nodes: Vec<Node> = items.iter().map(node).collect();
    for (at, item) in items.iter().enumerate() {
        for &need in item.after.iter().filter_map(|id| places.get(id)) {
            nodes[need].dependants.push(at);
            nodes[at].needs += 1;
        }
    }
    for (_, at) in schedule(&nodes, 1).into_iter().rev() {
        let rest = nodes[at].dependants.iter().map(|&next| nodes[next].chain).max();
        nodes[at].chain = nodes[at].steps + rest.unwrap_or(0);
    }
    nodes
}

fn length(nodes: &[Node], lanes: usize) -> usize {
    schedule(nodes, lanes).last().map_or(0, |(end, _)| *end)
}

/// Each node with the time of its end, in that order. Like the engine, it starts the longest chain
/// first.
fn schedule(nodes: &[Node], lanes: usize) -> Vec<(usize, usize)> {
    let mut unmet: Vec<usize> = nodes.iter().map(|node| node.needs).collect();
    let rank = |at: usize| (nodes[at].chain, Reverse(at));
    let mut ready: BinaryHeap<_> =
        (0..nodes.len()).filter(|&at| unmet[at] == 0).map(rank).collect();
    let (mut running, mut ends, mut now) = (BinaryHeap::new(), Vec::new(), 0);
    loop {
        while running.len() < lanes
            && let Some((_, Reverse(at))) = ready.pop()
        {
            running.push(Reverse((now + nodes[at].steps, at)));
        }
        let Some(Reverse((end, at))) = running.pop() else { return ends };
        now = end;
        ends.push((end, at));
        for &next in &nodes[at].dependants {
            unmet[next] -= 1;
            ready.extend((unmet[next] == 0).then(|| rank(next)));
        }
    }
}
