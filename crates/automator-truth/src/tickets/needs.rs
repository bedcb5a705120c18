//! What the names in an `after` stand for.

use std::collections::HashMap;

use camino::Utf8Path;

use super::fields::Name;
use super::{Epic, Ticket};

/// A place in the tree's tickets, or in its epics.
#[derive(Clone, Copy)]
pub(super) enum Needed {
    Ticket(usize),
    Epic(usize),
}

pub(super) struct Names<'a> {
    ids: HashMap<(&'a Utf8Path, &'a str), usize>,
    stems: HashMap<(&'a Utf8Path, &'a str), usize>,
    refs: HashMap<&'a str, usize>,
    tracker_ids: HashMap<String, Needed>,
    epics: &'a [Epic],
}

impl<'a> Names<'a> {
    pub fn of(tickets: &'a [Ticket], epics: &'a [Epic]) -> Self {
        let [ids, stems] = [HashMap::new(), HashMap::new()];
        let mut names =
            Self { ids, stems, refs: HashMap::new(), tracker_ids: HashMap::new(), epics };
        for (at, ticket) in tickets.iter().enumerate() {
            let (folder, stem) =
                (ticket.folder.as_path(), ticket.leaf.as_deref().and_then(Utf8Path::file_stem));
            names.ids.extend(ticket.id.as_deref().map(|id| ((folder, id), at)));
            names.stems.extend(stem.map(|stem| ((folder, stem), at)));
            let whole =
                ticket.reference.as_deref().filter(|it| it.contains('.') && !it.ends_with(".md"));
            names.refs.extend(whole.map(|reference| (reference, at)));
            names
                .tracker_ids
                .extend(ticket.fields.text("tracker_id").map(|id| (id, Needed::Ticket(at))));
        }
        for (at, epic) in epics.iter().enumerate() {
            names
                .tracker_ids
                .extend(epic.fields.text("tracker_id").map(|id| (id, Needed::Epic(at))));
        }
        names
    }

    /// What a ticket in `folder` means by a name. Digits in quotes are a tracker's id, even where a
    /// sibling has that number.
    pub fn for_ticket(&self, folder: &Utf8Path, name: &Name) -> Option<Needed> {
        let text = name.text.as_str();
        let sibling = self.ids.get(&(folder, text)).copied().map(Needed::Ticket);
        if name.is_number {
            return sibling;
        }
        let stem = self.stems.get(&(folder, text.strip_suffix(".md").unwrap_or(text)));
        sibling
            .filter(|_| !text.bytes().all(|byte| byte.is_ascii_digit()))
            .or(stem.copied().map(Needed::Ticket))
            .or_else(|| self.anywhere(text))
    }

    /// What an epic's own file means by a name.
    pub fn for_epic(&self, name: &Name) -> Option<Needed> {
        let by_id = self.epics.iter().position(|epic| epic.id.as_ref() == Some(&name.text));
        by_id.filter(|_| name.is_number).map(Needed::Epic).or_else(|| self.anywhere(&name.text))
    }

    fn anywhere(&self, text: &str) -> Option<Needed> {
        let epic = || self.epics.iter().position(|epic| epic.slug == text).map(Needed::Epic);
        let ticket = self.refs.get(text).copied().map(Needed::Ticket);
        ticket.or_else(epic).or(self.tracker_ids.get(text).copied())
    }
}
