//! Which story of a run waits for which.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use automator_text::Diagnostic;

use super::epics::{Declared, Reference};
use super::limits::{self, MAX_DEPENDENCIES};
use super::{Project, Status, Story};

/// How to loosen or replace the default, by which a story waits for the one before it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphOptions {
    /// The chain starts anew in each epic.
    pub independent_epics: bool,
    /// Dependencies by story, all as ids or keys. They replace whatever else would apply.
    pub overrides: BTreeMap<String, Vec<String>>,
}

/// The dependencies within a run. They have no cycle, but one may point at a later story.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graph {
    /// For each story's item name, the item names that it waits for, in run order.
    pub depends_on: BTreeMap<String, Vec<String>>,
    /// Dependencies that are unknown, or unfinished and outside the run.
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// Works out the dependencies of `stories`, which are in run order.
    ///
    /// It fails if declared dependencies form a cycle or are too many, or an override names no story.
    pub fn graph(&self, stories: &[&Story], options: &GraphOptions) -> Result<Graph, Diagnostic> {
        let mut builder = Builder::new(self, stories, options.independent_epics);
        let mut overrides = HashMap::new();
        for (name, needs) in &options.overrides {
            let needs = self.resolve_range(needs)?;
            overrides
                .extend(self.resolve(name)?.into_iter().map(|story| (&story.key, needs.clone())));
        }
        let mut last_in_epic = HashMap::new();
        for (at, story) in stories.iter().enumerate() {
            let before_in_epic = last_in_epic.insert(&story.epic, at);
            let previous =
                if options.independent_epics { before_in_epic } else { at.checked_sub(1) };
            let mut node = Node { previous, ..Node::default() };
            match overrides.get(&story.key) {
                Some(needs) => node.declared = builder.within_run(story, needs),
                None => builder.follow_documents(story, &mut node, before_in_epic.is_none())?,
            }
            builder.nodes.push(node);
        }
        builder.expand_epics()?;
        builder.break_cycles()?;
        Ok(builder.finish())
    }
}

/// One story's dependencies, as places in the run.
#[derive(Default)]
struct Node<'a> {
    /// The story that the default chain would have it wait for.
    previous: Option<usize>,
    chained: Option<usize>,
    declared: BTreeSet<usize>,
    epics: &'a [String],
}

impl Node<'_> {
    fn needs(&self) -> impl Iterator<Item = usize> {
        self.declared.iter().copied().chain(self.chained)
    }
}

