//! One initiative's epics and tickets, in build order.

use std::collections::HashSet;

use automator_text::Diagnostic;
use camino::{Utf8Path, Utf8PathBuf};

use super::breakdown::{BREAKDOWN, Breakdown, Row};
use super::fields::Name;
use super::folder::tickets_in;
use super::needs::{Names, Needed};
use super::{Epic, Hold, Status, Ticket};
use crate::bmad::disk;

/// An initiative, at the moment when it was read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tree {
    /// Its folder.
    pub folder: Utf8PathBuf,
    /// Its epics.
    pub epics: Vec<Epic>,
    /// Its tickets, of which there is at least one.
    pub tickets: Vec<Ticket>,
    /// What the user should know.
    pub warnings: Vec<Diagnostic>,
    /// Each folder that may hold a `tickets.toml`, leaves and plans.
    homes: Vec<Utf8PathBuf>,
}

impl Tree {
    /// Reads the initiative in `folder`. One without a ticket is refused, since a layout that this
    /// reader does not know would look the same.
    pub fn load(root: &Utf8Path, folder: &Utf8Path) -> Result<Self, Diagnostic> {
        if let Ok(epic) = Epic::read(root, folder, None) {
            let hint = format!("name its initiative's folder, with `--epic {}`", epic.slug);
            return Err(Diagnostic::new("this is one epic of a ticket tree")
                .in_file(folder)
                .with_hint(hint));
        }
        // In the newer layout, each level keeps what is below it in a folder of this name.
        let is_nested = root.join(folder).join("tickets").is_dir();
        let home_of = |it: &Utf8Path| if is_nested { it.join("tickets") } else { it.to_owned() };
        let mut tree = Self { folder: folder.to_owned(), ..Self::default() };
        let (home, mut breakdowns) = (home_of(folder), Vec::new());
        let top = Breakdown::read(root, &home)?;
        if is_nested {
            refuse_other_layout(root, &folder.join(BREAKDOWN))?;
        }
        for (place, row) in epic_folders(root, &home, &top)? {
            let other = if is_nested { place.clone() } else { place.join("tickets") };
            refuse_other_layout(root, &other.join(BREAKDOWN))?;
            let (epic, own) =
                (Epic::read(root, &place, row)?, Breakdown::read(root, &home_of(&place))?);
            tree.add_tickets(root, &own, Some(&epic))?;
            tree.epics.push(epic);
            breakdowns.push(own);
        }
        tree.add_tickets(root, &top, None)?;
        breakdowns.push(top);
        if tree.tickets.is_empty() {
            return Err(Diagnostic::new("no ticket can be found in this ticket tree")
                .in_file(home.join(BREAKDOWN))
                .with_hint("plan some with BMAD; if it has some, its layout is one that story-automator does not know"));
        }
        tree.name_tickets();
        tree.resolve_needs(&breakdowns)?;
        Ok(tree)
    }

    /// The ticket with this [`Ticket::item`].
    pub fn ticket(&self, item: &str) -> Option<&Ticket> {
        self.tickets.iter().find(|ticket| ticket.item == item)
    }

    /// The tickets of one epic.
    pub fn tickets_of<'a>(&'a self, epic: &'a Epic) -> impl Iterator<Item = &'a Ticket> + Clone {
        self.tickets.iter().filter(|ticket| ticket.epic.as_ref() == Some(&epic.slug))
    }

    /// The files under `root` now that may say what a ticket is, or how far.
    pub fn files(&self, root: &Utf8Path) -> Vec<Utf8PathBuf> {
        let listed = self.homes.iter().flat_map(|home| disk::list(root, home).unwrap_or_default());
        let read = listed.filter(|it| it.extension() == Some("md") || it.ends_with(BREAKDOWN));
        let mut files: Vec<_> = read.chain(self.epics.iter().map(|it| it.file.clone())).collect();
        files.sort();
        files.dedup();
        files
    }

    fn add_tickets(
        &mut self,
        root: &Utf8Path,
        breakdown: &Breakdown,
        epic: Option<&Epic>,
    ) -> Result<(), Diagnostic> {
        let home = breakdown.path.parent().unwrap_or(Utf8Path::new(""));
        self.warnings.extend(breakdown.emptiness(root));
        self.warnings.extend(disk::undecoded(&breakdown.text, &breakdown.path));
        for mut ticket in tickets_in(root, home, breakdown, &mut self.warnings)? {
            let by_id = match epic {
                Some(epic) => epic
                    .id
                    .as_ref()
                    .zip(ticket.id.as_ref())
                    .map(|(epic, id)| format!("{epic}.{id}")),
                None => ticket.id.clone().filter(|_| self.epics.is_empty()),
            };
            let file_name = ticket.leaf.as_deref().and_then(Utf8Path::file_name);
            ticket.reference = by_id.or(file_name.map(str::to_owned));
            ticket.holds.extend(ticket.reference.is_none().then_some(Hold::NoRef));
            if let Some(epic) = epic {
                ticket.epic = Some(epic.slug.clone());
                ticket.is_in_dropped_epic = epic.status() == Status::Dropped;
                ticket.holds.extend((epic.status() == Status::Done).then_some(Hold::EpicIsClosed));
                ticket.holds.extend((!epic.is_refined).then_some(Hold::EpicNeedsRefining));
            }
            self.tickets.push(ticket);
        }
        self.homes.push(home.to_owned());
        Ok(())
    }

