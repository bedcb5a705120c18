//! Picks the items of a run from a backlog in which some are held for a person.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use automator_core::{Item, Phase};
use automator_state::{StateDocument, key};
use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::kind::{
    Chosen, Diagnosis, Finding, Grade, RunView, Selection, Severity, decode, listed,
};

/// One item of a backlog.
#[derive(Default)]
pub(crate) struct Candidate {
    pub id: String,
    pub is_finished: bool,
    /// Why no agent may begin it, as words that follow its id.
    pub hold: Option<String>,
    /// What it needs by the backlog's own word. It never runs without these.
    pub declared: Vec<String>,
    /// What only stands before it. A person who names it may run it without these.
    pub assumed: Vec<String>,
}

/// What a run's journal keeps of such a backlog.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Work {
    pub backlog: Utf8PathBuf,
    /// Why each selected item is held, and what waits for it.
    pub held: BTreeMap<String, String>,
}

impl Work {
    /// Extras that are skipped when their turn comes, so that the report and the notices name them.
    pub fn held_items(&self, title: impl Fn(&str) -> String) -> impl Iterator<Item = Item> {
        self.held.keys().map(move |id| {
            let mut item = Item::new(id.as_str(), title(id));
            item.extra = true;
            item
        })
    }
}

/// What a selection comes to.
pub(crate) struct Picked {
    pub work: Work,
    /// The items that can be run, and the named ones that are finished, in the backlog's order.
    range: Vec<String>,
    finished: BTreeSet<String>,
    pub warnings: Vec<String>,
}

/// `terms` are ids and ranges of them. With none, every item is selected.
pub(crate) fn pick(backlog: &Utf8Path, all: &[Candidate], terms: &[String]) -> Result<Picked> {
    let mut terms: Vec<&str> = terms.iter().flat_map(|it| it.split(',')).map(str::trim).collect();
    terms.retain(|term| !term.is_empty());
    let mut named = BTreeSet::new();
    for term in &terms {
        named.extend(places_of(all, term).ok_or_else(|| {
            Diagnostic::new(format!("there is no item `{term}`"))
                .in_file(backlog)
                .with_hint("`story-automator stories` lists the ids; give one, or a range of two")
        })?);
    }
    let selected = all.iter().enumerate().filter(|(at, _)| terms.is_empty() || named.contains(at));
    let selected: Vec<&Candidate> = selected.map(|(_, item)| item).collect();
    let open: Vec<&Candidate> = selected.iter().copied().filter(|it| !it.is_finished).collect();

    let mut left_out: BTreeSet<&String> =
        all.iter().filter(|it| !it.is_finished).map(|it| &it.id).collect();
    open.iter().for_each(|item| _ = left_out.remove(&item.id));
    let missing = |ids: &[String]| -> Option<String> {
        let ids: Vec<_> = ids.iter().filter(|id| left_out.contains(id)).collect();
        (!ids.is_empty()).then(|| format!("{}, unfinished and not selected", listed(&ids)))
    };
    let mut dependants: HashMap<&str, Vec<&str>> = HashMap::new();
    for item in &open {
        for needed in item.declared.iter().chain(&item.assumed) {
            dependants.entry(needed).or_default().push(&item.id);
        }
    }
    let (mut work, mut stopped) =
        (Work { backlog: backlog.into(), ..Work::default() }, BTreeSet::new());
    let mut warnings = Vec::new();
    for item in &open {
        let needs = || missing(&item.declared).map(|ids| format!("needs {ids}"));
        let Some(hold) = item.hold.clone().or_else(needs) else { continue };
        let behind = all_behind(&item.id, &dependants);
        let mut reason = format!("{} is held: it {hold}", item.id);
        if !behind.is_empty() {
            reason += &format!(". Waiting for it: {}", listed(&behind));
        }
        stopped.extend(behind.into_iter().chain([item.id.as_str()]));
        warnings.push(reason.clone());
        work.held.insert(item.id.clone(), reason);
    }
    let runnable = || open.iter().filter(|item| !stopped.contains(item.id.as_str()));
    if let Some(reason) = warnings.first().filter(|_| !terms.is_empty() && runnable().count() == 0)
    {
        let problem = Diagnostic::new(reason).in_file(backlog);
        return Err(problem.with_hint("settle that first, or select other items").into());
    }
    warnings.extend(runnable().filter_map(|item| {
        Some(format!("{} is run without {}", item.id, missing(&item.assumed)?))
    }));
    let range = selected.iter().filter(|item| !stopped.contains(item.id.as_str()));
    Ok(Picked {
        work,
        range: range.map(|item| item.id.clone()).collect(),
        finished: selected.iter().filter(|it| it.is_finished).map(|it| it.id.clone()).collect(),
        warnings,
    })
}