struct Builder<'a> {
    project: &'a Project,
    stories: &'a [&'a Story],
    independent_epics: bool,
    places: HashMap<&'a str, usize>,
    nodes: Vec<Node<'a>>,
    /// The dependencies that the documents have declared so far.
    count: usize,
    warnings: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    fn new(project: &'a Project, stories: &'a [&'a Story], independent_epics: bool) -> Self {
        let places =
            stories.iter().enumerate().map(|(at, story)| (story.key.as_str(), at)).collect();
        Self {
            project,
            stories,
            independent_epics,
            places,
            nodes: Vec::new(),
            count: 0,
            warnings: Vec::new(),
        }
    }

    /// A story's own line comes first, then its epic's line for the first story, then the chain.
    fn follow_documents(
        &mut self,
        story: &Story,
        node: &mut Node<'a>,
        opens_epic: bool,
    ) -> Result<(), Diagnostic> {
        let project = self.project;
        let own = project.described(story).and_then(|described| described.declared.as_ref());
        let epic =
            story.epic.as_deref().filter(|_| opens_epic).and_then(|id| project.epics.epic(id));
        let of_epic = epic.and_then(|epic| epic.declared.as_ref());
        let has_stories = |id: &String| !project.board.places_in(id).is_empty();
        for (declared, is_own) in [(own, true), (of_epic, false)] {
            let Some(declared) = declared else { continue };
            let needs = self.named_by(story, declared)?;
            let names_epics = !is_own && declared.epics.iter().any(has_stories);
            if declared.says_none || !needs.is_empty() || names_epics {
                node.declared = self.within_run(story, &needs);
                node.epics = &declared.epics;
                return Ok(());
            }
        }
        node.chained = node.previous;
        // The chain holds a story for the earlier epics that it names, unless it starts anew.
        if let Some(own) = own.filter(|_| self.independent_epics) {
            node.epics = &own.epics;
        }
        Ok(())
    }

    fn count(&mut self, more: usize) -> Result<(), Diagnostic> {
        self.count += more;
        let hint = "in the epics, name only the stories that each one directly builds on";
        limits::within(self.count, MAX_DEPENDENCIES, "dependencies", hint)
    }

    fn named_by(
        &mut self,
        story: &Story,
        declared: &Declared,
    ) -> Result<Vec<&'a Story>, Diagnostic> {
        let project = self.project;
        let mut needs = Vec::new();
        for Reference { first, last, is_certain } in &declared.stories {
            let found = match last.as_ref().map(|last| project.between(first, last)) {
                Some(range) if !range.is_empty() => range,
                _ => std::iter::once(first).chain(last).flat_map(|it| project.term(it)).collect(),
            };
            self.count(found.len())?;
            if found.is_empty() && *is_certain {
                let cause =
                    format!("story {} depends on {first}, which is not on the board", story.item);
                self.warnings.push(project.about_board(cause, "correct its line in the epics"));
            }
            needs.extend(found.into_iter().map(|index| &project.stories()[index]));
        }
        needs.retain(|need| need.key != story.key);
        Ok(needs)
    }

    fn within_run(&mut self, story: &Story, needs: &[&Story]) -> BTreeSet<usize> {
        let mut places = BTreeSet::new();
        for need in needs.iter().filter(|need| need.key != story.key) {
            match self.places.get(need.key.as_str()) {
                Some(place) => _ = places.insert(*place),
                None if is_unfinished(need) => self.warn_outside(story, &need.item),
                None => {}
            }
        }
        places
    }

    fn warn_outside(&mut self, story: &Story, need: &str) {
        let cause = format!(
            "story {} depends on {need}, which is unfinished and not in this run",
            story.item
        );
        self.warnings
            .push(Diagnostic::new(cause).with_hint("select it too, or it will not be waited for"));
    }

    /// To wait for an epic is to wait for those of its stories that no other of them waits for.
    fn expand_epics(&mut self) -> Result<(), Diagnostic> {
        let stories = self.stories;
        let mut awaited = HashSet::new();
        for (node, story) in self.nodes.iter().zip(stories) {
            awaited.extend(node.needs().filter(|need| stories[*need].epic == story.epic));
        }
        let mut ends: HashMap<&str, Vec<usize>> = HashMap::new();
        for (at, story) in stories.iter().enumerate().filter(|(at, _)| !awaited.contains(at)) {
            ends.entry(story.epic.as_deref().unwrap_or_default()).or_default().push(at);
        }
        let outside = self.project.stories().iter();
        let outside = outside.filter(|it| is_unfinished(it) && !self.places.contains_key(&*it.key));
        let outside: HashSet<&str> = outside.filter_map(|story| story.epic.as_deref()).collect();
        for (at, story) in stories.iter().enumerate() {
            for epic in self.nodes[at].epics.iter().filter(|it| story.epic.as_ref() != Some(it)) {
                let ends = ends.get(epic.as_str()).map_or(&[][..], Vec::as_slice);
                self.count(ends.len())?;
                self.nodes[at].declared.extend(ends);
                if outside.contains(epic.as_str()) {
                    self.warn_outside(story, &format!("a part of epic {epic}"));
                }
            }
        }
        Ok(())
    }

    /// The chain is only a guess, so it steps over a story that waits for a later one.
    fn break_cycles(&mut self) -> Result<(), Diagnostic> {
        let mut search = CycleSearch::default();
        while let Some(cycle) = search.next(&self.nodes) {
            let guessed =
                cycle.windows(2).filter(|edge| self.nodes[edge[0]].chained == Some(edge[1]));
            let Some(edge) = guessed.min_by_key(|edge| edge[1]) else {
                let path: Vec<&str> =
                    cycle.iter().map(|at| self.stories[*at].item.as_str()).collect();
                return Err(Diagnostic::new(format!(
                    "stories wait for each other: {}",
                    path.join(" -> ")
                ))
                .with_hint("remove one of these dependencies from the epics"));
            };
            self.nodes[edge[0]].chained = self.nodes[edge[1]].previous;
        }
        Ok(())
    }

    fn finish(self) -> Graph {
        let item = |at: usize| self.stories[at].item.clone();
        let needs =
            |node: &Node| node.needs().collect::<BTreeSet<_>>().into_iter().map(item).collect();
        let depends_on =
            self.nodes.iter().enumerate().map(|(at, node)| (item(at), needs(node))).collect();
        Graph { depends_on, warnings: self.warnings }
    }
}

fn is_unfinished(story: &Story) -> bool {
    !matches!(story.status, Status::Done | Status::Retired)
}

/// Remembers which stories lead to no cycle, since breaking one elsewhere cannot change that.
#[derive(Default)]
struct CycleSearch {
    start: usize,
    cleared: HashSet<usize>,
}

impl CycleSearch {
    /// A cycle, with its first story again at its end. The walk keeps its own stack, since a chain
    /// may be thousands long.
    fn next(&mut self, nodes: &[Node]) -> Option<Vec<usize>> {
        let mut on_path = HashSet::new();
        loop {
            let mut path = vec![(self.start, nodes.get(self.start)?.needs())];
            while let Some((at, needs)) = path.last_mut() {
                on_path.insert(*at);
                match needs.find(|need| !self.cleared.contains(need)) {
                    Some(need) if on_path.contains(&need) => {
                        let cycle = path.iter().map(|step| step.0).skip_while(|at| *at != need);
                        return Some(cycle.chain([need]).collect());
                    }
                    Some(need) => path.push((need, nodes[need].needs())),
                    None => {
                        on_path.remove(at);
                        self.cleared.insert(*at);
                        path.pop();
                    }
                }
            }
            self.start += 1;
        }
    }
}
