//! Finds a project's initiatives, shows one, and chooses the tickets of a run.

use automator_state::StateDocument;
use automator_text::Diagnostic;
use automator_truth::tickets::{Settings, Status, Ticket, Tree, initiative_at};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::Value;

use crate::Result;
use crate::kind::{
    BacklogList, BacklogRow, Backlogs, Chosen, Diagnosis, Fit, FoundBacklog, Grade, Ranges,
    Selection, listed, told,
};
use crate::picking::{self, Candidate, Picked};

/// The build skill finds and marks tickets through this. Few projects commit it.
pub(super) const SCRIPT: &str = "_bmad/method/scripts/tickets.py";

/// As JSON, it is what `stories --json` prints for a ticket tree.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TicketList {
    /// The initiative's folder.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub backlog: Utf8PathBuf,
    /// What is odd about the tree.
    pub warnings: Vec<String>,
    /// Its tickets, in build order.
    pub stories: Vec<ListedTicket>,
}

/// One ticket of a tree.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListedTicket {
    /// Its ref, if it has one.
    pub id: Option<String>,
    /// The folder name of its epic.
    pub epic: Option<String>,
    /// From its leaf, or else from its entry.
    pub title: String,
    /// As its plan has it, or without a plan its leaf.
    pub status: Option<String>,
    /// Its plan.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub file: Option<Utf8PathBuf>,
    /// The tickets that it needs.
    pub after: Vec<String>,
    /// Why no agent may begin it.
    pub held: Option<String>,
}

impl ListedTicket {
    fn of(ticket: &Ticket) -> Self {
        Self {
            id: ticket.reference.clone(),
            epic: ticket.epic.clone(),
            title: ticket.title.clone(),
            status: ticket.written(),
            file: ticket.plan.as_ref().map(|plan| plan.path.clone()),
            after: ticket.after.clone(),
            held: hold(ticket),
        }
    }
}

fn row(ticket: &Ticket) -> BacklogRow {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
    let cells = vec![
        ticket.item.clone(),
        or_dash(ticket.written()),
        ticket.title.clone(),
        or_dash(hold(ticket)),
    ];
    BacklogRow::new(Some(ticket.item.clone()), ticket.is_finished(), cells)
}

pub(super) fn hold(ticket: &Ticket) -> Option<String> {
    let holds: Vec<String> = ticket.holds.iter().map(ToString::to_string).collect();
    (!holds.is_empty()).then(|| holds.join(", and "))
}

pub(super) struct Initiatives;

impl Backlogs for Initiatives {
    fn described(&self) -> &'static str {
        "BMAD's ticket tree (tickets.toml)"
    }

    fn fit(&self, root: &Utf8Path, selection: &Selection) -> Fit {
        let has_active = || Settings::load(root).is_ok_and(|settings| settings.active.is_some());
        match &selection.backlog {
            Some(path) if initiative_at(root, path).is_some() => Fit::Yes,
            None if root.join(SCRIPT).exists() || has_active() => Fit::Perhaps,
            _ => Fit::No,
        }
    }

    fn find(&self, root: &Utf8Path) -> Vec<FoundBacklog> {
        let found = |folder: Utf8PathBuf| {
            let tree = Tree::load(root, &folder);
            FoundBacklog::new(
                folder,
                tree.is_ok_and(|it| it.tickets.iter().all(Ticket::is_finished)),
            )
        };
        Settings::load(root).iter().flat_map(|it| it.initiatives(root)).map(found).collect()
    }

    fn list(&self, root: &Utf8Path, selection: &Selection) -> Result<BacklogList> {
        let tree = read(root, selection)?;
        let stories = tree.tickets.iter().map(ListedTicket::of).collect();
        let shown = TicketList { backlog: tree.folder, warnings: told(&tree.warnings), stories };
        Ok(BacklogList {
            json: serde_json::to_value(&shown)?,
            columns: &["ticket", "status", "title", "held"],
            rows: tree.tickets.iter().map(row).collect(),
            path: shown.backlog,
            warnings: shown.warnings,
        })
    }

    fn choose(&self, root: &Utf8Path, selection: &Selection) -> Result<Chosen> {
        let tree = read(root, selection)?;
        pick(&tree, selection)?.into_chosen(tree.folder.file_name().unwrap_or("tickets"))
    }

    fn diagnose(
        &self,
        root: &Utf8Path,
        selection: &Selection,
    ) -> std::result::Result<Vec<Diagnosis>, Diagnosis> {
        let tree =
            read(root, selection).map_err(|it| Diagnosis::of("backlog", Grade::Fail, &it))?;
        let (folder, total) = (&tree.folder, tree.tickets.len());
        let open = tree.tickets.iter().filter(|ticket| !ticket.is_finished()).count();
        let summary = format!("{folder}: {open} of {total} tickets unfinished");
        let fix = "settle it in the tree, if it is to be run";
        Ok(picking::diagnoses(summary, &tree.warnings, pick(&tree, selection), fix))
    }
}

