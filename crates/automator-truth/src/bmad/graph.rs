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
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Graph {
    /// For each story's item name, the item names that it waits for, in run order.
    pub depends_on: BTreeMap<String, Vec<String>>,
    /// For each story that declares nothing, the one of those that it waits for only by default.
    pub assumed: BTreeMap<String, String>,
    /// What else each story is declared to need, by way of an epic. `depends_on` leads to these.
    pub implied: BTreeMap<String, Vec<String>>,
    /// Dependencies that are unknown, unreadable, or unfinished and outside the run.
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// Works out the dependencies of `stories`, which are in run order.
    ///
    /// It fails if declared dependencies form a cycle or are too many, or an override names no story.
    pub fn graph(&self, stories: &[&Story], options: &GraphOptions) -> Result<Graph, Diagnostic> {
        let mut builder = Builder::new(self, stories);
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
struct Node {
    /// The story that the default chain would have it wait for.
    previous: Option<usize>,
    chained: Option<usize>,
    declared: BTreeSet<usize>,
    epics: Vec<String>,
    /// Its epic's line, which the chain passes on from the epic's first story.
    inherited: Named,
    implied: BTreeSet<usize>,
}

/// What a line names: places in the run, and epics that have stories.
#[derive(Clone, Default)]
struct Named {
    places: BTreeSet<usize>,
    epics: Vec<String>,
}

impl Node {
    fn needs(&self) -> impl Iterator<Item = usize> {
        self.declared.iter().copied().chain(self.chained)
    }
}

struct Builder<'a> {
    project: &'a Project,
    stories: &'a [&'a Story],
    places: HashMap<&'a str, usize>,
    nodes: Vec<Node>,
    lines_of_epics: HashMap<&'a str, Option<Named>>,
    /// The dependencies that the documents have declared so far.
    count: usize,
    warnings: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    fn new(project: &'a Project, stories: &'a [&'a Story]) -> Self {
        let places =
            stories.iter().enumerate().map(|(at, story)| (story.key.as_str(), at)).collect();
        Self {
            project,
            stories,
            places,
            nodes: Vec::new(),
            lines_of_epics: HashMap::new(),
            count: 0,
            warnings: Vec::new(),
        }
    }

    /// A story's own line comes first, then its epic's line for the first story, then the chain.
    fn follow_documents(
        &mut self,
        story: &'a Story,
        node: &mut Node,
        opens_epic: bool,
    ) -> Result<(), Diagnostic> {
        let own = self.project.described(story).and_then(|described| described.declared.as_ref());
        let own = own.map(|own| self.read(story, own)).transpose()?.flatten();
        let named = match own {
            Some(named) => named,
            None => match self.line_of_epic(story)? {
                Some(named) if opens_epic => named,
                of_epic => {
                    (node.chained, node.inherited) = (node.previous, of_epic.unwrap_or_default());
                    return Ok(());
                }
            },
        };
        (node.declared, node.epics) = (named.places, named.epics);
        Ok(())
    }

    /// It is read once, so that its warnings come once.
    fn line_of_epic(&mut self, story: &'a Story) -> Result<Option<Named>, Diagnostic> {
        let Some(id) = story.epic.as_deref() else { return Ok(None) };
        if !self.lines_of_epics.contains_key(id) {
            let declared = self.project.epics.epic(id).and_then(|epic| epic.declared.as_ref());
            let named = declared.map(|line| self.read(story, line)).transpose()?.flatten();
            self.lines_of_epics.insert(id, named);
        }
        Ok(self.lines_of_epics[id].clone())
    }

    fn count(&mut self, more: usize) -> Result<(), Diagnostic> {
        self.count += more;
        let hint = "in the epics, name only the stories that each one directly builds on";
        limits::within(self.count, MAX_DEPENDENCIES, "dependencies", hint)
    }

    /// `None` if the line names nothing that the board has, and does not say `none` either.
    fn read(&mut self, story: &Story, declared: &Declared) -> Result<Option<Named>, Diagnostic> {
        let project = self.project;
        let has_stories = |id: &String| !project.board.places_in(id).is_empty();
        let (mut epics, unknown): (Vec<_>, Vec<_>) =
            declared.epics.iter().cloned().partition(has_stories);
        let mut unknown: Vec<_> = unknown.iter().map(|epic| format!("epic {epic}")).collect();
        let mut needs = Vec::new();
        for Reference { first, last, is_id, may_be_epic } in &declared.stories {
            let found = match last.as_ref().map(|last| project.between(first, last)) {
                Some(range) if !range.is_empty() => range,
                _ => std::iter::once(first).chain(last).flat_map(|it| project.term(it)).collect(),
            };
            self.count(found.len())?;
            if found.is_empty() && *may_be_epic && has_stories(first) {
                epics.push(first.clone());
            } else if found.is_empty() && *is_id {
                unknown.push(first.clone());
            }
            needs.extend(found.into_iter().map(|index| &project.stories()[index]));
        }
        needs.retain(|need| need.key != story.key);
        let is_usable = declared.says_none || !needs.is_empty() || !epics.is_empty();
        let whose = format!("story {} depends on", story.item);
        if !unknown.is_empty() {
            let cause = format!("{whose} {}, which is not on the board", some_of(&unknown));
            self.warnings.push(project.about_board(cause, "correct its line in the epics"));
        } else if (!declared.unread.is_empty() || !is_usable) && is_unfinished(story) {
            let keys = declared.stories.iter().map(|it| it.first.clone()).collect();
            let words = if declared.unread.is_empty() { keys } else { declared.unread.clone() };
            let cause = format!("{whose} \"{}\", which names no other story", some_of(&words));
            let hint = "if a story or an epic is meant, write it as `Story 1.2` or `Epic 1`";
            self.warnings.push(Diagnostic::new(cause).with_hint(hint));
        }
        Ok(is_usable.then(|| Named { places: self.within_run(story, &needs), epics }))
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

    /// To wait for an epic is to wait for those of its stories that no other of them waits for,
    /// which implies the rest. A story that names its own epic waits for the part before it.
    fn expand_epics(&mut self) -> Result<(), Diagnostic> {
        let stories = self.stories;
        let (mut awaited, mut members) = (HashSet::new(), HashMap::<_, Vec<usize>>::new());
        for (at, (node, story)) in self.nodes.iter().zip(stories).enumerate() {
            awaited.extend(node.needs().filter(|need| stories[*need].epic == story.epic));
            members.entry(story.epic.as_deref().unwrap_or_default()).or_default().push(at);
        }
        let members = |epic: &str| members.get(epic).map_or(&[][..], Vec::as_slice);
        let outside = self.project.stories().iter();
        let outside = outside.filter(|it| is_unfinished(it) && !self.places.contains_key(&*it.key));
        let outside: HashSet<&str> = outside.filter_map(|story| story.epic.as_deref()).collect();
        for (at, story) in stories.iter().enumerate() {
            for epic in std::mem::take(&mut self.nodes[at].epics) {
                let (is_own, all) = (story.epic.as_ref() == Some(&epic), members(&epic));
                self.count(all.len())?;
                let node = &mut self.nodes[at];
                if is_own {
                    node.declared.extend(all.iter().filter(|other| **other < at));
                    continue;
                }
                node.declared.extend(all.iter().filter(|other| !awaited.contains(other)));
                node.implied.extend(all);
                if outside.contains(epic.as_str()) {
                    self.warn_outside(story, &format!("a part of epic {epic}"));
                }
            }
            let Named { mut places, epics } = std::mem::take(&mut self.nodes[at].inherited);
            places.extend(epics.iter().flat_map(|epic| members(epic)));
            self.count(places.len())?;
            self.nodes[at].implied.extend(places.into_iter().filter(|other| *other < at));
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
        let mut graph = Graph::default();
        for (at, node) in self.nodes.iter().enumerate() {
            let needs: BTreeSet<usize> = node.needs().collect();
            let guess = node.chained.filter(|before| !node.implied.contains(before));
            graph.assumed.extend(guess.map(|before| (item(at), item(before))));
            graph
                .implied
                .insert(item(at), (&node.implied - &needs).into_iter().map(item).collect());
            graph.depends_on.insert(item(at), needs.into_iter().map(item).collect());
        }
        Graph { warnings: self.warnings, ..graph }
    }
}

/// A warning names the first few.
fn some_of(names: &[String]) -> String {
    automator_text::shortened(&names[..names.len().min(10)].join(", "), 200)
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
