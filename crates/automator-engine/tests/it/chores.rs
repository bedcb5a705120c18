//! The smallest kind of work. A step is proven by the file `notes/ITEM/STEP`, and an item is done
//! once `done/ITEM` exists.

use automator_core::{Actor, Item, Outcome, Plan, Proof, Step, Tries, WhenSpent};
use automator_engine::workflow::{
    Assignment, Brief, End, FileSet, Footprint, Mark, Message, Opening, Result, Site, Standing,
    State, Subject, Workflow,
};
use camino::{Utf8Path, Utf8PathBuf};

pub struct Chores(pub Vec<Item>);

fn all_steps() -> Vec<Step> {
    let step = |name| Step::new(name, Actor::Agent, Tries::Total(2), WhenSpent::SetAside);
    vec![step("draft"), step("polish")]
}

fn done_file(root: &Utf8Path, item: &Item) -> Utf8PathBuf {
    root.join("done").join(item.id.as_str())
}

fn is_proven(site: &Site<'_>, step: &Step) -> bool {
    site.tree.root().join(format!("notes/{}/{}", site.item.id, step.name)).exists()
}

impl Workflow for Chores {
    fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(self.0.clone())?)
    }

    fn standings(&self, root: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        let state = |item| if done_file(root, item).exists() { State::Closed } else { State::Open };
        Ok(items.iter().map(|item| Standing::new(state(item), "")).collect())
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let message = Message { subject: format!("Do {}", site.item.id), body: String::new() };
        let mut footprint = Footprint::new(Subject::new(site.item.id.as_str(), None), message);
        footprint.paperwork = vec!["notes".into(), "done".into()];
        footprint.history = vec![format!("notes/{}/log", site.item.id).into()];
        Ok(footprint)
    }

    fn open(&self, root: &Utf8Path, item: &Item) -> Result<Opening> {
        let is_done = done_file(root, item).exists();
        Ok(if is_done { Opening::Done(None) } else { Opening::with_steps(all_steps()) })
    }

    fn steps_left(&self, site: &Site<'_>, _unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        Ok(all_steps().into_iter().filter(|step| !is_proven(site, step)).collect())
    }

    fn brief(&self, site: &Site<'_>, _attempt: &Assignment<'_>) -> Result<Brief> {
        Ok(Brief::new(self.footprint(site)?.subject, "Do the chore."))
    }

    /// These agents claim nothing for other items.
    fn guard(&self, _site: &Site<'_>, _before: &FileSet, _end: &End<'_>) -> Result<()> {
        Ok(())
    }

    fn judge(&self, site: &Site<'_>, attempt: &Assignment<'_>, _end: &End<'_>) -> Result<Outcome> {
        Ok(if is_proven(site, attempt.step) {
            Outcome::Proven(Proof::new("its note is there"))
        } else {
            Outcome::Unproven { reason: "it left no note".to_owned() }
        })
    }

    fn mark(&self, site: &Site<'_>, mark: Mark<'_>) -> Result<()> {
        let file = done_file(site.tree.root(), site.item);
        match mark {
            Mark::Done => automator_fs::write_atomic(&file, b"")?,
            Mark::Unproven | Mark::SetAside(_) | Mark::Redo(_) | Mark::Undone => {
                _ = automator_fs::remove_if_present(&file)?
            }
            Mark::Restored | Mark::Skipped => {}
        }
        Ok(())
    }
}