    /// Leaves in two epics may have one file name.
    fn name_tickets(&mut self) {
        let mut taken = HashSet::new();
        for ticket in &mut self.tickets {
            let own = ticket.reference.clone().filter(|name| taken.insert(name.clone()));
            ticket.item = own.unwrap_or_else(|| {
                let name = ticket.reference.as_deref().or(ticket.id.as_deref()).unwrap_or_default();
                format!("{}.{name}", ticket.epic.as_deref().unwrap_or("initiative"))
            });
        }
    }

    fn resolve_needs(&mut self, breakdowns: &[Breakdown]) -> Result<(), Diagnostic> {
        let names = Names::of(&self.tickets, &self.epics);
        let unknown =
            |name: &Name| format!("`after` names `{}`, which is no ticket and no epic", name.text);
        let in_page = |path: &Utf8Path, name: &Name| {
            Diagnostic::new(unknown(name))
                .in_file(path)
                .with_hint("correct it; BMAD's own skills stop at this too")
        };
        // An entry's `after` must hold up even where a leaf replaces it.
        for (file, home) in breakdowns.iter().zip(&self.homes) {
            for entry in &file.entries {
                let bad = entry.after.iter().find(|name| names.for_ticket(home, name).is_none());
                bad.map_or(Ok(()), |name| Err(file.problem(entry.offset, unknown(name))))?;
            }
        }
        let mut needs = Vec::new();
        for ticket in &self.tickets {
            let (mut own, place) = (Vec::new(), ticket.leaf.as_ref().unwrap_or(&ticket.folder));
            for name in &ticket.named_after {
                own.push(
                    names.for_ticket(&ticket.folder, name).ok_or_else(|| in_page(place, name))?,
                );
            }
            if let Some(epic) = self.epics.iter().find(|it| ticket.epic.as_ref() == Some(&it.slug))
            {
                for name in &epic.fields.names("after") {
                    own.push(names.for_epic(name).ok_or_else(|| in_page(&epic.file, name))?);
                }
            }
            needs.push(own);
        }
        for (at, own) in needs.into_iter().enumerate() {
            self.add_needs(at, own);
        }
        Ok(())
    }

    fn add_needs(&mut self, at: usize, needs: Vec<Needed>) {
        let (mut after, mut holds) = (Vec::new(), Vec::new());
        for needed in needs {
            match needed {
                Needed::Epic(epic) if self.epics[epic].status() == Status::Done => {}
                Needed::Epic(epic) => holds.push(Hold::WaitsForEpic(self.epics[epic].slug.clone())),
                Needed::Ticket(other) if after.contains(&self.tickets[other].item) => {}
                Needed::Ticket(other) => {
                    let other = &self.tickets[other];
                    let is_dropped = other.status() == Status::Dropped;
                    holds.extend(is_dropped.then(|| Hold::NeedsDropped(other.item.clone())));
                    after.push(other.item.clone());
                }
            }
        }
        let ticket = &mut self.tickets[at];
        ticket.after = after;
        ticket.holds.extend(holds);
        match ticket.status() {
            Status::Done | Status::Dropped => ticket.holds.clear(),
            // What would keep it from being begun is past, but a person may still have a part in it.
            Status::Built => {
                ticket.holds.retain(|it| matches!(it, Hold::NeedsPerson | Hold::Blocked(_)))
            }
            _ => {}
        }
    }
}

/// The listed epics that have a folder, in their order, and then the other folders by name.
fn epic_folders<'a>(
    root: &Utf8Path,
    home: &Utf8Path,
    top: &'a Breakdown,
) -> Result<Vec<(Utf8PathBuf, Option<&'a Row>)>, Diagnostic> {
    let mut folders = disk::list(root, home)?;
    folders.retain(|path| root.join(path).is_dir());
    folders.sort_by(|a, b| a.as_str().cmp(b.as_str()));
    let mut epics = Vec::new();
    for row in &top.epics {
        let slug =
            row.slug.as_deref().ok_or_else(|| top.problem(row.offset, "the epic has no `slug`"))?;
        let own = folders.iter().position(|folder| folder.file_name() == Some(slug));
        epics.extend(own.map(|at| (folders.remove(at), Some(row))));
    }
    folders.retain(|folder| folder.file_name().is_some_and(|name| name.starts_with("epic-")));
    Ok(epics.into_iter().chain(folders.into_iter().map(|folder| (folder, None))).collect())
}

/// In a tree that is half migrated, the tickets of the other layout would be missed.
fn refuse_other_layout(root: &Utf8Path, file: &Utf8Path) -> Result<(), Diagnostic> {
    if !root.join(file).exists() {
        return Ok(());
    }
    Err(Diagnostic::new("this ticket tree mixes BMAD's two layouts")
        .in_file(file)
        .with_hint("finish BMAD's migration"))
}
