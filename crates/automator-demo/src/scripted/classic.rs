//! The scripted agent's part in the classic pipeline, and in retrospectives.

use automator_orchestrator::Result;
use automator_text::markdown::Document;
use automator_text::{Text, one_line};
use automator_truth::bmad::{Board, Config, Project, StoryFile};

use super::{Player, Stage, failed};
use crate::scenes::question;

impl Player {
    pub(super) fn create(&self) -> Result<()> {
        let project = Project::load(self.root())?;
        let story = project.stories().iter().find(|story| story.key == self.call.item);
        let story = story.ok_or_else(|| failed("the story is not on the board"))?;
        let criteria = project.described(story).into_iter().flat_map(|story| &story.criteria);
        let criteria: String = criteria.map(|text| format!("- {}\n", one_line(text))).collect();
        let text = format!(
            "# Story {}: {}\n\nStatus: ready-for-dev\n\n## Acceptance Criteria\n\n{criteria}\n\
             ## Tasks / Subtasks\n\n- [ ] Write the code\n- [ ] Test it\n",
            story.item,
            one_line(&story.title)
        );
        self.write(self.file()?, &text)?;
        self.move_to("ready-for-dev")
    }

    pub(super) fn develop(&self) -> Result<()> {
        let is_open = self.stage == Stage::Demo && !self.call.prompt.contains("The user answered:");
        if let Some(question) = question(&self.call.item).filter(|_| is_open) {
            self.say(&format!("NEEDS_INPUT: {question}"));
            return Ok(());
        }
        self.implement()?;
        self.tick_boxes()?;
        self.move_to("review")
    }

    pub(super) fn review(&self) -> Result<()> {
        let scene = self.perform()?;
        self.tick_boxes()?;
        let finding = scene.and_then(|scene| scene.finding);
        self.edit_story(|text| {
            let end = text.as_str().len();
            text.replace(end..end, &finding.map(|it| format!("- [ ] {it}\n")).unwrap_or_default());
        })?;
        let Some(finding) = finding.filter(|_| scene.is_some_and(|it| it.blocks)) else {
            return self.move_to("done");
        };
        self.move_to("in-progress")?;
        self.say(&format!("Changes are needed: {finding}"));
        Ok(())
    }

    pub(super) fn look_back(&self) -> Result<()> {
        let text = "---\nverdict: accepted\n---\n\n# Retrospective\n\n\
                    The scripted agent wrote this. A real one says what the epic taught.\n\n\
                    ## Action Items\n\n- Try each report on a file with no expenses.\n";
        self.write(self.file()?, text)
    }

    fn move_to(&self, status: &str) -> Result<()> {
        let board = Config::load(self.root())?.find_board(self.root())?;
        StoryFile::set_status(self.root(), self.file()?, status)?;
        Board::set_status(self.root(), &board, &self.call.item, status)?;
        self.say(&format!("Set {} to {status}", self.call.item));
        Ok(())
    }

    fn tick_boxes(&self) -> Result<()> {
        self.edit_story(|text| {
            let document = Document::parse(text.as_str());
            let open = document.checkboxes().into_iter().filter(|item| !item.checked);
            let ranges: Vec<_> = open.map(|item| item.mark).collect();
            ranges.into_iter().rev().for_each(|range| text.replace(range, "[x]"));
        })
    }

    fn edit_story(&self, change: impl FnOnce(&mut Text)) -> Result<()> {
        let path = self.root().join(self.file()?);
        let mut text = Text::decode(&automator_fs::read(&path)?);
        change(&mut text);
        Ok(automator_fs::write_atomic(&path, &text.encode())?)
    }
}
