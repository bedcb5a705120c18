//! What the journal knows of an item across its turns: what it has landed, and what a person has
//! asked of it.

use std::collections::BTreeMap;

use automator_core::{Answer, Event, Outcome};
use automator_git::CommitId;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

/// One line of the journal, about one item.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ItemEntry {
    /// A change at or under these paths is no work of the item's.
    Paperwork(Vec<Utf8PathBuf>),
    /// A person's note for its next launches.
    Told(String),
    /// It is done, and a person wants it changed.
    Redo {
        /// What to change.
        note: String,
        /// What it has landed, in this run or in earlier ones.
        landings: Vec<Landing>,
        /// The paths in those landings that are no work.
        #[serde(default)]
        paperwork: Vec<Utf8PathBuf>,
    },
    /// This commit has taken its code out.
    Undone(CommitId),
    /// A working copy of it was made for a person, or their edits there were saved.
    Copied(CopyRecord),
}

/// What the journal keeps of a [`WorkingCopy`](crate::WorkingCopy).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CopyRecord {
    /// The name of its folder.
    pub(crate) name: String,
    /// The saved work that it shows, unless it shows a commit.
    pub(crate) saved_ref: Option<String>,
    /// Where its changes count from.
    pub(crate) base: serde_json::Value,
    /// Of all that it held when it was made or last saved.
    pub(crate) digest: String,
}

/// The commits that an item landed as in one turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    /// The commit before them; `None` in a repository that had none.
    pub base: Option<CommitId>,
    /// The last of them.
    pub commit: CommitId,
}

impl Landing {
    /// Reads the `BASE..COMMIT` of a proof.
    fn parse(range: &str) -> Option<Self> {
        let (base, commit) = range.split_once("..")?;
        let id = |text: &str| CommitId::try_from(text.to_owned()).ok();
        Some(Self { base: id(base), commit: id(commit)? })
    }
}

/// The sum of an item's entries and events.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ItemRecord {
    /// What it has landed and still has in the project, the oldest first.
    pub landings: Vec<Landing>,
    /// The commit that has taken its code out, unless it has landed again since.
    pub undone_by: Option<CommitId>,
    /// Whether a note came after its last launch.
    pub has_unread_note: bool,
    /// The change that a person wants, until it has landed.
    pub redo: Option<String>,
    pub(crate) notes: Vec<String>,
    /// A person stands in for the agents' steps that were left.
    pub(crate) is_accepted: bool,
    /// A change at or under these paths is no work of its own.
    pub paperwork: Vec<Utf8PathBuf>,
    /// By their names.
    pub(crate) copies: BTreeMap<String, CopyRecord>,
}

impl ItemRecord {
    pub(crate) fn apply(&mut self, entry: ItemEntry) {
        match entry {
            ItemEntry::Paperwork(paths) => self.paperwork = paths,
            ItemEntry::Copied(copy) => _ = self.copies.insert(copy.name.clone(), copy),
            ItemEntry::Told(note) => {
                self.notes.push(note);
                self.has_unread_note = true;
            }
            ItemEntry::Redo { note, landings, paperwork } => {
                (self.redo, self.landings, self.paperwork) = (Some(note), landings, paperwork);
            }
            ItemEntry::Undone(commit) => {
                (self.undone_by, self.landings) = (Some(commit), Vec::new());
            }
        }
    }

    /// The last thing that a person has asked of its agents.
    pub(crate) fn last_note(&self) -> Option<&str> {
        self.notes.last().or(self.redo.as_ref()).map(String::as_str)
    }

    /// All that they have asked, as the last parts of a prompt.
    pub(crate) fn asked_of_agents(&self) -> String {
        let mut text = String::new();
        if let Some(note) = &self.redo {
            let commits: Vec<_> = self.landings.iter().map(|it| it.commit.short()).collect();
            let commits = if commits.is_empty() {
                String::new()
            } else {
                format!(" ({})", commits.join(", "))
            };
            text += &format!(
                "\n\n## The change that the user asks for\nThis work has landed already{commits}, and its code is in the tree. It is done again only once the code has this change, which wins over the earlier description:\n{note}"
            );
        }
        if !self.notes.is_empty() {
            text +=
                &format!("\n\n## Notes from the user on this work\n{}", self.notes.join("\n\n"));
        }
        text
    }

    pub(crate) fn hear(&mut self, event: &Event) {
        match event {
            Event::AttemptStarted { worker: Some(_), .. } => self.has_unread_note = false,
            Event::AttemptEnded { outcome: Outcome::Proven(proof), .. } => {
                if let Some(landing) = proof.commits.as_deref().and_then(Landing::parse) {
                    self.landings.push(landing);
                }
            }
            Event::Decided { answer, .. } => self.is_accepted = *answer == Answer::Accept,
            Event::ItemDone { .. } => {
                (self.redo, self.is_accepted, self.has_unread_note) = (None, false, false);
                (self.notes, self.undone_by) = (Vec::new(), None);
            }
            _ => {}
        }
    }
}
