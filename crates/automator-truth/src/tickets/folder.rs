//! The tickets of one folder: its entries, joined with the leaves and the plans beside them.

use std::collections::HashSet;

use automator_text::markdown::Document;
use automator_text::{Diagnostic, Text};
use camino::{Utf8Path, Utf8PathBuf};

use super::breakdown::{Breakdown, Row};
use super::plan::slug;
use super::{Fields, Hold, Status, Ticket, TicketPlan};
use crate::bmad::disk;

/// A markdown file of the tree.
pub(super) struct Page {
    pub path: Utf8PathBuf,
    pub text: Text,
    pub fields: Fields,
}

impl Page {
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self, Diagnostic> {
        let text = disk::read(root, path)?;
        let conflict = Document::parse(text.as_str()).merge_conflict();
        conflict.map_or(Ok(()), |problem| Err(problem.in_file(path)))?;
        Ok(Self { path: path.to_owned(), fields: Fields::parse(text.as_str()), text })
    }

    /// BMAD would read nothing of such a list, so an `after` in it would be lost.
    pub fn refuse_block_list(&self) -> Result<(), Diagnostic> {
        let Some(offset) = self.fields.block_list else { return Ok(()) };
        Err(Diagnostic::new("a list here must stand on one line")
            .in_file(&self.path)
            .at(self.text.as_str(), offset)
            .with_hint("write it as `key: [one, two]`"))
    }

    fn problem(&self, cause: String, hint: &str) -> Diagnostic {
        Diagnostic::new(cause).in_file(&self.path).with_hint(hint)
    }

    fn question(&self) -> Option<String> {
        let document = Document::parse(self.text.as_str());
        let lines =
            document.lines().iter().map(|line| line.text.trim_start_matches(['-', '*', ' ']));
        let questions = lines.filter_map(|line| line.strip_prefix("Unknown:"));
        let mut questions = questions.map(|question| question.trim_matches(['*', ' ']));
        let is_asked =
            |it: &&str| !it.is_empty() && !it.trim_end_matches('.').eq_ignore_ascii_case("none");
        questions.find(is_asked).map(str::to_owned)
    }
}

