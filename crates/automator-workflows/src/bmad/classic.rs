//! The classic pipeline: create, dev, auto and review, each with the proof of its own work.

use automator_core::{Outcome, Proof, Step, Tries, WhenSpent};
use automator_truth::bmad::{Board, Row, Status, Story, StoryFile};
use automator_truth::findings;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::json;

use super::sprint::{Notes, names};
use super::{Pipeline, Sprint, claims};
use crate::file_copy::read_text;
use crate::{Brief, End, Result, Site, Subject};

/// What proves one step, and which statuses go with it.
struct Rule {
    name: &'static str,
    proof: fn(&Sprint, &Site<'_>, &Records<'_>, &End<'_>) -> Result<Verdict>,
    /// The most that may be claimed while the step is unproven.
    unproven: Status,
    /// The status that its proof earns.
    proven: &'static str,
}

const RULES: [Rule; 4] = [
    Rule {
        name: "create",
        proof: |_, _, records, end| Ok(created(records, end)),
        unproven: Status::Backlog,
        proven: "ready-for-dev",
    },
    Rule {
        name: "dev",
        proof: |sprint, site, records, _| sprint.developed(site, records),
        unproven: Status::InProgress,
        proven: "review",
    },
    Rule {
        name: "auto",
        proof: |_, _, _, end| Ok(ended_well(end)),
        unproven: Status::Review,
        proven: "review",
    },
    Rule {
        name: "review",
        proof: |_, _, records, _| Ok(reviewed(records)),
        unproven: Status::Review,
        proven: "done",
    },
];

/// A story's two records, as an attempt left them.
struct Records<'a> {
    row: &'a Row,
    path: &'a Utf8PathBuf,
    file: StoryFile,
}

impl Records<'_> {
    fn either_has_reached(&self, stage: Status) -> bool {
        self.row.status.has_reached(stage) || self.file.status.has_reached(stage)
    }

    fn statuses(&self) -> String {
        format!(
            "the board says `{}` and the story file `{}`",
            self.row.written,
            self.file.written.as_deref().unwrap_or("nothing")
        )
    }

    fn open_boxes(&self) -> String {
        claims::work_left(self.path, &self.file.checklist)
    }
}

impl Sprint {
    pub(super) fn classic_steps(&self, story: &Story, status: Status, has_file: bool) -> Vec<Step> {
        let [mut create, dev, mut auto, mut review] =
            ["create", "dev", "auto", "review"].map(|name| self.settings.step(name));
        create.checkpoint = self
            .settings
            .pause_after_plan
            .then(|| format!("checkpoint: the story file of {} is ready to be read", story.item));
        (auto.when_spent, auto.follows_code) = (WhenSpent::Skip, true);
        review.tries = Tries::Total(self.settings.review_cycles);
        match status {
            // Whatever the board says, nobody can work from a file that is not there.
            _ if !has_file => vec![create, dev, auto, review],
            Status::Review => vec![review],
            _ => vec![dev, auto, review],
        }
    }

    pub(super) fn set_story_file(&self, root: &Utf8Path, story: &Story, word: &str) -> Result<()> {
        let Some(path) = self.story_files(root, story)?.into_iter().next() else { return Ok(()) };
        if StoryFile::read(root, &path)?.status != Status::from_word(word) {
            let in_spec = Status::of_spec(word).filter(|_| story.spec.as_ref() == Some(&path));
            StoryFile::set_status(root, &path, in_spec.unwrap_or(word))?;
        }
        Ok(())
    }

    /// How far the story's file has come past `create`. Each attempt leaves it at no more than was
    /// proven, but only a review's own attempt can show a `done`.
    pub(super) fn proven_status(&self, root: &Utf8Path, story: &Story) -> Result<Option<Status>> {
        let [path] = &self.story_files(root, story)?[..] else { return Ok(None) };
        let status = StoryFile::read(root, path).ok().map(|file| file.status);
        Ok([Status::Review, Status::ReadyForDev]
            .into_iter()
            .find(|stage| status.is_some_and(|status| status.has_reached(*stage))))
    }

    fn set_both(&self, root: &Utf8Path, story: &Story, row: &Row, word: &str) -> Result<()> {
        self.set_row(root, row, word)?;
        self.set_story_file(root, story, word)
    }

