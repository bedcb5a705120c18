//! `context.md`: what the finished steps of a run pass on.

use automator_text::{Line, Text, lines, one_line};
use camino::{Utf8Path, Utf8PathBuf};

use super::handoff::{Key, pieces};
use super::{FlowRunError, archive, push_line, read_text, refuse_conflicts};

pub(super) const FILE: &str = "context.md";
const ARROW: &str = "] → ";

/// A context file, in a run's folder or (from the oldest layout) beside a definition.
#[derive(Clone, Debug)]
pub struct Context {
    path: Utf8PathBuf,
    text: Text,
}

impl Context {
    /// Reads the context file of `folder`, if it has one.
    pub fn read(folder: &Utf8Path) -> Result<Option<Self>, FlowRunError> {
        let path = folder.join(FILE);
        let Some(text) = read_text(&path)? else { return Ok(None) };
        refuse_conflicts(&path, text.as_str())?;
        Ok(Some(Self { path, text }))
    }

    pub(super) fn read_or_empty(folder: &Utf8Path) -> Result<Self, FlowRunError> {
        let empty = || Self { path: folder.join(FILE), text: Text::default() };
        Ok(Self::read(folder)?.unwrap_or_else(empty))
    }

    /// The file.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// The whole log, lines that do not parse included.
    pub fn as_str(&self) -> &str {
        self.text.as_str()
    }

    /// Each branch, slug and worktree that was handed off, in order.
    pub fn pairs(&self) -> Vec<(Key, &str)> {
        let entries = lines(self.as_str()).filter_map(Entry::of);
        entries.flat_map(|entry| pieces(entry.handoff)).filter_map(|piece| piece.pair).collect()
    }

    /// Takes one pair out of every line that has it. The rest of each line stays.
    pub fn remove_pair(&mut self, key: Key, value: &str) {
        let without = |entry: Entry| {
            let (gone, kept): (Vec<_>, Vec<_>) =
                pieces(entry.handoff).partition(|piece| piece.pair == Some((key, value)));
            let kept: Vec<_> = kept.into_iter().map(|piece| &entry.handoff[piece.range]).collect();
            let rest = kept.join(";");
            let rest = if rest.trim().is_empty() { "none" } else { rest.trim() }.to_owned();
            (!gone.is_empty()).then_some((entry.start..entry.start + entry.handoff.len(), rest))
        };
        let edits: Vec<_> =
            lines(self.as_str()).filter_map(Entry::of).filter_map(without).collect();
        for (range, rest) in edits.into_iter().rev() {
            self.text.replace(range, &rest);
        }
    }

    /// Logs a finished step, unless that very line is there.
    pub(super) fn log(&mut self, step: u32, command: &str, handoff: &str) {
        self.note(&format!("[step {step} · {command}{ARROW}{handoff}"));
    }

    /// Takes over the lines of another log.
    pub(super) fn extend(&mut self, log: &str) {
        lines(log).for_each(|line| push_line(&mut self.text, line.text));
    }

    /// Adds a free-form line, unless it is there.
    pub(super) fn note(&mut self, note: &str) {
        let note = one_line(note);
        if !lines(self.as_str()).any(|line| line.text.trim() == note) {
            push_line(&mut self.text, &note);
        }
    }

    /// Writes the file.
    pub fn save(&self) -> Result<(), FlowRunError> {
        Ok(automator_fs::write_checked(&self.path, &self.text.encode())?)
    }

    /// Moves the file into `archive/<time>/` beside it, and says where it now is.
    pub fn archive(self, now: jiff::Timestamp) -> Result<Utf8PathBuf, FlowRunError> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let target = archive::folder_for(folder, now, &[FILE])?.join(FILE);
        archive::move_file(&self.path, &target)?;
        Ok(target)
    }
}

/// A line of the form `[step 1 · command] → handoff`.
struct Entry<'a> {
    handoff: &'a str,
    /// The offset of the handoff in the file.
    start: usize,
}

impl<'a> Entry<'a> {
    fn of(line: Line<'a>) -> Option<Self> {
        let bare = line.text.trim_start().trim_start_matches(['-', '*']).trim_start();
        let label = bare.strip_prefix('[')?;
        // The last arrow, because the command may hold anything.
        let (_, tail) = label.rsplit_once(ARROW.trim_end())?;
        let tail = tail.trim_start();
        let tail = tail.strip_prefix("HANDOFF:").unwrap_or(tail).trim_start();
        Some(Self { handoff: tail.trim_end(), start: line.end() - tail.len() })
    }
}
