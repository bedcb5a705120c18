//! An epic's retrospective: one attempt, and a commit of its own.

use automator_core::{Actor, Outcome, Proof, Step, Tries, WhenSpent};
use automator_truth::bmad::{Board, Status, retrospective_files, retrospective_verdict};
use automator_truth::findings;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Sprint;
use super::settings::Names;
use crate::file_copy::read_text;
use crate::{Brief, End, Footprint, Message, Opening, Result, Site, Subject};

/// Releases that have this script also have a retrospective that asks no questions.
const RENDER_SCRIPT: &str = "_bmad/scripts/render_skill.py";

impl Sprint {
    pub(super) fn retrospective_files(
        &self,
        root: &Utf8Path,
        epic: &str,
    ) -> Result<Vec<Utf8PathBuf>> {
        Ok(retrospective_files(root, &self.project.config, epic)?)
    }

    pub(super) fn open_retrospective(&self, board: &Board, epic: &str) -> Opening {
        if !board.is_epic_complete(epic) {
            return Opening::Skipped(format!("epic {epic} has stories that are not done"));
        }
        let is_due = board.retrospective(epic).is_none_or(|row| row.status != Status::Done);
        let retro = Step::new("retro", Actor::Agent, Tries::Total(1), WhenSpent::Skip);
        Opening::Work {
            steps: Vec::from_iter(is_due.then_some(retro)),
            notes: Value::Null,
            pause_after: self
                .settings
                .pause_after_epic
                .then(|| format!("checkpoint: epic {epic} is done")),
        }
    }

    pub(super) fn retrospective_footprint(&self, root: &Utf8Path, epic: &str) -> Result<Footprint> {
        let message =
            Message { subject: format!("docs(epic-{epic}): retrospective"), body: String::new() };
        let mut footprint = Footprint::new(Subject::new(epic, None), message);
        footprint.own = self.retrospective_files(root, epic)?;
        footprint.paperwork = self.paperwork(self.pipeline, &footprint.own);
        footprint.caches = super::build::caches(&self.project.config, Some(epic));
        Ok(footprint)
    }

    pub(super) fn brief_retrospective(&self, site: &Site<'_>, epic: &str) -> Result<Brief> {
        let (root, config) = (site.tree.root(), &self.project.config);
        let file = config
            .classic
            .implementation
            .join(format!("epic-{epic}-retro-{}.md", site.now.strftime("%F")));
        let names = Names { id: epic, key: site.item.id.as_str(), title: &site.item.title };
        let arguments =
            if root.join(RENDER_SCRIPT).exists() { format!("-H {epic}") } else { epic.to_owned() };
        let subject = Subject::new(epic.to_owned(), Some(file));
        let mut brief = self.settings.brief(
            "retro",
            names,
            config,
            subject,
            arguments,
            json!({"board": self.project.board_file}),
        )?;
        brief.before = json!(self.retrospective_files(root, epic)?);
        Ok(brief)
    }

    pub(super) fn judge_retrospective(
        &self,
        root: &Utf8Path,
        epic: &str,
        board: &Board,
        end: &End<'_>,
    ) -> Result<Outcome> {
        let (older, files) =
            (Vec::<Utf8PathBuf>::deserialize(end.before)?, self.retrospective_files(root, epic)?);
        let new = files.iter().rfind(|path| !older.contains(path));
        let row = board.retrospective(epic);
        if !(row.is_some_and(|row| row.status == Status::Done) || (new.is_some() && end.clean)) {
            return Ok(Outcome::Unproven {
                reason: "it left neither a finished file nor `done` on the board".to_owned(),
            });
        }
        row.map_or(Ok(()), |row| self.set_row(root, row, "done"))?;
        let Some(path) = new.or(files.last()) else {
            return Ok(Outcome::Proven(Proof::new("`done` on the board")));
        };
        end.leave(findings::in_retrospective(&read_text(root, path).unwrap_or_default()));
        let word = retrospective_verdict(root, path);
        let mut proof = Proof::new(format!("wrote {path}"));
        proof
            .remarks
            .extend(word.map(|word| format!("the retrospective's verdict on epic {epic}: {word}")));
        Ok(Outcome::Proven(proof))
    }

    pub(super) fn put_back_retrospective(&self, root: &Utf8Path, epic: &str) -> Result<()> {
        let board = self.board(root)?;
        board.retrospective(epic).map_or(Ok(()), |row| self.set_row(root, row, "optional"))
    }

    pub(super) fn finish_retrospective(&self, root: &Utf8Path, epic: &str) -> Result<()> {
        let board = self.board(root)?;
        if let Some(row) = board.epic(epic).filter(|_| board.is_epic_complete(epic)) {
            self.close_epic(root, row)?;
        }
        Ok(())
    }
}