/// In build order: the entries, then other leaves with an id, then those without.
pub(super) fn tickets_in(
    root: &Utf8Path,
    folder: &Utf8Path,
    breakdown: &Breakdown,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Ticket>, Diagnostic> {
    let mut files = disk::list(root, folder)?;
    files.retain(|path| path.extension() == Some("md"));
    files.sort_by(|a, b| a.as_str().cmp(b.as_str()));
    let pages = files.iter().map(|path| Page::read(root, path)).collect::<Result<Vec<_>, _>>()?;
    let (mut leaves, others): (Vec<&Page>, Vec<&Page>) =
        pages.iter().partition(|it| it.fields.is_leaf());
    check_leaves(&leaves)?;

    let mut stems: HashSet<String> =
        leaves.iter().filter_map(|it| it.path.file_stem()).map(Into::into).collect();
    let mut tickets = Vec::new();
    for entry in &breakdown.entries {
        let own = leaves.iter().position(|leaf| leaf.fields.text("id").as_ref() == Some(&entry.id));
        tickets.push(ticket(folder, Some(entry), own.map(|at| leaves.remove(at)), &mut stems));
    }
    leaves.sort_by_key(|leaf| id_order(leaf.fields.text("id")));
    tickets.extend(leaves.into_iter().map(|leaf| ticket(folder, None, Some(leaf), &mut stems)));

    for page in others {
        let Some(name) = page.fields.plan_of() else { continue };
        let Some(ticket) = tickets.iter_mut().find(|it| it.is_planned_by(&page.fields)) else {
            let cause =
                format!("`ticket: {name}` names no ticket of this folder, so the plan is not read");
            warnings.push(page.problem(cause, "give the entry's own id, without its epic's"));
            continue;
        };
        if let Some(other) = ticket.plan.replace(TicketPlan::of(&page.path, &page.fields)) {
            let cause = format!("{} is a plan of the same ticket", other.path);
            return Err(page.problem(cause, "keep one of the two"));
        }
    }
    for ticket in &mut tickets {
        add_holds_of_plan(ticket, &files);
    }
    Ok(tickets)
}

fn check_leaves(leaves: &[&Page]) -> Result<(), Diagnostic> {
    let mut ids = HashSet::new();
    for leaf in leaves {
        leaf.refuse_block_list()?;
        if let Some(id) = leaf.fields.text("id").filter(|id| !ids.insert(id.clone())) {
            return Err(leaf.problem(format!("another leaf has the id {id} too"), "change one"));
        }
        if let Some(word) =
            leaf.fields.text("status").filter(|it| Status::of(Some(it)) == Status::Unknown)
        {
            return Err(leaf.problem(format!("`{word}` is no status"), "correct it, or remove it"));
        }
    }
    Ok(())
}

/// Numbers count by their value, and no id comes last.
fn id_order(id: Option<String>) -> (bool, u64, Option<String>) {
    let digits = id.as_deref().and_then(|id| id.split(|c: char| !c.is_ascii_digit()).next());
    (id.is_none(), digits.and_then(|digits| digits.parse().ok()).unwrap_or(u64::MAX), id)
}

/// A leaf's `after`, `hitl` and question replace its entry's, also where it has none.
fn ticket(
    folder: &Utf8Path,
    entry: Option<&Row>,
    leaf: Option<&Page>,
    stems: &mut HashSet<String>,
) -> Ticket {
    let (row, fields) =
        (entry.cloned().unwrap_or_default(), leaf.map(|it| it.fields.clone()).unwrap_or_default());
    let leaf_stem = leaf.and_then(|leaf| leaf.path.file_stem());
    let kind = fields.text("type").or(row.kind).unwrap_or_else(|| "story".to_owned());
    let title = fields.text("title").or(row.title).unwrap_or_default();
    let stem = leaf_stem.map(str::to_owned).unwrap_or_else(|| {
        let stem = format!("{}-{}", slug(&kind), slug(&title));
        if stems.insert(stem.clone()) { stem } else { format!("{stem}-{}", row.id) }
    });
    let (named_after, is_hitl, question) = match leaf {
        Some(leaf) => (fields.names("after"), fields.flag("hitl") == Some(true), leaf.question()),
        None => (row.after, row.hitl, row.unknown),
    };
    let is_rough =
        (row.refine || kind == "bug" || entry.is_none()) && fields.flag("refined") != Some(true);
    let holds = [
        is_hitl.then_some(Hold::NeedsPerson),
        is_rough.then_some(Hold::NeedsRefining),
        question.map(Hold::Question),
    ];
    Ticket {
        id: entry.map(|entry| entry.id.clone()).or(fields.text("id")),
        folder: folder.to_owned(),
        leaf: leaf.map(|leaf| leaf.path.clone()),
        new_plan: folder.join(format!("{stem}-plan.md")),
        plan_checkpoint: row.plan_checkpoint || fields.flag("plan_checkpoint") == Some(true),
        done_checkpoint: row.done_checkpoint || fields.flag("done_checkpoint") == Some(true),
        holds: holds.into_iter().flatten().collect(),
        kind,
        title,
        named_after,
        fields,
        ..Ticket::default()
    }
}

fn add_holds_of_plan(ticket: &mut Ticket, files: &[Utf8PathBuf]) {
    let blocked = ticket.plan.as_ref().and_then(|plan| plan.blocked.clone());
    let hold = match ticket.status() {
        Status::Unknown => ticket.written().map(Hold::UnknownStatus),
        Status::Blocked => Some(Hold::Blocked(blocked.unwrap_or_default())),
        _ if ticket.plan.is_none() && files.contains(&ticket.new_plan) => {
            Some(Hold::PlaceIsTaken(ticket.new_plan.clone()))
        }
        _ => blocked.map(Hold::Blocked),
    };
    ticket.holds.splice(0..0, hold);
}