/// Ids may hold a dash themselves, so a term is a range only if it is no id.
fn places_of(all: &[Candidate], term: &str) -> Option<std::ops::Range<usize>> {
    let place = |name: &str| all.iter().position(|item| item.id.eq_ignore_ascii_case(name));
    let as_range = || {
        term.match_indices('-').find_map(|(at, _)| {
            let (first, last) = (place(&term[..at])?, place(&term[at + 1..])?);
            (first <= last).then_some(first..last + 1)
        })
    };
    let as_all = || term.eq_ignore_ascii_case("all").then_some(0..all.len());
    place(term).map(|at| at..at + 1).or_else(as_range).or_else(as_all)
}

fn all_behind<'a>(id: &str, dependants: &HashMap<&str, Vec<&'a str>>) -> Vec<&'a str> {
    let (mut behind, mut seen, mut visited) = (Vec::new(), BTreeSet::new(), 0);
    let mut next = Some(id);
    while let Some(id) = next {
        behind.extend(dependants.get(id).into_iter().flatten().filter(|it| seen.insert(**it)));
        next = behind.get(visited).copied();
        visited += 1;
    }
    behind
}

impl Picked {
    /// Whether an item is selected, and not held.
    pub fn runs(&self, id: &str) -> bool {
        self.range.iter().any(|it| it == id)
    }
    /// For a new run. Its title is the backlog's path, by which later commands find it again.
    pub fn into_chosen(mut self, label: &str) -> Result<Chosen> {
        self.range.retain(|id| !self.finished.contains(id));
        if self.range.is_empty() {
            self.work.held.clear();
        }
        Ok(Chosen {
            work: serde_json::to_value(&self.work)?,
            range: self.range,
            label: label.to_owned(),
            title: self.work.backlog.into_string(),
            warnings: self.warnings,
        })
    }

    /// For a run that has begun.
    pub fn into_range(self, work: &mut Value) -> Result<Vec<String>> {
        *work = serde_json::to_value(self.work)?;
        Ok(self.range)
    }
}

pub(crate) fn backlog_of(work: &Value) -> Option<Utf8PathBuf> {
    Some(decode::<Work>(work).ok()?.backlog)
}

/// The selection that the text of `edit --range` makes in a run's backlog.
pub(crate) fn edited_selection(work: &Value, text: &str) -> Result<Selection> {
    let terms = text.split([',', ' ']).filter(|term| !term.is_empty());
    let stories: Vec<String> = terms.map(str::to_owned).collect();
    if stories.is_empty() {
        return Err(Diagnostic::new("the range is empty").with_hint("give ids, or `all`").into());
    }
    Ok(Selection { stories, backlog: Some(decode::<Work>(work)?.backlog), ..Selection::default() })
}

/// The selection of a document's run.
pub(crate) fn selection_of(document: &StateDocument) -> Selection {
    let backlog = document.scalar(key::EPIC_NAME).map(Utf8PathBuf::from);
    Selection { stories: document.story_range(), backlog, ..Selection::default() }
}

/// A [`StartCommand`](crate::kind::StartCommand) for a run whose title is its backlog.
pub(crate) fn start_command(title: &str, item: Option<&str>) -> Vec<String> {
    ["run", "--backlog", title].into_iter().chain(item).map(str::to_owned).collect()
}