    pub(super) fn brief_classic(
        &self,
        site: &Site<'_>,
        story: &Story,
        board: &Board,
        step: &Step,
    ) -> Result<Brief> {
        let root = site.tree.root();
        let found = self.story_files(root, story)?.into_iter().next();
        let file = found.as_ref().and_then(|path| StoryFile::read(root, path).ok());
        let path = found.unwrap_or_else(|| self.project.search.new_story_file(&story.key));
        let mut values = json!({"board": self.project.board_file});
        values["requirements"] = self.requirements(story).into();
        values["reworded"] = json!(file.as_ref().map(|file| &file.checklist.reworded));
        if step.name == "dev" {
            // The board wins, so a story file that claims more must not pass for this attempt's work.
            self.take_back(
                root,
                story,
                self.row(board, story)?,
                file.as_ref(),
                Status::InProgress,
            )?;
        }
        if step.name == "review" {
            // Only a `done` that this attempt writes is its verdict.
            self.set_row(root, self.row(board, story)?, "review")?;
            if file.is_some() {
                self.set_story_file(root, story, "review")?;
            }
            let older = file.filter(|_| self.was_begun(site));
            values["baseline_commit"] = match &older {
                Some(file) => file.baseline_commit.as_deref().into(),
                None => site.tree.baseline_commit().into(),
            };
            values["file_list"] = older.map(|file| file.file_list.join(", ")).into();
        }
        let arguments = if step.name == "create" { story.key.clone() } else { path.to_string() };
        let subject = Subject::new(story.key.clone(), Some(path));
        self.settings.brief(
            step.name.as_str(),
            names(story),
            &self.project.config,
            subject,
            arguments,
            values,
        )
    }

    pub(super) fn judge_classic(
        &self,
        site: &Site<'_>,
        story: &Story,
        board: &Board,
        step: &Step,
        end: &End<'_>,
    ) -> Result<Outcome> {
        let (root, row) = (site.tree.root(), self.row(board, story)?);
        let files = self.story_files(root, story)?;
        let Some(rule) = RULES.iter().find(|rule| step.name == rule.name) else {
            return Ok(Outcome::Unproven {
                reason: format!("`{}` is no step of a story", step.name),
            });
        };
        let unproven = rule.unproven;
        let records = match self.records(root, story, row, &files, step) {
            Ok(records) => records,
            Err(reason) => {
                self.take_back(root, story, row, None, unproven)?;
                return Ok(Outcome::Unproven { reason });
            }
        };
        end.leave(findings::in_story(&read_text(root, records.path)?));
        let (verdict, proven) = ((rule.proof)(self, site, &records, end)?, rule.proven);
        Ok(match verdict {
            Ok(proof) => {
                self.set_both(root, story, row, proven).map(|()| Outcome::Proven(proof))?
            }
            Err(reason) => self
                .take_back(root, story, row, Some(&records.file), unproven)
                .map(|()| Outcome::Unproven { reason })?,
        })
    }