impl Ranges for Initiatives {
    fn edit(
        &self,
        root: &Utf8Path,
        work: &mut Value,
        text: &str,
        _: &[String],
    ) -> Result<Vec<String>> {
        let selection = picking::edited_selection(work, text)?;
        pick(&read(root, &selection)?, &selection)?.into_range(work)
    }

    fn choose_again(&self, root: &Utf8Path, document: &StateDocument) -> Result<Chosen> {
        self.choose(root, &picking::selection_of(document))
    }
}

/// The selected tree, whose warnings include those about the project's settings.
fn read(root: &Utf8Path, selection: &Selection) -> std::result::Result<Tree, Diagnostic> {
    let settings = Settings::load(root)?;
    let named = selection.backlog.as_deref().map(|it| initiative_at(root, it).unwrap_or(it.into()));
    let folder = named.or(settings.active.clone()).ok_or_else(|| {
        Diagnostic::new("the project is set up for a ticket tree, and has none")
            .in_file(&settings.output)
            .with_hint("plan an initiative with BMAD")
    })?;
    let mut tree = Tree::load(root, &folder)?;
    if settings.active.as_ref() != Some(&folder) {
        let cause = "this is not BMAD's `active_initiative`, so each agent is told the folder";
        let hint = "set that in _bmad/custom/config.toml, where BMAD's skills look for it";
        tree.warnings.push(Diagnostic::new(cause).in_file(&folder).with_hint(hint));
    }
    tree.warnings.extend(settings.tracker.map(|tracker| {
        Diagnostic::new(format!(
            "the tickets' store is {tracker}, which a run neither reads nor writes"
        ))
        .with_hint("sync the tree with BMAD before the run and after it")
    }));
    Ok(tree)
}

pub(super) fn candidates(tree: &Tree) -> Vec<Candidate> {
    let candidate = |ticket: &Ticket| Candidate {
        id: ticket.item.clone(),
        is_finished: ticket.is_finished(),
        hold: hold(ticket),
        declared: ticket.after.clone(),
        assumed: Vec::new(),
    };
    tree.tickets.iter().map(candidate).collect()
}

fn pick(tree: &Tree, selection: &Selection) -> Result<Picked> {
    let refusal = |cause: String| {
        let hint = "name tickets by ref, or epics by id or folder";
        Diagnostic::new(cause).in_file(&tree.folder).with_hint(hint)
    };
    if selection.positions.is_some() {
        return Err(refusal("a ticket tree has no positions".to_owned()).into());
    }
    let mut terms = selection.stories.clone();
    for name in &selection.epics {
        let epic = tree.epics.iter().find(|it| it.slug == *name || it.id.as_ref() == Some(name));
        let epic = epic.filter(|epic| tree.tickets_of(epic).next().is_some());
        let epic =
            epic.ok_or_else(|| refusal(format!("there is no epic `{name}` with tickets")))?;
        terms.extend(tree.tickets_of(epic).map(|ticket| ticket.item.clone()));
    }
    let mut picked = picking::pick(&tree.folder, &candidates(tree), &terms)?;
    picked.warnings.extend(told(&tree.warnings));
    let built =
        tree.tickets.iter().filter(|it| it.status() == Status::Built && picked.runs(&it.item));
    let built: Vec<&str> = built.map(|ticket| ticket.item.as_str()).collect();
    if !built.is_empty() {
        picked
            .warnings
            .push(format!("built already, and so only checked and closed: {}", listed(&built)));
    }
    Ok(picked)
}
