//! A Markdown checklist as a kind of work. It says what the items are and what proves one. Lanes,
//! checkpoints, checks, fixes, commits and recovery all come from the engine.

use automator_orchestrator::kind::{
    Actor, Assignment, Brief, Column, Copies, End, FileSet, Footprint, Item, Kind, KindSpec,
    Loaded, Loading, Mark, Message, Opening, Plan, Result, Role, SharedFile, Site, Standing, State,
    Step, StepSpec, Subject, Tries, Utf8Path, Utf8PathBuf, Value, WhenSpent, Workflow, decode,
    read, write_atomic,
};
use automator_orchestrator::{Outcome, Proof};

use crate::list::{entries, is_ticked, with_tick};

const IMPLEMENT: &str = "implement";
/// The one step gets the agents and the deadline that the policy gives to `dev`.
const STEPS: &[StepSpec] = &[StepSpec::new(IMPLEMENT, Role::Dev, &[Column::Dev])];

/// Its work is the path of the list, from the project's root.
pub struct ChecklistKind;

impl Kind for ChecklistKind {
    fn name(&self) -> &str {
        "checklist"
    }

    fn spec(&self) -> KindSpec {
        KindSpec::new(STEPS)
    }

    fn load(&self, work: &Value, loading: &Loading<'_>) -> Result<Loaded> {
        let path: Utf8PathBuf = decode(work)?;
        let mut items: Vec<Item> = Vec::new();
        for entry in entries(&read(&loading.root.join(&path))?) {
            // A new run takes the open items. A resumed one keeps its own, finished or not.
            let is_new = loading.range.is_empty();
            if (is_new && !entry.is_ticked) || loading.range.contains(&entry.id) {
                let mut item = Item::new(entry.id.as_str(), entry.title);
                item.after.extend(items.last().map(|before| before.id.clone()));
                item.expected.push(IMPLEMENT.into());
                items.push(item);
            }
        }
        let mut loaded = Loaded::new(Checklist { path: path.clone(), items });
        loaded.files.planning.push(path.clone());
        loaded.files.shared.push(SharedFile { path, join });
        Ok(loaded)
    }
}

/// Carries a lane's ticks into a list that has changed since the lane got it.
fn join(_: &Utf8Path, copies: &Copies<'_>) -> Vec<u8> {
    let mut list = copies.landed.to_vec();
    for entry in entries(copies.lane) {
        if entry.is_ticked != is_ticked(copies.base, &entry.id) {
            list = with_tick(&list, &entry.id, entry.is_ticked);
        }
    }
    list
}

/// One run's items. It keeps no progress: each answer comes from the tree that it is asked about.
struct Checklist {
    path: Utf8PathBuf,
    items: Vec<Item>,
}

impl Checklist {
    fn is_ticked(&self, root: &Utf8Path, item: &Item) -> Result<bool> {
        Ok(is_ticked(&read(&root.join(&self.path))?, item.id.as_str()))
    }

    fn subject(&self, item: &Item) -> Subject {
        Subject::new(item.id.as_str(), Some(self.path.clone()))
    }
}

fn steps() -> Vec<Step> {
    vec![Step::new(IMPLEMENT, Actor::Agent, Tries::PerAgent(2), WhenSpent::SetAside)]
}

impl Workflow for Checklist {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.items.clone())?)
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        let list = read(&root.join(&self.path))?;
        let standing = |item: &&Item| match is_ticked(&list, item.id.as_str()) {
            true => Standing::new(State::Closed, "ticked"),
            false => Standing::new(State::Open, "open"),
        };
        Ok(items.iter().map(standing).collect())
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let subject = format!("feat({}): {}", site.item.id, site.item.title);
        let message = Message { subject, body: String::new() };
        let mut footprint = Footprint::new(self.subject(site.item), message);
        footprint.marks.push(self.path.clone());
        Ok(footprint)
    }

    fn open(&self, root: &Utf8Path, item: &Item) -> Result<Opening> {
        let is_done = self.is_ticked(root, item)?;
        Ok(if is_done { Opening::Done(None) } else { Opening::with_steps(steps()) })
    }

    /// A failed check clears the tick, so only the journal knows whether the step was proven.
    fn steps_left(&self, _: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        Ok(unproven.unwrap_or_else(steps))
    }

    fn brief(&self, site: &Site<'_>, _: &Assignment<'_>) -> Result<Brief> {
        let (Item { id, title, .. }, path) = (site.item, &self.path);
        let prompt = format!("{title}\n\nWhen that is done, tick `{id}` in {path}, and no other.");
        Ok(Brief::new(self.subject(site.item), prompt))
    }

    /// An agent may tick its own box. Any other change to the list is taken back.
    fn guard(&self, site: &Site<'_>, before: &FileSet, end: &End<'_>) -> Result<()> {
        let Some(before) = before.get(&self.path) else { return Ok(()) };
        let (file, id) = (site.tree.root().join(&self.path), site.item.id.as_str());
        let found = if file.exists() { read(&file)? } else { Vec::new() };
        let allowed = with_tick(before, id, is_ticked(&found, id));
        if found != allowed {
            let copy = end.folder.join("checklist.md");
            write_atomic(&copy, &found)?;
            write_atomic(&file, &allowed)?;
            end.remark(format!("other changes to {} were taken back; see {copy}", self.path));
        }
        Ok(())
    }

    /// The gate would refuse a tick without work too, but here the step still has attempts left.
    fn judge(&self, site: &Site<'_>, _: &Assignment<'_>, _: &End<'_>) -> Result<Outcome> {
        let reason = if !self.is_ticked(site.tree.root(), site.item)? {
            "its box is not ticked"
        } else if site.tree.changed()?.iter().all(|path| *path == self.path) {
            "nothing but the list has changed"
        } else {
            return Ok(Outcome::Proven(Proof::new("its box is ticked, and files have changed")));
        };
        self.mark(site, Mark::Unproven)?;
        Ok(Outcome::Unproven { reason: reason.to_owned() })
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        let is_done = match mark {
            Mark::Done => true,
            Mark::Unproven | Mark::SetAside(_) | Mark::Redo(_) | Mark::Undone => false,
            Mark::Restored | Mark::Skipped => return Ok(()),
        };
        let file = site.tree.root().join(&self.path);
        Ok(write_atomic(&file, &with_tick(&read(&file)?, site.item.id.as_str(), is_done))?)
    }
}