    fn records<'a>(
        &self,
        root: &Utf8Path,
        story: &Story,
        row: &'a Row,
        files: &'a [Utf8PathBuf],
        step: &Step,
    ) -> std::result::Result<Records<'a>, String> {
        let expected = self.project.search.new_story_file(&story.key);
        let folders = [expected.parent(), Some(&self.project.config.classic.implementation)];
        let is_in_place =
            |path: &Utf8PathBuf| folders.iter().flatten().any(|folder| path.starts_with(folder));
        let path = match files {
            [] => return Err(format!("there is no story file; it belongs at {expected}")),
            [_, _, ..] if step.name == "create" => {
                return Err(format!(
                    "several files claim to be this story's; keep one of: {}",
                    files.iter().map(|path| path.as_str()).collect::<Vec<_>>().join(", ")
                ));
            }
            [only] if step.name == "create" && !is_in_place(only) => {
                return Err(format!(
                    "{only} is outside the artifacts folder; it belongs at {expected}"
                ));
            }
            [first, ..] => first,
        };
        match StoryFile::read(root, path) {
            Ok(file) if file.is_empty => Err(format!("{path} is empty")),
            Ok(file) => Ok(Records { row, path, file }),
            Err(problem) => Err(problem.to_string()),
        }
    }

    /// Lowers each record that claims more than `most`.
    fn take_back(
        &self,
        root: &Utf8Path,
        story: &Story,
        row: &Row,
        file: Option<&StoryFile>,
        most: Status,
    ) -> Result<()> {
        let claims_more = |status: Status| status != most && status.has_reached(most);
        let word = most.word().unwrap_or_default();
        if claims_more(row.status) {
            self.set_row(root, row, word)?;
        }
        if file.is_some_and(|file| claims_more(file.status)) {
            self.set_story_file(root, story, word)?;
        }
        Ok(())
    }

    /// How many of the changed files are more than paperwork.
    fn count_work(&self, changed: &[Utf8PathBuf], own: &[Utf8PathBuf]) -> usize {
        let paperwork = self.paperwork(Pipeline::Classic, own);
        changed.iter().filter(|path| !paperwork.iter().any(|place| path.starts_with(place))).count()
    }

    /// The status from which the story must be done again, and why, if a proof no longer holds.
    fn undone_step(&self, site: &Site<'_>, story: &Story) -> Result<Option<(Status, String)>> {
        let (root, notes) = (site.tree.root(), Notes::deserialize(site.notes)?);
        let files = self.story_files(root, story)?;
        if !self.was_begun(site) && self.count_work(&site.tree.changed()?, &files) == 0 {
            let reason = "nothing is changed beyond the board and the story file";
            return Ok(Some((Status::InProgress, reason.to_owned())));
        }
        // A story that was done before the run is only being committed.
        let Some(path) = files.first().filter(|_| Status::from_word(&notes.status) != Status::Done)
        else {
            return Ok(None);
        };
        let open = claims::work_left(path, &StoryFile::read(root, path)?.checklist);
        Ok((!open.is_empty())
            .then(|| (Status::Review, format!("a task is open again since its review.{open}"))))
    }

    /// The steps that are left, from an earlier one if that one's proof no longer holds.
    pub(super) fn with_undone_steps(
        &self,
        site: &Site<'_>,
        story: &Story,
        mut left: Vec<Step>,
    ) -> Result<Vec<Step>> {
        let Some((status, reason)) = self.undone_step(site, story)? else {
            return Ok(left);
        };
        let mut again = self.classic_steps(story, status, true);
        again.retain(|step| left.iter().all(|other| other.name != step.name));
        if let Some(first) = again.first_mut().filter(|_| status == Status::Review) {
            first.feedback = Some(reason);
        }
        again.append(&mut left);
        Ok(again)
    }

    fn developed(&self, site: &Site<'_>, records: &Records<'_>) -> Result<Verdict> {
        if !records.either_has_reached(Status::Review) {
            return Ok(Err(format!(
                "the story is not at `review`: {}{}",
                records.statuses(),
                records.open_boxes()
            )));
        }
        if records.file.checklist.is_all_deferred() {
            return Ok(Err(format!("there is nothing to review.{}", records.open_boxes())));
        }
        let changed = self.count_work(&site.tree.changed()?, std::slice::from_ref(records.path));
        Ok(match changed {
            0 if self.was_begun(site) => {
                Ok(Proof::new("at review, with work that is older than the run"))
            }
            0 => Err("the status moved, but nothing changed beyond the board and the story file"
                .to_owned()),
            1 => Ok(Proof::new("at review, with 1 file changed")),
            _ => Ok(Proof::new(format!("at review, with {changed} files changed"))),
        })
    }
}

/// A proof, or what is missing.
type Verdict = std::result::Result<Proof, String>;

fn created(records: &Records<'_>, end: &End<'_>) -> Verdict {
    // All later steps would build on the guess that the file holds in place of the answer.
    if end.question.is_some() {
        return Err(format!("{} has an open question", records.path));
    }
    let is_finished = end.clean || records.row.status.has_reached(Status::ReadyForDev);
    match is_finished {
        true => Ok(Proof::new(format!("wrote {}", records.path))),
        false => {
            Err(format!("{} may be unfinished: the board is not at `ready-for-dev`", records.path))
        }
    }
}

fn ended_well(end: &End<'_>) -> Verdict {
    if end.clean && end.question.is_none() {
        Ok(Proof::new("the agent ended well"))
    } else {
        Err("the agent did not end well".to_owned())
    }
}

fn reviewed(records: &Records<'_>) -> Verdict {
    let open = records.open_boxes();
    // Both said `review` before the attempt, so any other word than these is the reviewer's doubt.
    let has_no_doubt = [records.row.status, records.file.status]
        .iter()
        .all(|status| status.has_reached(Status::Review));
    if !records.either_has_reached(Status::Done) || !has_no_doubt {
        return Err(format!("the review did not pass the story: {}{open}", records.statuses()));
    }
    if !open.is_empty() {
        return Err(format!("the story was marked `done` with work left.{open}"));
    }
    let mut proof = Proof::new("passed, with no task open");
    proof.remarks = claims::remarks(&records.file.checklist);
    Ok(proof)
}
