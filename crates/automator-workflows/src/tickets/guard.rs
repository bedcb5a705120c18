//! Takes back what an agent had no right to write in a ticket tree.

use std::collections::BTreeSet;

use automator_text::Text;
use automator_truth::tickets::{Fields, Status, Ticket, TicketPlan, Tree};
use camino::{Utf8Path, Utf8PathBuf};

use crate::bmad::claims::Earlier;
use crate::{End, FileSet, Result, others};

fn fields(bytes: &[u8]) -> Fields {
    Fields::parse(Text::decode(bytes).as_str())
}

/// Puts back each file that says something new of another ticket or of an epic. A note below the
/// frontmatter stays, and so does a new file that is no plan.
pub(super) fn guard_others(
    root: &Utf8Path,
    (tree, own): (&Tree, Option<&Ticket>),
    is_in_lane: bool,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let paths: BTreeSet<Utf8PathBuf> = before.paths().cloned().chain(tree.files(root)).collect();
    for path in &paths {
        let (was, now) = (before.get(path), automator_fs::read_if_present(&root.join(path))?);
        if was == now.as_deref() {
            continue;
        }
        let (old, new) = (was.map(fields), now.as_deref().map(fields));
        let is_plan_of = |ticket: &Ticket, fields: &Fields| {
            path.parent() == Some(&ticket.folder) && ticket.is_planned_by(fields)
        };
        let is_foreign = match (&old, &new) {
            // In the user's checkout, a new entry is more likely theirs.
            _ if path.extension() != Some("md") => is_in_lane || new.is_none(),
            (Some(old), _)
                if own.is_some_and(|own| is_plan_of(own, old) || own.new_plan == *path) =>
            {
                false
            }
            (Some(_), _) => old != new,
            (None, new) => {
                let mut others =
                    tree.tickets.iter().filter(|it| own.is_none_or(|own| own.item != it.item));
                others.any(|other| new.as_ref().is_some_and(|new| is_plan_of(other, new)))
            }
        };
        if is_foreign {
            others::restore(root, path, was, end)?;
        }
    }
    Ok(())
}

/// Keeps a ticket's own plan joined to it, whole, and short of `done`.
pub(super) fn guard_own(
    root: &Utf8Path,
    ticket: &Ticket,
    before: &FileSet,
    end: &End<'_>,
) -> Result<()> {
    let misnamed =
        automator_fs::read_if_present(&root.join(&ticket.new_plan))?.map(|it| fields(&it));
    if misnamed.is_some_and(|it| {
        !ticket.is_planned_by(&it) && it.plan_of().is_some_and(|name| name == ticket.item)
    }) {
        ticket.claim_plan(root, &ticket.new_plan)?;
    }
    let in_folder = before.paths().filter(|path| path.parent() == Some(&ticket.folder));
    let earlier = in_folder
        .filter_map(|path| Some((path, fields(before.get(path)?))))
        .find(|(_, fields)| ticket.is_planned_by(fields));
    let was = Status::of(earlier.as_ref().and_then(|(_, it)| it.text("status")).as_deref());
    let plans = ticket.plans(root);
    if let Some((path, _)) = earlier.filter(|_| !matches!(was, Status::Unplanned | Status::Blocked))
        && let Some(earlier) = Earlier::among(std::slice::from_ref(path), before)
    {
        earlier.keep_boxes(root, plans.first().map(|plan| plan.path.as_path()), end)?;
    }
    for TicketPlan { path, .. } in plans.iter().filter(|it| it.written.as_deref() == Some("done")) {
        // The skill ends at `built`, so `done` shows that it was not followed to its review.
        let status =
            if matches!(was, Status::Built | Status::Done) { "built" } else { "in-review" };
        TicketPlan::set_status(root, path, status)?;
        end.remark(format!(
            "{path} said `done`, which only the run may write, and is now `{status}`"
        ));
    }
    Ok(())
}