/// Where a run and its backlog, as `read` gives it now, disagree.
pub(crate) fn findings(
    view: &RunView<'_>,
    read: impl Fn(&Utf8Path) -> std::result::Result<Vec<Candidate>, Diagnostic>,
) -> Vec<Finding> {
    let Some((work, run)) = view.journal else { return Vec::new() };
    let backlog = decode::<Work>(work).unwrap_or_default().backlog;
    let all = match read(&backlog) {
        Ok(all) => all,
        // A finished backlog may well have been archived.
        Err(_) if view.is_finished => return Vec::new(),
        Err(problem) => return vec![Finding::of("truth", Severity::Critical, &problem)],
    };
    let disagreement = |state: &automator_core::ItemState| {
        let id = &state.item.id;
        let found = all.iter().find(|it| it.id == id.as_str()).map(|it| it.is_finished);
        let message = match (&state.phase, found) {
            (Phase::Done, Some(false)) => {
                format!("{id} is done in this run, and open in {backlog}")
            }
            (Phase::Waiting | Phase::Aside { .. }, Some(true)) if !view.is_finished => {
                format!("{id} is done in {backlog}, and this run has not proven it")
            }
            (Phase::Waiting, None) if !view.is_finished => {
                format!("{id} is in this run, and not in {backlog}")
            }
            _ => return None,
        };
        let hint = "the backlog wins: `story-automator resume`, or a new run, goes by it";
        Some(Finding::new("truth", Severity::Warning, message, hint))
    };
    run.items().filter(|state| !state.item.extra).filter_map(disagreement).collect()
}

/// What `doctor` says of a backlog that could be read. `fix` is the advice for a held item.
pub(crate) fn diagnoses(
    summary: String,
    warnings: &[Diagnostic],
    picked: Result<Picked>,
    fix: &str,
) -> Vec<Diagnosis> {
    let mut checks = vec![Diagnosis::pass("backlog", summary)];
    checks.extend(warnings.iter().map(|it| Diagnosis::of("backlog", Grade::Warn, it)));
    // A selection that is refused is reported by the check of the plan.
    let held = picked.map(|picked| picked.work.held).unwrap_or_default();
    checks.extend(held.values().map(|reason| Diagnosis::warn("backlog", reason, fix)));
    checks
}

#[cfg(test)]
mod tests {
    use super::{Candidate, pick};

    /// `b` needs `a`, `c` needs a person, `d` needs `c`, and `e-1` only stands after `b`.
    fn picked(terms: &[&str]) -> Result<(Vec<String>, Vec<String>), String> {
        let item = |id: &str| Candidate { id: id.to_owned(), ..Candidate::default() };
        let all = [
            Candidate { is_finished: true, ..item("0") },
            item("a"),
            Candidate { declared: vec!["a".into()], ..item("b") },
            Candidate { hold: Some("needs a person".into()), ..item("c") },
            Candidate { declared: vec!["c".into()], ..item("d") },
            Candidate { assumed: vec!["b".into()], ..item("e-1") },
        ];
        let terms: Vec<String> = terms.iter().map(|term| (*term).to_owned()).collect();
        let chosen = pick("list.md".into(), &all, &terms).and_then(|it| it.into_chosen("list"));
        chosen.map(|it| (it.range, it.warnings)).map_err(|error| error.to_string())
    }

    #[test]
    fn a_held_item_is_named_with_what_waits_for_it() {
        let (range, warnings) = picked(&[]).unwrap();
        assert_eq!(range, ["a", "b", "e-1"]);
        assert_eq!(warnings, ["c is held: it needs a person. Waiting for it: d"]);
    }

    #[test]
    fn a_selection_drops_an_assumed_need_and_never_a_declared_one() {
        let (range, warnings) = picked(&["a,E-1"]).unwrap();
        assert_eq!(range, ["a", "e-1"]);
        assert_eq!(warnings, ["e-1 is run without b, unfinished and not selected"]);
        assert!(picked(&["b"]).unwrap_err().contains("b is held: it needs a, unfinished"));
        assert_eq!(picked(&["0-b"]).unwrap().0, ["a", "b"]);
        assert!(picked(&["b-a"]).unwrap_err().contains("there is no item `b-a`"));
    }
}
